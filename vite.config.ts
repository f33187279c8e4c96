import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { defineConfig, mergeConfig, type Plugin, type UserConfig } from "vite";
import { noticesFor } from "./scripts/notices.mjs";

const fromRoot = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** Vite's own `build.license` leaves out the font, which a style sheet brings in. */
const notices = (sources: string): Plugin => ({
  name: "notices",
  generateBundle(_options, bundle) {
    const files = Object.values(bundle).flatMap((output) =>
      output.type === "chunk" ? output.moduleIds : output.originalFileNames.map((name) => resolve(sources, name)),
    );
    this.emitFile({ type: "asset", fileName: "LICENSES.txt", source: noticesFor(files) });
  },
});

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

/** The compiler's reader of Markdown leads to the server's catalogues, of which the editor uses no word. */
const withoutCatalogues: Plugin = {
  name: "without-catalogues",
  load: (path) => (path.endsWith(".po") ? 'export default "{}";' : null),
};

const configFor = (sources: string, built: string): UserConfig => ({
  root: fromRoot(sources),
  cacheDir: fromRoot("node_modules/.cache/vite"),
  publicDir: false,
  plugins: [react(), notices(fromRoot(sources)), compressedCopies],
  // The server sends sentences as trees.
  resolve: { alias: { "@formatjs/icu-messageformat-parser": "@formatjs/icu-messageformat-parser/no-parser.js" } },
  build: {
    outDir: fromRoot(built),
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

const FOR_EDITOR: UserConfig = {
  base: "/_/edit/",
  plugins: [withoutCatalogues],
  build: { chunkSizeWarningLimit: 1000 },
};

/** The editor is built apart, so that the users' bundle shares no chunk with it. */
export default defineConfig(({ mode }) =>
  mode === "editor"
    ? mergeConfig(configFor("src/ui/editor", "dist/editor"), FOR_EDITOR)
    : configFor("src/ui", "dist/ui"),
);
