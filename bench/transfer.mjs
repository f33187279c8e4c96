// Imports and exports a million rows through the built command line, on SQLite.
// Usage: node bench/transfer.mjs [ROWS] [FORMAT…]   Each format is exported, and imported again.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { mkdtemp, open, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";

const GOAL = { rowsPerSecond: 15_000, megabytes: 300 };
const CUSTOMERS = 5_000;
const WORDS = "oak pine steel brass linen wool glass chair table lamp shelf stool mirror basket café größe".split(" ");

const cli = process.env.NINEFOLD_CLI ?? fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const spec = fileURLToPath(new URL("transfer.md", import.meta.url));
const [count = "1000000", ...formats] = process.argv.slice(2);
const rows = Number(count);
const folder = await mkdtemp(join(tmpdir(), "ninefold-bench-"));

function* sales() {
  yield "Reference,Description,Customer,Sold on,Channel,Quantity,Price,Paid\n";
  for (let row = 1; row <= rows; row++) {
    const pick = (step, size) => (row * step) % size;
    const description = `"${WORDS[pick(7, 16)]} ${WORDS[pick(5, 13)]}, size ${pick(3, 97)}"`;
    const day = new Date(Date.UTC(2020, 0, 1 + pick(11, 2000))).toISOString().slice(0, 10);
    const channel = ["Shop", "Web", "Phone"][pick(1, 3)];
    const price = `${pick(37, 900)}.${10 + pick(13, 90)}`;
    yield `S-${row},${description},${1 + pick(7919, CUSTOMERS)},${day},${channel},${1 + pick(1, 9)},${price},${pick(1, 2) ? "yes" : "no"}\n`;
  }
}

/** The command reports its own use of memory and processor as it ends. */
async function ninefold(args, outputFile = join(folder, "output")) {
  const usageFile = join(folder, "usage.json");
  const reporter = `import { writeFileSync } from "node:fs"; import { isMainThread } from "node:worker_threads";
    if (isMainThread) process.on("exit", () => writeFileSync(${JSON.stringify(usageFile)}, JSON.stringify(process.resourceUsage())));`;
  const output = await open(outputFile, "w");
  const began = performance.now();
  const child = spawn(
    process.execPath,
    ["--import", `data:text/javascript,${encodeURIComponent(reporter)}`, cli, ...args],
    {
      stdio: ["ignore", output.fd, "inherit"],
    },
  );
  const [status] = await once(child, "exit");
  await output.close();
  if (status !== 0) throw new Error(`ninefold ${args.join(" ")} ended with status ${status}`);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(await readFile(usageFile, "utf8"));
  return {
    seconds: (performance.now() - began) / 1000,
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
    megabytes: maxRSS / 1024,
  };
}

function report(step, { seconds, cpuSeconds, megabytes }) {
  const perSecond = (time) =>
    Math.round(rows / time)
      .toLocaleString("en")
      .padStart(8);
  const meetsGoal = rows / seconds >= GOAL.rowsPerSecond && megabytes < GOAL.megabytes;
  const speeds = `${perSecond(seconds)} rows/s ${perSecond(cpuSeconds)} rows/CPU-s`;
  console.log(`${step.padEnd(14)}${speeds} ${Math.round(megabytes)} MB  ${meetsGoal ? "ok" : "BELOW THE GOAL"}`);
  if (!meetsGoal) process.exitCode = 1;
}

async function importInto(name, file) {
  const data = ["--data", join(folder, name)];
  await ninefold(["import", spec, "Customer", join(folder, "customers.csv"), ...data]);
  return ninefold(["import", spec, "Sale", file, ...data]);
}

try {
  const customers = Array.from({ length: CUSTOMERS }, (_, at) => `Customer ${at + 1}`);
  await writeFile(join(folder, "customers.csv"), ["name", ...customers].join("\n"));
  await pipeline(sales(), createWriteStream(join(folder, "sales.csv")));
  report("import csv", await importInto("first", join(folder, "sales.csv")));
  for (const format of formats.length > 0 ? formats : ["csv"]) {
    const file = join(folder, `export.${format}`);
    report(
      `export ${format}`,
      await ninefold(["export", spec, "Sale", "--format", format, "--data", join(folder, "first")], file),
    );
    if (formats.length > 0) report(`import ${format}`, await importInto(format, file));
  }
} finally {
  await rm(folder, { recursive: true, force: true });
}
