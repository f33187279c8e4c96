import { beforeAll, describe, expect, test } from "vitest";
import type { Caller } from "../../src/engine/context/caller.ts";
import { APPLICATION, signedIn } from "../../src/engine/context/caller.ts";
import { type Context, contextFor } from "../../src/engine/context/context.ts";
import { autocommit, type Connection } from "../../src/engine/context/ports.ts";
import { type ListQuery, listRecords } from "../../src/engine/read/records.ts";
import { readTotals } from "../../src/engine/read/totals.ts";
import { entityNamed } from "../../src/model/lookup.ts";
import { startApplication, type TestApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";
import { lines, load } from "../transfer/support.ts";

const SPECIFICATION = `# Jobs

## Screens

| Route | Title | Shows | Sort |
|---|---|---|---|
| /jobs | Jobs | list of Job | name |
| /notes | Notes | list of Note | name |

## Entities

### Site

| Field | Type |
|---|---|
| name | text |
| lead | User |
| crew | Crew |

### Crew

| Field | Type |
|---|---|
| name | text |
| leaving | boolean |
| sites | Site via crew |

### Job

| Field | Type |
|---|---|
| name | text |
| notes | long text |
| phone | phone |
| site | Site |
| crew | Crew |
| hours | decimal(1) |
| kind | one of Routine, CallOut |
| place | = "{site.name}, plot {id}" |
| code | = "{site.name}{name}" |

### Visit

| Field | Type |
|---|---|
| job | Job |
| label | = join((job.place, "visit"), ": ") |

### Photo

| Field | Type |
|---|---|
| job | Job |

### Slip

| Field | Type |
|---|---|
| site | Site |
| writer | User |

### Note

| Field | Type |
|---|---|
| name | text |
| site | Site |
| job | Job |
| writer | User |
| ahead | = today + (if name = "Zone skipped" then 9000000 else 1) * 1 day > today |

## Permissions

| Role | Includes |
|---|---|
| Lead | |
| Scout | |
| Guide | |

| Role | May | Entity | Fields | Where |
|---|---|---|---|---|
| Lead | read | Job | name, phone, place, crew, hours, kind | site.lead = me |
| Lead | read | Job | notes | site.lead = me and site.name = "Harbour" |
| Scout | read | Job | name, kind | site.lead = me or (hours = 37.5 and kind = Routine) |
| Scout | read | Job | name, hours | me in crew.sites.lead |
| Scout | read | Photo | | can(read, job) |
| Scout | read | Slip | | site.lead = me or writer = me |
| Scout | read | Note | name, site, job, writer | site.lead = me or writer = me |
| Lead | read | Note | name, site, job, writer | site.lead = me |
| Guide | read | Note | | site.lead = me |
| Lead | read | Visit | | |
| Guide | read | Job | name | exists(s in crew.sites where s.lead = me and s.name != name) |
| Lead | read | Crew | | not leaving |
`;

const JOBS = 1_200;

/** One in each gap is the scout's. */
const [SLIPS, SLIP_GAP] = [3_970_000, 397];

/** One in each gap is at Sam's site, and those come last by name. */
const [NOTES, NOTE_GAP] = [2_000, 40];
const samsNotes = Array.from({ length: NOTES / NOTE_GAP }, (_, index) => (index + 1) * NOTE_GAP);
const noteOf = (id: number): string =>
  id % NOTE_GAP === 0 ? `Zone ${id % 3 === 0 ? "skipped" : "checked"},4,7` : "Area checked,3,7";

/** The first two sites are the lead's. The last has one job, and so has its crew. */
const jobs = Array.from({ length: JOBS }, (_, index) => {
  const id = index + 1;
  return {
    id,
    name: `${id % 5 === 0 ? "Zinc" : "Fix"} ${(id * 37) % 1000} ${id % 2 ? "Straße 東京都" : "re-PAINT"}`,
    notes: id % 4 === 0 ? "urgent" : id === 33 ? "asbestos" : "insurgent",
    phone: id % 4 === 1 ? "+44 20 7946 0123" : "",
    site: id === 7 ? 4 : 1 + (id % 3),
    crew: id === 9 ? 3 : 1 + (id % 2),
    hours: id === 12 ? "37.5" : "1234.5",
    kind: id === 15 ? "CallOut" : id === 20 || id === 21 ? "" : "Routine",
  };
});
type Job = (typeof jobs)[number];

describe.each(engines)("on %s", (engine) => {
  let world: TestApplication;
  let lead: Caller;

  beforeAll(async () => {
    world = await startApplication(SPECIFICATION, engine);
    await load(world, "User", "id,name,email\n1,Lee,lee@example.com\n2,Sam,sam@example.com\n");
    await load(world, "Crew", "name,leaving\nÉquipe bleue,false\nÉquipe rouge,true\nDivers,false\n");
    await load(world, "Site", "name,lead,crew\nHarbour,1,\nQuarry,1,\nMill,,\nOrchard,2,3\n");
    const rows = jobs.map(({ id, ...values }) => Object.values(values).join());
    await load(world, "Job", `name,notes,phone,site,crew,hours,kind\n${rows.join("\n")}\n`);
    await load(world, "Visit", `job\n${lines(9, (row) => String(row))}`);
    await load(world, "Photo", `job\n${lines(500, (row) => String(row))}`);
    await load(world, "Note", `name,site,job\n${lines(NOTES, noteOf)}`);
    lead = signedIn(world.model, 1, ["Lead"]);
  });

  function watching(caller: Caller): { context: Context; statements: string[] } {
    const statements: string[] = [];
    const connection: Connection = {
      query(text, parameters, options) {
        statements.push(text);
        return world.app.database.query(text, parameters, options);
      },
    };
    return { context: { ...contextFor(world.app, caller), connection }, statements };
  }

  /** All pages, and the statement of the last. */
  async function read(entity: string, query: ListQuery, caller = lead): Promise<{ ids: number[]; statement: string }> {
    const { context, statements } = watching(caller);
    const ids: number[] = [];
    let after: string | undefined;
    do {
      const page = await listRecords(context, entityNamed(world.model, entity), { limit: 20, ...query, after });
      ids.push(...page.items.map(({ id }) => Number(id)));
      after = page.next ?? undefined;
    } while (after !== undefined);
    return { ids, statement: statements.at(-1) ?? "" };
  }

  /** Of the last statement for a first page of ten notes. */
  async function planOfNotes(query: ListQuery, caller: Caller): Promise<string> {
    const explain = engine === "sqlite" ? "EXPLAIN QUERY PLAN" : "EXPLAIN ANALYZE";
    let plan = "";
    const connection: Connection = {
      async query(text, parameters, options) {
        plan = (await world.app.database.query(`${explain} ${text}`, parameters)).join("\n");
        return world.app.database.query(text, parameters, options);
      },
    };
    const context = { ...contextFor(world.app, caller), connection };
    await listRecords(context, entityNamed(world.model, "Note"), { limit: 10, ...query });
    return plan;
  }

  const SIFTED = engine === "sqlite" ? /nf_has_word\(t\d+\."phone"/ : /"_words.Job.index" AS own/;

  test.each<[string, boolean, (job: Job) => boolean]>([
    ["paint", true, ({ id }) => id % 2 === 0],
    ["STRASS 京都", true, ({ id }) => id % 2 === 1],
    ["urg", true, ({ id, site }) => id % 4 === 0 && site === 1],
    ["2079460", true, ({ id }) => id % 4 === 1],
    ["quarry paint", true, ({ id, site }) => id % 2 === 0 && site === 2],
    ["equipe", true, ({ id }) => id % 2 === 0],
    ["rouge", true, () => false],
    ["1,234.5 routine", true, ({ id }) => ![12, 15, 20, 21].includes(id)],
    ["020 7946 0123", true, ({ id }) => id % 4 === 1],
    ["divers", false, ({ id }) => id === 9],
    ["call", false, ({ id }) => id === 15],
    ["asbestos", false, ({ id }) => id === 33],
    ["aint", false, () => false],
    ["orchard", false, () => false],
  ])("q=%j finds the same records whether or not its words are common", async (q, isCommon, matches) => {
    const { ids, statement } = await read("Job", { q, sort: ["id"] });
    expect(ids).toEqual(jobs.filter((job) => job.site <= 2 && matches(job)).map(({ id }) => id));
    expect(SIFTED.test(statement)).toBe(isCommon);
  });

  test.each<[string, number[]]>([
    ["routine divers", [9]],
    ["equipe 37.5", [12]],
    ["equipe call", []],
  ])("q=%j looks up its rarest word, and tests the records for the others", async (q, expected) => {
    for (const sort of ["id", "kind"]) {
      const { ids, statement } = await read("Job", { q, sort: [sort] });
      expect(ids).toEqual(expected);
      expect(statement).toMatch(SIFTED);
      expect(statement).toContain(engine === "sqlite" ? "MATCH" : "unnest(ARRAY");
    }
  });

  test("a common word is looked up in the index where its records all come late in the order", async () => {
    const { ids, statement } = await read("Job", { q: "zinc", sort: ["name"] });
    expect(ids).toHaveLength(jobs.filter(({ id, site }) => site <= 2 && id % 5 === 0).length);
    expect(statement).not.toMatch(SIFTED);
  });

  test.each<[string, number[]]>([
    ["orch", [7]],
    ["orchard plot visit", [7]],
    ["mill 5", [5]],
    ["visit", [1, 2, 3, 4, 5, 6, 7, 8, 9]],
    ["8", [8]],
    ["zinc", []],
  ])("q=%j finds derived text by the words of the records that it reads", async (q, expected) => {
    expect((await read("Visit", { q, sort: ["id"] })).ids).toEqual(expected);
  });

  test.each<[string, string | undefined, number[]]>([
    ["Job", undefined, [12, 9, 7]],
    ["Job", "fix", [12, 9, 7]],
    ["Job", "paint", [12]],
    ["Photo", undefined, [12, 9, 7]],
  ])("the few of %s that several grants give are listed grant by grant, with q=%j", async (name, q, expected) => {
    const scout = signedIn(world.model, 2, ["Scout"]);
    const { ids, statement } = await read(name, { q, limit: 2 }, scout);
    const { context, statements } = watching(scout);
    const { items } = await readTotals(context, entityNamed(world.model, name), { q, value: "count", by: "version" });
    expect([ids, items[0]?.value]).toEqual([expected, expected.length]);
    expect(statement).toMatch(/UNION ALL SELECT t\d+\.id FROM/);
    for (const text of [statement, statements.at(-1)]) {
      expect(text).toMatch(/UNION ALL SELECT/);
      expect(text).not.toMatch(/MATCH|FROM "_words.Job.index" WHERE/);
    }
  });

  test.each([
    ["Lead", "id"],
    ["Lead", "-id"],
    ["Lead", "name"],
    ["Scout", "id"],
    ["Scout", "-id"],
    ["Scout", "name"],
  ])("a %s's small share is sorted by %s before a page of it is tested for a word", async (role, key) => {
    const [sam, query] = [signedIn(world.model, 2, [role]), { q: "checked", sort: [key] }];
    const checked = samsNotes.filter((id) => id % 3 !== 0);
    const { ids } = await read("Note", { ...query, limit: 10 }, sam);
    expect(ids).toEqual(key === "-id" ? checked.toReversed() : checked);
    const plan = await planOfNotes(query, sam);
    // SQLite counts no rows. Its test comes after a loop that hands over one sorted id at a time.
    if (engine === "sqlite") expect(plan).toMatch(/CO-ROUTINE (t\d+)\n.*SCAN \1\n.*CORRELATED SCALAR SUBQUERY/s);
    // Eleven matches, and one in three does not match.
    else expect(Number(/"_words.Note.index" own.* loops=(\d+)/.exec(plan)?.[1])).toBeLessThan(18);
  });

  test("a sort key that cannot be worked out does not fail the first page of a search that leaves its record out", async () => {
    const query = { q: "checked", sort: ["version", "ahead"], limit: 50 };
    const { ids } = await read("Note", query, signedIn(world.model, 2, ["Guide"]));
    expect(ids).toEqual(samsNotes.filter((id) => id % 3 !== 0));
  });

  test("in the order of ids, the records that several grants give are read only until the page is full", async () => {
    const scout = signedIn(world.model, 2, ["Scout"]);
    expect((await read("Note", { limit: 10 }, scout)).ids).toEqual(samsNotes.toReversed());
    const plan = await planOfNotes({}, scout);
    expect(plan).toMatch(engine === "sqlite" ? /SCAN granted/ : /SubPlan \d+\n.* loops=11\)/);
  });

  test("a small share that comes late in an order is gathered, and that order's index left alone", async () => {
    if (engine === "postgres") await autocommit(world.app.database).query('ANALYZE "Note", "Site"');
    const sam = signedIn(world.model, 2, ["Lead"]);
    const { ids } = await read("Note", { sort: ["name"] }, sam);
    expect(ids).toEqual([...samsNotes.filter((id) => id % 3 !== 0), ...samsNotes.filter((id) => id % 3 === 0)]);
    expect(await planOfNotes({ sort: ["name"] }, sam)).not.toContain("_index.Note._order_");
  });

  test.each<[string, number, number[]]>([
    ["Visit", 1, [4, 6]],
    ["Note", 2, []],
  ])("a few of %s are tested for a word that many of the jobs have, which they point to", async (name, user, found) => {
    const { ids, statement } = await read(name, { q: "paint", sort: ["id"] }, signedIn(world.model, user, ["Lead"]));
    expect(ids).toEqual(found);
    expect(statement).not.toMatch(/MATCH|FROM "_words.Job.index" WHERE/);
  });

  test.runIf(engine === "postgres")(
    "records without a sort key are asked for in the order of that key's index",
    async () => {
      const { statement } = await read("Job", { sort: ["name"], limit: 100 }, { ...lead, trusted: true });
      expect(statement).toMatch(/(t\d+\."_order_\w+") IS NULL.* ORDER BY \(\1 /);
    },
  );

  test("a record that several grants give is counted and added up once", async () => {
    const crew = await world.create(APPLICATION, "Crew", { name: "Own" });
    const { user } = await world.person("pat");
    const site = await world.create(APPLICATION, "Site", { name: "Yard", lead: user, crew: crew.id });
    const values = [
      { site: site.id, crew: crew.id, hours: "2" },
      { crew: crew.id, hours: "3" },
      { site: site.id, hours: "50" },
    ];
    const added = [];
    for (const one of values) added.push(await world.create(APPLICATION, "Job", one));
    const { context, statements } = watching(signedIn(world.model, user, ["Scout"]));
    const job = entityNamed(world.model, "Job");
    const { count } = await listRecords(context, job, { limit: 1, count: true, countUpTo: 10 });
    expect(statements.at(-1)).toMatch(/UNION ALL SELECT 1 FROM/);
    const { items } = await readTotals(context, job, { value: "sum(hours)" });
    for (const { id } of added) await world.remove(APPLICATION, "Job", id);
    // Every scout reads job 12. Only the crew's grant shows hours.
    expect([count, items[0]?.value]).toEqual([4, "5.0"]);
    expect(statements.at(-1)?.includes("SELECT id FROM")).toBe(engine === "sqlite");
  });

  test("a common word among many candidates that an index has in order does not have them all listed first", async () => {
    const query = { q: "fix", where: "kind in (Routine, CallOut)", sort: ["id"], limit: 100 };
    const { ids, statement } = await read("Job", query, { ...lead, trusted: true });
    expect(ids).toEqual(jobs.filter(({ name, kind }) => kind !== "" && name.startsWith("Fix")).map(({ id }) => id));
    expect(statement).not.toMatch(/SELECT id FROM \(SELECT/);
  });

  test("a grant by a membership starts from the reader's own, and still tests all that it asks", async () => {
    const { ids, statement } = await read("Job", {}, signedIn(world.model, 2, ["Guide"]));
    expect(ids).toEqual([9]);
    expect(statement).toMatch(/\."crew" IN \(SELECT/);
  });

  test("a field that only one of those grants shows stays hidden on the other records", async () => {
    const scout = signedIn(world.model, 2, ["Scout"]);
    expect((await read("Job", { where: "hours > 0" }, scout)).ids).toEqual([9]);
    expect((await read("Job", {}, signedIn(world.model, 99, ["Scout"]))).ids).toEqual([12]);
  });

  test("a common word is tested on the few records that a filter leaves, also for their count", async () => {
    const { context, statements } = watching({ ...lead, trusted: true });
    const query = { q: "fix", where: "site = 4 or crew = 3", sort: ["kind"], limit: 1, count: true };
    const { items, count } = await listRecords(context, entityNamed(world.model, "Job"), query);
    expect([items[0]?.id, count]).toEqual([7, 2]);
    expect(statements.at(-1)).toMatch(SIFTED);
  });

  test("a count stops at its bound, and takes no statement where the page has passed that", async () => {
    const job = entityNamed(world.model, "Job");
    const counted = async (countUpTo: number) => {
      const { context, statements } = watching(lead);
      const { count } = await listRecords(context, job, { q: "zinc", limit: 20, count: true, countUpTo });
      return [count, statements.flatMap((text) => /^SELECT count.* LIMIT (\d+)\) AS few$/s.exec(text)?.[1] ?? [])];
    };
    const all = jobs.filter(({ id, site }) => site <= 2 && id % 5 === 0).length;
    expect(await counted(all)).toEqual([all, [String(all + 1)]]);
    expect(await counted(all - 1)).toEqual([undefined, [String(all)]]);
    expect(await counted(20)).toEqual([undefined, []]);
  });

  test.each<[string, string | undefined, boolean]>([
    ["kind", undefined, true],
    ["-kind", undefined, true],
    ["-kind", "fix", true],
    ["-kind", "zinc", false],
  ])("sort=%s with q=%j goes through the options one by one", async (key, q, readsAll) => {
    const { ids, statement } = await read(
      "Job",
      { q, sort: [key], limit: q === "zinc" ? 10 : 100 },
      { ...lead, trusted: readsAll },
    );
    const rank = ({ kind }: Job): number => (kind === "" ? 2 : Number((kind === "Routine") === key.startsWith("-")));
    const listed = jobs.filter(({ name, site }) => (readsAll || site <= 2) && name.toLowerCase().startsWith(q ?? ""));
    expect(ids).toEqual(listed.toSorted((one, other) => rank(one) - rank(other)).map(({ id }) => id));
    expect(statement).toMatch(/t\d+\."kind" IS NULL/);
  });

  test("a share that the first sample misses is found by a larger one, and then tested in order", async () => {
    // Only the highest id says how many records there are, so the others need not exist.
    const numbers = `WITH RECURSIVE n(i) AS (SELECT ${SLIP_GAP} UNION ALL SELECT i + ${SLIP_GAP} FROM n WHERE i < ${SLIPS})`;
    const insert = `${numbers} INSERT INTO "Slip" (id, version, writer) SELECT i, 1, 2 FROM n`;
    await world.app.database.transaction((transaction) => transaction.query(insert));
    const { context, statements } = watching(signedIn(world.model, 2, ["Scout"]));
    const { items } = await listRecords(context, entityNamed(world.model, "Slip"), { limit: 2 });
    expect(items.map(({ id }) => id)).toEqual([SLIPS, SLIPS - SLIP_GAP]);
    expect(statements.filter((text) => text === statements[1]).length).toBeGreaterThan(2);
    expect(statements.at(-1)).not.toContain("UNION ALL");

    // With many others' records ahead of them, they are gathered after all.
    const others = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 13000)";
    const ahead = `${others} INSERT INTO "Slip" (id, version, writer) SELECT ${SLIPS} + i, 1, 1 FROM n`;
    await world.app.database.transaction((transaction) => transaction.query(ahead));
    const later = await listRecords(context, entityNamed(world.model, "Slip"), { limit: 1 });
    expect(later.items.map(({ id }) => id)).toEqual([SLIPS]);
    expect(statements.at(-1)).toContain("UNION ALL");
  });

  test("words that a formula glues together are found too", async () => {
    const context = contextFor(world.app, { ...lead, trusted: true });
    const { items } = await listRecords(context, entityNamed(world.model, "Job"), { q: "orchardfix" });
    expect(items.map(({ id }) => id)).toEqual([7]);
  });

  test.runIf(engine === "sqlite")(
    "a caller who may read much of an entity gets it in the order of an index",
    async () => {
      const { ids, statement } = await read("Job", { sort: ["-id"] });
      expect(ids).toEqual(jobs.flatMap(({ id, site }) => (site <= 2 ? id : [])).toReversed());
      const plan = await world.app.database.query(`EXPLAIN QUERY PLAN ${statement}`, Array(20).fill(1));
      expect(plan.join("\n")).not.toMatch(/_index\.(Site\.lead|Job\.site)/);
    },
  );
});
