import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { DatabaseSync } from "@photostructure/sqlite";
import pg from "pg";
import { expect, test } from "vitest";
import { Instance } from "../storage/instances.ts";
import { cleanUpLater, type Engine, engines, freshStorageArguments } from "../support/databases.ts";
import { LEDGER, Ledger } from "./support/ledger.ts";
import { count, report, scaled, TIME_LIMIT } from "./support/scale.ts";

const MOST_MEGABYTES = 600;
const MEGABYTE = 1024 * 1024;

/** The highest so far on Linux, and elsewhere the present. */
function megabytesOf({ pid }: Instance): number {
  const status = `/proc/${pid}/status`;
  const kilobytes = existsSync(status)
    ? /VmHWM:\s*(\d+)/.exec(readFileSync(status, "utf8"))?.[1]
    : execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" });
  return Math.round(Number(kilobytes) / 1024);
}

async function openLedger(engine: Engine) {
  const storage = await freshStorageArguments(engine);
  const instance = await Instance.start([LEDGER, ...storage], { LOG_LEVEL: "error" });
  return { storage, instance, ledger: await Ledger.open(instance) };
}

/** In waves that fit the kernel's queue of connections. */
async function connections({ url }: Instance, wanted: number): Promise<Socket[]> {
  const { hostname, port } = new URL(url);
  const sockets: Socket[] = [];
  cleanUpLater(async () => sockets.map((socket) => socket.destroy()));
  while (sockets.length < wanted) {
    const wave = Array.from({ length: Math.min(200, wanted - sockets.length) }, () => connect(Number(port), hostname));
    sockets.push(...wave.map((socket) => socket.on("error", () => undefined)));
    await Promise.all(wave.map((socket) => once(socket, "connect")));
    await fetch(`${url}/healthz`).catch(() => undefined);
  }
  return sockets;
}

function headOf(path: string, headers: Record<string, string | number>): string {
  const all = { host: "localhost", connection: "close", "content-type": "application/json", ...headers };
  return [`POST ${path} HTTP/1.1`, ...Object.entries(all).map((header) => header.join(": ")), "", ""].join("\r\n");
}

/** `201`, or `503 BUSY: ` and the first sentence of the reason. */
async function outcomeOn(socket: Socket): Promise<string> {
  const [head = "", body = ""] = (await text(socket).catch(() => "")).split("\r\n\r\n");
  const status = head.split(" ")[1] ?? "no answer";
  if (!(Number(status) >= 400)) return status;
  const { code, detail } = JSON.parse(body);
  return `${status} ${code}: ${detail.split(".")[0]}`;
}

async function tallyOf(outcomes: readonly Promise<string>[]): Promise<Record<string, number>> {
  const counts = {};
  for (const outcome of await Promise.all(outcomes)) count(counts, outcome);
  return counts;
}

/** Stalls every write, as a slow disk would, until the function that it returns is called. */
async function stall([option, place = ""]: readonly string[]): Promise<() => unknown> {
  if (option === "--data") {
    const file = new DatabaseSync(join(place, "database.sqlite"), { timeout: 10_000 });
    file.exec("BEGIN IMMEDIATE");
    return () => file.close();
  }
  const client = new pg.Client(place);
  await client.connect();
  await client.query('BEGIN; LOCK "Account" IN EXCLUSIVE MODE');
  return () => client.end();
}

async function expectRecovery(name: string, tally: object, opened: Awaited<ReturnType<typeof openLedger>>) {
  const { instance, ledger, storage } = opened;
  report(`${name}: at most ${megabytesOf(instance)} MB, ${JSON.stringify(tally)}`);
  expect(megabytesOf(instance)).toBeLessThan(MOST_MEGABYTES);
  expect((await ledger.transfer("x".repeat(900_000))).outcome).toBe("201");
  await ledger.audit(storage);
  expect(instance.log).toBe("");
}

test.each(scaled<readonly Engine[]>(["sqlite"], engines))(
  "more writes than may wait get BUSY, on %s",
  TIME_LIMIT,
  async (engine) => {
    const opened = await openLedger(engine);
    const { client } = opened.ledger;
    const sockets = await connections(opened.instance, scaled(5500, 9000));
    const body = JSON.stringify({ name: "Crowd" });
    const request = headOf("/api/records/account", { ...client.headers, "content-length": body.length }) + body;

    const resume = await stall(opened.storage);
    for (const socket of sockets) socket.write(request);
    const outcomes = sockets.map(outcomeOn);
    await Promise.race(outcomes);
    await resume();

    const tally = await tallyOf(outcomes);
    expect(tally).toHaveProperty(["503 BUSY: Too many requests are waiting for the database"]);
    expect(Object.keys(tally).filter((outcome) => !/^(201|503 BUSY)/.test(outcome))).toEqual([]);
    const { count: stored } = await client.ok("GET /api/records/account?q=crowd&count=true&limit=1");
    expect(stored).toBe(tally["201"] ?? 0);
    await expectRecovery(`${sockets.length} writes at once on ${engine}`, tally, opened);
  },
);

const FORM_START = '--edge\r\ncontent-disposition: form-data; name="file"; filename="voucher"\r\n\r\n';

test.each([
  {
    name: "large bodies",
    senders: scaled(100, 400),
    path: "/api/records/account",
    start: '{"name":"Large"',
    bytes: 7.9 * MEGABYTE,
    end: "}",
  },
  {
    name: "uploads",
    senders: scaled(150, 1500),
    path: "/api/files",
    start: FORM_START,
    bytes: MEGABYTE,
    end: "\r\n--edge--\r\n",
  },
])(
  "$name that pile up get BUSY, while small requests go on",
  TIME_LIMIT,
  async ({ name, senders, path, start, bytes, end }) => {
    const opened = await openLedger("sqlite");
    const sockets = await connections(opened.instance, senders);
    const padding = Buffer.alloc(Math.floor(bytes), " ");
    const head = headOf(path, {
      ...opened.ledger.client.headers,
      "content-length": start.length + padding.length + end.length,
      "content-type": start === FORM_START ? "multipart/form-data; boundary=edge" : "application/json",
    });

    // Each stops just short of its end, so that the server can finish with none of them.
    const outcomes = sockets.map(outcomeOn);
    for (const socket of sockets) socket.write(head + start);
    await Promise.all(sockets.map((socket) => new Promise((sent) => socket.write(padding, sent))));
    expect((await opened.ledger.transfer()).outcome).toBe("201");
    for (const socket of sockets) socket.write(end);

    const tally = await tallyOf(outcomes);
    // A sender whose refused body is still coming after two seconds is cut off.
    const answered = Object.keys(tally).filter((outcome) => outcome !== "no answer");
    expect(answered.sort()).toEqual(["201", "503 BUSY: The server is receiving too much at once"]);
    await expectRecovery(`${senders} ${name} at once`, tally, opened);
  },
);

test("bodies of nothing but tiny values do not swell in memory", TIME_LIMIT, async () => {
  const opened = await openLedger("sqlite");
  const body = `{"name":[${"{},".repeat(2_600_000)}0.5]}`;
  const send = () => opened.ledger.client.outcome("POST /api/records/account", body);
  const tally = await tallyOf(Array.from({ length: 6 }, send));
  expect(tally).toEqual({ "413 TOO_LARGE": 6 });
  await expectRecovery("6 bodies of 2.6 million values", tally, opened);
});

test.runIf(scaled(false, true))(
  "connections beyond the limit are closed, and the rest are served",
  TIME_LIMIT,
  async () => {
    const opened = await openLedger("sqlite");
    const sockets = await connections(opened.instance, 11_000);
    const outcomes = sockets.map(outcomeOn);
    for (const socket of sockets) socket.write("GET /healthz HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n");
    const tally = await tallyOf(outcomes);
    expect(Object.keys(tally).sort()).toEqual(["200", "no answer"]);
    expect(tally["200"]).toSatisfy((served: number) => served > 9_900 && served <= 10_000);
    await expectRecovery("11000 connections", tally, opened);
  },
);
