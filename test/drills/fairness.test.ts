import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, inject, test } from "vitest";
import { Instance } from "../storage/instances.ts";
import { engines, freshStorageArguments } from "../support/databases.ts";
import type { Client } from "../support/http-client.ts";
import { addNotes, OFFICE } from "../support/office.ts";
import { plainSql } from "../support/postgres-cluster.ts";
import { NUISANCES } from "./support/nuisances.ts";
import { report, scaled, TIME_LIMIT } from "./support/scale.ts";

const MOST_TIMES_QUIET = 5;
const LONGEST_WRITE_MS = 2000;
const PERIOD_MS = scaled(200, 8000);
const WATCHERS = scaled(3, 50);
const LOG_FILES = 16;
const PASSWORD = "a long enough pass phrase";

async function member(admin: Client, name: string): Promise<Client> {
  const email = `${name}@example.com`;
  const { id } = await admin.ok("POST /api/records/user", { name, email });
  await admin.ok(`PUT /api/accounts/${id}/password`, { password: PASSWORD });
  return admin.withToken((await admin.ok("POST /api/auth/sign-in", { email, password: PASSWORD })).token);
}

/** How long each of a user's reads and writes takes while `work` runs. Every one of them must succeed. */
async function timesDuring(user: Client, work: Promise<unknown>): Promise<{ reads: number[]; writes: number[] }> {
  let working = true;
  async function repeat(pauseMs: number, requests: readonly [string, object?][]): Promise<number[]> {
    const times: number[] = [];
    do {
      for (const [line, body] of requests) {
        const start = performance.now();
        await user.ok(line, body);
        times.push(performance.now() - start);
        await sleep(pauseMs);
      }
    } while (working);
    return times;
  }
  const [reads, writes] = await Promise.all([
    repeat(5, [["GET /api/records/note?count=true&sort=title"], ["GET /api/records/note/1"], ["GET /healthz"]]),
    repeat(50, [["POST /api/records/claim", { title: "Taxi", lines: [{ amount: 20 }] }]]),
    work.finally(() => {
      working = false;
    }),
  ]);
  return { reads, writes };
}

/**
 * A server in use recycles the files of its log. A new one has to fill each with zeros first, and every commit waits
 * for that, whoever is writing.
 */
async function useLogOnce(url: string): Promise<void> {
  for (let file = 0; file < LOG_FILES; file++)
    await plainSql(url, "SELECT pg_create_restore_point('drill'), pg_switch_wal()");
  await plainSql(url, "CHECKPOINT");
}

const p99 = (times: readonly number[]): number =>
  times.toSorted((a, b) => a - b)[Math.ceil(times.length * 0.99) - 1] ?? 0;

describe.each(engines)("one user's requests beside another caller's, on %s", (engine) => {
  test("are answered, and about as quickly as on a quiet server", TIME_LIMIT, async () => {
    if (engine === "postgres" && scaled(false, true)) await useLogOnce(inject("postgres").c);
    const instance = await Instance.start([OFFICE, ...(await freshStorageArguments(engine))], { LOG_LEVEL: "error" });
    const admin = await instance.firstAdmin();
    const [user, other] = [await member(admin, "uma"), await member(admin, "otto")];
    await addNotes(user, 200);
    for (let at = 0; at < WATCHERS; at++) await (await member(admin, `watcher${at}`)).listen();
    await timesDuring(user, sleep(PERIOD_MS / 2));

    for (const { name, writesMuch, outcomes, prepare } of NUISANCES) {
      const round = await prepare(other);
      const quiet = await timesDuring(user, sleep(PERIOD_MS));
      const seen = new Set();
      const repeatRounds = async (end: number): Promise<void> => {
        do for (const outcome of await round()) seen.add(outcome);
        while (performance.now() < end);
      };
      const busy = await timesDuring(user, repeatRounds(performance.now() + PERIOD_MS));
      expect(outcomes, name).toEqual(expect.arrayContaining([...seen]));

      const [quietMs, readMs, longestMs] = [p99(quiet.reads), p99(busy.reads), Math.max(...busy.writes)];
      const writeRatio = p99(busy.writes) / p99(quiet.writes);
      report(
        `${engine}, ${name}: reads' p99 ${readMs.toFixed(1)} ms against ${quietMs.toFixed(1)} (${(readMs / quietMs).toFixed(1)}×), ` +
          `writes' ${writeRatio.toFixed(1)}×, longest write ${longestMs.toFixed(0)} ms, outcomes ${[...seen]}`,
      );
      // The short run shares its machine with other tests, and is too brief for a 99th percentile.
      if (scaled(true, false)) continue;
      expect.soft(readMs / quietMs, `reads beside ${name}`).toBeLessThanOrEqual(MOST_TIMES_QUIET);
      if (writesMuch && engine === "sqlite")
        expect.soft(longestMs, `writes beside ${name}`).toBeLessThanOrEqual(LONGEST_WRITE_MS);
      else expect.soft(writeRatio, `writes beside ${name}`).toBeLessThanOrEqual(MOST_TIMES_QUIET);
    }
    expect(instance.log).toBe("");
  });
});
