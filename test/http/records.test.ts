import { describe, expect, test } from "vitest";
import { engines } from "../support/databases.ts";
import { query, tally } from "../support/http-client.ts";
import { observe } from "../support/server.ts";
import { DAY, idsIn, openWorkshop } from "./workshop.ts";

const JOBS = "/api/records/job";

describe.each(engines)("%s", (engine) => {
  test("a record from creation to deletion", async () => {
    const { cleo, bea } = await openWorkshop(engine);
    const created = await cleo.send(`POST ${JOBS}`, { title: "Fence", steps: [{ label: "Dig" }] });
    expect(created).toMatchObject({ status: 201, body: { id: 1, title: "Fence", state: "Open", owner: cleo.id } });
    expect(created.headers).toMatchObject({ location: `${JOBS}/1`, etag: '"1"', "cache-control": "no-store" });

    const read = await cleo.send(`GET ${JOBS}/1?expand=steps`, undefined, { "if-none-match": '"1"' });
    expect(read).toMatchObject({ status: 200, body: { steps: [{ label: "Dig" }], _actions: ["finish"] } });
    expect(read.headers.etag).toBe('"1"');
    expect(await cleo.ok("GET /api/records/job-step/1?titles=true")).toMatchObject({
      _titles: { job: { 1: "Fence" } },
    });

    expect((await cleo.send(`PATCH ${JOBS}/1`, { title: "Gate" })).headers.etag).toBe('"2"');
    expect(await cleo.ok(`POST ${JOBS}/1/actions/finish`, "")).toMatchObject({ state: "Done", version: 3 });
    expect(await bea.ok(`POST ${JOBS}/1/actions/reopen`, { notes: "Wobbly" })).toMatchObject({ notes: "Wobbly" });

    const history = await cleo.ok(`GET ${JOBS}/1/history?limit=3`);
    expect(history.items).toMatchObject([
      { action: "create", by: cleo.id },
      { action: "update", changes: { title: { old: "Fence", new: "Gate" } } },
      { action: "finish" },
    ]);
    const rest = await cleo.ok(`GET ${JOBS}/1/history?${query({ after: history.next })}`);
    expect(rest).toMatchObject({ items: [{ action: "reopen" }], next: null });
    expect(JSON.stringify(rest)).not.toContain("Wobbly");

    expect(await cleo.send(`DELETE ${JOBS}/1`, "")).toMatchObject({ status: 204, bytes: Buffer.alloc(0) });
    expect(await bea.outcome(`GET ${JOBS}/1`)).toBe("404 NOT_FOUND");
  });

  test("lists take their parameters", async () => {
    const { cleo } = await openWorkshop(engine);
    for (const title of ["Fence", "gate", "Door"]) await cleo.ok(`POST ${JOBS}`, { title });
    await cleo.ok(`PATCH ${JOBS}/1`, { steps: [{ label: "Dig" }] });
    await cleo.ok(`PATCH ${JOBS}/2`, { steps: [{ label: "Hang" }] });
    await cleo.ok(`POST ${JOBS}/2/actions/finish`);
    const list = (parameters: string) => cleo.ok(`GET ${JOBS}?${parameters}`);

    expect(idsIn(await list("where=&q="))).toEqual([3, 2, 1]);
    expect(idsIn(await list(query({ where: 'title != "Door"', sort: "-title" })))).toEqual([2, 1]);
    expect(idsIn(await list("q=GAT"))).toEqual([2]);
    expect(idsIn(await list("panel=0"))).toEqual([3, 1]);
    expect(idsIn(await list("waiting=true"))).toEqual([1]);
    expect((await list("fields=title&limit=1&actions=true&sort=id")).items).toEqual([
      { id: 1, version: 1, title: "Fence", _actions: ["finish"] },
    ]);

    const first = await list("sort=title&limit=2&count=true");
    expect([idsIn(first), first.count]).toEqual([[3, 1], 3]);
    expect((await list("limit=1&count_up_to=3")).count).toBe(3);
    expect(await list("limit=1&count_up_to=2&where=id>0")).not.toHaveProperty("count");
    expect(await list(query({ sort: "title", limit: 2, after: first.next }))).toMatchObject({
      items: [{ id: 2 }],
      next: null,
    });

    expect((await cleo.ok("GET /api/totals/job?by=state")).items).toEqual([
      { key: "Open", value: 2 },
      { key: "Done", value: 1 },
    ]);
    expect((await cleo.ok("GET /api/totals/job?panel=0")).items).toEqual([{ key: null, value: 2 }]);
    expect((await cleo.ok("GET /api/totals/job?waiting=true")).items).toEqual([{ key: null, value: 1 }]);
  });

  test("why gives verdicts, and an Admin may ask for someone else", async () => {
    const { cleo, carl, ada } = await openWorkshop(engine);
    await cleo.ok(`POST ${JOBS}`, { title: "Fence" });
    const own = await cleo.ok(`GET ${JOBS}/1/why`);
    expect(own).toMatchObject({
      operations: { update: { allowed: true, line: expect.any(Number) } },
      actions: { finish: { allowed: false, code: "NO_STEPS" } },
    });
    expect(await ada.ok(`GET ${JOBS}/1/why?as=${cleo.id}`)).toEqual(own);
    expect((await ada.ok(`GET ${JOBS}/1/why?as=${carl.id}`)).operations.read.allowed).toBe(false);
  });

  test("If-Match takes every form, and of two saves of one version the second is stale", async () => {
    const { cleo } = await openWorkshop(engine);
    await cleo.ok(`POST ${JOBS}`, { title: "Fence" });
    for (const tag of ['"1"', 'W/"2"', "3", "*"]) await cleo.ok(`PATCH ${JOBS}/1`, { title: tag }, { "if-match": tag });
    const saves = await Promise.all(
      ["mine", "yours"].map((title) => cleo.send(`PATCH ${JOBS}/1`, { title }, { "if-match": '"5"' })),
    );
    expect(tally(saves)).toEqual({ 200: 1, "412 STALE": 1 });
    expect(await cleo.ok(`GET ${JOBS}/1`)).toMatchObject(saves.find(({ status }) => status === 200)?.body);
  });

  test("If-Match takes a list, of which one tag must match", async () => {
    const { cleo } = await openWorkshop(engine);
    await cleo.ok(`POST ${JOBS}`, { title: "Fence" });
    const save = (list: string) => cleo.outcome(`PATCH ${JOBS}/1`, { title: `To ${list}` }, { "if-match": list });
    for (const list of ['"1", "7"', '"a,b",W/"2"', ', "9" ,, 3,']) expect(await save(list), list).toBe("200");
    for (const list of ['"1", "2", "3"', '"3,4"', '"x", "y"']) expect(await save(list), list).toBe("412 STALE");
    for (const list of ['"4" "5"', '"4", *', '"4", "5', ",", ""])
      expect(await save(list), list).toBe("400 BAD_REQUEST");
    expect(await cleo.outcome(`DELETE ${JOBS}/1`, undefined, { "if-match": '"3", "4"' })).toBe("204");
  });

  test("a dry run answers as the write would, and leaves nothing", async () => {
    const { app, cleo } = await openWorkshop(engine);
    await cleo.ok(`POST ${JOBS}`, { title: "Fence", steps: [{ label: "Dig" }] });
    const key = { "idempotency-key": "k" };
    const seen = await observe(app, async () => [
      await cleo.send(`POST ${JOBS}?dry_run=true`, { title: "Gate" }, key),
      await cleo.send(`POST ${JOBS}/1/actions/finish?dry_run=true`),
      await cleo.send(`DELETE ${JOBS}/1?dry_run=true`),
      await cleo.send("POST /api/batch?dry_run=true", { requests: [{ method: "DELETE", path: `${JOBS}/1` }] }),
    ]);
    expect(seen).toMatchObject({
      result: [{ status: 201, body: { title: "Gate" } }, { body: { state: "Done" } }, { status: 204 }, { status: 200 }],
      changed: [],
      calls: 0,
    });
    expect(seen.result[0]?.headers.location).toBeUndefined();
    expect((await observe(app, () => cleo.ok(`POST ${JOBS}`, { title: "Gate" }, key))).changed).toHaveLength(1);
  });

  test("an Idempotency-Key is bound to caller, route and body, for 24 hours", async () => {
    const { app, wait, cleo, carl } = await openWorkshop(engine);
    const key = { "idempotency-key": "k" };
    const create = () => cleo.send(`POST ${JOBS}`, { title: "Fence" }, key);
    const repeats = await observe(app, () => Promise.all(Array.from({ length: 10 }, create)));
    expect(repeats.changed).toEqual(["Job 1"]);
    for (const answer of repeats.result) expect(answer).toMatchObject({ status: 201, body: { id: 1 } });

    expect(await cleo.outcome(`POST ${JOBS}`, { title: "Gate" }, key)).toBe("422 INVALID_VALUE");
    expect(await cleo.outcome(`PATCH ${JOBS}/1`, { title: "Fence" }, key)).toBe("422 INVALID_VALUE");
    expect(await carl.ok(`POST ${JOBS}`, { title: "Fence" }, key)).toMatchObject({ id: 2 });
    wait(DAY);
    expect((await create()).body.id).toBe(3);
  });

  test("a batch is all or none, makes each record's call, and says which request failed", async () => {
    const { app, cleo, ada } = await openWorkshop(engine);
    for (const title of ["A", "B", "C"]) await cleo.ok(`POST ${JOBS}`, { title, steps: [{ label: "Dig" }] });
    await cleo.ok(`POST ${JOBS}`, { title: "No steps" });
    const finish = (id: number) => ({ method: "POST", path: `${JOBS}/${id}/actions/finish` });
    const batch = (...requests: unknown[]) => observe(app, () => cleo.send("POST /api/batch", { requests }));

    expect(await batch(finish(1), finish(4))).toMatchObject({
      result: { body: { code: "NO_STEPS", detail: "requests[1]: Add a step first.", errors: [{ request: 1 }] } },
      changed: [],
      calls: 0,
    });
    expect((await batch(finish(1), { method: "POST", path: "/nowhere" })).result.body.errors).toMatchObject([
      { request: 1 },
    ]);
    expect(
      await batch(finish(1), finish(2), finish(3), { method: "DELETE", path: `${JOBS}/4`, version: 1 }),
    ).toMatchObject({
      result: { body: { results: [{ id: 1, state: "Done" }, { id: 2 }, { id: 3 }, null] } },
      changed: ["Job 1", "Job 2", "Job 3", "Job 4"],
      calls: 3,
    });
    expect((await ada.ok("GET /api/calls?limit=2")).items).toHaveLength(2);
    expect((await batch()).result.body).toEqual({ results: [] });
    expect(
      (await batch(...Array(500).fill({ method: "POST", path: JOBS, body: { title: "x" } }))).changed,
    ).toHaveLength(500);
  });

  test("a decimal keeps its digits, as a JSON number too", async () => {
    const { bea } = await openWorkshop(engine);
    for (const cost of ["98765432109876.5432", '"98765432109876.5432"', "9.87654321098765432e13"]) {
      const { id } = await bea.ok(`POST ${JOBS}`, `{"title": "Roof", "cost": ${cost}}`);
      expect((await bea.ok(`GET ${JOBS}/${id}`)).cost).toBe("98765432109876.5432");
    }
  });

  test("a date stays its day, and a local time follows the clock change", async () => {
    const { cleo } = await openWorkshop(engine);
    const stored = (values: object) => cleo.ok(`POST ${JOBS}`, { title: "x", ...values });
    expect((await stored({ due_on: "2026-03-01" })).due_on).toBe("2026-03-01");
    expect((await stored({ starts_at: "2026-03-28T09:00" })).starts_at).toMatch(/^2026-03-28T08:00:00(\.000)?Z$/);
    expect((await stored({ starts_at: "2026-03-29T09:00" })).starts_at).toMatch(/^2026-03-29T07:00:00(\.000)?Z$/);
    expect(idsIn(await cleo.ok(`GET ${JOBS}?${query({ where: "hour(starts_at) = 9" })}`))).toEqual([3, 2]);
  });

  test("a public form works signed out, and answers with only the id", async () => {
    const { anyone, bea } = await openWorkshop(engine);
    expect(await anyone.send("POST /api/records/enquiry", { message: "Hello" })).toMatchObject({ status: 201 });
    expect(await anyone.ok("POST /api/records/enquiry", { message: "Again" })).toEqual({ id: 2 });
    expect(idsIn(await bea.ok("GET /api/records/enquiry"))).toEqual([2, 1]);
  });

  test("forms are previewed, and their references offered, without storing anything", async () => {
    const { app, cleo, carl, bea } = await openWorkshop(engine);
    await cleo.ok(`POST ${JOBS}`, { title: "Fence" });
    await carl.ok(`POST ${JOBS}`, { title: "Fern house" });
    const seen = await observe(app, async () => [
      await bea.ok("POST /api/forms/job", { values: { title: "Gate", cost: -1.5 } }),
      await cleo.ok("POST /api/forms/job-step/choices", { values: {}, field: "job", q: "fe" }),
    ]);
    expect(seen).toMatchObject({
      result: [
        { values: { title: "Gate", owner: bea.id }, errors: [{ code: "NEGATIVE_COST", field: "cost" }] },
        { items: [{ id: 1, title: "Fence" }], more: false },
      ],
      changed: [],
    });
  });

  test("saved views are private, and replaced by name", async () => {
    const { cleo, carl } = await openWorkshop(engine);
    const view = { panel: "/jobs", name: "Mine & dear", query: "sort=title" };
    await cleo.ok("PUT /api/views", { ...view, query: "" });
    expect(await cleo.ok("PUT /api/views", view)).toEqual(view);
    expect(await cleo.outcome("PUT /api/views", { ...view, name: " " })).toBe("422 REQUIRED");
    expect(await cleo.outcome("PUT /api/views", { ...view, name: "x".repeat(101) })).toBe("422 INVALID_VALUE");

    const remove = `DELETE /api/views?${query({ panel: view.panel, name: view.name })}`;
    await carl.ok(remove);
    expect([await cleo.ok("GET /api/views"), await carl.ok("GET /api/views")]).toEqual([
      { items: [view] },
      { items: [] },
    ]);
    await cleo.ok(remove);
    expect(await cleo.ok("GET /api/views")).toEqual({ items: [] });
  });
});
