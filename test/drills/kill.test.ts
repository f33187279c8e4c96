import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Instance } from "../storage/instances.ts";
import { unlessDisconnected } from "../storage/order-traffic.ts";
import { engines, freshStorageArguments } from "../support/databases.ts";
import { LEDGER, Ledger } from "./support/ledger.ts";
import { report, samples, scaled, TIME_LIMIT } from "./support/scale.ts";

const WRITERS = 16;
const ROUNDS = scaled(2, 200);

/** A server that has only just started is too slow for its commits to be shared or its log to be folded in. */
const WARM_UP_WRITES = scaled(16, 80);

/** Long enough to spill over several pages of the database. */
const LONG_MEMO = "overflow ".repeat(2000);

/** Kills the server this long after it has warmed up, with every writer still at work. */
async function killWhileWriting(instance: Instance, ledger: Ledger, delayMs: number): Promise<void> {
  let killed: Promise<void> | undefined;
  const warm = ledger.acknowledged.size + WARM_UP_WRITES;
  async function write(memo?: string): Promise<void> {
    for (;;) {
      const answer = await ledger.transfer(memo).catch(unlessDisconnected);
      if (answer === undefined) return;
      expect(answer.outcome).toBe("201");
      if (ledger.acknowledged.size >= warm) killed ??= sleep(delayMs).then(() => instance.kill());
    }
  }
  await Promise.all(Array.from({ length: WRITERS }, (_, at) => write(at === 0 ? LONG_MEMO : undefined)));
  expect(killed, `The server ended by itself: ${instance.log}`).toBeDefined();
  await killed;
}

test.each(engines)(
  `${ROUNDS} kills under write load lose no write and leave none half done, on %s`,
  TIME_LIMIT,
  async (engine) => {
    const storage = await freshStorageArguments(engine);
    const start = () => Instance.start([LEDGER, ...storage], { LOG_LEVEL: "warn" });
    let instance = await start();
    const ledger = await Ledger.open(instance);
    for (const delayMs of samples(fc.noBias(fc.nat(250)), ROUNDS)) {
      await killWhileWriting(instance, ledger, delayMs);
      // The server must be the first to meet what the kill has left.
      instance = await start();
      ledger.follow(instance);
      await ledger.audit(storage);
    }
    expect(await instance.stop()).toBe(0);
    report(`${engine}: ${ROUNDS} kills, ${ledger.acknowledged.size} acknowledged writes, all kept`);
  },
);
