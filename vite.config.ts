import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";
import { noticesFor } from "./scripts/notices.mjs";

const fromRoot = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

const SOURCES = fromRoot("src/ui");

/** Vite's own `build.license` leaves out the font, which a style sheet brings in. */
const notices: Plugin = {
  name: "notices",
  generateBundle(_options, bundle) {
    const files = Object.values(bundle).flatMap((output) =>
      output.type === "chunk" ? output.moduleIds : output.originalFileNames.map((name) => resolve(SOURCES, name)),
    );
    this.emitFile({ type: "asset", fileName: "LICENSES.txt", source: noticesFor(files) });
  },
};

/** The server sends these copies to browsers that accept them. Above quality 9, Brotli takes seconds. */
const compressedCopies: Plugin = {
  name: "compressed-copies",
  writeBundle({ dir = "" }, bundle) {
    for (const name of Object.keys(bundle).filter((file) => /\.(js|css|svg)$/.test(file))) {
      const path = resolve(dir, name);
      const bytes = readFileSync(path);
      writeFileSync(`${path}.br`, brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }));
      writeFileSync(`${path}.gz`, gzipSync(bytes));
    }
  },
};

export default defineConfig({
  root: SOURCES,
  cacheDir: fromRoot("node_modules/.cache/vite"),
  publicDir: false,
  plugins: [react(), notices, compressedCopies],
  // The server sends sentences as trees.
  resolve: { alias: { "@formatjs/icu-messageformat-parser": "@formatjs/icu-messageformat-parser/no-parser.js" } },
  build: {
    outDir: fromRoot("dist/ui"),
    emptyOutDir: true,
    manifest: true,
    // The content security policy allows only files from this host, so nothing may become a data: URL.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // React changes seldom, so browsers keep it across upgrades.
    rolldownOptions: {
      output: { codeSplitting: { groups: [{ name: "react", test: /node_modules[\\/]react(-dom)?[\\/]/ }] } },
    },
  },
});
