import { describe, expect, test, vi } from "vitest";
import { engines } from "../support/databases.ts";
import { serveSite } from "../support/server.ts";
import { openWorkshop } from "./workshop.ts";

const JOBS = "/api/records/job";

// That an event did not come is shown by waiting for a later one that must.

describe.each(engines)("%s", (engine) => {
  test("each caller hears of exactly the records that they may read, deleted ones too", async () => {
    const { cleo, carl, bea } = await openWorkshop(engine);
    const [cleos, carls, beas] = [await cleo.listen(), await carl.listen(), await bea.listen()];
    await cleo.ok(`POST ${JOBS}?dry_run=true`, { title: "Rehearsed" });
    const { id } = await cleo.ok(`POST ${JOBS}`, { title: "Fence" });
    await cleos.until(`job ${id}`);
    await bea.ok("POST /api/records/job-step", { job: id, label: "Chase", internal: true });
    await beas.until("job-step 1");

    const later = await cleo.listen();
    await bea.ok(`DELETE ${JOBS}/${id}`);
    expect(await later.until(`job ${id}`)).toEqual([`job ${id}`]);

    const last = await carl.ok(`POST ${JOBS}`, { title: "Gate" });
    expect(await carls.until(`job ${last.id}`)).toEqual([`job ${last.id}`]);
    await beas.until(`job ${last.id}`);
    expect(new Set(cleos.events)).toEqual(new Set([`job ${id}`]));
  });

  test("a subscription does not outlive its right", async () => {
    const { cleo, bea, ada } = await openWorkshop(engine);
    await cleo.ok(`POST ${JOBS}`, { title: "Fence" });
    await ada.ok(`PATCH /api/records/user/${bea.id}`, { roles: ["Boss", "Clerk"] });
    const beas = await bea.listen();
    await cleo.ok(`POST ${JOBS}`, { title: "Gate" });
    await beas.until("job 2");

    await ada.ok(`PATCH /api/records/user/${bea.id}`, { roles: ["Clerk"] });
    await cleo.ok(`POST ${JOBS}`, { title: "Door" });
    await bea.ok(`POST ${JOBS}`, { title: "Her own" });
    expect(await beas.until("job 4")).not.toContain("job 3");
  });

  test("a stream ends with its sign-in, having told nothing more", async () => {
    const { cleo, carl, bea, ada } = await openWorkshop(engine);
    const streams = [await bea.listen(), await carl.listen()];
    await bea.ok("POST /api/auth/sign-out");
    await ada.ok(`PATCH /api/records/user/${carl.id}`, { active: false });
    await cleo.ok(`POST ${JOBS}`, { title: "Fence" });
    for (const stream of streams) {
      await stream.ended;
      expect(stream.events).not.toContain("job 1");
    }
  });

  test("a large batch is told in full, once for each record", async () => {
    const { cleo } = await openWorkshop(engine);
    const stream = await cleo.listen();
    const body = { title: "x", steps: [{ label: "a" }, { label: "b" }] };
    await cleo.ok("POST /api/batch", { requests: Array(300).fill({ method: "POST", path: JOBS, body }) });
    const jobs = () => stream.events.filter((event) => event.startsWith("job"));
    await vi.waitUntil(() => jobs().length >= 900, { timeout: 30_000 });
    expect([jobs().length, new Set(jobs()).size]).toEqual([900, 900]);
  });

  test("a caller has 20 streams at most, and closing the server ends them", async () => {
    const { cleo, carl, server } = await openWorkshop(engine);
    const streams = await Promise.all(Array.from({ length: 20 }, () => cleo.listen()));
    expect(await cleo.outcome("GET /api/events")).toBe("429 RATE_LIMITED");
    streams.push(await carl.listen());
    streams[0]?.close();
    await vi.waitFor(async () => streams.push(await cleo.listen()), { timeout: 30_000 });
    await server.close();
    await Promise.all(streams.map(({ ended }) => ended));
  });

  test("the database is listened to only while a stream is open", async () => {
    const { app, cleo } = await openWorkshop(engine);
    let listeners = 0;
    const listen: typeof app.database.listen = (listener) => {
      const stop = app.database.listen(listener);
      listeners++;
      return () => {
        listeners--;
        stop();
      };
    };
    const { url } = await serveSite({ app: { ...app, database: { ...app.database, listen } } });
    expect(listeners).toBe(0);
    const streams = [await cleo.at(url).listen(), await cleo.at(url).listen()];
    expect(listeners).toBe(1);
    for (const stream of streams) stream.close();
    await vi.waitUntil(() => listeners === 0, { timeout: 30_000 });
  });
});
