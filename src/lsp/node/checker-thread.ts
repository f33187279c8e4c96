import { parentPort } from "node:worker_threads";
import { analyse } from "../../analysis/analyse.ts";
import { compile } from "../../compiler/compile.ts";
import { folderFor } from "./folder.ts";

// The other end is in checker.ts. Each message is a specification, and each answer its analysis.
parentPort?.on("message", async ({ uri, source }: { uri: string; source: string }) => {
  const compilation = compile(source, folderFor(uri));
  parentPort?.postMessage(
    compilation.ok ? await analyse(compilation.model, compilation.suppressions) : { diagnostics: [], promises: [] },
  );
});
