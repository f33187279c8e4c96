import { beforeAll, describe, expect, test } from "vitest";
import type { Application } from "../../src/engine/context/application.ts";
import { APPLICATION, type Caller, signedIn } from "../../src/engine/context/caller.ts";
import { type Context, contextFor } from "../../src/engine/context/context.ts";
import type { Connection } from "../../src/engine/context/ports.ts";
import { type ListQuery, listRecords, readRecord } from "../../src/engine/read/records.ts";
import { compute } from "../../src/engine/storage/compute.ts";
import { insertRows, updateRow } from "../../src/engine/storage/rows.ts";
import { listType, recordType, type Type, textType } from "../../src/expr/type.ts";
import type { Value } from "../../src/expr/value.ts";
import { entityNamed } from "../../src/model/lookup.ts";
import { engines } from "../support/databases.ts";
import { expression, openPlayground } from "./playground.ts";

const SPECIFICATION = `# Indexes

## Screens

| Route | Title | Shows | Sort |
|---|---|---|---|
| /by-name | By name | list of Ticket | name |
| /by-due | By due | list of Ticket | due |
| /by-stage | By stage | list of Ticket | stage, -due |

## Entities

### Team

| Field | Type |
|---|---|
| agents | many User |
| lead | User |
| tickets | Ticket via team |
| open | = exists(t in tickets where t.stage = Open) |
| latest | = first(t.name for t in tickets order by t.opened desc) |
| lowest | = min(tickets.rank) |

### Ticket

| Field | Type | Options |
|---|---|---|
| name | text | unique |
| team | Team | |
| owner | User | |
| due | date | |
| opened | date | |
| rank | decimal(1) | |
| stage | one of Open, Done | |
| kind | one of Fault, Wish | |
| messages | Message via ticket | |
| size | = sum(messages.words) | |

### Message

| Field | Type |
|---|---|
| ticket | Ticket |
| words | integer |

## Permissions

| Role | Includes |
|---|---|
| Customer | |
| Agent | |
| Guest | |

| Role | May | Entity | Where |
|---|---|---|---|
| Customer | read | Ticket | owner = me |
| Agent | read | Ticket | me in team.agents |
| Guest | read | Ticket | stage = Open |
| Member | read | Message | can(read, ticket) |
`;

const ROWS = 3_000;

const VALUES: Readonly<Record<string, (id: number) => [string, Value][]>> = {
  User: (id) => [["email", `u${id}@example.com`]],
  Team: (id) => [
    ["agents", [id]],
    ["lead", id],
  ],
  Ticket: (id) => [
    ["name", `t${id}`],
    ["team", id],
    ["owner", id],
    ["due", `${2000 + id}-01-01`],
    ["size", BigInt(id)],
    ["stage", "Open"],
    ["kind", id === 7 ? "Wish" : "Fault"],
  ],
  Message: (id) => [["ticket", id]],
};

const GIVEN: [string, Type, Value][] = [
  ["person", recordType("User"), 7],
  ["tickets", listType(recordType("Ticket")), [7, 8]],
  ["address", textType, "U7@Example.com"],
  ["amount", { kind: "number", scale: 0, style: "integer" }, 7n],
];

describe.each(engines)("%s", (engine) => {
  let app: Application;

  beforeAll(async () => {
    app = await openPlayground(engine, SPECIFICATION);
    await app.database.transaction(async (connection) => {
      for (const [name, valuesOf] of Object.entries(VALUES)) {
        const rows = Array.from({ length: ROWS }, (_, index) => ({
          id: index + 1,
          values: new Map(valuesOf(index + 1)),
        }));
        await insertRows({ ...contextFor(app, APPLICATION), connection }, entityNamed(app.model, name), rows);
      }
      // PostgreSQL gathers statistics by itself, in time. SQLite has to do without.
      if (engine === "sqlite") return;
      const tables = ["User", "Team", "Ticket", "Message", "Team.agents", "_words.Ticket.index"];
      for (const table of tables) await connection.query(`ANALYZE "${table}"`);
    });
  });

  /** The database's plan for each statement that the work runs. */
  async function plansOf(caller: Caller, work: (context: Context) => Promise<unknown>): Promise<string> {
    const lines: string[] = [];
    const connection: Connection = {
      async query(text, parameters) {
        const plan = await app.database.query(
          `${engine === "sqlite" ? "EXPLAIN QUERY PLAN" : "EXPLAIN"} ${text}`,
          parameters,
        );
        lines.push(...plan.map((row) => String(row.at(-1))));
        return app.database.query(text, parameters);
      },
    };
    await work({ ...contextFor(app, caller), connection });
    // SQLite also says that it scans the rows which a subquery hands it.
    return lines
      .filter((line) => !lines.includes(line.replace(/^SCAN/, "CO-ROUTINE")) || !line.startsWith("SCAN"))
      .join("\n");
  }

  /** A loop over a whole table or index. PostgreSQL puts an index's condition on the next line. */
  const SCAN = /SCAN t\d+(?! VIRTUAL)\b|AUTOMATIC|Seq Scan|(?<!Bitmap )Index (?:Only )?Scan.*(?!.|\n\s*Index Cond)/;

  const listing = (entity: string, query: ListQuery) => (context: Context) =>
    listRecords(context, entityNamed(app.model, entity), query);

  test.each([
    "count(m in Message where m.ticket.team.lead = person)",
    "count(t in Ticket where person in t.team.agents)",
    "count(t in Team where person in t.agents)",
    "count(m in Message where m.ticket in tickets)",
    "count(m in Message where m.ticket in this.messages.ticket)",
    "count(t in Ticket where t.name = name and t != this)",
    "count(t in Ticket where t.size = amount)",
    "count(t in Ticket where t.due > today and t.due < today + 3 days)",
    "first(u for u in User where lower(u.email) = lower(address))",
    "sum(tickets.messages.words)",
  ])("%s scans nothing", async (source) => {
    const expr = expression(
      app.model,
      "Ticket",
      source,
      GIVEN.map(([name, type]) => [name, type]),
    );
    const variables = new Map<string, Value>([
      ["this", 7],
      ...GIVEN.map(([name, , value]): [string, Value] => [name, value]),
    ]);
    expect(await plansOf(APPLICATION, (context) => compute(context, expr, variables, "all"))).not.toMatch(SCAN);
  });

  test.each([
    ["Customer", "Ticket"],
    ["Agent", "Ticket"],
    ["Customer", "Message"],
    ["Agent", "Message"],
  ])("a %s's list and record of %s scan nothing", async (role, entity) => {
    const caller = signedIn(app.model, 7, [role]);
    expect(await plansOf(caller, listing(entity, {}))).not.toMatch(SCAN);
    expect(await plansOf(caller, (context) => readRecord(context, entityNamed(app.model, entity), 7))).not.toMatch(
      SCAN,
    );
  });

  test.each(["-id", "name", "-name", "due", "-size"])(
    "a later page by %s starts where the last one ended",
    async (sort) => {
      const query = { sort: [sort], limit: 5 };
      const { next } = await listing("Ticket", query)(contextFor(app, APPLICATION));
      expect(await plansOf(APPLICATION, listing("Ticket", { ...query, after: next ?? "" }))).not.toMatch(SCAN);
    },
  );

  test("pages by a choice and a screen's next key go through one index, option by option", async () => {
    const query = { sort: ["stage", "-due"], limit: 5 };
    const { next } = await listing("Ticket", query)(contextFor(app, APPLICATION));
    for (const after of [undefined, next ?? ""]) {
      const plan = await plansOf(APPLICATION, listing("Ticket", { ...query, after }));
      expect(plan).toContain("_index.Ticket.stage.due.");
      expect(plan).not.toMatch(SCAN);
    }
  });

  test.each([
    ["first(t.name for t in team.tickets order by t.opened desc)", "opened"],
    ["min(team.tickets.rank)", "rank"],
  ])("%s reads one end of an index, however many records there are", async (source, key) => {
    const expr = expression(app.model, "Ticket", source);
    const plan = await plansOf(APPLICATION, (context) => compute(context, expr, new Map([["this", 1]]), "all"));
    expect(plan).toContain(`_index.Ticket.team.${key}.`);
    expect(plan).not.toMatch(/B-TREE FOR ORDER BY|Sort|Aggregate/);
  });

  test.each(["name", "-due", "size"])("a first page by %s follows an index", async (sort) => {
    const plan = await plansOf(APPLICATION, listing("Ticket", { sort: [sort], limit: 5 }));
    expect(plan).not.toMatch(SCAN);
  });

  test("a rare choice is found by an index of its own, so changing it rewrites no words", async () => {
    expect(await plansOf(APPLICATION, listing("Ticket", { q: "wish" }))).toContain("_index.Ticket.kind.");
    const ticket = (kind: string) => ({ id: 8, values: new Map([["kind", kind]]) });
    const statements: string[] = [];
    await app.database.transaction((transaction) => {
      const connection: Connection = {
        query: (text, parameters) => {
          statements.push(text);
          return transaction.query(text, parameters);
        },
      };
      const context = { ...contextFor(app, APPLICATION), connection };
      return updateRow(context, entityNamed(app.model, "Ticket"), ticket("Fault"), ticket("Wish"));
    });
    expect(statements).toEqual([expect.stringMatching(/^UPDATE "Ticket"/)]);
  });

  test("one's own records come in a screen's order from one index", async () => {
    const plan = await plansOf(signedIn(app.model, 7, ["Customer"]), listing("Ticket", { sort: ["due"] }));
    expect(plan).toContain("_index.Ticket.owner.due.");
  });

  test.each([
    ["count(t in team.tickets where t.stage = Open)", "_index.Ticket.team."],
    // PostgreSQL knows that here the owner would do as well.
    ["count(t in team.tickets where t.owner = owner)", engine === "sqlite" ? "_index.Ticket.team." : "Index Cond"],
    ["count(t in Ticket where t.stage = Open and t.team.lead = owner)", "_index.Team.lead."],
  ])("%s starts from the side that has few rows", async (source, index) => {
    const expr = expression(app.model, "Ticket", source, []);
    const plan = await plansOf(APPLICATION, (context) => compute(context, expr, new Map([["this", 7]]), "all"));
    expect(plan).toContain(index);
    expect(plan).not.toContain("_index.Ticket.stage.");
  });

  test.each([
    ["", ROWS],
    ["id > 5", ROWS - 5],
    ["id < 5", 4],
  ])("a long list is counted to its end: %s", async (where, count) => {
    const page = await listing("Ticket", { where, count: true, limit: 1 })(contextFor(app, APPLICATION));
    expect(page.count).toBe(count);
  });

  test.each([
    ["Ticket", "t2999"],
    ["Ticket", "2,999"],
    ["Ticket", "open t2999"],
    ["Message", "t2999"],
  ])("a search of %s for %j starts from indexes", async (entity, q) => {
    const plan = await plansOf(APPLICATION, listing(entity, { q }));
    expect(plan).not.toMatch(/SCAN (t\d+|Ticket|Message)\b|Seq Scan on "(Ticket|Message)"|Merge Join/);
  });

  test("a condition that no index serves is seen to scan", async () => {
    expect(await plansOf(APPLICATION, listing("Message", { where: "words = 5" }))).toMatch(SCAN);
  });
});
