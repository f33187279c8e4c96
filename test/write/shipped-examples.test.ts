import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { migrateTo } from "../migration/support.ts";
import { startApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";
import { example } from "../support/examples.ts";

// What the specifications in examples/ cannot say in their own Examples.

const sourceOf = (file: string): string => readFileSync(`examples/${file}`, "utf8");

test.each(readdirSync("examples").filter((file) => file.endsWith(".md")))(
  "no table row of %s is longer than 200 characters",
  (file) => {
    const rows = sourceOf(file).match(/^ *\|.*/gm) ?? [];
    expect(rows).not.toHaveLength(0);
    expect(rows.filter((row) => row.length > 200)).toEqual([]);
  },
);

test.each(engines)("a new rounding step leaves recorded time as it was, on %s", async (engine) => {
  const source = example("timesheets");
  const before = await startApplication(source, engine);
  const wes = await before.person("wes", ["Consultant"], { hourly_rate: "80" });
  const customer = await before.create(APPLICATION, "Customer", { name: "Acme", email: "pat@acme.example" });
  const project = await before.create(APPLICATION, "Project", { name: "Website", customer: customer.id });
  const activity = await before.create(APPLICATION, "Activity", { name: "Design" });
  const work = { project: project.id, activity: activity.id, length: "PT1H10M" };
  await before.create(wes, "Entry", { ...work, begins: "2027-01-04T04:00:00Z" });

  const hourly = source.replace("| ROUND_TO | 15 minutes |", "| ROUND_TO | 1 hour |");
  await migrateTo(before.app.database, hourly);
  const after = await startApplication(hourly, before.app.database);
  await after.create(wes, "Entry", { ...work, begins: "2027-01-04T06:00:00Z" });
  expect(await after.list(APPLICATION, "Entry")).toMatchObject([
    { billed: "PT1H15M", amount: "100.00" },
    { billed: "PT2H", amount: "160.00" },
  ]);
});
