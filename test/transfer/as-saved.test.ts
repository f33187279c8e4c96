import { readFileSync } from "node:fs";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import type { ImportOptions } from "../../src/features/import/input/options.ts";
import { formatMessage } from "../../src/messages/format.ts";
import { compiled } from "../support/application.ts";
import { type File, intakeOf, lines, refusalOf, textCell, valuesIn, workbook, zipped } from "./support.ts";

const SOURCE = readFileSync(new URL("things.md", import.meta.url), "utf8");
const model = compiled(SOURCE);
const read = (file: File, options?: ImportOptions) => valuesIn(model, "Thing", file, options);
const mapped = (mapping: Record<string, string>): ImportOptions => ({ mapping: new Map(Object.entries(mapping)) });

async function notesOn(file: File, options?: ImportOptions): Promise<string> {
  const reader = await intakeOf(model, "Thing", file, options);
  for await (const _ of reader.batches());
  return reader.notes.map((note) => formatMessage(note)).join(" ");
}

describe("encodings", () => {
  test.each([
    ["« créé »", "windows-1252", "windows-1252"],
    ["Hélène Lefèvre", "windows-1252", "windows-1252"],
    ["Søren Kjær", "windows-1252", "windows-1252"],
    ["Müller aus Köln", "windows-1252", "windows-1252"],
    ["Paweł Dąbrowski z Krakowa", "windows-1250", "windows-1250"],
    ["Привет", "windows-1251", "windows-1251"],
    ["华星科技北京东方贸易上海", "gbk", "GB18030"],
    ["der und die den in der Schüler", "utf-8", "UTF-8"],
    ["\ufffd stays", "utf-8", "UTF-8"],
  ])("%s in %s", async (name, encoding, found) => {
    const file = iconv.encode(`name\n${name}\n`, encoding);
    expect([(await intakeOf(model, "Thing", file)).table.encoding, await read(file)]).toEqual([found, [{ name }]]);
  });

  test("UTF-8 is known by one character, wherever it stands among the blocks and pieces of a file", async () => {
    for (const place of [61, 62, 63, 64, 65_534, 65_535, 200_000]) {
      const notes = `${"the and of ".repeat(20_000).slice(0, place - "notes\n".length)}€`;
      expect(await read(`notes\n${notes}`)).toEqual([{ notes }]);
    }
  });

  test("a euro sign is read that comes after all that the encoding was told by", async () => {
    const file = iconv.encode(`name\n${lines(3000, () => "und die Grüße der Schüler")}5 €`, "windows-1252");
    expect((await read(file)).at(-1)).toEqual({ name: "5 €" });
  });

  test("an encoding that is given is used, and refused where the bytes are not in it", async () => {
    const file = iconv.encode("name\nMałgorzata\n", "windows-1250");
    expect(await read(file, { encoding: "windows-1250" })).toEqual([{ name: "Małgorzata" }]);
    expect(await refusalOf(read(file, { encoding: "utf-8" }))).toMatchObject([{ remedy: { option: "encoding" } }]);
  });
});

describe("columns", () => {
  test("one without a header, or with that of another, is named by its position", async () => {
    const file = ",name,price,price,\n7,a,1,2,x\n";
    expect((await refusalOf(read(file))).map(({ column, remedy }) => [column, remedy?.values])).toEqual([
      ["#1", ["FIELD", "-"]],
      ["price #4", ["FIELD", "-"]],
      ["#5", ["FIELD", "-"]],
    ]);
    expect(await read(file, mapped({ "#1": "count", "price #4": "-", "#5": "zip" }))).toEqual([
      { count: 7, name: "a", price: "1.00", zip: "x" },
    ]);
  });

  test("a value that comes late in a column without a header is not dropped", async () => {
    const file = `name,\n${lines(60, () => "a,")}b,late\n`;
    expect(await refusalOf(read(file))).toMatchObject([{ row: 62, column: "#2", remedy: { option: "mapping" } }]);
    expect((await read(file, mapped({ "#2": "zip" }))).at(-1)).toEqual({ name: "b", zip: "late" });
  });

  test("an option names one column, however alike the headers are", async () => {
    expect(await read("Price,Price %\n1,2", mapped({ "Price %": "count" }))).toEqual([{ price: "1.00", count: 2 }]);
  });

  test("short rows, and words for no value, are taken when asked", async () => {
    const file = "name,count,zip\nNA,NA,1\nb,2\n";
    expect((await refusalOf(read(file))).map(({ remedy }) => remedy?.option)).toEqual(["empty", "shortRows"]);
    expect(await read(file, { empty: ["NA"], shortRows: "fill" })).toEqual([
      { name: "NA", count: null, zip: "1" },
      { name: "b", count: 2 },
    ]);
  });
});

describe("where the table starts", () => {
  test.each<[string, string, number, string[]]>([
    ["dates and amounts", "2026-03-04,Paper,12.50\n2026-03-05,Ink,30.00\n", 0, ["", "", ""]],
    ["decimal commas", "Paper;1,50;2,50\nInk;3,50;4,50\n", 0, ["", "", ""]],
    ["words that recur", "Ann,red\nBob,blue\nCy,red\nDi,red\n", 0, ["", ""]],
    ["words alone", "Who,Team\nAnn,red\nBob,blue\n", 1, ["Who", "Team"]],
    ["years", "Land,1990,2000\nA,5,6\nB,7,8\n", 1, ["Land", "1990", "2000"]],
    ["ages", "Land,10,20,30\nA,5,6,1\nB,7,8,1\n", 1, ["Land", "10", "20", "30"]],
    ["dates over figures", "Land,1/22/20\nA,5\nB,7\n", 1, ["Land", "1/22/20"]],
    ["a header of few cells", ",,Sum\nA,x,5\nB,y,7\n", 1, ["", "", "Sum"]],
    ["one column of decimal commas", "Cost\n1,50\n2,50\n", 1, ["Cost"]],
    [
      "facts above",
      "Account;123\nOwner;Ann\n\nDay;What;Sum\n1.3.2026;a;1,5\n2.3.2026;b;2,5\n",
      4,
      ["Day", "What", "Sum"],
    ],
    ["a fact right above", "Currency,EUR\nWho,Pay\nAnn,5\nBob,6\n", 2, ["Who", "Pay"]],
    ["a header like a fact", "Currency,Rate\nFranc,unknown\nYen,6\nPeso,7\n", 1, ["Currency", "Rate"]],
    ["a comment", "# made by us, today\nWho,Age\nAnn,5\nBob,6\n", 2, ["Who", "Age"]],
    ["a gap in the first record", ",Who,Age\nx,Ann,NA\ny,Bob,6\nz,Cy,7\n", 1, ["", "Who", "Age"]],
  ])("with %s", async (_, file, headerRow, headers) => {
    expect((await intakeOf(model, "Thing", file)).table).toMatchObject({ headerRow, headers });
  });

  test("a file without a header keeps its first row, and says so", async () => {
    const [file, options] = ["a,1\nb,2\n", { columns: ["name", "count"] }];
    expect(await read(file, options)).toHaveLength(2);
    expect(await notesOn(file, options)).toContain("no header");
    expect(await read("a\nb\n", { columns: ["name"], headerRow: 0 })).toHaveLength(2);
  });

  test("a first row of words that names no field is asked about, however the columns get theirs", async () => {
    for (const options of [{}, { columns: ["name", "zip"] }, mapped({ "#1": "name", "#2": "zip" })]) {
      const [fault] = await refusalOf(read("Ann,red\nBob,blue\n", options));
      expect(fault).toMatchObject({ row: 1, remedy: { option: "headerRow", values: ["0", "1"] } });
    }
    expect(await read("Who,Team\nAnn,red\n", mapped({ Who: "name", Team: "zip" }))).toHaveLength(1);
    expect(await read("Who,Team\nAnn,red\n", { columns: ["name", "zip"], headerRow: 1 })).toHaveLength(1);
  });

  const DAYS = "2026-03-04,1.5\n2026-03-05,2\n2026-03-06,3\n2026-03-07,4\n";
  const THINGS = "Ann,1.5\nBob,2\nCy,3\nDi,4\n";

  test.each([
    [",kg\n", THINGS],
    ["(text),(EUR)\n", THINGS],
    ["Currency:,EUR\n", THINGS],
    ["Currency,EUR\n", THINGS],
    ["Unit,Billions\nSource,The office\n", THINGS],
    ["Series,GDP\nBase year,2015\n", DAYS],
    ["Opening balance,100.00\n", THINGS],
    [",EUR\nOpening balance,100.00\n", THINGS],
  ])("rows below the header that could be notes or records are asked about: %j", async (notes, records) => {
    const [file, firstRow] = [`name,zip\n${notes}${records}`, 1 + notes.split("\n").length];
    expect(await refusalOf(read(file))).toMatchObject([
      { row: 2, remedy: { option: "firstRow", values: [String(firstRow), "2"] } },
    ]);
    expect(await read(file, { firstRow })).toHaveLength(4);
    expect(await read(file, { firstRow: 2 })).toHaveLength(firstRow + 2);
  });

  test.each(["Eve,unknown", "Eve,", "Eve,NA", "Eve,12b", "Balance,5"])("%s is a first record", async (row) => {
    expect(await read(`name,zip\n${row}\n${THINGS}`)).toHaveLength(5);
  });
});

describe("where the table ends", () => {
  const TABLE = "name,count,zip\na,1,x\nb,2,y\nc,3,z\n";

  test("what is left out above, within and below it is said", async () => {
    const file = `Stock\n${TABLE}${TABLE}\n* As of March\nSource: the office, 2026\n`;
    expect(await read(file)).toHaveLength(6);
    expect(await notesOn(file)).toMatch(/left out: “Stock”.*Row 6 repeats the header.*row 11 on .*“\* As of March”/);
  });

  test.each([
    ["\nAsk Eve,,\n", 6],
    ["Source: the office,,\n", 5],
    ["\nSource:,the office,\n", 6],
    [",as counted,\n", 5],
    ["Total,6,\n\n* As of March\n", 5],
    ["Total 2026,6,\n", 5],
    ["Total,6,EUR\n", 5],
    [",6,\n", 5],
    ["All in total,6,\n\n* As of March\n", 5],
    ["All in total,6,\n\nAsk Eve,,\n", 5],
    ["Currency,EUR,\n", 5],
    ["Currency,EUR\nPeriod,2026\n", 5],
    ["Closing balance,70,x\n", 5],
    ["Anfangssaldo,64,x\nKontostand am 31.03.2026,70,x\n\n* As of March\n", 5],
    ["\nSupplier,Phone,Town\nAcme,555,Ulm\n", 6],
  ])("rows that could be notes or records are asked about: %j", async (ending, row) => {
    expect(await refusalOf(read(TABLE + ending))).toMatchObject([
      { row, remedy: { values: ["4", expect.anything()] } },
    ]);
  });

  test("a label and its value are asked about where they are unlike the records, and only there", async () => {
    expect(await refusalOf(read("name,zip\nAnn,1\nBob,2\nCurrency,EUR\n"))).toMatchObject([
      { row: 4, remedy: { option: "lastRow", values: ["3", "4"] } },
    ]);
    expect(await refusalOf(read("name,zip,notes\nCurrency,EUR,\na,b,c\nd,e,f\ng,h,i\nCurrency,EUR,\n"))).toMatchObject([
      { row: 2, remedy: { option: "firstRow", values: ["3", "2"] } },
    ]);
    expect(await read("name,zip\nCurrency,EUR\nColour,red\nSize,large\nUnit,kg\n")).toHaveLength(4);
    expect(await read("name,zip\nAnn,1\nBob,2\nEve,unknown\n")).toHaveLength(3);
  });

  test("totals are known by their sum, however long the table is", async () => {
    const table = `name;price\n${lines(600, (row) => `thing ${row};${row % 2 ? "2,50" : "-0,50"}`)}`;
    expect(await refusalOf(read(`${table};600,00\n`))).toMatchObject([
      { row: 602, remedy: { values: ["601", "602"] } },
    ]);
    expect(await read(`${table};500,00\n`)).toHaveLength(601);
    expect(await read(`${table}Total Wine;45,00\n`)).toHaveLength(601);
    expect(await read("count,name\n1,Shell\n2,Esso\n3,Total\n")).toHaveLength(3);
  });

  test("subtotals and what follows a ruled line are left out, and other totals among records are pointed to", async () => {
    const file = `${TABLE}Subtotal,6,\nd,4,w\nWest Total,4,\ne,5,v\n__________\nCounted in March\n`;
    expect((await read(file)).map(({ name }) => name)).toEqual(["a", "b", "c", "d", "West Total", "e"]);
    expect(await notesOn(file)).toMatch(/Row 5 is a subtotal.*Row 7, “West Total”.*from row 9 on/);
  });

  test("records with few values are records, however many end the file", async () => {
    expect(await read(`${TABLE}* starred,4,w\n`)).toHaveLength(4);
    expect(await read(`${TABLE}d,,\n`)).toHaveLength(4);
    expect(await read(`${TABLE}\n* starred,,\nd,4,w\n`)).toHaveLength(5);
    expect(await read(TABLE + lines(600, (row) => `thing ${row},,`))).toHaveLength(603);
  });
});

describe("formats", () => {
  test.each([
    ["<name>,<count>\na,1", { name: "a", count: 1 }],
    ['{"sizes": ["Small"], "name": "a"}\n{"name": "b"}', { name: "a" }],
    ['{"tags": [{"id": 1}], "name": "a"}\n{"name": "b"}', { name: "a" }],
    ['{"total": 1, "next": null, "results": [{"name": "a"}]}', { name: "a" }],
  ])("%j is read", async (file, first) => {
    expect((await read(file))[0]).toMatchObject(first);
  });

  test("a header in square brackets is no JSON", async () => {
    expect((await intakeOf(model, "Thing", "[1] Who,[2] Age\na,1")).table.format).toBe("csv");
  });

  const STRICT = "http://purl.oclc.org/ooxml";
  const relations = (...items: [string, string][]): string => {
    const listed = items.map(
      ([kind, target], at) =>
        `<Relationship Id="r${at}" Type="${STRICT}/officeDocument/relationships/${kind}" Target="${target}"/>`,
    );
    return `<Relationships>${listed.join("")}</Relationships>`;
  };
  const main = (path: string) => ({ "_rels/.rels": relations(["officeDocument", path]) });

  test.each([
    [{ mimetype: "application/vnd.oasis.opendocument.spreadsheet", "content.xml": "<a/>" }, "ODS"],
    [{ ...main("xl/workbook.bin"), "xl/workbook.bin": "" }, "XLSB"],
    [{ ...main("word/document.xml"), "word/document.xml": "<w:document/>" }, "not an XLSX workbook"],
    [{ "things.csv": "name\na" }, "not an XLSX workbook"],
  ])("another archive is named for what it is: %#", async (parts, cause) => {
    expect((await refusalOf(read(await zipped(parts))))[0]?.message).toContain(cause);
  });

  test("a workbook is read by its relationships and namespaces", async () => {
    const own = `"${STRICT}/spreadsheetml/main"`;
    const sheet = `<s:worksheet xmlns:s=${own} xmlns=${own} xmlns:o="urn:other"><s:sheetData>
      <row>${["name", "due_on", "opens"].map(textCell).join("")}</row>
      <s:row><t:c xmlns:t=${own} t="s"><t:v>0</t:v></t:c><o:c><o:v>9</o:v></o:c>
        <c t="d"><v>2026-03-04T00:00:00</v></c><c s="1" t="d"><v>1899-12-30T09:30:00.000</v></c></s:row>
      </s:sheetData><extLst><row xmlns="urn:other">${textCell("no record")}</row></extLst></s:worksheet>`;
    const styles = `<styleSheet><cellXfs><mc:AlternateContent><mc:Choice><xf numFmtId="14"/></mc:Choice>
      <mc:Fallback><xf numFmtId="0"/></mc:Fallback></mc:AlternateContent><xf numFmtId="20"/></cellXfs></styleSheet>`;
    const file = await zipped({
      ...main("/book/Main.xml"),
      "xl/workbook.xml": "<workbook/>",
      "book/main.xml": `<workbook xmlns:q="${STRICT}/officeDocument/relationships"><sheets>
        <sheet name="Things" state="veryHidden" q:id="r0"/><sheet name="Shown" sheetId="7" q:id="r1"/></sheets></workbook>`,
      "book/_rels/main.xml.rels": relations(
        ["worksheet", "old.xml"],
        ["worksheet", "../my%20sheets/one.xml"],
        ["sharedStrings", "words.xml"],
        ["styles", "looks.xml"],
      ),
      "book/old.xml": `<worksheet><row>${textCell("name")}</row><row>${textCell("old")}</row></worksheet>`,
      "my sheets/one.xml": sheet,
      "book/words.xml": iconv.encode("<sst><si><t>Café</t></si></sst>", "utf-16le", { addBOM: true }),
      "book/looks.xml": styles,
    });
    expect(await read(file)).toEqual([{ name: "Café", due_on: "2026-03-04", opens: "09:30" }]);
    expect(await notesOn(file)).toBe("Hidden sheets were left out: “Things”.");
    expect(await read(file, { sheet: "things" })).toEqual([{ name: "old" }]);
  });

  test("values beside a sheet's table are a column without a header", async () => {
    const file = await workbook({ Data: [[textCell("name")], ["a", "b"].map(textCell)] });
    expect(await refusalOf(read(file))).toMatchObject([{ column: "#2" }]);
  });
});
