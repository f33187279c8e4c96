import { resolve as resolvePath } from "node:path";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import type { Attempt, CodeCall, Transport } from "../../engine/context/ports.ts";
import { type Message, msg } from "../../messages/message.ts";
import { MOST_REPLY_BYTES, ranOutOfTime } from "./attempts.ts";

const MOST_HEAP_MB = 256;
const LONGEST_REASON = 8 * 1024;

/** The names and codes of errors by which Node says that a request may have left, and no answer came. */
const LOST_ANSWER = /^(TimeoutError|AbortError|ECONNRESET|EPIPE|ETIMEDOUT|UND_ERR_(SOCKET|(HEADERS|BODY)_TIMEOUT))$/;

/** `kinds` are the names and codes of what was thrown, and of its causes. */
type Report = { readonly reply?: string } | { readonly thrown: string; readonly kinds: readonly string[] };

// Text rather than a file, so that it runs alike from the source and from the bundle.
const RUNNER = `
  const { parentPort, workerData: { url, exported, argument, idempotencyKey } } = require("node:worker_threads");
  // Without it, a function that waits for something that never comes would end the thread instead of timing out.
  setInterval(() => {}, 60_000);
  const kindsOf = (error, depth = 0) =>
    error && depth < 8 ? [String(error.name), String(error.code), ...kindsOf(error.cause, depth + 1)] : [];
  import(url).then((module) => {
    const run = module[exported] ?? module.default?.[exported];
    if (typeof run !== "function") throw new Error("The module exports no function " + exported + ".");
    return run(JSON.parse(argument), { idempotencyKey });
  }).then(
    (result) => parentPort.postMessage({ reply: JSON.stringify(result ?? null) }),
    (error) => parentPort.postMessage({ thrown: String(error), kinds: kindsOf(error) }),
  );`;

const interrupted = (reason: Message, unconfirmed: boolean): Attempt => ({
  result: "interrupted",
  reason,
  unconfirmed,
});

/** Throwing is how a function says that it has not done its work, unless it only passes on that an answer was lost. */
function judge(report: Report): Attempt {
  if ("thrown" in report) {
    return interrupted(
      msg("transport.threw", { error: report.thrown.slice(0, LONGEST_REASON) }),
      report.kinds.some((kind) => LOST_ANSWER.test(kind)),
    );
  }
  const { reply } = report;
  return { result: "answered", reply: reply !== undefined && reply.length <= MOST_REPLY_BYTES ? reply : undefined };
}

/** Each call gets a thread of its own, which is the only way to stop an endless loop. It is no sandbox. */
export const codeTransport =
  (directory: string): Transport<CodeCall> =>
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
      signal.addEventListener("abort", () => resolve({ ...ranOutOfTime(), unconfirmed: true }), { once: true });
      worker.once("message", (report: Report) => resolve(judge(report)));
      worker.on("error", (error) =>
        resolve(interrupted(msg("transport.crashed", { error: String(error).slice(0, LONGEST_REASON) }), true)),
      );
      worker.once("exit", () => resolve(interrupted(msg("transport.exited"), true)));
    }).finally(() => void worker.terminate());
  };
