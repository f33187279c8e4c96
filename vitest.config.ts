import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { catalogueModule } from "./scripts/catalogues.mjs";
import { constantImports } from "./scripts/constant-imports.mjs";
import { LongestFirst } from "./test/support/longest-first.ts";
import { V8_FLAGS } from "./test/support/v8-flags.ts";

export default defineConfig({
  plugins: [
    { name: "catalogues", load: (path) => (path.endsWith(".po") ? catalogueModule(path) : null) },
    constantImports,
  ],
  test: {
    include: [process.env.NINEFOLD_DRILLS === "full" ? "test/drills/*.test.ts" : "test/**/*.test.ts"],
    globalSetup: ["test/support/global-setup.ts"],
    setupFiles: ["test/support/file-setup.ts"],
    // Loading and warming up the source anew for each file would take minutes.
    isolate: false,
    execArgv: [...V8_FLAGS],
    sequence: { sequencer: LongestFirst },
    // No test may reach a database that the developer's shell names, or send its own traffic to that shell's proxy.
    env: {
      DATABASE_URL: "",
      DATABASE_POOL_SIZE: "",
      NINEFOLD_DATA: "",
      no_proxy: `localhost,127.0.0.1,::1,${process.env.no_proxy || process.env.NO_PROXY || ""}`,
    },
    // Much of the time goes to waiting for servers, so every core gets a worker.
    maxWorkers: Math.min(availableParallelism(), 8),
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // A poll ends as soon as it holds, so a long limit costs nothing and spares a busy machine.
    expect: { poll: { timeout: 20_000 } },
  },
});
