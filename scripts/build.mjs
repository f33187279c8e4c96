// Builds dist/. With `server` or `ui` as its argument it builds only that half.
import { join } from "node:path";
import { bundleCli, bundleReader } from "./bundle.mjs";
import { root } from "./project.mjs";

async function buildUi() {
  const { build } = await import("vite");
  await build({ configFile: join(root, "vite.config.ts"), logLevel: "warn" });
}

const only = process.argv[2];
if (only !== "ui") await Promise.all([bundleCli(), bundleReader()]);
if (only !== "server") await buildUi();
