// Serves the expenses demo, even from a fresh clone. Its arguments go to `ninefold run`.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { installPackages, root, succeeds } from "./project.mjs";

if (!installPackages()) process.exit(1);
console.error("Building…");
if (!succeeds(process.execPath, ["scripts/build.mjs"])) process.exit(1);

// In this process, so that signals reach the server and nothing outlives it.
const cli = join(root, "dist", "cli.js");
process.argv.splice(1, 1, cli, "run", join(root, "examples", "expenses.md"), "--demo");
await import(pathToFileURL(cli).href);
