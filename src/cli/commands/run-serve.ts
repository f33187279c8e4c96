import { standardErrorLog } from "../../host/log.ts";
import type { RunOptions } from "../../host/run-options.ts";
import { loadModel } from "../../host/specification-file.ts";
import { type RunningApplication, startApplication } from "../../host/start.ts";
import { printResult } from "../shared/output.ts";

const LINGER_MS = 2000;

/** Resolves once a signal has stopped the server and everything is closed. */
export async function serve(path: string, options: RunOptions): Promise<void> {
  const model = await loadModel(path);
  // Someone who is trying a specification out has no use for a line on each request.
  const log = standardErrorLog(options.demo || options.watch ? "warn" : "info");
  const stopRequested = nextStopSignal();
  const running = await startApplication({ model, path }, options, log, async (reloader) =>
    (await import("../../editor/editor.ts")).openEditor(reloader, log),
  );
  announce(running, options);
  log.info({ signal: await stopRequested }, "Stopping");
  await running.close();
  log.info({}, "Stopped");
  // All is stored, but a log that nothing reads would keep the process from ending.
  setTimeout(() => process.exit(), LINGER_MS).unref();
}

/** The handlers stay, since Ctrl-C under `npm start` arrives twice, and the second must not cut the stop short. */
const nextStopSignal = (): Promise<unknown> =>
  new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });

function announce({ url, publicUrl, setupLink, editorLink }: RunningApplication, options: RunOptions): void {
  const lines = [
    `${options.demo ? "The demo" : "The application"} is running at ${url}`,
    ...(publicUrl === url ? [] : [`People reach it at ${publicUrl}`]),
    ...(editorLink ? [`An Admin can edit it at ${editorLink}`] : []),
    ...(setupLink ? [`There is no account yet. This link creates the first Admin, once: ${setupLink}`] : []),
  ];
  printResult(options, { url, setup: setupLink ?? null }, lines.join("\n"));
}
