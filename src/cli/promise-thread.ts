import { parentPort, workerData } from "node:worker_threads";
import { checkAsJson } from "./commands/check.ts";

// The other end is in src/host/promise-check.ts. The answer is what `check --json` prints.
const { source, path } = workerData as { source: string; path: string };
parentPort?.postMessage(JSON.stringify(await checkAsJson(source, path)));
