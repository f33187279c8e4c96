// Builds dist/. `server` or `ui` as its argument builds only that half, and `release` keeps nothing of earlier builds.
import { join } from "node:path";
import { bundleCli, bundleThreads, copyReactTypes, removeChunksBefore } from "./bundle.mjs";
import { root } from "./project.mjs";

async function buildUi() {
  const { build } = await import("vite");
  const configFile = join(root, "vite.config.ts");
  await Promise.all(["production", "editor"].map((mode) => build({ configFile, mode, logLevel: "warn" })));
}

const part = process.argv[2];
if (part !== "ui") await Promise.all([bundleCli(), bundleThreads(), copyReactTypes()]);
if (part !== "server") await buildUi();
if (part === undefined || part === "release") await (await import("./declarations.mjs")).writeDeclarations();
if (part === "release") await removeChunksBefore(performance.timeOrigin);
