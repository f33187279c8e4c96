import { fileURLToPath } from "node:url";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const fromRoot = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  root: fromRoot("src/ui"),
  cacheDir: fromRoot("node_modules/.cache/vite"),
  publicDir: false,
  plugins: [react()],
  build: {
    outDir: fromRoot("dist/ui"),
    emptyOutDir: true,
    manifest: true,
    // The content security policy allows only files from this host, so nothing may become a data: URL.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
  },
});
