// What the scripts share. It runs in a fresh clone, so it imports no package.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Runs a program in the project's root with its output shown, and tells whether it succeeded. */
export function succeeds(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: "inherit", ...options });
  if (error !== undefined) console.error(`Cannot run ${program}: ${error.message}`);
  return status === 0;
}

/** On Windows, npm is a batch file, which only a shell can run. */
export const npm = (args, options) => succeeds("npm", args, { shell: process.platform === "win32", ...options });

const packagesIn = (file) => JSON.parse(readFileSync(file, "utf8")).packages;

function packagesAreCurrent() {
  const record = join(root, "node_modules", ".package-lock.json");
  if (!existsSync(record)) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn(join(root, "package-lock.json"))).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
}

/** Installs the locked packages, unless they are there. Tells whether they are there now. */
export function installPackages() {
  if (packagesAreCurrent()) return true;
  console.error("Installing packages…");
  // No package needs its install script, and the project's own `prepare` would build before the caller does.
  const install = ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  // Inside `prepare`, npm hands down the outer command's settings, and standard output is that command's result.
  const here = ["--global=false", "--location=project", "--dry-run=false", "--json=false"];
  return npm([...install, ...here], { stdio: ["ignore", process.stderr, process.stderr] });
}
