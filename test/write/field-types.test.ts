import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { draftEntities } from "../../src/features/import/draft/draft.ts";
import { samplesIn } from "../../src/features/import/draft/sample.ts";
import { sourceOf } from "../../src/features/import/formats/source.ts";
import { column, findingsOf, items, migrateTo } from "../migration/support.ts";
import { codesOf, compiled, startApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";
import { exported, load, numberCell, textCell, valuesIn, workbook } from "../transfer/support.ts";

const TAGGED = items('tag | serial "A-{00}" | | editable');

const MEASURED = items("opens | time", "takes | duration", "share | decimal(1) | | percent");

describe.each(engines)("on %s", (engine) => {
  test("given and counted serials never collide, even at the same moment", async () => {
    const at = await startApplication(TAGGED, engine);
    const tags = [null, "A-01", "A-02", null, "A-02", "A-04", null, "own", "own", null];
    const attempts = tags.map((tag) => at.create(APPLICATION, "Item", { tag }));
    const results = await Promise.allSettled(attempts);
    for (const [index, attempt] of attempts.entries()) {
      if (results[index]?.status === "fulfilled") continue;
      expect(tags[index]).not.toBeNull();
      expect(await codesOf(attempt)).toEqual(["NOT_UNIQUE"]);
    }
    const stored = await column(at, "Item", "tag");
    expect(new Set(stored).size).toBe(stored.length);
    expect(stored).toContain("own");
  });

  test("a serial keeps clear of stored values as it becomes editable, and when it stops", async () => {
    const first = await startApplication(items("tag | text"), engine);
    const { database } = first.app;
    for (const tag of [null, "A-01"]) await first.create(APPLICATION, "Item", { tag });
    expect(findingsOf(await migrateTo(database, TAGGED))).toEqual([]);
    await load(await startApplication(TAGGED, database), "Item", '[{"tag": null}, {"tag": "A-03"}]');
    await (await startApplication(TAGGED, database)).create(APPLICATION, "Item", { tag: "A-05" });
    const closed = items('tag | serial "A-{00}"');
    await migrateTo(database, closed);
    const last = await startApplication(closed, database);
    await last.create(APPLICATION, "Item");
    expect(await column(last, "Item", "tag")).toEqual(["A-02", "A-01", "A-04", "A-03", "A-05", "A-06"]);
  });

  test("text becomes a time, a duration, and a telephone number that is found however it is grouped", async () => {
    const first = await startApplication(items("opens | text", "takes | text", "line | text"), engine);
    await first.create(APPLICATION, "Item", { opens: "9:30", takes: "1h 30m", line: "+49 (0)30 1234-567" });
    const typed = items("opens | time", "takes | duration", "line | phone", 'secret | phone | "555 0199" | hidden');
    expect(findingsOf(await migrateTo(first.app.database, typed))).toEqual([]);
    const at = await startApplication(typed, first.app.database);
    expect(await at.list(APPLICATION, "Item")).toMatchObject([{ opens: "09:30", takes: "PT1H30M" }]);
    const finds = async (q: string) => (await at.list(APPLICATION, "Item", { q })).length === 1;
    for (const q of ["301234567", "+49 301 234 567", "030/12 34 567", "004930123", "4567", "+49 (0)30 1234-567"])
      expect(await finds(q), q).toBe(true);
    for (const q of ["7654", "5550199"]) expect(await finds(q), q).toBe(false);
  });
});

test("an export with labels writes values as people do, and reads back", async () => {
  const at = await startApplication(MEASURED, "sqlite");
  const values = { opens: "09:30", takes: "PT26H5M", share: "12.5" };
  await at.create(APPLICATION, "Item", values);
  const file = (format: "csv" | "xlsx") => exported(at, "Item", { format, labels: true, fields: Object.keys(values) });
  expect(String(await file("csv"))).toContain("09:30,26:05,12.5%");
  for (const format of ["csv", "xlsx"] as const)
    expect(await valuesIn(at.model, "Item", await file(format))).toEqual([values]);
});

test("a spreadsheet's times and percentages are read as it shows them", async () => {
  const styles = `<styleSheet><cellXfs>${[0, 20, 46, 10].map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs></styleSheet>`;
  const rows = [
    ["opens", "takes", "share"].map(textCell),
    [numberCell(0.3958333333, 1), numberCell(1.5, 2), numberCell(0.125, 3)],
  ];
  expect(await valuesIn(compiled(MEASURED), "Item", await workbook({ Items: rows }, { styles }))).toEqual([
    { opens: "09:30", takes: "PT36H", share: "12.5" },
  ]);
});

test("a drafted specification has a time or a duration only where a name or a cell tells which", async () => {
  const file = "name,starts,seen,hours,took,lap,mobile\nA,09:30,9:30 pm,1:30,1h 30m,3:45,+44 20 7946 0123";
  const [entity] = draftEntities(await samplesIn("items.csv", "Items", sourceOf(Buffer.from(file))));
  expect(entity?.fields.map(({ type }) => type)).toEqual([
    "text",
    "time",
    "time",
    "duration",
    "duration",
    "text",
    "phone",
  ]);
});
