// Runs the drills at full length, even from a fresh clone. Its arguments go to Vitest, and choose among them.
import { installPrograms } from "./programs.mjs";
import { installPackages, succeeds } from "./project.mjs";

const vitest = ["node_modules/vitest/vitest.mjs", "run", "--no-file-parallelism", "--reporter=verbose"];
const env = { ...process.env, NINEFOLD_DRILLS: "full" };

const passed =
  installPackages() &&
  installPrograms() &&
  succeeds(process.execPath, ["scripts/build.mjs", "server"]) &&
  succeeds(process.execPath, [...vitest, ...process.argv.slice(2)], { env });
process.exitCode = passed ? 0 : 1;
