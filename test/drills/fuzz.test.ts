import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import fc from "fast-check";
import { expect, test } from "vitest";
import { damagedExample } from "../compiler/damage.ts";
import { expression, gibberish } from "../expr/random-expressions.ts";
import { Instance } from "../storage/instances.ts";
import { ninefold, specificationFile } from "../support/command-line.ts";
import { cleanUpLater, engines, freshStorageArguments } from "../support/databases.ts";
import { type Answer, query } from "../support/http-client.ts";
import { withDamagedBytes, withDamagedPart, withDamagedText } from "./support/damaged-files.ts";
import { count, report, SEED, samples, scaled, TIME_LIMIT } from "./support/scale.ts";

const HANG_MS = 60_000;

type Input = string | Buffer;

/** Tallies what `attempt` says of each input. One that makes it throw or hang is kept in a file. */
async function fuzz(name: string, inputs: readonly Input[], attempt: (input: Input, at: number) => Promise<string>) {
  const tally: Record<string, number> = {};
  for (const [at, input] of inputs.entries()) {
    const done = new AbortController();
    const hang = sleep(HANG_MS, undefined, done).then(() => expect.fail(`No answer in ${HANG_MS} ms`));
    try {
      count(tally, await Promise.race([attempt(input, at), hang]));
    } catch (cause) {
      const file = join(tmpdir(), `ninefold-fuzz-${process.pid}-${name.replace(/\W+/g, "-")}`);
      await writeFile(file, input);
      throw new Error(`Case ${at} of seed ${SEED} failed. It is in ${file}.`, { cause });
    } finally {
      done.abort();
    }
  }
  report(`${inputs.length} ${name}: ${JSON.stringify(tally)}`);
  return tally;
}

/** Whatever was sent, it is the caller's fault or no fault. */
async function verdictOf({ status }: Answer, instance: Instance): Promise<string> {
  // The log, which has the cause, comes a little after the answer.
  if (status >= 500) await sleep(1000);
  expect(status, instance.log).toBeLessThan(500);
  return status < 400 ? "accepted" : "refused";
}

test("damaged specifications compile or are refused, and their examples end", TIME_LIMIT, async () => {
  const thread = new Worker(join(import.meta.dirname, "support/library-thread.mjs"), { execArgv: [] });
  cleanUpLater(() => thread.terminate());
  const tally = await fuzz("specifications", samples(damagedExample, scaled(100, 5000)), async (source, at) => {
    thread.postMessage({ source, withExamples: at % 10 === 0 });
    return (await once(thread, "message"))[0];
  });
  expect(Object.keys(tally).sort()).toEqual(["compiled", "refused"]);
});

test("check answers damaged files with diagnostics or one sentence", TIME_LIMIT, async () => {
  const files = fc.oneof(
    damagedExample,
    damagedExample.chain((text) => withDamagedBytes(Buffer.from(text))),
  );
  const path = await specificationFile("");
  await fuzz("files for check", samples(files, scaled(2, 200)), async (file) => {
    await writeFile(path, file);
    const { status, stdout, stderr } = await ninefold(["check", path]);
    expect(stdout + stderr).toMatch(/(errors?, \w+ warnings?|Save it as UTF-8 Markdown)\.\n$/);
    expect([0, 1]).toContain(status);
    return `exit ${status}`;
  });
});

test.each(engines)("random filters are answered or refused, on %s", TIME_LIMIT, async (engine) => {
  const claims = join(import.meta.dirname, "support/claims.md");
  const instance = await Instance.start([claims, ...(await freshStorageArguments(engine))], { LOG_LEVEL: "error" });
  const client = await instance.firstAdmin();
  const lines = [{ category: "Meals", amount: "20.50", quantity: 2, payer: 1, spent_on: "2027-01-02" }, {}];
  await client.ok("POST /api/records/claim", {});
  await client.ok("POST /api/records/claim", {
    title: "Fair",
    tags: ["Urgent"],
    owner: 1,
    watchers: [1],
    due: "2027-01-31",
    order: 7,
    lines,
  });

  const filters = fc.oneof(
    expression,
    expression.map((value) => `(${value}) is empty`),
    gibberish,
  );
  const tally = await fuzz(`filters on ${engine}`, samples(filters, scaled(120, 30_000)), async (where) =>
    verdictOf(await client.send(`GET /api/records/claim?${query({ where: String(where) })}`), instance),
  );
  expect(Object.keys(tally).sort()).toEqual(["accepted", "refused"]);
});

const THINGS = [
  { name: 'Lamp, "tall"', notes: "one\ntwo", zip: "01234", count: 3, price: "1289.90", due_on: "2027-03-01", tag: 1 },
  {
    name: "東京",
    weight: "-0.125",
    paid: false,
    seen_at: "2026-10-25T00:30:00Z",
    sizes: ["Small", "Nuts, bolts"],
    tags: [1],
  },
];

test("damaged CSV, JSON and XLSX files are imported or refused", TIME_LIMIT, async () => {
  const things = await readFile(join(import.meta.dirname, "../transfer/things.md"), "utf8");
  const path = await specificationFile(`${things}| REQUESTS_PER_MINUTE | 0 |\n`);
  const instance = await Instance.start([path], { LOG_LEVEL: "error" });
  const client = await instance.firstAdmin();
  await client.ok("POST /api/records/tag", { name: "Old" });
  for (const thing of THINGS) await client.ok("POST /api/records/thing", thing);
  const fields = [...new Set(THINGS.flatMap(Object.keys))].join();

  for (const format of ["csv", "json", "xlsx"]) {
    const { bytes } = await client.send(`GET /api/export/thing?${query({ format, fields })}`);
    const wanted = scaled(24, 5000);
    const inContent =
      format === "xlsx"
        ? await Promise.all(samples(await withDamagedPart(bytes), wanted).map((zip) => zip()))
        : samples(withDamagedText(String(bytes)), wanted);
    const files = [...inContent, ...samples(withDamagedBytes(bytes), wanted / 2)];
    const tally = await fuzz(`${format} files`, files, async (file, at) => {
      const route = at % 4 === 0 ? "/api/import/thing/preview" : "/api/import/thing?dry_run=true";
      return verdictOf(await client.send(`POST ${route}`, file), instance);
    });
    expect(Object.keys(tally).sort()).toEqual(["accepted", "refused"]);
  }
});
