// Times `ninefold check` on each example and on a generated specification. Build first: `npm run build`.
// Usage: node bench/check.mjs [ENTITIES] [RUNS]
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const [entities = 200, runs = 3] = process.argv.slice(2).map(Number);

const table = (header, rows) =>
  [header, header.replace(/[^|]+/g, "---"), ...rows].map((row) => `| ${row} |`).join("\n");

/** Each entity has a workflow, rules, grants and three promises. No two have the same limits, so no answer serves twice. */
function generated(count) {
  const each = (rowsFor) => Array.from({ length: count }, (_, n) => rowsFor(`Thing${n}`, n)).flat();
  const fields = (name, n) => [
    `### ${name}`,
    table("Field | Type | Default | Options", [
      "title | text | | required",
      "owner | User | me | required, system",
      "amount | money | | required",
      "secret | text | | ",
      ...(n % 10 === 0 ? [] : [`source | Thing${n - 1} | | `]),
    ]),
  ];
  const workflow = (name, n) => [
    `### ${name}`,
    table("Action | From | To | Who | When | Asks", [
      "create | | Draft | | | ",
      "submit | Draft | Submitted | Employee where owner = me | | ",
      `approve | Submitted | Done (final) | Manager where owner.manager = me and owner != me | amount <= ${100 + n} | `,
      `approve | Submitted | Done | Team${n % 12} where owner != me | | `,
      `return | Submitted | Draft | after ${n + 1} days | | `,
    ]),
  ];
  const grants = (name, n) => [
    `Employee | read, create | ${name} | | owner = me`,
    `Employee | update, delete | ${name} | | owner = me and state = Draft and amount < ${5000 + n}`,
    `Manager | read | ${name} | all but secret | owner.manager = me and state != Draft`,
    `Team${n % 12} | read | ${name} | all but secret | ${n % 10 === 0 ? "state != Draft" : "state != Draft or can(read, source)"}`,
  ];
  const promises = (name, n) => [
    `approve | ${name} | | owner = me and amount > ${n}`,
    `update, delete | ${name} | | state = Done or amount > ${6000 + n}`,
    `read | ${name} | secret | owner != me and amount > ${n}`,
  ];
  const teams = Array.from({ length: 12 }, (_, n) => `Team${n} | Employee`);
  return [
    "# Generated",
    "## Entities",
    "### User",
    table("Field | Type", ["manager | User"]),
    ...each(fields),
    "## States",
    ...each(workflow),
    "## Rules",
    table(
      "Entity | Rule | When",
      each((name, n) => [`${name} | amount > 0 | `, `${name} | amount <= ${9000 + n} | state != Draft`]),
    ),
    "## Permissions",
    table("Role | Includes", ["Employee | ", "Manager | Employee", ...teams]),
    table("Role | May | Entity | Fields | Where", ["Employee | read | User | name | ", ...each(grants)]),
    table("Never | Entity | Fields | Where", each(promises)),
  ].join("\n\n");
}

/** Makes the child report its own processor time, which a busy machine distorts less than the clock. */
const REPORT_CPU = `data:text/javascript,process.on("exit", () => console.error("cpu", process.cpuUsage().user + process.cpuUsage().system))`;

function timed(file) {
  const started = performance.now();
  const args = ["--import", REPORT_CPU, join(root, "dist", "cli.js"), "check", file, "--json"];
  const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8", maxBuffer: 2 ** 28 });
  const wall = (performance.now() - started) / 1000;
  if (stdout === "") throw new Error(stderr);
  return { wall, cpu: Number(/^cpu (\d+)/m.exec(stderr)?.[1]) / 1e6, ...JSON.parse(stdout) };
}

function rowFor(name, file) {
  const results = Array.from({ length: runs }, () => timed(file));
  const median = (key) =>
    results
      .map((result) => result[key])
      .sort((a, b) => a - b)
      [Math.floor(runs / 2)].toFixed(1);
  const [{ promises, diagnostics }] = results;
  const proven = promises.filter(({ result }) => result === "proven").length;
  return `${name} | ${proven} of ${promises.length} | ${diagnostics.length} | ${median("wall")} s | ${median("cpu")} s`;
}

const folder = mkdtempSync(join(tmpdir(), "ninefold-bench-"));
try {
  const large = join(folder, "generated.md");
  writeFileSync(large, generated(entities));
  const examples = readdirSync(join(root, "examples")).filter((file) => file.endsWith(".md"));
  const rows = [
    ...examples.map((file) => rowFor(file, join(root, "examples", file))),
    rowFor(`${entities} entities`, large),
  ];
  console.log(table("Specification | Promises proven | Diagnostics | Elapsed | CPU", rows));
} finally {
  rmSync(folder, { recursive: true });
}
