import { beforeAll, expect, test } from "vitest";
import type { Application } from "../../src/engine/context/application.ts";
import { signedIn } from "../../src/engine/context/caller.ts";
import { type Context, contextFor } from "../../src/engine/context/context.ts";
import { autocommit, type Connection } from "../../src/engine/context/ports.ts";
import { type ListQuery, listRecords } from "../../src/engine/read/records.ts";
import { readTotals } from "../../src/engine/read/totals.ts";
import { entityNamed } from "../../src/model/lookup.ts";
import { startApplication } from "../support/application.ts";
import { withPostgres } from "../support/databases.ts";
import { openPlayground } from "./playground.ts";

// SQLite has no statistics, so its plans on an empty database are those for any data.

const SPECIFICATION = `# Visits

## Screens

| Route | Title | Shows | Where | Sort |
|---|---|---|---|---|
| /board | Board | board of Visit by stage | | -created_at |
| /triage | Triage | board of Visit by stage | | need, -starts |
| /needs | Needs | list of Visit by need | | ends |
| /calendar | Calendar | calendar of Visit from starts to ends | | |
| /plans | Plans | calendar of Visit from starts to ends | stage = Planned | |
| /late | Late | list of Visit | late | ends |
| /unpaid | Unpaid | list of Visit | not paid | starts |
| /running | Running | list of Visit | ends is empty | starts |
| /rated | Rated | list of Visit | need is not empty | starts |
| /urgent | Urgent | list of Visit | urgent | |
| /new | New | count of Visit | updated_at >= today | |
| /patients/:id | Patient | record of Patient | | |
| /patients/:id | Visits | list of visits | | -created_at |

## Entities

### Patient

| Field | Type |
|---|---|
| visits | Visit via patient |

### Visit

| Field | Type |
|---|---|
| patient | Patient |
| nurse | User |
| stage | one of Planned, Done |
| need | one of High, Low |
| starts | datetime |
| ends | datetime |
| paid | boolean |
| urgent | boolean |
| late | = stage = Planned and ends < now |

## Permissions

| Role | Includes |
|---|---|
| Nurse | |
| Office | |

| Role | May | Entity | Where |
|---|---|---|---|
| Nurse | read | Visit | nurse = me |
| Office | read | Visit, Patient | |
`;

let app: Application;

beforeAll(async () => {
  app = await openPlayground("sqlite", SPECIFICATION);
});

type Work = (context: Context) => Promise<unknown>;

async function plansOf(role: string, work: Work): Promise<string[]> {
  const plans: string[] = [];
  const connection: Connection = {
    async query(text, parameters) {
      const rows = await app.database.query(`EXPLAIN QUERY PLAN ${text}`, parameters);
      plans.push(rows.map((row) => row.at(-1)).join("\n"));
      return [];
    },
  };
  await work({ ...contextFor(app, signedIn(app.model, 7, [role])), connection });
  return plans;
}

/** Of the first statement. */
const planOf = async (role: string, work: Work): Promise<string> => (await plansOf(role, work))[0] ?? "";

const planOfList = (role: string, query: ListQuery): Promise<string> =>
  planOf(role, (context) => listRecords(context, entityNamed(app.model, "Visit"), query));

test.each([
  ["Office", 'stage = "Done"', "stage.created_at"],
  ["Nurse", 'stage = "Done"', "nurse.stage.created_at"],
  ["Office", "patient = 3", "patient.created_at"],
])("%s finds the newest with %s in one index, and then reads just those", async (role, where, key) => {
  const plan = await planOfList(role, { where, sort: ["-created_at"] });
  expect(plan).toContain(`COVERING INDEX _index.Visit.${key}.`);
  expect(plan).toMatch(/^SEARCH t\d+ USING INTEGER PRIMARY KEY/);
});

test.each<[string, ListQuery, string]>([
  ["Office", { where: 'stage = "Done"', sort: ["need", "-starts"] }, "stage.need.starts"],
  ["Nurse", { where: 'stage = "Done"', sort: ["need", "-starts"] }, "nurse.stage.need.starts"],
  ["Office", { group: ["need"], sort: ["ends"] }, "need.ends"],
])("%s finds each option's records for %j in one index", async (role, query, key) => {
  const plans = await plansOf(role, (context) => listRecords(context, entityNamed(app.model, "Visit"), query));
  // For each option and for none, those with the second key and those without.
  expect(plans).toHaveLength(6);
  for (const plan of plans) expect(plan).toContain(`COVERING INDEX _index.Visit.${key}.`);
});

test.each(["true", 'stage = "Planned"'])("a calendar of %s does not walk through the past", async (shown) => {
  const where = `${shown} and starts < 2027-03-08 and (starts >= 2027-03-01 or ends >= 2027-03-01)`;
  const plan = await planOfList("Office", { where, sort: ["starts"] });
  expect(plan).toContain("MULTI-INDEX OR");
  expect(plan).toContain("ends>?");
});

test.runIf(withPostgres)("nor does it on PostgreSQL, which takes the matches to be spread evenly", async () => {
  const world = await startApplication(SPECIFICATION, "postgres");
  const { database } = world.app;
  // One an hour, of which the last 240 are in March.
  await autocommit(database).query(`
    INSERT INTO "Visit" (starts, ends, version)
    SELECT hour, hour + interval '1 hour', 1
    FROM generate_series(timestamptz '2026-07-01Z', '2027-03-10 23:00Z', '1 hour') AS hour`);
  await autocommit(database).query('ANALYZE "Visit"');
  const passedOver: number[] = [];
  const connection: Connection = {
    async query(text, parameters) {
      const plan = (await database.query(`EXPLAIN ANALYZE ${text}`, parameters)).join("\n");
      passedOver.push(Number(/Rows Removed by Filter: (\d+)/.exec(plan)?.[1] ?? 0));
      return database.query(text, parameters);
    },
  };
  const context = { ...contextFor(world.app, signedIn(world.model, 7, ["Office"])), connection };
  const where = "starts < 2027-03-08 and (starts >= 2027-03-01 or ends >= 2027-03-01)";
  const firstBy = async (sort: string) =>
    (await listRecords(context, entityNamed(world.model, "Visit"), { where, sort: [sort], limit: 5 })).items[0]?.starts;
  expect([await firstBy("starts"), await firstBy("-starts")]).toEqual([
    "2027-02-28T23:00:00.000Z",
    "2027-03-07T23:00:00.000Z",
  ]);
  expect(Math.max(...passedOver)).toBeLessThan(240);
});

test.each([
  ["starts < 2027-03-08 and (starts >= 2027-03-01 or ends >= 2027-03-01)", "nurse=? AND ends>?"],
  ["ends >= 2027-03-01 and ends < 2027-03-08", "ends>? AND ends<?"],
])("nor does one person's list of %s", async (where, range) => {
  expect(await planOfList("Nurse", { where, sort: ["starts"] })).toContain(range);
});

test.each([
  ["Office", "late", ["ends"], "stage.ends"],
  ["Office", "not paid", ["starts"], "starts.id.paid"],
  ["Nurse", "not paid", ["starts"], "nurse.starts.id.paid"],
  ["Office", "urgent", [], "id.urgent"],
  ["Office", "ends is empty", ["starts"], "starts.id.ends"],
  ["Office", "need is not empty", ["starts"], "starts.id.need"],
])("%s finds those that are %s without reading the others", async (role, where, sort, key) => {
  expect(await planOfList(role, { where, sort })).toContain(`INDEX _index.Visit.${key}.`);
});

test("a count since some day reads only those records", async () => {
  const where = "updated_at >= today";
  const plan = await planOf("Office", (context) => readTotals(context, entityNamed(app.model, "Visit"), { where }));
  expect(plan).toContain("(updated_at>?)");
});

test.each([
  ["starts < 2027-03-08", 1],
  ["ends < 2027-03-08", 2],
  ["not (starts < 2027-03-08)", 2],
  ["starts < 2027-03-08 or paid", 2],
])("a list of %s looks for records without a start only if it can have any", async (where, expected) => {
  const plans = await plansOf("Office", (context) =>
    listRecords(context, entityNamed(app.model, "Visit"), { where, sort: ["starts"] }),
  );
  expect(plans).toHaveLength(expected);
});

test("the lanes of a board are counted from a summary, and read records only by id", async () => {
  const plan = await planOf("Office", (context) =>
    readTotals(context, entityNamed(app.model, "Visit"), { by: "stage" }),
  );
  expect(plan).toContain("SCAN _totals.Visit.");
  expect(plan).not.toContain("_index.Visit.");
  expect(plan.match(/^(SCAN|SEARCH) t2\b.*/gm)).toEqual(["SEARCH t2 USING INTEGER PRIMARY KEY (rowid=?)"]);
});
