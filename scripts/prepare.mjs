// npm runs this before it packs the project or installs it from git, and after `npm install` in a clone.
import { installPackages, succeeds } from "./project.mjs";

if (!installPackages() || !succeeds(process.execPath, ["scripts/build.mjs", "release"])) process.exit(1);
