import { Webhook } from "standardwebhooks";
import { describe, expect, test, vi } from "vitest";
import { Child, ninefold, specificationFile } from "../support/command-line.ts";
import { engines, freshStorageArguments } from "../support/databases.ts";
import { Client, query } from "../support/http-client.ts";
import { httpReceiver, json, smtpReceiver } from "../support/receivers.ts";
import { SHOP, SHOP_KEY } from "./shop.ts";

const PASSWORD = "correct horse";
const PATIENCE = { timeout: 90_000, interval: 100 };

/** Runs the real command, and signs in as its first Admin. */
async function firstRun(args: string[], env: Record<string, string>) {
  const child = new Child([...args, "--port", "0"], { env });
  const anyone = new Client(await child.url());
  await vi.waitUntil(() => child.stdout.includes("/setup#"), PATIENCE);
  const token = /setup#(\S+)/.exec(child.stdout)?.[1];
  await anyone.ok("POST /api/auth/setup", { token, name: "Ann", email: "ann@example.com", password: PASSWORD });
  const signIn = async (email: string) =>
    anyone.withToken((await anyone.ok("POST /api/auth/sign-in", { email, password: PASSWORD })).token);
  return { child, signIn, admin: await signIn("ann@example.com") };
}

// Both spend most of their time waiting for a time-out or a lease to end.
describe.each(engines)("calls and timers in real processes on %s", { timeout: 150_000 }, (engine) => {
  test.concurrent("a claim reaches Paid once, through a receiver that hangs and then answers 409", async ({
    expect,
  }) => {
    const payroll = await httpReceiver((response, _, count) => {
      if (count === 2) response.writeHead(409).end("Still at work on it");
      if (count > 2) json(response, { id: "P-1" });
    });
    const smtp = await smtpReceiver();
    const env = {
      PAYROLL_URL: payroll.url,
      PAYROLL_SECRET: SHOP_KEY,
      SMTP_URL: smtp.url,
      MAIL_FROM: "claims@example.com",
    };
    const { child, admin, signIn } = await firstRun(
      ["run", "examples/expenses.md", ...(await freshStorageArguments(engine))],
      env,
    );
    const hire = async (name: string, values: object) => {
      const { id } = await admin.ok("POST /api/records/user", { name, email: `${name}@example.com`, ...values });
      await admin.ok(`PUT /api/accounts/${id}/password`, { password: PASSWORD });
      return signIn(`${name}@example.com`);
    };
    const mia = await hire("mia", { roles: ["Manager"] });
    const eve = await hire("eve", { roles: ["Employee"] });
    await admin.ok("PATCH /api/records/user/3", { manager: 2 });

    await eve.ok("POST /api/records/claim", {
      title: "Fair",
      lines: [{ description: "Train", category: "Travel", amount: "89.90" }],
    });
    await eve.ok("POST /api/records/claim/1/actions/submit");
    await mia.ok("POST /api/records/claim/1/actions/approve");
    await expect
      .poll(() => eve.ok("GET /api/records/claim/1"), PATIENCE)
      .toMatchObject({ state: "Paid", payment_id: "P-1" });

    const { items: history } = await eve.ok("GET /api/records/claim/1/history");
    expect(history.flatMap(({ changes }) => changes.state?.new ?? [])).toEqual([
      "Draft",
      "Submitted",
      "Approved",
      "Paid",
    ]);
    const keys = payroll.requests.map(({ headers }) => headers["idempotency-key"]);
    expect(keys).toEqual(Array(3).fill(keys[0]));
    for (const { body, headers } of payroll.requests) {
      expect(new Webhook(SHOP_KEY).verify(body, headers as Record<string, string>)).toMatchObject({ amount: "89.90" });
    }
    expect(smtp.mails).toMatchObject([
      { recipients: ["mia@example.com"], text: expect.stringContaining(`${eve.url}/claims/1`) },
    ]);
    expect((await child.stop()).stderr).not.toContain(SHOP_KEY);
  });

  test.concurrent("after SIGKILL a call is made again under its key, and two instances fire 1,000 timers once each", async ({
    expect,
  }) => {
    const receiver = await httpReceiver((response, _, count) => count > 1 && json(response, { amount: 1 }));
    const env = { SHOP_URL: receiver.url, SHOP_KEY, SMTP_URL: "" };
    const stored = [await specificationFile(SHOP), ...(await freshStorageArguments(engine))];
    const { child, admin: before } = await firstRun(["run", ...stored], env);
    expect(child.stderr).toContain("Mail will wait");
    await before.ok("POST /api/records/order", { title: "Sale" });
    await before.ok("POST /api/records/order/1/actions/export");
    await expect.poll(() => receiver.requests.length, { ...PATIENCE, interval: 5 }).toBe(1);
    await child.stop("SIGKILL");

    const instances = [0, 1].map(() => new Child(["run", ...stored, "--port", "0"], { env }));
    const [admin] = await Promise.all(instances.map(async (instance) => before.at(await instance.url())));
    const due = { method: "POST", path: "/api/records/order", body: { due_at: "2020-01-01T00:00:00Z" } };
    for (const requests of [Array(500).fill(due), Array(500).fill(due)])
      await admin.ok("POST /api/batch", { requests });

    const logs = async () => (await admin.ok(`GET /api/totals/order?${query({ by: "log" })}`)).items;
    await expect.poll(logs, PATIENCE).toEqual([
      { key: "ok ", value: 1 },
      { key: "ring ", value: 1000 },
    ]);
    const [first, second, ...more] = receiver.requests.map(({ headers }) => headers["webhook-id"]);
    expect([second, more]).toEqual([first, []]);

    // The commands show what is parked, and the running instances take it up again.
    await admin.ok("POST /api/records/order", { title: "Late", closed: true, due_at: "2020-01-01T00:00:00Z" });
    await expect
      .poll(() => admin.ok("GET /api/timers"), PATIENCE)
      .toMatchObject({ items: [{ status: "parked", action: "ring" }] });
    const { stdout } = await ninefold(["timers", ...stored]);
    expect(stdout).toMatch(/^\d+ +parked +ring +Order 1002 +2020-01-01T00:00:00.000Z +Late is closed\.\n$/);
    await admin.ok("PATCH /api/records/order/1002", { closed: false });
    await admin.ok(`POST /api/timers/${Number.parseInt(stdout, 10)}/retry`);
    await expect.poll(() => admin.ok("GET /api/records/order/1002"), PATIENCE).toMatchObject({ log: "ring " });
    expect(await ninefold(["calls", ...stored, "--retry", "1"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("nothing to try"),
    });
    expect(
      JSON.parse((await ninefold(["calls", ...stored, "--status", "succeeded", "--json"])).stdout).items,
    ).toMatchObject([{ attempts: 2 }]);
  });
});

test.each(engines)("the command line settles and dismisses calls on %s", { timeout: 150_000 }, async (engine) => {
  const receiver = await httpReceiver((response) => response.writeHead(500).end("Oops"));
  const stored = [
    await specificationFile(SHOP.replace("Attempts | 3", "Attempts | 1")),
    ...(await freshStorageArguments(engine)),
  ];
  const { admin } = await firstRun(["run", ...stored], { SHOP_URL: receiver.url, SHOP_KEY });
  for (const id of [1, 2]) {
    await admin.ok("POST /api/records/order", { title: "Sale" });
    await admin.ok(`POST /api/records/order/${id}/actions/export`);
  }
  await expect.poll(async () => (await admin.ok("GET /api/calls?status=parked")).items, PATIENCE).toHaveLength(2);
  const calls = (...args: string[]) => ninefold(["calls", ...stored, ...args]);

  expect((await calls()).stdout).toMatch(/^2 +parked +export +Order 2 .* Outcome unknown\. .* 500 .* Oops\n/);
  expect((await calls("--succeeded", "1", "--reply", "amount=7")).stdout).toBe("Settled 1.\n");
  expect((await calls("--failed", "2", "--json")).stdout).toBe('{"settled":[2]}\n');
  expect(await calls("--retry", "2")).toMatchObject({ status: 1, stderr: expect.stringContaining("not sent again") });
  expect((await calls("--dismiss", "2")).stdout).toBe("Dismissed 2.\n");
  expect((await admin.ok("GET /api/records/order?sort=id")).items).toMatchObject([
    { log: "ok ", amount: "7.0000" },
    { log: "failed " },
  ]);
  expect(receiver.requests).toHaveLength(2);
});
