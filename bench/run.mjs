// `npm run bench`: sets up what is missing, builds, and prints the tables of docs/contributing/benchmarks.md.
import { cpus } from "node:os";
import { BROWSER, installPrograms } from "../scripts/programs.mjs";
import { installPackages, npm } from "../scripts/project.mjs";
import { settings } from "./harness/settings.mjs";

/** Loaded on demand, since the packages that they need may not be installed yet. */
const MEASURES = {
  sqlite: async () => (await import("./measures/operations.mjs")).onSqlite(),
  postgres: async () => (await import("./measures/operations.mjs")).onPostgres(),
  scale: async () => (await import("./measures/scale.mjs")).atScale(),
  screens: async () => (await import("./measures/screens.mjs")).screensOnSqlite(),
  "screens-postgres": async () => (await import("./measures/screens.mjs")).screensOnPostgres(),
  totals: async () => (await import("./measures/totals.mjs")).totalsOnSqlite(),
  "totals-postgres": async () => (await import("./measures/totals.mjs")).totalsOnPostgres(),
  browser: async () => (await import("./measures/browser.mjs")).inBrowser(),
  chain: async () => (await import("./measures/chain.mjs")).chain(),
  workflow: async () => (await import("./measures/workflow.mjs")).workflow(),
  functions: async () => (await import("./measures/functions.mjs")).ownFunctions(),
  documents: async () => (await import("./measures/documents.mjs")).documents(),
  neighbours: async () => (await import("./measures/neighbours.mjs")).neighbours(),
  transfer: async () => (await import("./measures/transfer.mjs")).transferOnSqlite(),
  "transfer-postgres": async () => (await import("./measures/transfer.mjs")).transferOnPostgres(),
  authoring: async () => (await import("./measures/authoring.mjs")).authoring(),
  footprint: async () => (await import("./measures/footprint.mjs")).footprint(),
};

const wanted = settings.measures.length > 0 ? settings.measures : Object.keys(MEASURES);
if (wanted.some((name) => !Object.hasOwn(MEASURES, name))) {
  console.error(`The measures are ${Object.keys(MEASURES).join(", ")}.`);
  process.exit(2);
}
const needs = (...parts) => wanted.some((name) => parts.some((part) => name.includes(part)));
const programs = [
  "wrk",
  ...(needs("postgres", "chain") ? ["postgresql"] : []),
  ...(needs("screens", "browser") ? [BROWSER] : []),
];
const build = ["run", "--silent", "build", ...(needs("screens", "browser") ? [] : ["server"])];
if (!installPackages() || !installPrograms(programs) || !npm(build)) process.exit(1);
// Leaving this way runs the handlers that stop the servers and remove their data.
process.once("SIGINT", () => process.exit(130));

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}`);
console.log(`Medians of ${settings.rounds} rounds of ${settings.seconds} seconds`);
for (const name of wanted) await MEASURES[name]();
