import { isLoopback } from "../../http/origin.ts";
import type { Server } from "../../http/server.ts";
import type { Site } from "../../http/site.ts";
import { issueSetupToken } from "../../runtime/accounts/first-admin.ts";
import { CommandFailure } from "../failure.ts";
import { standardErrorLog } from "../log.ts";
import type { RunOptions } from "../run.ts";
import { loadModel } from "../specification-file.ts";
import { demoEditions, type Edition, storedEditions } from "./edition.ts";
import { listen } from "./listen.ts";
import { Reloader } from "./reloader.ts";

const LINGER_MS = 2000;

/** Resolves once a signal has stopped the server and everything is closed. */
export async function serve(path: string, options: RunOptions): Promise<void> {
  if (options.demo && !isLoopback(options.host)) {
    throw new CommandFailure("A demo lets anyone sign in, so it serves on loopback only. Leave out --host.", 2);
  }
  const model = await loadModel(path);
  // Someone who is trying a specification out has no use for a line on each request.
  const log = standardErrorLog(options.demo || options.watch ? "warn" : "info");
  const editions = options.demo ? demoEditions(options, log) : storedEditions(path, options, log);
  const stopRequested = nextStopSignal();

  let edition: Edition | undefined;
  let server: Server | undefined;
  let reloader: Reloader | undefined;
  try {
    edition = await editions.start(model);
    server = await listen({ ...edition.site, diagnostics: options.watch ? [] : undefined }, options);
    const publicUrl = options.url?.origin ?? server.url;
    edition.sendCalls(publicUrl);
    if (options.watch) reloader = new Reloader({ path, publicUrl, server, editions, edition, log });
    await announce(edition.site, server, options);
    if (options.url && !options.trustProxy && !options.demo) {
      log.warn({}, "Without --trust-proxy, everyone behind a proxy counts as one client");
    }
    log.info({ signal: await stopRequested }, "Stopping");
  } finally {
    if (reloader) edition = await reloader.stop();
    await server?.close();
    await edition?.stop();
    await editions.close();
  }
  log.info({}, "Stopped");
  // All is stored, but a log that nothing reads would keep the process from ending.
  setTimeout(() => process.exit(), LINGER_MS).unref();
}

/** The handlers stay, since Ctrl-C under `npm start` arrives twice, and the second must not cut the stop short. */
const nextStopSignal = (): Promise<unknown> =>
  new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });

async function announce({ app }: Site, { url }: Server, options: RunOptions): Promise<void> {
  const publicUrl = options.url?.origin ?? url;
  const token = await issueSetupToken(app);
  const setup = token === undefined ? null : `${publicUrl}/setup#${token}`;
  const lines = [
    `${options.demo ? "The demo" : "The application"} is running at ${url}`,
    ...(publicUrl === url ? [] : [`People reach it at ${publicUrl}`]),
    ...(setup === null ? [] : [`There is no account yet. This link creates the first Admin, once: ${setup}`]),
  ];
  process.stdout.write(`${options.json ? JSON.stringify({ url, setup }) : lines.join("\n")}\n`);
}
