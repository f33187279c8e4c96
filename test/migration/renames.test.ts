import { readdir, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { openSqlite } from "../../src/adapters/sqlite/database.ts";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { contextFor } from "../../src/engine/context/context.ts";
import { DatabaseBusy } from "../../src/engine/context/ports.ts";
import { readHistory } from "../../src/engine/history/read.ts";
import { listViews } from "../../src/features/views/saved-views.ts";
import { migrate } from "../../src/schema/migration/migrate.ts";
import { codesOf, startApplication } from "../support/application.ts";
import { cleanUpLater, engines, openTestDatabase } from "../support/databases.ts";
import { AFTER, BEFORE, fillClaims } from "./claims.ts";
import {
  column,
  failingAt,
  findingsOf,
  items,
  migrateTo,
  partsFor,
  rowsOf,
  specification,
  stateOf,
  structureOf,
} from "./support.ts";

describe.each(engines)("renames on %s", (engine) => {
  test("everything that names an entity, field, state, choice or role follows it", async () => {
    const old = await startApplication(BEFORE, engine);
    const { database } = old.app;
    await fillClaims(old);
    const [timer] = await database.query("SELECT due_at FROM _timers");

    const { status, plan } = await migrateTo(database, AFTER);
    expect(status).toBe("migrated");
    expect(plan.steps.toSorted()).toEqual([
      "Add the field Claim.note, and fill it with its default.",
      "Compute Claim.total again.",
      "Convert Claim.kind from `one of` to `some of`.",
      "Convert Line.amount from `decimal(2)` to `decimal(4)`.",
      "Rebuild the word index of User.",
      "Rename the choice Travel of Claim.kind to Trip.",
      "Rename the entity Expense to Claim.",
      "Rename the field Claim.number to code.",
      "Rename the field Claim.tags to labels.",
      "Rename the field Claim.title to heading.",
      "Rename the field Line.expense to claim.",
      "Rename the role Clerk to Auditor.",
      "Rename the state Review of Claim to Checking.",
      "Reschedule the timers of Claim.",
    ]);
    expect(await codesOf(old.create(APPLICATION, "Tag"))).toEqual(["BUSY"]);
    await expect(old.read(APPLICATION, "Expense", 1)).rejects.toThrow(DatabaseBusy);

    const now = await startApplication(AFTER, database);
    expect(await now.read(APPLICATION, "Claim", 1)).toMatchObject({
      heading: "Taxi to Köln",
      code: "E-001",
      kind: ["Trip"],
      labels: [1],
      receipt: { name: "taxi.txt" },
      total: "25.0000",
      note: "About Taxi to Köln",
      state: "Checking",
      version: 2,
    });
    expect(await column(now, "User", "roles")).toEqual([["Auditor"]]);
    expect(await now.list(APPLICATION, "Claim", { q: "about köln" })).toMatchObject([{ id: 1 }]);
    expect(await now.list(APPLICATION, "Claim", { sort: ["heading"] })).toMatchObject([{ id: 2 }, { id: 1 }]);
    expect(await now.create(APPLICATION, "Claim", { heading: "Next" })).toMatchObject({ id: 4, code: "E-004" });

    const history = await readHistory(contextFor(now.app, APPLICATION), now.entity("Claim"), 1);
    expect(history.items.map(({ changes }) => changes)).toMatchObject([
      { heading: { new: "Taxi to Köln" }, kind: { new: ["Trip"] } },
      { state: { old: "Draft", new: "Checking" } },
    ]);
    expect(await database.query("SELECT entity, timer, status, due_at FROM _timers")).toEqual([
      ["Claim", "nudge after 3 days", "waiting", timer?.[0]],
    ]);
    expect(await database.query("SELECT entity, status, content FROM _calls")).toEqual([
      ["Claim", "waiting", expect.stringContaining("/records/claim/1")],
    ]);
    expect(await database.query("SELECT page FROM _notifications")).toEqual([["/records/claim/1"]]);
    expect(await listViews(now.app, 1)).toEqual([
      { panel: "Claim: All", name: "Trips", query: "sort=-heading&kind.is=Trip" },
      { panel: "Line", name: "Wide", query: "columns=claim.heading%2Camount&totals=claim.heading%3Amax" },
    ]);
    expect(await structureOf(database)).toEqual(
      await structureOf((await startApplication(AFTER, engine)).app.database),
    );
  });

  test("a dry run, and a failure at each statement in turn, leave the data as it was", {
    timeout: 180_000,
  }, async () => {
    const old = await startApplication(BEFORE, engine);
    const { database } = old.app;
    await fillClaims(old);
    const before = await stateOf(database);
    const planned = await migrateTo(database, AFTER, { dryRun: true });
    expect([planned.status, planned.copy, await stateOf(database)]).toEqual(["planned", undefined, before]);

    const parts = partsFor(database, AFTER);
    // On PostgreSQL, where each run is dear, a failed read is covered by the failure of the next write.
    const counted = engine === "sqlite" ? /^/ : /^(?!SELECT|CREATE OR REPLACE FUNCTION)/;
    for (let step = 1; ; step++) {
      const outcome = await migrate({ ...parts, database: failingAt(database, step, counted) }).catch(
        ({ message }) => message,
      );
      if (outcome !== "injected") {
        expect([step > 60, outcome.plan]).toEqual([true, planned.plan]);
        break;
      }
      // Whatever one failure left behind would still be there some failures later.
      if (step % 25 === 0) expect(await stateOf(database)).toEqual(before);
      expect(await database.query('SELECT title FROM "Expense" ORDER BY id')).toEqual([["Taxi to Köln"], ["Lunch"]]);
    }
  });

  test("a swap and a chain happen once, however often the specification is edited afterwards", async () => {
    const old = await startApplication(
      items("a | text", "b | text", "x | integer", "y | date", "size | one of S, L"),
      engine,
    );
    await old.create(APPLICATION, "Item", { a: "apple", b: "pear", x: 1, y: "2027-03-01", size: "S" });
    const fields = [
      "a | text | | was b",
      "b | text | | was a",
      "y | integer | | was x",
      "z | date | | was y",
      "size | one of S (was L), L (was S)",
    ];
    for (const source of [items(...fields), items(...fields, "more | text | | was never_there")]) {
      const now = await startApplication(source, old.app.database);
      expect(await now.list(APPLICATION, "Item", { where: 'a = "pear"', q: "apple" })).toMatchObject([
        { a: "pear", b: "apple", y: 1, z: "2027-03-01", size: "L" },
      ]);
    }
  });

  test("entities swap their names, with their references and ids", async () => {
    const old = await startApplication(
      specification({ entities: { Cat: ["name | text"], Dog: ["foe | Cat"] } }),
      engine,
    );
    for (const name of ["Tom", "Kit"]) await old.create(APPLICATION, "Cat", { name });
    await old.create(APPLICATION, "Dog", { foe: 2 });
    const source = specification({ entities: { "Dog (was Cat)": ["name | text"], "Cat (was Dog)": ["foe | Dog"] } });
    const now = await startApplication(source, old.app.database);
    expect([await column(now, "Dog", "name"), await column(now, "Cat", "foe")]).toEqual([["Tom", "Kit"], [2]]);
    expect(await now.create(APPLICATION, "Cat", { foe: 1 })).toMatchObject({ id: 2 });
    expect(await structureOf(now.app.database)).toEqual(
      await structureOf((await startApplication(source, engine)).app.database),
    );
  });

  test("fields merge where they do not disagree, and entities only where one is empty", async () => {
    const old = await startApplication(
      specification({ entities: { Item: ["a | text", "b | text"], Other: ["a | text"] } }),
      engine,
    );
    const { database } = old.app;
    for (const values of [{ a: "1" }, { b: "2" }, { a: "3", b: "3" }, { a: "4", b: "5" }])
      await old.create(APPLICATION, "Item", values);
    await old.create(APPLICATION, "Other");
    const merged = specification({ entities: { "Item (was Other)": ["c | text | | was a, was b"] } });
    expect(findingsOf(await migrateTo(database, merged, { allowLoss: true }))).toEqual([
      expect.stringContaining("Other cannot be merged into Item"),
      "a and b merge into Item.c, but their values differ or do not fit `text`: 1 record (id 4).",
    ]);
    await old.remove(APPLICATION, "Other", 1);
    await old.update(APPLICATION, "Item", 4, { b: null });
    expect(await column(await startApplication(merged, database), "Item", "c")).toEqual(["1", "2", "3", "4"]);
  });
});

test("SQLite keeps a private copy of the data as it was, and none for a refusal", async () => {
  const old = await startApplication(items("name | text"), await openTestDatabase("sqlite"));
  const { database } = old.app;
  await old.create(APPLICATION, "Item", { name: "Keep me" });
  const before = await rowsOf(database);
  expect((await migrateTo(database, items("size | integer"))).status).toBe("refused");
  const { copy = "" } = await migrateTo(database, items("size | integer"), { allowLoss: true });
  expect((await readdir(dirname(copy))).filter((name) => name.startsWith("before-migration"))).toHaveLength(1);
  expect((await stat(copy)).mode & 0o777).toBe(0o600);
  const kept = await openSqlite(copy);
  cleanUpLater(() => kept.close());
  expect(await rowsOf(kept)).toEqual(before);
});
