import { isLoopback } from "../../http/origin.ts";
import type { Server } from "../../http/server.ts";
import type { Model } from "../../model/model.ts";
import { issueSetupToken } from "../../runtime/accounts/first-admin.ts";
import type { Log } from "../../runtime/ports.ts";
import { CommandFailure } from "../failure.ts";
import type { RunOptions } from "../run.ts";
import { demoEditions, type Edition, storedEditions } from "./edition.ts";
import { listen } from "./listen.ts";
import { Reloader } from "./reloader.ts";

/** An application that is being served, with its timers and calls. */
export interface Service {
  /** Where it listens. */
  readonly url: string;
  /** Where people reach it. */
  readonly publicUrl: string;
  /** Creates the first Admin, while there is no account. */
  readonly setupLink: string | undefined;
  close(): Promise<void>;
}

/** If this throws, it has left nothing open. */
export async function startService(model: Model, path: string, options: RunOptions, log: Log): Promise<Service> {
  if (options.demo && !isLoopback(options.host)) {
    throw new CommandFailure("A demo lets anyone sign in, so it serves on loopback only. Leave out --host.", 2);
  }
  const editions = options.demo ? demoEditions(options, log) : storedEditions(path, options, log);
  let edition: Edition | undefined;
  let server: Server | undefined;
  let reloader: Reloader | undefined;

  async function close(): Promise<void> {
    if (reloader) edition = await reloader.stop();
    await server?.close();
    await edition?.stop();
    await editions.close();
  }

  try {
    edition = await editions.start(model);
    server = await listen({ ...edition.site, diagnostics: options.watch ? [] : undefined }, options);
    const publicUrl = options.url?.origin ?? server.url;
    edition.sendCalls(publicUrl);
    const token = await issueSetupToken(edition.site.app);
    if (options.watch) reloader = new Reloader({ path, publicUrl, server, editions, edition, log });
    if (options.url && !options.trustProxy && !options.demo) {
      log.warn({}, "Without --trust-proxy, everyone behind a proxy counts as one client");
    }
    return { url: server.url, publicUrl, setupLink: token && `${publicUrl}/setup#${token}`, close };
  } catch (error) {
    await close();
    throw error;
  }
}
