// Finds the programs that tests and benchmarks drive, and installs Debian's where they are missing.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { findChromium } from "./chromium.mjs";
import { succeeds } from "./project.mjs";

const DEBIAN_POSTGRES = "/usr/lib/postgresql";
const OLDEST_POSTGRES = 15;

const searchPath = () => (process.env.PATH ?? "").split(delimiter).filter(Boolean);

const onPath = (name) => searchPath().some((directory) => existsSync(join(directory, name)));

/** The directory of a PostgreSQL server's programs: the first on PATH, or else Debian's newest. */
export function findPostgres() {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort((a, b) => b - a) : [];
  return [...searchPath(), ...versions.map((version) => join(DEBIAN_POSTGRES, version, "bin"))].find(
    (directory) =>
      existsSync(join(directory, "initdb")) && majorVersion(join(directory, "postgres")) >= OLDEST_POSTGRES,
  );
}

function majorVersion(program) {
  const { stdout } = spawnSync(program, ["--version"], { encoding: "utf8" });
  return Number(/\d+/.exec(stdout ?? "")?.[0]);
}

/** Debian puts it in a directory that only root has on PATH. */
export const findPgBouncer = () =>
  [...searchPath(), "/usr/sbin"].map((directory) => join(directory, "pgbouncer")).find(existsSync);

const FINDERS = { postgresql: findPostgres, pgbouncer: findPgBouncer };
const PROGRAM_OF = { "poppler-utils": "pdftotext" };

const isInstalled = (name) => (name in FINDERS ? FINDERS[name]() !== undefined : onPath(PROGRAM_OF[name] ?? name));

export const BROWSER = "chromium-headless-shell";

/** Any other Chromium is slower, but will do. */
const hasStandIn = (name) => name === BROWSER && findChromium() !== undefined;

const FOR_TESTS = [
  BROWSER,
  "openssl",
  "poppler-utils",
  ...(process.env.NINEFOLD_TEST_ENGINE === "sqlite" ? [] : ["postgresql", "pgbouncer"]),
];

/** The words that make a command run as root without a password, if there are any. */
function asRoot() {
  if (process.getuid?.() === 0) return [];
  return spawnSync("sudo", ["-n", "true"]).status === 0 ? ["sudo", "-n"] : undefined;
}

/** Tells whether every program is there now. If not, it has said how to install them. */
export function installPrograms(packages = FOR_TESTS) {
  const wanted = packages.filter((name) => !isInstalled(name));
  if (wanted.length === 0) return true;
  const prefix = onPath("apt-get") ? asRoot() : undefined;
  if (prefix !== undefined) {
    console.error(`Installing ${wanted.join(" and ")}…`);
    const [program, ...args] = [...prefix, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"];
    succeeds(program, [...args, "update"]);
    succeeds(program, [...args, "install", "-y", "--no-install-recommends", ...wanted]);
  }
  const missing = wanted.filter((name) => !isInstalled(name) && !hasStandIn(name));
  if (missing.length === 0) return true;
  console.error(`This needs ${missing.join(" and ")} on PATH. On Debian, run:\n`);
  console.error(`  sudo apt-get install ${missing.join(" ")}\n`);
  return false;
}
