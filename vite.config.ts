import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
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

export default defineConfig({
  root: SOURCES,
  cacheDir: fromRoot("node_modules/.cache/vite"),
  publicDir: false,
  plugins: [react(), notices],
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
