import { describe, expect, test } from "vitest";
import { draftEntities, specificationOf } from "../../src/features/import/draft/draft.ts";
import { samplesIn } from "../../src/features/import/draft/sample.ts";
import { sourceOf } from "../../src/features/import/formats/source.ts";
import { specification } from "../migration/support.ts";
import { compiled } from "../support/application.ts";
import { type File, numberCell, refusalOf, textCell, valuesIn, workbook } from "./support.ts";

const modelWith = (type: string, ...constants: string[]) =>
  compiled(specification({ entities: { Item: ["name | text", `value | ${type}`] }, constants }));

const csv = (...cells: string[]): string => ["name;value", ...cells.map((cell, at) => `n${at};${cell}`)].join("\n");

/** Each cell is a number, and the code of its format or the id of a built-in one. */
function xlsx(...cells: [number | string, string | number][]): Promise<Buffer> {
  const custom = cells.map(([, code], at) =>
    typeof code === "string" ? `<numFmt numFmtId="${200 + at}" formatCode="${code.replaceAll('"', "&quot;")}"/>` : "",
  );
  const used = cells.map(([, code], at) => `<xf numFmtId="${typeof code === "string" ? 200 + at : code}"/>`);
  const styles = `<styleSheet><numFmts>${custom.join("")}</numFmts><cellXfs>${used.join("")}</cellXfs></styleSheet>`;
  const rows = cells.map(([digits], at) => [textCell(`n${at}`), numberCell(digits, at)]);
  return workbook({ Items: [["name", "value"].map(textCell), ...rows] }, { styles });
}

const read = async (model: ReturnType<typeof compiled>, file: File | Promise<File>) =>
  (await valuesIn(model, "Item", await file)).map(({ value }) => value);

test.each([
  ['date1904="1"', '<extLst><ext><x15:workbookPr chartTrackingRefBase="1"/></ext></extLst>'],
  ["date1904='true'", '<extLst><ext><x14:workbookPr defaultImageDpi="32767"/></ext></extLst>'],
  ['x:date1904=" True "', ""],
  ['date1904="&#49;"', ""],
])("days count from 1904 with %s", async (properties, extensions) => {
  const rows = [[textCell("value")], [numberCell(44623, 1)], [numberCell(44623)]];
  const file = workbook({ Items: rows }, { properties, extensions });
  expect(await read(modelWith("date"), file)).toEqual(["2026-03-04", "2026-03-04"]);
});

describe("an import", () => {
  test.each([
    ["decimal(2)", xlsx([5, "0.00 [$EUR]"], [5, "0.00 [$CHF]"]), "is in CHF here, but in EUR in row 2"],
    ["decimal(2)", xlsx([5, "[$£-809]#,##0.00;[Red]-[$£-809]#,##0.00"], [5, 44]), "is in $ here, but in £"],
    ["decimal(2)", xlsx([5, '_-* #,##0.00\\ "€"_-'], [5, "\\C\\H\\F\\ 0"]), "is in CHF here, but in €"],
    ["integer", xlsx([5, '0 "kg"'], [5, 'General" lb"']), "is in lb here, but in kg"],
    ["decimal(2)", xlsx([0.5, 9], [0.5, '0.0"%o"']), "is in %o here, but in %"],
    ["integer", xlsx(["1234567890123456.5", 0]), "whole number"],
    ["boolean", csv("X", "Y"), "just as for “X” in row 2"],
    ["boolean", csv("✓", "x"), "just as for “✓” in row 2"],
  ])("into %s refuses values that would become one: %#", async (type, file, message) => {
    expect(await refusalOf(read(modelWith(type), file))).toMatchObject([{ message: expect.stringContaining(message) }]);
  });

  test("takes one unit however it is written, and text keeps what the format shows", async () => {
    const euros = xlsx([5, "0 [$€-407]"], [6, '"EUR" 0'], [7, "#,##0.00_);(#,##0.00)"]);
    expect(await read(modelWith("money", 'CURRENCY | "EUR"'), euros)).toEqual(["5.00", "6.00", "7.00"]);
    const shown = xlsx([5, '0 "kg"'], [0.07, 10], [12, '"INV-"0000'], [0.07, 0]);
    expect(await read(modelWith("text"), shown)).toEqual(["5 kg", "7%", "INV-0012", "0.07"]);
  });

  test("refuses amounts in another currency than the specification names", async () => {
    const canadian = modelWith("money", 'CURRENCY | "CAD"');
    expect(await read(canadian, csv("$5"))).toEqual(["5.00"]);
    for (const file of [csv("5 USD"), xlsx([5, "0 [$€-407]"])]) {
      expect(await refusalOf(read(canadian, file))).toMatchObject([{ message: expect.stringContaining("is CAD") }]);
    }
  });

  test.each([csv("5 €"), "name;value (€)\na;5", '[{"value": "5 EUR"}]'])(
    "refuses euros where no currency is set, and amounts are shown as dollars: %j",
    async (file) => {
      expect(await refusalOf(read(modelWith("money"), file))).toMatchObject([
        { message: expect.stringContaining("is USD") },
      ]);
      expect(await read(modelWith("money", 'CURRENCY | "EUR"'), file)).toEqual(["5.00"]);
    },
  );
});

describe("a draft", () => {
  async function draftOf(file: File): Promise<string> {
    const samples = await samplesIn("items", "items", sourceOf(Buffer.from(file)));
    return specificationOf("app", draftEntities(samples));
  }

  test.each([
    [csv("X", "Y")],
    [csv("yes", "on", "no")],
    [csv("Yes", "No", "")],
    [csv("1.1", "1.10", "2.5")],
    [csv("007", "7")],
    [csv("12345678901234567890", "12345678901234567891")],
    [csv("5 EUR", "5 CHF")],
    [csv("5%", "5", "0.05")],
    [xlsx([5, "0 [$EUR]"], [5, "0 [$CHF]"])],
    [xlsx([5, '0 "kg"'], [5, '0 "lb"'])],
    [xlsx([7, "000"], [7, 0])],
  ])("keeps different values apart: %#", async (file) => {
    const values = await read(compiled(await draftOf(await file)), file);
    expect(new Set(values).size).toBe(values.length);
    expect(values.filter((value) => typeof value === "boolean")).toEqual([]);
  });

  test.each([
    [csv("Yes", "no", "Y"), "| value | boolean |"],
    [csv("x", ""), "| value | boolean |"],
    [xlsx([5, '0 "kg"'], [6, 0]), "| value | integer |"],
    [
      xlsx([5.5, "0.00 [$€-407]"]),
      '| value | money | | |\n\n## 9. Constants\n\n| Name | Value |\n|---|---|\n| CURRENCY | "EUR"',
    ],
    ["name;net (CHF);gross €\na;5.50;6.50", "| net_chf | money | | |\n| gross | decimal(2) |"],
    ["name;net;gross\na;5.50 CHF;6.50 EUR", "| net | money | | |\n| gross | decimal(2) |"],
  ])("still finds the type: %#", async (file, row) => {
    expect(await draftOf(await file)).toContain(row);
  });
});
