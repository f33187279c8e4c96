import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import pg from "pg";
import { beforeAll, describe, expect, test } from "vitest";
import {
  cleanUpLater,
  engines,
  freshDatabaseUrl,
  freshDirectory,
  freshStorageArguments,
  ownCluster,
  withPostgres,
} from "../support/databases.ts";
import { Client } from "../support/http-client.ts";
import { plainSql } from "../support/postgres-cluster.ts";
import { ADMIN, Instance } from "./instances.ts";
import { auditOrders } from "./order-audit.ts";
import { OrderTraffic } from "./order-traffic.ts";

const SEED = 20_270_104;
const PATIENCE = { timeout: 120_000, interval: 20 };
const LONG = { timeout: 300_000 };

const NOTES = `# Notes

## Entities

### Note

| Field | Type |
|---|---|
| title | text |
| scan | file |
`;

async function specificationFile(source: string): Promise<string> {
  const file = join(await freshDirectory(), "notes.md");
  await writeFile(file, source);
  return file;
}

const startShop = (url: string): Promise<Instance> =>
  Instance.start(["examples/orders.md", "--database", url], {
    PROVIDER_URL: "http://127.0.0.1:9",
    PROVIDER_KEY: "unused",
  });

/** Two instances of `examples/orders.md` that started together on an empty database. */
async function openShop(url: string) {
  const instances = await Promise.all([startShop(url), startShop(url)]);
  const staff = await instances[0].firstAdmin(["Sales", "Warehouse", "Accounts"]);
  const traffic = new OrderTraffic(staff, () => instances.map((instance) => instance.url), SEED);
  await traffic.openShop();
  return { instances, staff, traffic };
}

describe.runIf(withPostgres)("two instances on PostgreSQL", () => {
  test("keep every rule under random concurrent work", LONG, async () => {
    const url = await freshDatabaseUrl();
    const { instances, traffic } = await openShop(url);
    const successes = ["confirm order", "dispatch shipment", "create invoice", "cancel order"];
    await traffic.runUntil(300, [...successes, "OUT_OF_STOCK", "OVER_CREDIT", "WRONG_STATE"]);
    await auditOrders(url, traffic.acknowledged);
    expect(traffic.refusals).not.toContain("no answer");
    expect(await Promise.all(instances.map((instance) => instance.stop()))).toEqual([0, 0]);
  });

  test("lose no acknowledged write when one is killed and PostgreSQL crashes", LONG, async () => {
    const cluster = await ownCluster();
    const { instances, staff, traffic } = await openShop(cluster.url());
    const survivor = staff.at(instances[0].url);
    const progress = (writes: number) =>
      expect.poll(() => traffic.acknowledged.length, PATIENCE).toBeGreaterThan(traffic.acknowledged.length + writes);

    async function disturb(): Promise<void> {
      await progress(25);
      await instances[1].kill();
      instances[1] = await startShop(cluster.url());
      for (const how of ["crash", "cleanly"] as const) {
        await progress(25);
        await cluster.stop(how);
        expect(await survivor.outcome("GET /healthz")).toBe("503 BUSY");
        expect(await survivor.outcome("GET /api/records/order")).toBe("503 BUSY");
        expect(await survivor.outcome("POST /api/records/order", { customer: 1 })).toBe("503 BUSY");
        await cluster.start();
      }
      await progress(25);
    }

    await traffic.runDuring(disturb());
    await auditOrders(cluster.url(), traffic.acknowledged);
    expect([...traffic.refusals]).toEqual(expect.arrayContaining(["no answer", "BUSY"]));
    for (const { url } of instances) expect(await staff.at(url).outcome("GET /healthz")).toBe("200");
  });

  test("finish unrelated writes while one is held open", LONG, async () => {
    const url = await freshDatabaseUrl();
    const { instances, staff } = await openShop(url);
    const obstacle = new pg.Client(url);
    await obstacle.connect();
    cleanUpLater(() => obstacle.end());
    await obstacle.query('BEGIN; SELECT FROM "Customer" WHERE id = 1 FOR UPDATE');

    const held = staff.send("PATCH /api/records/customer/1", { name: "Held" });
    const stuck = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'";
    await expect.poll(() => plainSql(url, stuck), PATIENCE).toHaveLength(1);
    for (const { url: instance } of instances) {
      await staff.at(instance).ok("PATCH /api/records/customer/2", { name: `Renamed at ${instance}` });
      await staff.at(instance).ok("POST /api/records/order", { customer: 3, lines: [{ product: 1, quantity: 1 }] });
    }
    expect(await plainSql(url, stuck)).toHaveLength(1);
    await obstacle.query("ROLLBACK");
    expect((await held).body.name).toBe("Held");
  });

  describe("share", () => {
    let here: Client;
    let there: Client;

    beforeAll(async () => {
      const args = [await specificationFile(NOTES), "--database", await freshDatabaseUrl()];
      const [first, second] = await Promise.all([Instance.start(args), Instance.start(args)]);
      here = await first.firstAdmin();
      there = here.at(second.url);
    });

    test("sign-ins", async () => {
      const { token } = await new Client(here.url).ok("POST /api/auth/sign-in", ADMIN);
      expect(await there.withToken(token).outcome("GET /api/auth/me")).toBe("200");
      await here.withToken(token).ok("POST /api/auth/sign-out");
      expect(await there.withToken(token).outcome("GET /api/records/note")).toBe("401 NOT_SIGNED_IN");
    });

    test("idempotency keys", async () => {
      const create = (client: Client) =>
        client.ok("POST /api/records/note", { title: "Once" }, { "idempotency-key": "k" });
      const answers = await Promise.all([here, there, here, there].map(create));
      const { items } = await there.ok(`GET /api/records/note?where=${encodeURIComponent('title = "Once"')}`);
      expect(items).toHaveLength(1);
      expect(answers.map(({ id }) => id)).toEqual(Array(4).fill(items[0].id));
    });

    test("uploads", async () => {
      const { body: file } = await here.upload("scan.txt", "the same bytes");
      await there.ok("POST /api/records/note", { scan: file.id });
      for (const client of [here, there]) {
        expect(String((await client.send(`GET /api/files/${file.id}`)).bytes)).toBe("the same bytes");
      }
    });

    test("cursors", async () => {
      const create = (title: string) => here.ok("POST /api/records/note", { title });
      const older = await create("Older");
      await create("Newer");
      const { next } = await here.ok("GET /api/records/note?limit=1");
      const { items } = await there.ok(`GET /api/records/note?limit=1&after=${next}`);
      expect(items).toMatchObject([{ id: older.id }]);
    });

    test("the count of wrong passwords", async () => {
      const outcomes = [];
      for (let guess = 0; guess < 12; guess++) {
        const anyone = new Client((guess % 2 === 0 ? here : there).url);
        outcomes.push(
          await anyone.outcome("POST /api/auth/sign-in", { email: "bob@example.com", password: `guess ${guess}` }),
        );
      }
      expect(outcomes).toEqual([...Array(10).fill("401 NOT_SIGNED_IN"), ...Array(2).fill("429 RATE_LIMITED")]);
    });
  });

  test("a wrong password ends the command with one line that hides it", async () => {
    const url = Object.assign(new URL(await freshDatabaseUrl()), { password: "wrong-secret" }).href;
    await expect(Instance.start([await specificationFile(NOTES), "--database", url])).rejects.toThrow(
      /^exit 1: Cannot use the database at postgres:\/\/ninefold:\*\*\*@\S+: the user name or the password is wrong\.\n$/,
    );
  });
});

describe.each(engines)("processes on %s", (engine) => {
  test("a shape that loses values is refused, and another program stops the old instance's writes", LONG, async () => {
    const [file, storage] = [await specificationFile(NOTES), await freshStorageArguments(engine)];
    const startWith = async (source: string) => Instance.start([await specificationFile(source), ...storage]);
    const [first] = await Promise.all([1, 2].map(() => Instance.start([file, ...storage])));
    const old = await (first as Instance).firstAdmin();

    const { id } = await old.ok("POST /api/records/note", { title: "Mine" });
    await expect(startWith(NOTES.replace("title", "heading"))).rejects.toThrow(/^exit 1: .*Note\.title is gone/s);
    await old.ok(`PATCH /api/records/note/${id}`, { title: "Still mine" });

    const stricter = await startWith(`${NOTES}\n## Rules\n\n| Entity | Rule |\n|---|---|\n| Note | title != "No" |\n`);
    const refused = await old.send("POST /api/records/note", { title: "No" });
    expect([refused.outcome, refused.body.detail]).toEqual([
      "503 BUSY",
      expect.stringContaining("different specification"),
    ]);
    expect((await old.send("GET /api/records/note")).outcome).toBe("503 BUSY");
    await expect(Instance.start([file, ...storage])).rejects.toThrow(/^exit 1: .*has moved on/s);
    expect((await old.at(stricter.url).ok("GET /api/records/note")).items).toMatchObject([{ title: "Still mine" }]);
    await old.at(stricter.url).ok("POST /api/records/note", { title: "Yes" });
  });
});
