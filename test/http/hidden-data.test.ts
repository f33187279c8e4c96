import { beforeAll, describe, expect, test } from "vitest";
import { engines } from "../support/databases.ts";
import { query } from "../support/http-client.ts";
import { idsIn, openWorkshop, type Workshop } from "./workshop.ts";

const JOBS = "/api/records/job";

describe.each(engines)("%s", (engine) => {
  let workshop: Workshop;
  const asCleo = (parameters: Parameters<typeof query>[0]) => workshop.cleo.ok(`GET ${JOBS}?${query(parameters)}`);
  const asBea = (parameters: Parameters<typeof query>[0]) => workshop.bea.ok(`GET ${JOBS}?${query(parameters)}`);

  // Cleo owns jobs 1 to 3 of 10. She cannot read their notes and costs, nor the one flagged step.
  beforeAll(async () => {
    workshop = await openWorkshop(engine);
    const { cleo, carl, bea } = workshop;
    for (let id = 1; id <= 10; id++) {
      await (id <= 3 ? cleo : carl).ok(`POST ${JOBS}`, { title: `Job ${id}` });
      await bea.ok(`PATCH ${JOBS}/${id}`, { cost: id * 1111, notes: id === 2 ? "zebra" : null });
    }
    await bea.ok("POST /api/records/job-step", { job: 1, label: "Chase", flagged: true, internal: true });
  });

  test("search does not see hidden fields", async () => {
    expect(await asCleo({ q: "zebra", count: true })).toEqual({ items: [], next: null, count: 0 });
    expect(idsIn(await asBea({ q: "zebra" }))).toEqual([2]);
  });

  test("a filter does not see hidden children", async () => {
    const where = "exists(s in steps where s.flagged)";
    expect([idsIn(await asCleo({ where })), idsIn(await asBea({ where }))]).toEqual([[], [1]]);
    expect((await workshop.cleo.ok(`GET ${JOBS}/1?expand=steps`)).steps).toEqual([]);
  });

  test("filters, sorts, groups and sums take a hidden field as empty", async () => {
    expect(idsIn(await asCleo({ where: "cost > 0" }))).toEqual([]);
    expect(idsIn(await asCleo({ where: "cost is empty", sort: "-cost" }))).toEqual([1, 2, 3]);
    const totals = async (parameters: string) => (await workshop.cleo.ok(`GET /api/totals/job?${parameters}`)).items;
    expect(await totals("by=cost")).toEqual([{ key: null, value: 3 }]);
    expect(await totals("value=max(cost)")).toEqual([{ key: null, value: null }]);
  });

  test("list, count and totals agree", async () => {
    const page = await asCleo({ count: true });
    const { items } = await workshop.cleo.ok("GET /api/totals/job");
    expect([page.items.length, page.count, items[0].value]).toEqual([3, 3, 3]);
  });

  test("no answer echoes a hidden field", async () => {
    const { cleo } = workshop;
    const answers = [
      await cleo.ok(`PATCH ${JOBS}/2`, { title: "Renamed" }),
      await cleo.ok(`PATCH ${JOBS}/2?dry_run=true`, { title: "Rehearsed" }),
      await cleo.ok("POST /api/batch", {
        requests: [{ method: "PATCH", path: `${JOBS}/2`, body: { title: "Again" } }],
      }),
      await cleo.ok("POST /api/forms/job", { id: 2, values: {} }),
      await cleo.ok(`GET ${JOBS}/2/history`),
      await cleo.ok("GET /api/app"),
    ];
    for (const answer of answers) expect(JSON.stringify(answer)).not.toMatch(/zebra|2222|"cost"/);
  });
});
