import { existsSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { openSqlite } from "../../src/adapters/sqlite/database.ts";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import type { Database } from "../../src/engine/context/ports.ts";
import { readMeta } from "../../src/engine/storage/meta.ts";
import { signInWithPassword } from "../../src/features/accounts/sign-in/passwords.ts";
import { restore } from "../../src/schema/backup/restore.ts";
import { FORMAT_VERSION, type Upgrade, upgradeFormat } from "../../src/schema/setup/formats.ts";
import { startApplication } from "../support/application.ts";
import { cleanUpLater, engines, freshDirectory, openTestDatabase } from "../support/databases.ts";
import { AFTER, BEFORE, fillClaims, PASSWORD } from "./claims.ts";
import { archiveOf, partsFor, structureOf } from "./support.ts";

const fixture = (format: number, kind: "sqlite" | "backup") =>
  new URL(`fixtures/format-${format}.${kind}.gz`, import.meta.url);

// `npm run fixtures` sets this. It writes those of the present format only, and never over those of a released one.
if (process.env.NINEFOLD_WRITE_FIXTURES) {
  test("writes the fixtures", async () => {
    const at = await startApplication(BEFORE, "sqlite");
    await fillClaims(at);
    const copy = (await at.app.database.keepCopy?.("fixture")) ?? "";
    await writeFile(fixture(FORMAT_VERSION, "sqlite"), gzipSync(await readFile(copy)), { flag: "wx" });
    await writeFile(fixture(FORMAT_VERSION, "backup"), await archiveOf(at.app.database), { flag: "wx" });
    await expect(rm(copy)).resolves.toBeUndefined();
  });
}

async function expectWhole(database: Database): Promise<void> {
  const now = await startApplication(AFTER, database);
  const fresh = await startApplication(AFTER, database.dialect.name);
  const advice = "Ninefold's own tables have changed: add an upgrade, or before a release run `npm run fixtures`";
  expect(await structureOf(database), advice).toEqual(await structureOf(fresh.app.database));
  expect((await readMeta(database)).get("format")).toBe(String(FORMAT_VERSION));
  expect(await now.list(APPLICATION, "Claim", { q: "taxi" })).toMatchObject([
    { code: "E-001", total: "25.0000", state: "Checking" },
  ]);
  for (const q of ["koln", "e-1 urgent", "trip checking 25.00"])
    expect(await now.list(APPLICATION, "Claim", { q }), q).toMatchObject([{ id: 1 }]);
  expect(await now.create(APPLICATION, "Claim", { heading: "Next" })).toMatchObject({ id: 4, code: "E-004" });
  await now.create(APPLICATION, "Claim", { heading: "Überfahrt" });
  await now.create(APPLICATION, "Claim", { heading: "Ärzte" });
  const headings = (await now.list(APPLICATION, "Claim", { sort: ["heading"] })).map(({ heading }) => String(heading));
  expect(headings).toEqual(headings.toSorted(new Intl.Collator("en-US").compare));
  await signInWithPassword(now.app, { email: "cleo@example.com", password: PASSWORD, client: "test" });
}

async function expectSearchable(database: Database): Promise<void> {
  const now = await startApplication(BEFORE, database);
  for (const q of ["koln", "e-1 urgent", "travel review 12.50"])
    expect(await now.list(APPLICATION, "Expense", { q }), q).toMatchObject([{ id: 1 }]);
  expect(await now.list(APPLICATION, "Line", { q: "koln 12.50" })).toHaveLength(1);
}

// The present format gets its fixtures when it is released. Every earlier one must have them.
const formats = Array.from({ length: FORMAT_VERSION }, (_, index) => index + 1).filter(
  (format) => format < FORMAT_VERSION || existsSync(fixture(format, "sqlite")),
);

describe.each(formats)("format %i", (format) => {
  async function openFixture(): Promise<Database> {
    const file = join(await freshDirectory(), "database.sqlite");
    await writeFile(file, gunzipSync(await readFile(fixture(format, "sqlite"))));
    const database = await openSqlite(file);
    cleanUpLater(() => database.close());
    return database;
  }

  test("its database opens", async () => {
    await expectWhole(await openFixture());
  });

  test("its database gets the present search under the same specification", async () => {
    await expectSearchable(await openFixture());
  });

  test.each(engines)("its archive restores to %s", async (engine) => {
    const [database, archive] = [await openTestDatabase(engine), await readFile(fixture(format, "backup"))];
    await restore(partsFor(database, BEFORE), () => Readable.from([archive]));
    await expectSearchable(database);
    await expectWhole(database);
  });
});

test("upgrades run in order, from the stored format on", async () => {
  const { database } = (await startApplication(BEFORE, "sqlite")).app;
  const ran: number[] = [];
  const upgrades = [2, 3, 4].map(
    (to): Upgrade =>
      async () =>
        void ran.push(to),
  );
  await database.transaction((transaction) => upgradeFormat(transaction, database.dialect, 2, upgrades));
  expect([ran, (await readMeta(database)).get("format")]).toEqual([[3, 4], "4"]);
});
