import { readFileSync } from "node:fs";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { COMMAND_LINE_LIMITS, UPLOAD_LIMITS } from "../../src/features/import/input/options.ts";
import { openRowReader } from "../../src/features/import/row-reader.ts";
import { entityNamed } from "../../src/model/lookup.ts";
import { compiled } from "../support/application.ts";
import { type File, intakeOf, lines, numberCell, refusalOf, textCell, valuesIn, workbook } from "./support.ts";

const model = compiled(readFileSync(new URL("things.md", import.meta.url), "utf8"));
const read = (file: File, options = {}) => valuesIn(model, "Thing", file, options);

const PLAIN = 'name,due_on\nCafé für 5 €,2026-03-01\n"a, b",2026-03-02\n';
const ROWS = [
  { name: "Café für 5 €", due_on: "2026-03-01" },
  { name: "a, b", due_on: "2026-03-02" },
];

describe("the same table, however it was saved", () => {
  test.each<[string, File]>([
    ["plain", PLAIN],
    ["with a byte-order mark", `\ufeff${PLAIN}`],
    ["UTF-16", iconv.encode(PLAIN, "utf-16le", { addBOM: true })],
    ["UTF-16, big end first and unmarked", iconv.encode(PLAIN, "utf-16be")],
    ["Windows-1252", iconv.encode(PLAIN, "windows-1252")],
    ["accents apart", PLAIN.normalize("NFD")],
    ["mixed line ends", PLAIN.replace("\n", "\r\n").replace("01\n", "01\r")],
    ["semicolons", "name;due_on\nCafé für 5 €;2026-03-01\na, b;2026-03-02"],
    ["tabs", "name\tdue_on\t\nCafé für 5 €\t2026-03-01\t\na, b\t2026-03-02\t"],
    ["a declared delimiter", "sep=~\nname~due_on\nCafé für 5 €~2026-03-01\na, b~2026-03-02"],
    [
      "titles, blank rows and spaces",
      `Stock, March\n\n Name , Due On:\n,\n Café für 5 € , 2026-03-01\n \n "a, b" ,2026-03-02\n,\n`,
    ],
    ["two files joined", PLAIN.replace('"a', 'name,due_on\n"a')],
    ["JSON", JSON.stringify(ROWS, null, 2)],
    ["a page of the API", JSON.stringify({ items: ROWS.map((row) => ({ ...row, _title: "}" })), next: null })],
    ["a list under any key", JSON.stringify({ things: ROWS, total: 2, warnings: ["none"] })],
    ["JSON Lines", ROWS.map((row) => JSON.stringify(row)).join("\n")],
  ])("%s", async (_, file) => {
    expect(await read(file)).toEqual(ROWS);
  });

  test("the first accent, and the first stray quote, may come late", async () => {
    const rows = await read(
      iconv.encode(`name,zip\n${lines(9000, (row) => `thing,${row}`)}5" disk for 9 €,0\n`, "windows-1252"),
    );
    expect(rows.map(({ zip }) => Number(zip))).toEqual([...Array.from({ length: 9000 }, (_, at) => at + 1), 0]);
    expect(rows.at(-1)?.name).toBe('5" disk for 9 €');
  });

  test("a character or a record may straddle two pieces of the file", async () => {
    const records = Array.from({ length: 3000 }, (_, at) => ({ name: `${"😀".repeat(at % 23)}"\\{${at}` }));
    expect(await read(JSON.stringify(records))).toEqual(records);
  });

  test("a number in JSON keeps its digits, and null is not a missing key", async () => {
    expect(await read('[{"exact": 98765432109876.5432, "weight": "1.234", "notes": null}, {"zip": 12}]')).toEqual([
      { exact: "98765432109876.5432", weight: "1.234", notes: null },
      { zip: "12" },
    ]);
  });
});

describe("headers", () => {
  test("match names and labels in any spelling", async () => {
    const { columns } = await intakeOf(model, "Thing", "ThingId,THING NAME,remarks,DueOn,TagId,Twin name,tags,Double");
    expect(columns.map(({ target, reason }) => target?.path ?? reason)).toEqual([
      ...["id", "name", "notes", "due_on", "tag.id", "twin.name", "tags", "derived"],
    ]);
  });

  test("an unknown or repeated column is refused until it is matched or left out", async () => {
    const file = "name,prize,Colour,NAME\nx,5,red,y";
    expect((await refusalOf(read(file))).map(({ column, remedy }) => [column, remedy?.values])).toEqual([
      ["prize", ["price", "-"]],
      ["Colour", ["FIELD", "-"]],
      ["NAME", ["FIELD", "-"]],
    ]);
    const mapping = new Map(Object.entries({ prize: "price", colour: "-", NAME: "zip", name: "name" }));
    expect(await read(file, { mapping })).toEqual([{ name: "x", price: "5.00", zip: "y" }]);
  });
});

describe("a file that would be misread is refused", () => {
  test.each<[string, File, number | undefined, string]>([
    ["nothing", "", undefined, "empty"],
    ["a cell too many", "name,price\nx,1\ny,12,50", 3, "Column C has a value but no header"],
    ["a cell too few", "name,zip,price\nx,1,1\ny,2", 3, "2 of the header's 3 cells"],
    ["a quote that stays open", 'name,zip\nx,1\n"y,2\nz,3', 3, "not closed"],
    ["a quote that swallows a row", 'name,zip\n"x,1\n"y",2', 2, "not closed"],
    ["the same after a stray quote", 'name,zip\n5" disk,0\n"x,1\n"y",2', 3, "not closed"],
    ["a row of totals", "name,price\nx,1\ny,2\nTotal,3", 4, "row of totals"],
    [
      "UTF-8 with a byte of another encoding",
      Buffer.concat([Buffer.from(`name\n${lines(9000, () => "Café")}`), Buffer.from("Café\n", "latin1")]),
      undefined,
      "not in the encoding UTF-8",
    ],
    ["a picture", Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"), undefined, "not a CSV, XLSX or JSON"],
    ["a PDF", "\n%PDF-1.7\n", undefined, "PDF"],
    ["a web page without its head", '<meta charset="utf-8">\n<div><table>', undefined, "HTML"],
    ["a web table after a title", "Report<br><table border=1><tr><td>a</td></tr>\n</table>", undefined, "HTML"],
    ["a web table after a heading", "<h1>Report</h1>\n<table>\n<tr><td>a</td></tr></table>", undefined, "HTML"],
    ["a web archive", "MIME-Version: 1.0\nContent-Type: multipart/related", undefined, "HTML"],
    ["XML without a declaration", "<rows>\n  <row><name>x</name></row>", undefined, "XML"],
    ["old Excel", Buffer.from("d0cf11e0a1b11ae1", "hex"), undefined, "old Excel file"],
    ["a web page", "<html><table>", undefined, "HTML"],
    ["JSON that breaks off", '[{"name": "x"}, {"name"', 2, "breaks off"],
    ["two pages of JSON", '{"items": [{"name": "x"}]}\n{"items": [{"name": "y"}]}', 2, "would be left out"],
    ["two lists in one page", '{"old": [{"name": "x"}], "new": [{"name": "y"}]}', 2, "would be left out"],
    ["JSON of lists", '[["name"], ["x"]]', 1, "list of records"],
    ["a key twice", '[{"name": "x", "name": "y"}]', 1, "not valid JSON"],
    ["JSON without a bottom", `[{"name": ${"[".repeat(100_000)}`, 1, "nested"],
  ])("%s", async (_, file, row, message) => {
    const [fault] = await refusalOf(read(file));
    expect([fault?.row, fault?.message]).toEqual([row, expect.stringContaining(message)]);
  });

  test("options settle what the file does not", async () => {
    expect(await read(iconv.encode("name\nПривет", "windows-1251"), { encoding: "windows-1251" })).toEqual([
      { name: "Привет" },
    ]);
    expect(await read("name,count\nx,1\nTotal,1", { lastRow: 2 })).toHaveLength(1);
    expect(await read("name,count\nx,1\nTotal,1", { lastRow: 3 })).toHaveLength(2);
  });

  test("a file of little but empty lines is not read to its end", async () => {
    expect(await refusalOf(read(`name,zip\nx,1${"\n".repeat(5_000_000)}`))).toMatchObject([{ code: "TOO_LARGE" }]);
  });

  test("a file past the limit is not read at all", async () => {
    const source = { size: COMMAND_LINE_LIMITS.bytes + 1, read: () => Promise.reject(new Error("It was read")) };
    const request = {
      model,
      entity: entityNamed(model, "Thing"),
      caller: APPLICATION,
      source,
      options: {},
      limits: COMMAND_LINE_LIMITS,
    };
    expect(await refusalOf(openRowReader(request))).toMatchObject([
      { code: "TOO_LARGE", message: "A file may have 1,024 MB at most." },
    ]);
  });
});

describe("workbooks", () => {
  const headers = (...names: string[]): string[] => names.map(textCell);
  const cell = async (field: string, xml: string, parts = {}) =>
    (await read(await workbook({ Data: [headers(field), [xml]] }, parts)))[0]?.[field];

  test.each([
    ["due_on", numberCell(46023, 1), "2026-01-01"],
    ["due_on", numberCell(46023), "2026-01-01"],
    ["due_on", '<c t="d"><v>2026-01-01T00:00:00Z</v></c>', "2026-01-01"],
    ["seen_at", numberCell("46023.395833333336", 2), "2026-01-01T08:30:00.000Z"],
    ["price", numberCell("89.900000000000006", 4), "89.90"],
    ["price", "<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>", "0.30"],
    ["price", "<c><f>1000.1-1000</f><v>0.10000000000002274</v></c>", "0.10"],
    ["price", numberCell("5.5511151231257827E-17"), "0.00"],
    ["price", "<c><f>1-1</f><v>0</v></c>", "0.00"],
    ["weight", numberCell("1.234"), "1.234"],
    ["weight", numberCell("1E-3"), "0.001"],
    ["exact", numberCell("98765432109876.5432"), "98765432109876.5432"],
    ["zip", numberCell(21391234, 6), "02139-1234"],
    ["zip", numberCell(1234567, 3), "1234567"],
    ["zip", numberCell(171, 3), "00171"],
    ["zip", numberCell("0.39583333333333331", 5), "09:30"],
    ["paid", '<c t="b"><v>0</v></c>', false],
    ["name", textCell(" a&amp;b&#128512;_x000D_c "), "a&b😀\rc"],
    ["name", '<c t="str"><f>A1</f><v>worked out</v></c>', "worked out"],
  ])("%s from %s", async (field, xml, expected) => {
    expect(await cell(field, xml)).toBe(expected);
  });

  test("days may count from 1904, and text may be shared and formatted", async () => {
    expect(await cell("due_on", numberCell(44561, 1), { properties: 'date1904="1"' })).toBe("2026-01-01");
    const texts =
      "<si><t>no</t></si><si><r><t>東</t></r><r><rPr><b/></rPr><t>京</t></r><rPh><t>とうきょう</t></rPh></si>";
    expect(await cell("name", '<c t="s"><v>1</v></c>', { texts })).toBe("東京");
  });

  test.each([
    ["price", '<c t="e"><v>#DIV/0!</v></c>', "only an error"],
    ["name", "<c><f>A1</f></c>", "never calculated"],
    ["price", "<c><f>A1</f><v></v></c>", "never calculated"],
    ["price", numberCell("0.100000001"), "2 decimal places"],
    ["price", numberCell(46023, 1), "made a date"],
    ["price", numberCell("0.125"), "2 decimal places"],
    ["due_on", numberCell(2026), "must be a date"],
  ])("%s is not taken from %s", async (field, xml, message) => {
    expect((await refusalOf(cell(field, xml)))[0]?.message).toContain(message);
  });

  test("the 0 that a program puts for a formula which it cannot work out is refused", async () => {
    const extensions = '<x:calcPr fullCalcOnLoad="1"/>';
    const [fault] = await refusalOf(cell("price", "<c><f>A1</f><v>0</v></c>", { extensions }));
    expect(fault?.message).toContain("never calculated");
    expect(await cell("price", "<c><f>A1</f><v>5</v></c>", { extensions })).toBe("5.00");
  });

  test("cells and rows that are left out keep the others in place", async () => {
    const file = await workbook({
      Data: [[textCell("Stock")], [], headers("name", "zip", "count"), ['<c r="C4"><v>x</v></c>']],
    });
    expect(await refusalOf(read(file))).toMatchObject([{ row: 4, column: "count" }]);
  });

  test("cells that are merged over several records are refused, unlike those of a title or of one record", async () => {
    const rows = [
      [textCell("Stock")],
      [],
      headers("name", "zip"),
      headers("a", "1"),
      headers("b"),
      headers("c", "2"),
      [],
    ];
    const ranges = ["A1:B2", "B4:B5", "B6:B7"].map((range) => `<mergeCell ref="${range}"/>`);
    const file = await workbook({ Data: rows }, { ending: `<mergeCells>${ranges.join("")}</mergeCells>` });
    expect(await refusalOf(read(file))).toMatchObject([
      { row: 4, column: "zip", message: expect.stringContaining("B4:B5") },
    ]);
    expect(await valuesIn(model, "Thing", file, { mapping: new Map([["zip", "-"]]) })).toHaveLength(3);
  });

  test("the sheet is the one that fits, and a tie is asked about", async () => {
    const table = (name: string) => [headers("name"), [textCell(name)]];
    expect(await read(await workbook({ Notes: [headers("Read me")], Data: table("a") }))).toEqual([{ name: "a" }]);
    expect(await read(await workbook({ Tags: table("a"), Things: table("b") }))).toEqual([{ name: "b" }]);
    const twins = await workbook({ May: table("a"), June: table("b") });
    expect(await refusalOf(read(twins))).toMatchObject([{ remedy: { option: "sheet", values: ["May", "June"] } }]);
    expect(await read(twins, { sheet: "june" })).toEqual([{ name: "b" }]);
  });

  test("one that unpacks past the limit is refused, even if it understates its size", async () => {
    const limits = { ...UPLOAD_LIMITS, unpackedBytes: 1024 * 1024 };
    const bomb = await workbook({ Data: [headers("name"), [textCell("x".repeat(2_000_000))]] });
    expect(bomb.length).toBeLessThan(5_000);
    expect(await refusalOf(valuesIn(model, "Thing", bomb, {}, limits))).toMatchObject([{ code: "TOO_LARGE" }]);
    const UNPACKED_SIZE = 24;
    bomb.writeUInt32LE(100, bomb.lastIndexOf("PK\x01\x02") + UNPACKED_SIZE);
    expect((await refusalOf(valuesIn(model, "Thing", bomb, {}, limits)))[0]?.message).toContain("damaged");
  });

  test("a shared text counts as often as it is used", async () => {
    const rows = Array.from({ length: 1_000 }, () => ['<c t="s"><v>0</v></c>']);
    const file = await workbook(
      { Data: [headers("name"), ...rows] },
      { texts: `<si><t>${"x".repeat(2_000)}</t></si>` },
    );
    const limits = { ...UPLOAD_LIMITS, unpackedBytes: 1024 * 1024 };
    expect(await refusalOf(valuesIn(model, "Thing", file, {}, limits))).toMatchObject([{ code: "TOO_LARGE" }]);
  });

  test("one that is cut short is refused", async () => {
    const file = await workbook({ Data: [headers("name"), [textCell("a")]] });
    expect((await refusalOf(read(file.subarray(0, -30))))[0]?.message).toContain("damaged");
  });
});
