import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { sourceOf } from "../../src/features/import/formats/source.ts";
import { Package } from "../../src/features/import/formats/xlsx-package.ts";
import { COMMAND_LINE_LIMITS } from "../../src/features/import/input/options.ts";
import { items, specification } from "../migration/support.ts";
import { startApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";
import { exported, valuesIn } from "./support.ts";

async function textsIn(workbook: Buffer): Promise<string[]> {
  const texts: string[] = [];
  const archive = await Package.open(sourceOf(workbook), COMMAND_LINE_LIMITS);
  await archive.read("xl/worksheets/sheet1.xml", {
    open: (name) => name === "c" && texts.push(""),
    text: (text) => texts.push((texts.pop() ?? "") + text),
  });
  return texts;
}

describe.each(engines)("on %s", (engine) => {
  test("a text that is too long for a cell goes on in others, and is imported whole", async () => {
    const application = await startApplication(items("body | long text", "more | long text"), engine);
    const records = [
      { body: `a${"😀".repeat(40_000)}`, more: "word ".repeat(14_000) },
      { body: "x".repeat(32_767), more: `${"y".repeat(32_000)}${" ".repeat(768)}` },
    ];
    for (const record of records) await application.create(APPLICATION, "Item", record);
    const file = await exported(application, "Item", { format: "xlsx" });
    expect(Math.max(...(await textsIn(file)).map(({ length }) => length))).toBe(32_767);
    expect(await valuesIn(application.app.model, "Item", file)).toMatchObject(records);
  });

  test("CSV for Excel has the decimal mark of LOCALE, and is imported again", async () => {
    const entities = { Item: ["name | text", "weight | decimal(3)"] };
    const application = await startApplication(specification({ entities, constants: ['LOCALE | "de-DE"'] }), engine);
    const record = { name: "a; b", weight: "1.234" };
    await application.create(APPLICATION, "Item", record);
    const shown = { format: "csv", labels: true, fields: ["name", "weight"] } as const;
    const text = async (query: object) => String(await exported(application, "Item", { ...shown, ...query }));
    expect(await text({ byteOrderMark: true })).toBe('\ufeffName;Weight\r\n"a; b";1,234\r\n');
    expect(await text({})).toBe('Name,Weight\r\n"a; b",1.234\r\n');
    expect(await text({ byteOrderMark: true, decimal: "point" })).toContain('"a; b",1.234');
    for (const query of [shown, { format: "csv" } as const]) {
      const file = await exported(application, "Item", { ...query, byteOrderMark: true });
      expect(await valuesIn(application.app.model, "Item", file)).toMatchObject([record]);
    }
  });
});
