import { readdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { contextFor } from "../../src/engine/context/context.ts";
import { startLoop } from "../../src/engine/outbox/background-loop.ts";
import { StaleInstance, whileCurrent } from "../../src/engine/storage/current-model.ts";
import { exportRecords } from "../../src/features/export/export.ts";
import { items, migrateTo } from "../migration/support.ts";
import { silentLog, startApplication } from "../support/application.ts";
import { Child, ninefold, specificationFile } from "../support/command-line.ts";
import { engines, freshStorageArguments, openTestDatabase, sharedDatabase } from "../support/databases.ts";
import { Client } from "../support/http-client.ts";
import { serveSite } from "../support/server.ts";

const showing = (fields: string): string =>
  `${items("name | text", "salary | money")}
## Permissions

| Role | May | Entity | Fields |
|---|---|---|---|
| Anyone | read | Item | ${fields} |
| Anyone | create | Item | name |
`;

const [OLD, NEW] = [showing("name, salary"), showing("name")];

describe.each(engines)("on %s", (engine) => {
  test("a stale instance answers nothing, and stays so when its specification comes back", async () => {
    const open = await sharedDatabase(engine);
    const old = await startApplication(OLD, await open());
    const client = new Client((await serveSite({ app: old.app })).url);
    const routes = ["records/item", "records/item/1", "records/item/2", "export/item", "files/none", "events", "app"];
    const outcomes = async () => [
      ...(await Promise.all(routes.map((route) => client.outcome(`GET /api/${route}`)))),
      await client.outcome("POST /api/records/item", {}),
      await client.outcome("GET /healthz"),
    ];
    await client.ok("GET /healthz");
    const stream = await client.listen();

    const current = await startApplication(NEW, await open());
    await current.create(APPLICATION, "Item", { name: "Ada", salary: "999" });
    expect(new Set(await outcomes())).toEqual(new Set(["503 BUSY"]));
    old.app.database.announce('[["Item",1,"created"]]');
    await stream.ended;
    expect(stream.events).toEqual([]);

    // What it knew of the data, such as that nothing overlaps, may have ceased to hold meanwhile.
    await migrateTo(current.app.database, OLD);
    expect(new Set(await outcomes())).toEqual(new Set(["503 BUSY"]));
  });

  test("a read, a refusal or an export that began in time shows nothing that was stored afterwards", async () => {
    const database = await openTestDatabase(engine);
    const old = await startApplication(OLD, database);
    await old.create(APPLICATION, "Item", { name: "Ada" });
    const pieces = await exportRecords(contextFor(old.app, APPLICATION), old.entity("Item"), { format: "json" });
    const overtaken = (id: number) => async () => {
      await (await startApplication(NEW, database)).update(APPLICATION, "Item", 1, { salary: "999" });
      return old.read(APPLICATION, "Item", id);
    };
    await expect(whileCurrent(old.app, "read", overtaken(1))).rejects.toThrow(StaleInstance);
    await expect(whileCurrent(old.app, "read", overtaken(2))).rejects.toThrow(StaleInstance);
    await expect(pieces[Symbol.asyncIterator]().next()).rejects.toThrow(StaleInstance);
  });

  test("a stale instance starts no round of timers or calls", async () => {
    const database = await openTestDatabase(engine);
    const { app } = await startApplication(OLD, database);
    await startApplication(NEW, database);
    const [round, warn] = [vi.fn(async () => 0), vi.fn()];
    const loop = startLoop({ ...app, log: { ...silentLog, warn } }, "calls", round);
    await vi.waitUntil(() => warn.mock.calls.length + round.mock.calls.length > 0, { timeout: 30_000 });
    await loop.stop();
    expect(round).not.toHaveBeenCalled();
  });

  test("only `migrate` and `--watch` go back to a specification that the data has left", {
    timeout: 180_000,
  }, async () => {
    const [old, current] = [await specificationFile(OLD), await specificationFile(NEW)];
    const storage = await freshStorageArguments(engine);
    const run = (...args: string[]) => ninefold([...args, ...storage], { stdin: "name\nlong password" });
    const refusal = { status: 1, stderr: expect.stringMatching(/has moved on.*`ninefold migrate`/) };
    for (const path of [old, current]) expect(await run("import", path, "Item", "-")).toMatchObject({ status: 0 });
    await writeFile(old, OLD.replace("# Test", "# Test\n\nOther prose."));
    expect(await run("run", old, "--port", "0")).toMatchObject(refusal);
    expect(await run("import", old, "Item", "-")).toMatchObject(refusal);
    expect(await run("export", old, "Item")).toMatchObject(refusal);

    expect(await run("migrate", old)).toMatchObject({ status: 0 });
    expect(await run("export", old, "Item")).toMatchObject({ status: 0 });
    expect(await run("export", current, "Item")).toMatchObject(refusal);
    const watching = new Client(await new Child(["run", current, "--watch", "--port", "0", ...storage]).url());
    await watching.ok("GET /healthz");
  });

  test("commands that only read refuse a database that was never set up", { timeout: 180_000 }, async () => {
    const path = await specificationFile(OLD);
    const storage = engine === "sqlite" ? [] : await freshStorageArguments(engine);
    for (const [command, ...rest] of [
      ["export", "Item"],
      ["calls"],
      ["timers"],
      ["import", "Item", "-", "--dry-run"],
      ["migrate", "--dry-run"],
      ["backup", join(dirname(path), "app.backup")],
    ] as const) {
      expect(await ninefold([command, path, ...rest, ...storage], { stdin: "name\nInk" })).toEqual({
        status: 1,
        stdout: "",
        stderr: expect.stringContaining("holds no application. Check --data or --database."),
      });
    }
    expect(await readdir(dirname(path))).toEqual(["app.md"]);
  });
});
