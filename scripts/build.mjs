// Builds dist/. With `server` or `ui` as its argument it builds only that half.
import { chmod } from "node:fs/promises";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

async function buildServer() {
  const { build } = await import("esbuild");
  await build({
    absWorkingDir: root,
    entryPoints: { cli: "src/cli/main.ts", "sqlite-reader": "src/adapters/sqlite/reader.ts" },
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    sourcemap: "linked",
    sourcesContent: false,
    // Native code cannot be bundled. Everything else is, which cuts the start-up time and the install.
    external: ["@photostructure/sqlite", "@node-rs/argon2", "pg-native"],
    // Bundled CommonJS packages still call `require` for Node's own modules.
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
    logLevel: "warning",
  });
  await chmod(`${root}dist/cli.js`, 0o755);
}

async function buildUi() {
  const { build } = await import("vite");
  await build({ configFile: `${root}vite.config.ts`, logLevel: "warn" });
}

const only = process.argv[2];
if (only !== "ui") await buildServer();
if (only !== "server") await buildUi();
