// The examples, served as demos with a past of any length. A demo sends no calls, and anyone can sign in to it.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { cataloguesForEsbuild } from "../../scripts/catalogues.mjs";
import { root } from "../../scripts/project.mjs";
import { CLI } from "./ninefold.mjs";
import { administer } from "./postgres.mjs";
import { startServer } from "./processes.mjs";
import { settings } from "./settings.mjs";

/** An office has this many records at the smaller size. */
const RECORDS_PER_OFFICE = 1000;

/** By name, the path of a copy that has no limit on requests. */
export function examples() {
  const folder = join(settings.scratch, "examples");
  cpSync(join(root, "examples"), folder, { recursive: true });
  const files = readdirSync(folder).filter((file) => file.endsWith(".md"));
  return files.map((file) => {
    const spec = join(folder, file);
    const source = readFileSync(spec, "utf8").replace(/^\| *REQUESTS_PER_MINUTE .*\n/m, "");
    const withRow = (head, rule) => `${head}| REQUESTS_PER_MINUTE | 0 |${" |".repeat(rule.split("|").length - 4)}\n`;
    writeFileSync(spec, source.replace(/^## 9\.[^|]*\|.*\n(.*)\n/m, withRow));
    return [file.replace(/\.md$/, ""), spec];
  });
}

let historyScript;

/** Inside the project, where it finds the packages and the build. */
async function bundleHistory() {
  const outfile = join(root, "test-output", `history-${process.pid}.mjs`);
  process.once("exit", () => rmSync(outfile, { force: true }));
  const entryPoints = [join(root, "bench", "harness", "history.mjs")];
  await build({
    entryPoints,
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    plugins: [cataloguesForEsbuild],
  });
  return outfile;
}

function demoFileIn(directory) {
  const file = readdirSync(directory, { recursive: true }).find((name) => name.endsWith(".sqlite"));
  return join(directory, file);
}

async function demoSchemaIn(url) {
  const [{ nspname }] = await administer(url, "SELECT nspname FROM pg_namespace WHERE nspname LIKE 'ninefold%'");
  const inSchema = new URL(url);
  inSchema.searchParams.set("options", `-csearch_path=${nspname}`);
  return inSchema.href;
}

/** On SQLite, unless it is given the URL of an empty PostgreSQL database. `target` is where its data is. */
export async function startDemo(spec, records, url) {
  const directory = mkdtempSync(join(settings.scratch, "demo-"));
  const storage = url ? ["--database", url] : [];
  const server = await startServer((port) => [CLI, "run", spec, "--demo", "--port", port, ...storage], {
    TMPDIR: directory,
  });
  const target = url ? await demoSchemaIn(url) : demoFileIn(directory);
  const offices = Math.ceil(Math.min(...settings.sizes) / RECORDS_PER_OFFICE);
  historyScript ??= await bundleHistory();
  execFileSync(process.execPath, [historyScript, spec, records, offices, target], { stdio: "inherit" });
  if (url) await administer(url, "VACUUM ANALYZE");
  return { ...server, target };
}
