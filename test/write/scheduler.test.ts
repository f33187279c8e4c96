import { readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { fireTimer, waitingTimers } from "../../src/features/timers/fire.ts";
import { startTimers } from "../../src/features/timers/scheduler.ts";
import { retryTimer } from "../../src/features/timers/stored-timers.ts";
import { table, under } from "../compiler/specification.ts";
import { startApplication } from "../support/application.ts";
import { engines, sharedDatabase } from "../support/databases.ts";

const SPECIFICATION = readFileSync("test/write/specs/timers.md", "utf8");
const REFUSING = [
  under("## Entities", under("### Job", table("Field | Type", "due_at | datetime"))),
  under("## States", under("### Job", table("Action | Who | Then", "ring | at due_at | refuse CONDITION_NOT_MET"))),
].join("\n");
const HOUR = 3_600_000;
const PATIENCE = { timeout: 30_000 };

describe.each(engines)("the scheduler on %s", (engine) => {
  test("fires once for all the moments that it missed, however many instances run", async () => {
    const open = await sharedDatabase(engine);
    const instances = [
      await startApplication(SPECIFICATION, await open()),
      await startApplication(SPECIFICATION, await open()),
    ];
    const [{ app, clock, create, list, person }] = instances;
    const ann = await person("ann", ["Admin"]);
    for (let count = 0; count < 30; count++) await create(ann, "Job", { kind: "Period" });

    const later = clock.now() + 5 * HOUR + 1;
    for (const instance of instances) instance.clock.time = later;
    const schedulers = instances.map((instance) => startTimers(instance.app));
    await expect.poll(async () => (await waitingTimers(app, 1))[0]?.dueAt, PATIENCE).toBe(later - 1 + HOUR / 4);
    await Promise.all(schedulers.map((scheduler) => scheduler.stop()));
    expect((await list(ann, "Job")).map(({ fired }) => fired)).toEqual(Array(30).fill(1));
  });

  test("drops a parked timer once its moment has moved, so that trying it again cannot fire it early", async () => {
    const { app, clock, create, update, person } = await startApplication(REFUSING, engine);
    const ann = await person("ann", ["Admin"]);
    const { id } = await create(ann, "Job", { due_at: new Date(clock.now()).toISOString() });
    const [timer] = await waitingTimers(app, 1);
    expect(timer && (await fireTimer(app, timer))?.faults).toMatchObject([{ code: "CONDITION_NOT_MET" }]);

    await update(ann, "Job", id, { due_at: new Date(clock.now() + HOUR).toISOString() });
    await expect(retryTimer(app, timer?.id ?? 0)).rejects.toMatchObject({ faults: [{ code: "NOT_FOUND" }] });
    expect((await waitingTimers(app, 2)).map(({ dueAt }) => dueAt)).toEqual([clock.now() + HOUR]);
  });

  test("wakes for a timer that is set while it sleeps", async () => {
    const { app, clock, create, read, person } = await startApplication(SPECIFICATION, engine);
    clock.time = undefined;
    const ann = await person("ann", ["Admin"]);
    onTestFinished(startTimers(app).stop);
    const { id } = await create(ann, "Job", { due_at: new Date(Date.now() + HOUR + 300).toISOString() });
    await expect.poll(async () => (await read(ann, "Job", id))?.fired, { timeout: 20_000 }).toBe(1);
  });
});
