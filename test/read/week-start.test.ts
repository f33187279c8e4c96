import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { contextFor } from "../../src/engine/context/context.ts";
import { readTotals } from "../../src/engine/read/totals.ts";
import { startApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";

const shiftsIn = (locale: string): string => `# Shifts

## Entities

### Shift

| Field | Type |
|---|---|
| day | date |
| week | = start_of(week, day) |

## Constants

| Name | Value |
|---|---|
| LOCALE | "${locale}" |
`;

/** Friday to Monday. */
const DAYS = ["2026-03-06", "2026-03-07", "2026-03-08", "2026-03-09"];

describe.each(engines)("on %s", (engine) => {
  test.each([
    ["en-US", { "2026-03-01": 2, "2026-03-08": 2 }],
    ["de-DE", { "2026-03-02": 3, "2026-03-09": 1 }],
    ["ar-EG", { "2026-02-28": 1, "2026-03-07": 3 }],
  ])("weeks in %s start as they do there, in totals, filters and formulas", async (locale, weeks) => {
    const at = await startApplication(shiftsIn(locale), engine);
    for (const day of DAYS) await at.create(APPLICATION, "Shift", { day });
    const { items } = await readTotals(contextFor(at.app, APPLICATION), at.entity("Shift"), { by: "week of day" });
    expect(items).toMatchObject(Object.entries(weeks).map(([key, value]) => ({ key, value })));
    for (const [week, days] of Object.entries(weeks)) {
      const shifts = await at.list(APPLICATION, "Shift", { where: `start_of(week, day) = ${week}` });
      expect(shifts.map((shift) => shift.week)).toEqual(Array(days).fill(week));
    }
  });
});
