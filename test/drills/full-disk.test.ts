import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Instance } from "../storage/instances.ts";
import type { Answer } from "../support/http-client.ts";
import { LEDGER, Ledger } from "./support/ledger.ts";
import { report, TIME_LIMIT } from "./support/scale.ts";
import { canLimitFiles, canMount, fileSizeLimit, type SmallDisk, smallFileSystem } from "./support/small-disks.ts";

const MOST_ROUNDS = 200;

/** As on a small server, the log shares the disk with the data. */
function startOn({ directory, launcher }: SmallDisk): Promise<Instance> {
  const logToDisk = ["sh", "-c", 'exec "$@" 2>>"$0"', join(directory, "log")];
  return Instance.start([LEDGER, "--data", directory], {}, [...launcher, ...logToDisk]);
}

function expectClearRefusal({ outcome, body }: Answer): void {
  expect([outcome, body.detail]).toEqual(["503 BUSY", expect.stringMatching(/disk (is|may be) full/)]);
}

/** Large writes first, and then small ones, until a whole round of those is refused. */
async function fill(ledger: Ledger): Promise<void> {
  for (const memo of ["x".repeat(50_000), "x"]) {
    for (let round = 0, refused = 0; refused < 4; round++) {
      expect(round, "the disk fills up").toBeLessThan(MOST_ROUNDS);
      const answers = await Promise.all([1, 2, 3, 4].map(() => ledger.transfer(memo)));
      const refusals = answers.filter(({ status }) => status !== 201);
      refusals.forEach(expectClearRefusal);
      refused = refusals.length;
    }
  }
}

test.for([
  { name: "a full file system", possible: canMount, make: smallFileSystem },
  { name: "a limit on the size of files", possible: canLimitFiles, make: fileSizeLimit },
])(
  "$name refuses writes clearly, keeps reads going, and passes",
  TIME_LIMIT,
  async ({ name, possible, make }, { skip }) => {
    skip(!possible, "It needs Linux, util-linux, and for the file system, user namespaces.");
    const disk = await make();
    const instance = await startOn(disk);
    const ledger = await Ledger.open(instance);
    await disk.squeeze(instance.pid);

    await fill(ledger);
    expectClearRefusal(await ledger.client.upload("voucher.txt", "x".repeat(3_000_000)));
    // Enough of them for the log to run out of room too.
    for (let read = 0; read < 300; read++) await ledger.client.ok("GET /api/records/account");
    await ledger.audit(["--data", await disk.readable()]);

    await disk.relieve(instance.pid);
    expect((await ledger.transfer("x".repeat(50_000))).outcome).toBe("201");
    expect(await ledger.client.outcome("GET /healthz")).toBe("200");
    await ledger.audit(["--data", await disk.readable()]);
    expect(await instance.stop()).toBe(0);
    expect(await readFile(join(await disk.readable(), "log"), "utf8"), "the log goes on").toContain('"Stopped"');
    report(`${name}: recovered without a restart, with ${ledger.acknowledged.size} acknowledged writes, all kept`);
  },
);

test("a server that is restarted on a full disk serves what it has, and recovers", TIME_LIMIT, async ({ skip }) => {
  skip(!canMount, "It needs Linux, util-linux and user namespaces.");
  const disk = await smallFileSystem();
  const first = await startOn(disk);
  const ledger = await Ledger.open(first);
  await disk.squeeze(first.pid);
  await fill(ledger);
  expect(await first.stop()).toBe(0);

  const second = await startOn(disk);
  ledger.follow(second);
  await ledger.audit(["--data", await disk.readable()]);
  await disk.relieve(second.pid);
  expect((await ledger.transfer()).outcome).toBe("201");
});

test("a command whose output does not fit says so, and fails", ({ skip }) => {
  skip(!existsSync("/dev/full"), "It needs /dev/full.");
  const words = [process.execPath, join(import.meta.dirname, "../../dist/cli.js"), "openapi", LEDGER];
  expect(spawnSync("sh", ["-c", '"$@" > /dev/full', "sh", ...words], { encoding: "utf8" })).toMatchObject({
    status: 1,
    stderr: "Cannot write the output: the disk is full.\n",
  });
});
