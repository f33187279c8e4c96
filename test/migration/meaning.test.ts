import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { contextFor } from "../../src/engine/context/context.ts";
import { autocommit } from "../../src/engine/context/ports.ts";
import { listRecords } from "../../src/engine/read/records.ts";
import { readMeta, writeMeta } from "../../src/engine/storage/meta.ts";
import { refusalText } from "../../src/schema/migration/plan.ts";
import { storedShape } from "../../src/schema/setup/shape.ts";
import { startApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";
import { findingsOf, migrateTo, specification } from "./support.ts";

const having = (constant: string, ...fields: string[]): string =>
  specification({ entities: { Item: fields }, constants: [constant] });

describe.each(engines)("on %s", (engine) => {
  test.each(["records", "does not record"])("a new currency is a loss, where the shape %s the old", async (records) => {
    const priced = (currency: string) => having(`CURRENCY | "${currency}"`, "price | money", "size | decimal(2)");
    const { app, create } = await startApplication(priced("CHF"), engine);
    const { database } = app;
    for (const price of ["0", "10.50", null]) await create(APPLICATION, "Item", { price, size: "1" });
    if (records !== "records") {
      const { entities } = storedShape(await readMeta(database));
      await writeMeta(autocommit(database), { shape: JSON.stringify({ entities }) });
    }
    const { status, plan } = await migrateTo(database, priced("EUR"));
    expect(status).toBe("refused");
    expect(refusalText(plan, "ninefold migrate").split("\n").slice(1, -1)).toEqual([
      "  - Item.price holds amounts in CHF, which would count as EUR with no exchange rate: 1 record (id 2).",
      "      id 2: “10.50 CHF” becomes “10.50 EUR”",
    ]);
    expect(await migrateTo(database, priced("EUR"), { allowLoss: true })).toMatchObject({ status: "migrated" });
  });

  test("a new currency needs no leave while there are no amounts", async () => {
    const { app, create } = await startApplication(having("STEP | 1", "price | money"), engine);
    await create(APPLICATION, "Item");
    expect(findingsOf(await migrateTo(app.database, having('CURRENCY | "EUR"', "price | money")))).toEqual([]);
  });

  test.each([
    ["in its column", "= hours * 2", "= least(hours * 2, 3.00)", "3.00"],
    ["of another type", "= hours * 2", "= least(hours * 2, 3.000)", "3.000"],
    ["without a column", "= hours * 2", "= least(hours * 2, 3.00) + count(i in Item where i.hours < 0)", "3.00"],
  ])("the plan shows the computed values that change, %s", async (_, was, now, after) => {
    const billing = (formula: string) => having("STEP | 1", "hours | decimal(2)", `billed | ${formula}`);
    const { app, create } = await startApplication(billing(was), engine);
    for (const hours of ["1.25", "2.10", null]) await create(APPLICATION, "Item", { hours });
    const { plan } = await migrateTo(app.database, billing(now), { dryRun: true });
    expect(plan.warnings).toMatchObject([
      { field: "billed", samples: expect.arrayContaining([{ id: 2, before: "4.20", after }]) },
    ]);
    expect(plan.warnings[0]?.ids).not.toContain(1);
  });

  test("the plan tells of a formula without a column, and of times in another zone", async () => {
    const zoned = (zone: string, limit: number) =>
      having(`TIME_ZONE | "${zone}"`, "starts | datetime", `rank | = count(i in Item where i.id > ${limit})`);
    const { app, create } = await startApplication(zoned("Europe/London", 0), engine);
    await create(APPLICATION, "Item", { starts: "2027-01-04T09:00" });
    expect((await migrateTo(app.database, zoned("Europe/Berlin", 1))).plan.warnings).toMatchObject([
      { field: "starts", count: 1, samples: [{ before: "2027-01-04 09:00", after: "2027-01-04 10:00" }] },
      { field: "rank", count: 1, message: expect.stringContaining("new formula") },
    ]);
  });

  test.each([
    ["9999-12-31T23:30:00.000Z", "Asia/Tokyo", "9999-12-31 23:30"],
    ["0001-01-01T00:30:00.000Z", "America/New_York", "0001-01-01 00:30"],
  ])("the moment %s is kept in %s, where it has no date, and on the way back", async (starts, zone, local) => {
    const zoned = (name: string) => having(`TIME_ZONE | "${name}"`, "starts | datetime");
    const { app, create } = await startApplication(zoned("UTC"), engine);
    await create(APPLICATION, "Item", { starts });
    const warningsFor = async (name: string) => (await migrateTo(app.database, zoned(name))).plan.warnings;
    expect(await warningsFor(zone)).toMatchObject([{ samples: [{ before: local, after: starts }] }]);
    expect(await warningsFor("UTC")).toMatchObject([{ samples: [{ before: starts, after: local }] }]);
  });
});

test("instances whose specifications differ only in spelling take each other's cursors", async () => {
  const first = await startApplication(having("TOP | 1+2", "size | integer | TOP*2"), "sqlite");
  const second = await startApplication(having("TOP | (1 + 2)", "size | integer | TOP * 2"), first.app.database);
  for (const at of [first, second]) await at.create(APPLICATION, "Item");
  const { next } = await listRecords(contextFor(first.app, APPLICATION), first.entity("Item"), {
    sort: ["id"],
    limit: 1,
  });
  expect(await second.list(APPLICATION, "Item", { after: next ?? "" })).toMatchObject([{ id: 2 }]);
});
