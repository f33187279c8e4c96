import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { autocommit } from "../../src/engine/context/ports.ts";
import { write } from "../../src/engine/write/write.ts";
import type { Input, Json } from "../../src/expr/json.ts";
import { applyOutcome } from "../../src/features/delivery/outcome.ts";
import { findCalls } from "../../src/features/delivery/stored-calls.ts";
import { fireTimer, waitingTimers } from "../../src/features/timers/fire.ts";
import { MANY_REWRITTEN } from "../../src/schema/migration/table-indexes.ts";
import { BATCH } from "../../src/schema/setup/shaped-table.ts";
import { codesOf, startApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";
import { everyRecord, lines, load } from "../transfer/support.ts";
import { column, findingsOf, items, migrateTo, specification, stateOf, structureOf, upload } from "./support.ts";

const DAY = 24 * 60 * 60 * 1000;

/** The old type, the new one, a value and what it becomes, and another with what is left of it if it does not fit. */
const CONVERSIONS: [string, string, [Input, Json], [Input, Json]?][] = [
  ["decimal(4)", "decimal(2)", ["1.2300", "1.23"], ["1.2355", "1.24"]],
  ["integer", "money", [12, "12.00"]],
  ["decimal(2)", "decimal(6)", ["0.00", "0.000000"], ["9876543210987654.32", null]],
  ["money", "integer", ["-3.00", -3], ["2.50", 3]],
  ["text", "integer", [" 42 ", 42], ["007", 7]],
  ["text", "decimal(2)", ["12.5", "12.50"], ["twelve", null]],
  ["decimal(4)", "text", ["98765432109876.5432", "98765432109876.5432"]],
  ["text", "date", ["2027-03-01", "2027-03-01"], ["03/04/2027", null]],
  ["date", "datetime", ["2027-03-01", "2027-02-28T23:00:00.000Z"]],
  ["datetime", "date", ["2027-02-28T23:00:00Z", "2027-03-01"], ["2027-03-01T09:30:00Z", "2027-03-01"]],
  ["datetime", "text", ["2027-03-01T09:30:15.250Z", "2027-03-01T09:30:15.250Z"]],
  ["text", "one of Red, Blue (was Navy)", ["Navy", "Blue"], ["red", "Red"]],
  ["text", "some of Red, Blue", ["Blue, Red", ["Red", "Blue"]], ["Green", []]],
  ["some of Red, Blue", "text", [["Red", "Blue"], "Red, Blue"]],
  ["some of Red, Blue", "one of Red, Blue", [["Red"], "Red"], [["Red", "Blue"], "Blue"]],
  ["text", "boolean", [null, false], ["perhaps", false]],
  ["boolean", "integer", [true, 1]],
  ["text", "email", ["a@example.com", "a@example.com"], ["none", null]],
  ["long text", "text", ["Short", "Short"], ["x".repeat(2001), "x".repeat(2000)]],
  ["Tag", "many Tag", [2, [2]]],
  ["many Tag", "Tag", [[2], 2], [[1, 2], 1]],
  ["integer", "Tag", [2, 2], [3, null]],
  ["Tag", "User", [null, null], [1, null]],
];

describe.each(engines)("values on %s", (engine) => {
  test("a conversion is judged by the real values", async () => {
    const source = (side: 0 | 1) =>
      specification({
        entities: { Item: CONVERSIONS.map((row, index) => `f${index} | ${row[side]}`), Tag: ["name | text"] },
        constants: ['TIME_ZONE | "Europe/Berlin"'],
      });
    const record = (which: 2 | 3, side: 0 | 1) =>
      Object.fromEntries(CONVERSIONS.map((row, index) => [`f${index}`, (row[which] ?? row[2])[side]]));
    const old = await startApplication(source(0), engine);
    const { database } = old.app;
    for (const name of ["one", "two"]) await old.create(APPLICATION, "Tag", { name });
    for (const which of [2, 3] as const) await old.create(APPLICATION, "Item", record(which, 0));
    // Often enough for PostgreSQL to keep the statement prepared for the old types.
    for (let time = 0; time < 4; time++) await old.update(APPLICATION, "Item", 1, { f1: 12 });

    const before = await stateOf(database);
    const { status, plan } = await migrateTo(database, source(1));
    expect([status, await stateOf(database)]).toEqual(["refused", before]);
    expect(plan.losses.map(({ field, count, ids }) => [field, count, ids])).toEqual(
      CONVERSIONS.flatMap((row, index) => (row[3] ? [[`f${index}`, 1, [2]]] : [])),
    );
    await migrateTo(database, source(1), { allowLoss: true });
    const now = await startApplication(source(1), database);
    expect(await now.list(APPLICATION, "Item")).toMatchObject([record(2, 1), record(3, 1)]);
    expect(await now.update(APPLICATION, "Item", 1, { f1: "0.50" })).toMatchObject({ f1: "0.50" });
  });

  test("text is read as an import reads it, and its history too", async () => {
    const columns: [type: string, written: string[], read: Json[]][] = [
      ["money", ["$90.00", "$1,200.50", "(1,300)"], ["90.00", "1200.50", "-1300.00"]],
      ["decimal(3)", ["1.234", "2 000", "1.234,5"], ["1234.000", "2000.000", "1234.500"]],
      ["date", ["03/04/2027", "4 Mar 2027", "25/04/2027"], ["2027-04-03", "2027-03-04", "2027-04-25"]],
      ["boolean", ["ja", "Nein", "x"], [true, false, true]],
      ["money", ["$1", "5 €", "2"], ["1.00", null, "2.00"]],
    ];
    const old = await startApplication(items(...columns.map((_, at) => `f${at} | text`)), engine);
    const record = (row: number, side: 1 | 2) =>
      Object.fromEntries(columns.map((one, at) => [`f${at}`, one[side][row] ?? null]));
    for (const row of [0, 1, 2]) await old.create(APPLICATION, "Item", record(row, 1));
    const source = items(...columns.map(([type], at) => `f${at} | ${type}`));
    const { database } = old.app;
    expect((await migrateTo(database, source)).plan.losses).toMatchObject([{ field: "f4", ids: [2] }]);
    await migrateTo(database, source, { allowLoss: true });
    const now = await startApplication(source, database);
    expect(await now.list(APPLICATION, "Item")).toMatchObject([0, 1, 2].map((row) => record(row, 2)));
    expect(String(await database.query("SELECT changes FROM _history ORDER BY id LIMIT 1"))).toContain("2027-04-03");
  });

  test("a blank and a no do not become one boolean unasked", async () => {
    const old = await startApplication(items("tested | text", "ticked | text"), engine);
    for (const values of [{ tested: "no", ticked: "yes" }, {}]) await old.create(APPLICATION, "Item", values);
    expect(await migrateTo(old.app.database, items("tested | boolean", "ticked | boolean"))).toMatchObject({
      status: "refused",
      plan: { losses: [{ field: "tested", ids: [2] }], warnings: [{ field: "ticked", ids: [2] }] },
    });
  });

  test("a narrower type is refused, and the value is whole", async () => {
    const old = await startApplication(items("rate | decimal(4)"), engine);
    await old.create(APPLICATION, "Item", { rate: "1.2345" });
    await expect(startApplication(items("rate | decimal(2)"), old.app.database)).rejects.toThrow(
      /Item\.rate has values that do not fit `decimal\(2\)`.*: 1 record \(id 1\)\. The first is “1\.2345”\.\n.* becomes “1\.23”\n.*--allow-loss/,
    );
    expect(await column(old, "Item", "rate")).toEqual(["1.2345"]);
  });

  test("text that becomes a reference is refused with a default that links it by title", async () => {
    const source = (...fields: string[]) => specification({ entities: { Item: fields, Maker: ["name | text"] } });
    const old = await startApplication(source("maker | text"), engine);
    const { database } = old.app;
    for (const name of ["Other", "Acme"]) await old.create(APPLICATION, "Maker", { name });
    await old.create(APPLICATION, "Item", { maker: "Acme" });
    const [, lookUp] =
      /default `(.*)`/.exec(String(findingsOf(await migrateTo(database, source("maker | Maker"))))) ?? [];
    const next = await startApplication(source("maker | text", `made_by | Maker | ${lookUp}`), database);
    expect(await column(next, "Item", "made_by")).toEqual([2]);
  });

  test("a choice named state becomes the states, with its values", async () => {
    const old = await startApplication(items("state | one of Open, Done"), engine);
    for (const state of ["Done", null]) await old.create(APPLICATION, "Item", { state });
    const states = { Item: ["create | | Open", "finish | Open | Done | Admin"] };
    const source = specification({ entities: { Item: ["name | text"] }, states });
    expect((await migrateTo(old.app.database, source)).plan.steps).toContain(
      "Keep the values of Item.state, as its states.",
    );
    expect(await column(await startApplication(source, old.app.database), "Item", "state")).toEqual(["Done", "Open"]);
  });

  test("a removal suggests `was` beside an addition of a wider type", async () => {
    const old = await startApplication(items("day | date"), engine);
    await old.create(APPLICATION, "Item", { day: "2027-03-01" });
    const { plan } = await migrateTo(old.app.database, items("remark | text", "moment | datetime"));
    expect(plan.losses).toMatchObject([{ hint: "If it was renamed, give moment the option `was day`." }]);
  });

  test("waiting calls that lose their call or entity need consent or are told of, and touch no other record", async () => {
    const source = (entity: string, names: string[]) =>
      specification({
        entities: { Item: ["sent | boolean"], Order: ["sent | boolean"] },
        states: { [entity]: [`create | | | | | ${names.map((name) => `call ${name}`).join("; ")}`] },
        calls: Object.fromEntries(
          names.map((name) => [
            name,
            [`For | ${entity}`, 'Email | "a@example.com"', "Subject | Hello", "On success | set sent = true"],
          ]),
        ),
      });
    const old = await startApplication(source("Item", ["tell", "warn"]), engine);
    const { database } = old.app;
    for (const entity of ["Item", "Order"]) await old.create(APPLICATION, entity, {});
    expect(await migrateTo(database, source("Item", ["tell", "alert"]))).toMatchObject({ status: "refused" });
    expect(findingsOf(await migrateTo(database, source("Order", ["tell"]), { allowLoss: true }))).toEqual([
      expect.stringContaining("The call warn is gone, but some are still waiting: 1 call (id 2)."),
      expect.stringContaining("The call tell is now for another entity, but some are still waiting: 1 call (id 1)."),
    ]);
    // What has been given up once stops no later change.
    const next = await startApplication(source("Order", ["tell", "remind"]), database);
    for (const call of await findCalls(database, "WHERE id = 1", []))
      await applyOutcome(next.app, call, { reply: null });
    expect(await findCalls(database, "ORDER BY id", [])).toMatchObject([{ status: "parked" }, { status: "waiting" }]);
    expect(await column(next, "Order", "sent")).toEqual([false]);
  });

  test("a table that is rewritten gets its indexes and keys back, and keeps an operator's throughout", async () => {
    const source = (...fields: string[]) =>
      specification({ entities: { Box: ["name | text"], Item: ["box | Box", "size | integer", ...fields] } });
    const next = source(
      "price | decimal(4)",
      "odd | = mod(size, 2)",
      "peers | integer | count(i in Item where i.box = box)",
      "twice | integer | peers * 2",
    );
    const old = await startApplication(source("price | decimal(2)", "odd | = mod(size, 4)"), engine);
    const { database } = old.app;
    const rows = MANY_REWRITTEN + BATCH;
    await old.create(APPLICATION, "Box", {});
    await load(old, "Item", `box,size,price\n${lines(rows, (row) => `1,${row},${row}.25`)}`);
    const fresh = (await startApplication(next, engine)).app.database;
    for (const one of [database, fresh]) await autocommit(one).query('CREATE INDEX theirs ON "Item" (odd)');
    const before = await structureOf(database);
    expect(await migrateTo(database, next, { dryRun: true })).toMatchObject({ status: "planned" });
    expect(await structureOf(database)).toEqual(before);
    expect(await migrateTo(database, next)).toMatchObject({ status: "migrated" });
    expect(await structureOf(database)).toEqual(await structureOf(fresh));
    const records = await everyRecord(await startApplication(next, database), "Item");
    expect(records.map(({ price, odd, twice }) => [price, odd, twice])).toEqual(
      Array.from({ length: rows }, (_, at) => [`${at + 1}.2500`, (at + 1) % 2, 2 * rows]),
    );
  });

  test("money follows the places of CURRENCY, over more records than one batch", async () => {
    const source = (currency: string) =>
      specification({
        entities: { Item: ["price | money", "twice | = price * 2"] },
        constants: [`CURRENCY | "${currency}"`],
      });
    const old = await startApplication(source("JPY"), engine);
    const prices = Array.from({ length: 2 * BATCH + 1 }, (_, price) => price);
    const entity = old.entity("Item");
    await write(
      old.app,
      APPLICATION,
      prices.map((price) => ({ kind: "create", entity, values: { price } })),
    );
    await migrateTo(old.app.database, source("EUR"), { allowLoss: true });
    const now = await startApplication(source("EUR"), old.app.database);
    for (const id of [1, BATCH, BATCH + 1, prices.length]) {
      expect(await now.read(APPLICATION, "Item", id)).toMatchObject({
        price: `${id - 1}.00`,
        twice: `${2 * id - 2}.00`,
      });
    }
  });

  test("a label changes no data, and a second run does nothing", async () => {
    const labelled = (label: string) =>
      `# T\n\n## Entities\n\n### Item\n\n| Field | Type | Label |\n|-|-|-|\n| name | text | ${label} |\n`;
    const old = await startApplication(labelled("Name"), engine);
    await old.create(APPLICATION, "Item", { name: "Ink" });
    const nothing = { status: "current", plan: { steps: [], losses: [], obstacles: [], warnings: [] } };
    expect(await migrateTo(old.app.database, labelled("Title"))).toEqual(nothing);
    const readOnly = { ...old.app.database, transaction: () => Promise.reject(new Error("It wrote")) };
    expect(await migrateTo(readOnly, labelled("Title"))).toEqual(nothing);
  });

  test("only what holds values is refused removal, with a hint, and its files go with it", async () => {
    const entities = {
      Item: ["colour | text", "unused | text", "scan | file", "copy | file"],
      Memo: ["body | text"],
      Idle: ["x | text"],
    };
    const old = await startApplication(specification({ entities }), engine);
    const { database } = old.app;
    const [shared, own] = [await upload(old, "shared", Buffer.from("a")), await upload(old, "own", Buffer.from("b"))];
    await old.create(APPLICATION, "Item", { colour: "red", scan: shared, copy: shared });
    await old.create(APPLICATION, "Item", { scan: own });
    await old.create(APPLICATION, "Memo");
    const source = specification({ entities: { Item: ["color | text", "copy | file"], Note: ["body | text"] } });
    expect(findingsOf(await migrateTo(database, source))).toEqual([
      "The entity Memo is gone, and its records would go with it: 1 record (id 1). If it was renamed, write `### Note (was Memo)`.",
      "The field Item.colour is gone, and its values would go with it: 1 record (id 1). If it was renamed, give color the option `was colour`.",
      "The field Item.scan is gone, and its values would go with it: 2 records (ids 1, 2).",
    ]);
    await migrateTo(database, source, { allowLoss: true });
    expect(await database.query("SELECT file_id FROM _file_chunks")).toEqual([[shared]]);
    expect(await (await startApplication(source, database)).list(APPLICATION, "Item", { q: "red" })).toEqual([]);
  });

  test("an entity that is removed and comes back gives no id twice", async () => {
    const old = await startApplication(items("name | text"), engine);
    await old.remove(APPLICATION, "Item", (await old.create(APPLICATION, "Item")).id);
    await startApplication(specification({ entities: { Other: ["name | text"] } }), old.app.database);
    await migrateTo(old.app.database, items("name | text"));
    const now = await startApplication(items("name | text"), old.app.database);
    expect(await now.create(APPLICATION, "Item")).toMatchObject({ id: 2 });
  });

  test("a default that reads an environment variable waits for it to be set", async () => {
    const old = await startApplication(items("name | text"), engine);
    await old.create(APPLICATION, "Item");
    const source = specification({
      entities: { Item: ["name | text", "site | text | SITE"] },
      constants: ["SITE | env"],
    });
    await expect(startApplication(source, old.app.database)).rejects.toThrow("Set the environment variable SITE.");
    expect(await column(await startApplication(source, old.app.database, { SITE: "Bonn" }), "Item", "site")).toEqual([
      "Bonn",
    ]);
  });

  test("a removed state is refused, with the count, until `was` maps it", async () => {
    const source = (...rows: string[]) =>
      specification({ entities: { Item: ["name | text"] }, states: { Item: rows } });
    const old = await startApplication(source("create | | Review", "pass | Review | Done | Admin"), engine);
    for (const name of ["a", "b"]) await old.create(APPLICATION, "Item", { name });
    const outcome = await migrateTo(old.app.database, source("create | | Done"), { allowLoss: true });
    expect([outcome.status, ...findingsOf(outcome)]).toEqual([
      "refused",
      "The state Review of Item is gone, but is still in use: 2 records (ids 1, 2). To keep them, say what it becomes, as in `Done (was Review)`.",
    ]);
    const now = await startApplication(source("create | | Done (was Review)"), old.app.database);
    expect(await column(now, "Item", "state")).toEqual(["Done", "Done"]);
  });

  test("existing records get defaults, serials, first states and computed values, each after what it reads", async () => {
    const old = await startApplication(
      specification({ entities: { Line: ["item | Item"], Item: ["size | integer"] } }),
      engine,
    );
    for (const size of [5, 50, 7]) await old.create(APPLICATION, "Item", { size });
    await old.create(APPLICATION, "Line", { item: 2 });
    const source = specification({
      entities: {
        Line: ["item | Item", "copied | integer | item.double"],
        Item: [
          "size | integer",
          "extra | integer | size + 1",
          "double | = extra * 2",
          "position | integer | coalesce(max(Item.position), 0) + 1",
          'code | serial "{year}-{00}"',
          "done | boolean",
        ],
      },
      states: { Item: ["create | | Large | | size > 10", "create | | Small"] },
    });
    const now = await startApplication(source, old.app.database);
    expect(await now.list(APPLICATION, "Item")).toMatchObject([
      { extra: 6, double: 12, position: 1, code: "2027-01", done: false, state: "Small", version: 1 },
      { extra: 51, double: 102, position: 2, code: "2027-02", done: false, state: "Large" },
      { extra: 8, double: 16, position: 3, code: "2027-03", done: false, state: "Small" },
    ]);
    expect(await column(now, "Line", "copied")).toEqual([102]);
    expect(await now.create(APPLICATION, "Item", { size: 1 })).toMatchObject({ code: "2027-04" });
  });

  test("a required field without a default, or a default that cannot be worked out, is refused in any case", async () => {
    const old = await startApplication(items("size | integer"), engine);
    await old.create(APPLICATION, "Item", { size: Number.MAX_SAFE_INTEGER });
    const source = items("size | integer", "name | text | | required", "area | integer | size * size");
    const outcome = await migrateTo(old.app.database, source, { allowLoss: true });
    expect([outcome.status, ...findingsOf(outcome)]).toEqual([
      "refused",
      expect.stringContaining("Item.area cannot be worked out: 1 record (id 1)."),
      expect.stringContaining("The new field Item.name is required, but has no default: 1 record (id 1)."),
    ]);
  });

  test("text that becomes a serial is counted on from", async () => {
    const old = await startApplication(items("code | text"), engine);
    for (const code of ["INV-0041", null, "other"]) await old.create(APPLICATION, "Item", { code });
    const now = await startApplication(items('code | serial "INV-{0000}"'), old.app.database);
    await now.create(APPLICATION, "Item");
    expect(await column(now, "Item", "code")).toEqual(["INV-0041", "INV-0042", "other", "INV-0043"]);
  });

  test("a serial is not given again where its number follows a value directly, and has outgrown its zeros", async () => {
    const old = await startApplication(items("team | text", "code | text"), engine);
    for (const code of ["AB9", "AB10"]) await old.create(APPLICATION, "Item", { team: "AB", code });
    const now = await startApplication(items("team | text", 'code | serial "{team}{0}"'), old.app.database);
    await now.create(APPLICATION, "Item", { team: "AB" });
    expect(await column(now, "Item", "code")).toEqual(["AB9", "AB10", "AB11"]);
  });

  test("stored and computed turn into each other where the values agree", async () => {
    const old = await startApplication(items("a | integer", "b | integer", "c | = a + 1", "d | = year(today)"), engine);
    const { database } = old.app;
    for (const [a, b] of [
      [1, 2],
      [2, 5],
    ])
      await old.create(APPLICATION, "Item", { a, b });
    const source = (preset: string) => items("a | integer", "b | = a * 2", "c | integer", `d | integer | ${preset}`);
    expect((await migrateTo(database, source(""))).plan.losses).toMatchObject([
      { field: "b", ids: [2] },
      { field: "d", ids: [1, 2] },
    ]);
    await old.update(APPLICATION, "Item", 2, { b: 4 });
    const now = await startApplication(source("year(today)"), database);
    expect(await now.update(APPLICATION, "Item", 2, { a: 10 })).toMatchObject({ b: 20, c: 3, d: 2027 });
  });

  test("records that break a new rule are listed, and block only writes to what it reads", async () => {
    const old = await startApplication(items("name | text", "size | integer", "note | text"), engine);
    for (const [name, size] of [
      ["a", 1],
      ["a", -1],
      [null, 2],
    ])
      await old.create(APPLICATION, "Item", { name, size });
    const entities = { Item: ["name | text | | required, unique", "size | integer", "note | text"] };
    const source = specification({ entities, rules: ["Item | size > 0", 'Item | name matches "^b"'] });
    const { status, plan } = await migrateTo(old.app.database, source);
    expect([status, ...plan.warnings.map(({ message, ids }) => `${message} ${ids}`)]).toEqual([
      "current",
      "Item.name is required, but is empty 3",
      "The rule `unique(name)` of Item is broken 1,2",
      "The rule `size > 0` of Item is broken 2",
      'The rule `name matches "^b"` of Item is broken 1,2,3',
    ]);
    const now = await startApplication(source, old.app.database);
    for (const id of [2, 3]) await now.update(APPLICATION, "Item", id, { note: "Fine" });
    expect(await codesOf(now.update(APPLICATION, "Item", 2, { size: -2 }))).toEqual(["RULE_BROKEN"]);
  });

  test("spent moments stay spent, and the plan says how many timers fire at once", async () => {
    const source = (field: string, ...timers: string[]) =>
      specification({ entities: { Item: [field] }, states: { Item: ["create | | Open", ...timers] } });
    const old = await startApplication(
      source("due | date", "warn | Open | | at due", "drop | Open | | after 9 days"),
      engine,
    );
    const { app } = old;
    for (const due of ["2027-01-05", "2027-02-01"]) await old.create(APPLICATION, "Item", { due });
    const now = old.clock.now() + 3 * DAY;
    old.clock.time = now;
    for (const timer of await waitingTimers(app, 1)) await fireTimer(app, timer);

    const next = source("deadline | date | | was due", "warn | Open | | at deadline", "poke | Open | | after 2 days");
    expect(findingsOf(await migrateTo(app.database, next, { now }))).toEqual([
      "The timer `poke after 2 days` of Item is due, and fires at once: 2 records (ids 1, 2).",
    ]);
    expect(await app.database.query("SELECT timer, record_id, status FROM _timers ORDER BY timer, record_id")).toEqual([
      ["poke after 2 days", 1n, "waiting"],
      ["poke after 2 days", 2n, "waiting"],
      ["warn at deadline", 1n, "spent"],
      ["warn at deadline", 2n, "waiting"],
    ]);
  });

  test("an operator's index goes only with its column, and their view stops a migration in plain words", async () => {
    const { app } = await startApplication(items("a | integer", "b | integer", "c | integer"), engine);
    const { database } = app;
    for (const name of ["a", "b"]) await autocommit(database).query(`CREATE INDEX by_${name} ON "Item" (${name})`);
    await autocommit(database).query('CREATE VIEW report AS SELECT c FROM "Item"');
    await expect(migrateTo(database, items("a | integer", "b | integer"))).rejects.toThrow(
      /did not make is in the way.*report/,
    );
    expect((await migrateTo(database, items("x | integer | | was a", "c | integer"))).plan.steps).toEqual([
      "Rename the field Item.a to x.",
      "Remove the field Item.b.",
      "Drop the index by_b, which Ninefold did not make, with its column.",
    ]);
  });
});
