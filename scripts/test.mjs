// Runs every check, even from a fresh clone, and ends with `N passed, N failed, N skipped`.
// Its arguments go to Vitest.
import { exec } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installPrograms } from "./programs.mjs";
import { installPackages, root, succeeds } from "./project.mjs";

const CHECKS = ["lint", "typecheck", "boundaries", "build"];
const NOT_RUN = { passed: 0, failed: 1, skipped: 0 };

/** Its output is held until it ends, since the checks run side by side. Resolves to whether it passed. */
function passes(check) {
  return new Promise((resolve) => {
    exec(`npm run --silent ${check}`, { cwd: root, maxBuffer: Infinity }, (error, stdout, stderr) => {
      console.log(`\n== ${check}\n${stdout}${stderr}`.trimEnd());
      resolve(error === null);
    });
  });
}

function runTests() {
  console.log("\n== tests");
  const directory = mkdtempSync(join(tmpdir(), "ninefold-report-"));
  const file = join(directory, "report.json");
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${file}`];
  const ok = succeeds(process.execPath, [
    "node_modules/vitest/vitest.mjs",
    "run",
    ...reporters,
    ...process.argv.slice(2),
  ]);
  const report = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
  const { numTotalTests: total = 0, numPassedTests: passed = 0, numFailedTests: failed = 0 } = report;
  rmSync(directory, { recursive: true });
  // A file that does not load, or an error outside any test, fails the run without failing a test.
  return { passed, failed: Math.max(failed, ok ? 0 : 1), skipped: total - passed - failed };
}

async function runAll() {
  if (!installPackages()) return NOT_RUN;
  // The checks need none of the programs, and go on while those are installed.
  const checking = Promise.all(CHECKS.map(passes));
  const hasPrograms = installPrograms();
  const results = await checking;
  if (!hasPrograms) return NOT_RUN;
  const failedChecks = CHECKS.filter((_, at) => !results[at]);
  const { passed, failed, skipped } = runTests();
  if (failedChecks.length > 0) console.log(`\nThese checks failed: ${failedChecks.join(", ")}`);
  if (process.env.NINEFOLD_TEST_ENGINE === "sqlite") console.log("\nNINEFOLD_TEST_ENGINE=sqlite left out PostgreSQL.");
  return { passed, failed: failed + failedChecks.length, skipped };
}

const { passed, failed, skipped } = await runAll();
console.log(`\n${passed} passed, ${failed} failed, ${skipped} skipped`);
process.exitCode = failed === 0 ? 0 : 1;
