import { once } from "node:events";
import { request, type ServerResponse } from "node:http";
import { describe, expect, test } from "vitest";
import { SHOP, SHOP_KEY } from "../calls/shop.ts";
import { Child, specificationFile } from "../support/command-line.ts";
import { engines, freshStorageArguments } from "../support/databases.ts";
import { Client } from "../support/http-client.ts";
import { httpReceiver, json } from "../support/receivers.ts";

describe.each(engines)("%s", (engine) => {
  test("SIGTERM lets requests and quick calls finish, ends streams, and leaves slow calls due", {
    timeout: 150_000,
  }, async () => {
    const held: ServerResponse[] = [];
    const receiver = await httpReceiver((response) => held.push(response));
    // The slow call must not reach its time-out first, however busy the machine is.
    const source = SHOP.replace(/^\| Request +\| POST .*ping.*$/m, "$&\n| Timeout | 2 minutes |");
    const stored = [await specificationFile(source), ...(await freshStorageArguments(engine))];
    const env = { SHOP_URL: receiver.url, SHOP_KEY, METRICS_TOKEN: "token", LOG_LEVEL: "" };
    const child = new Child(["run", ...stored, "--port", "0"], { env });
    const anyone = new Client(await child.url());
    const setup = { token: /setup#(\S+)/.exec(child.stdout)?.[1], email: "ann@example.com", password: "correct horse" };
    const ann = anyone.withToken((await anyone.ok("POST /api/auth/setup", setup)).token);
    await anyone.withToken("token").ok("GET /metrics");

    await ann.ok("POST /api/records/order", { title: "First" });
    for (const count of [1, 2]) {
      await ann.ok("POST /api/records/order/1/actions/ping");
      await expect.poll(() => held.length).toBe(count);
    }
    const stream = await ann.listen();
    const headers = { ...ann.headers, "content-type": "application/json", expect: "100-continue" };
    const underWay = request(`${ann.url}/api/records/order`, { method: "POST", headers });
    await once(underWay, "continue");

    const ended = child.stop("SIGTERM");
    await stream.ended;
    await expect.poll(() => anyone.outcome("GET /healthz").catch(({ code }) => code)).toBe("ECONNREFUSED");
    if (held[0]) json(held[0], {});
    const [answer] = await once(underWay.end('{"title": "Last"}'), "response");
    expect(answer.resume().statusCode).toBe(201);

    const { status, stderr } = await ended;
    const lines = stderr.split("\n").filter((line) => line.startsWith("{"));
    expect([status, JSON.parse(lines.at(-1) ?? "{}").msg]).toEqual([0, "Stopped"]);

    // The lease would last two minutes more, so the next instance's attempt shows that the call was left due.
    const next = new Child(["run", ...stored, "--port", "0"], { env });
    const orders = await ann.at(await next.url()).ok("GET /api/records/order?sort=id");
    expect(orders.items).toMatchObject([{ log: "pong " }, { title: "Last" }]);
    await expect.poll(() => held.length).toBe(3);
    const [, slow, again] = receiver.requests.map(({ headers }) => headers["idempotency-key"]);
    expect(again).toBe(slow);
  });
});
