import { resolve as resolvePath } from "node:path";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import type { Attempt, CodeCall, Courier } from "../../runtime/ports.ts";
import { MOST_REPLY_BYTES, ranOutOfTime } from "./attempts.ts";

const MOST_HEAP_MB = 256;
const LONGEST_REASON = 500;

// Text rather than a file, so that it runs alike from the source and from the bundle.
const RUNNER = `
  const { parentPort, workerData: { url, exported, argument, idempotencyKey } } = require("node:worker_threads");
  // Without it, a function that waits for something that never comes would end the thread instead of timing out.
  setInterval(() => {}, 60_000);
  import(url).then(async (module) => {
    const run = module[exported] ?? module.default?.[exported];
    if (typeof run !== "function") throw new Error("The module exports no function " + exported + ".");
    parentPort.postMessage(JSON.stringify((await run(JSON.parse(argument), { idempotencyKey })) ?? null));
  });`;

/** Each call gets a thread of its own, which is the only way to stop an endless loop. It is no sandbox. */
export const codeCourier =
  (directory: string): Courier<CodeCall> =>
  ({ module, ...call }, signal) => {
    const worker = new Worker(RUNNER, {
      eval: true,
      workerData: { ...call, url: pathToFileURL(resolvePath(directory, module)).href },
      resourceLimits: { maxOldGenerationSizeMb: MOST_HEAP_MB },
      // Standard output belongs to the command's results.
      stdout: true,
    });
    worker.stdout.on("data", (chunk: Buffer) => process.stderr.write(chunk));
    return new Promise<Attempt>((resolve) => {
      signal.addEventListener("abort", () => resolve(ranOutOfTime()), { once: true });
      worker.once("message", (reply: unknown) => {
        resolve({
          result: "answered",
          reply: typeof reply === "string" && reply.length <= MOST_REPLY_BYTES ? reply : undefined,
        });
      });
      worker.on("error", (error) =>
        resolve({ result: "interrupted", reason: `It threw ${error}`.slice(0, LONGEST_REASON) }),
      );
      worker.once("exit", () => resolve({ result: "interrupted", reason: "It exited without an answer." }));
    }).finally(() => void worker.terminate());
  };
