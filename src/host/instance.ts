import { pdfPrinter as printer } from "../adapters/pdf/printer.ts";
import type { Database, Log, Transports } from "../engine/context/ports.ts";
import { startFolding } from "../engine/summaries/folding.ts";
import { AccountMailer } from "../features/accounts/mail/mailer.ts";
import { copySignIns } from "../features/accounts/sign-in/sign-ins.ts";
import { Outbox } from "../features/delivery/outbox.ts";
import { startTimers } from "../features/timers/scheduler.ts";
import type { Model } from "../model/model.ts";
import type { MigrationOptions } from "../schema/migration/migrate.ts";
import { openApplication } from "../schema/open.ts";
import type { Site } from "../service/site.ts";
import { readSettings, systemClock } from "./environment.ts";
import { CommandFailure } from "./failure.ts";
import { ThreadedPromiseCheck } from "./promise-check.ts";
import type { RunOptions } from "./run-options.ts";
import { singleSignOnFor } from "./single-sign-on.ts";
import { openStorage, openThrowawayStorage, type StorageOptions } from "./storage.ts";
import { startSweeper } from "./sweeper.ts";
import { transportsFor } from "./transports.ts";

/** One version of the specification at work, with its timers and sweeper. */
export interface Instance {
  readonly site: Site;
  /** Calls hold links, so they wait until the server knows its address. */
  sendCalls(publicUrl: string): void;
  stop(): Promise<void>;
}

/** Starts instances: one, or under `--watch` one for each good version. */
export interface Instances {
  /** If this throws, the previous instance is as it was. */
  start(model: Model, previous?: Instance, allowLoss?: MigrationOptions["allowLoss"]): Promise<Instance>;
  /** Call it after the last instance has stopped. */
  close(): Promise<void>;
}

function startInstance(path: string, site: Site, transports: Transports, afterwards?: () => Promise<void>): Instance {
  const promiseCheck = new ThreadedPromiseCheck(site.app.model, path, site.app.log);
  const loops = [startTimers(site.app), startSweeper(site.app), startFolding(site.app), promiseCheck];
  return {
    site: { ...site, promiseCheck },
    sendCalls: (publicUrl) => void loops.push(new Outbox(site.app, { transports, publicUrl })),
    async stop() {
      await Promise.all(loops.map((loop) => loop.stop()));
      await afterwards?.();
    },
  };
}

/** Instances that share the stored data. */
export function storedInstances(path: string, options: RunOptions, log: Log): Instances {
  let database: Database | undefined;
  return {
    async start(model, _previous, allowLoss) {
      const settings = requireSettings(model);
      const transports = await transportsFor(path);
      if (!transports.email && [...model.calls.values()].some(({ kind }) => kind === "email")) {
        log.warn({}, "Mail will wait until the server is started with SMTP_URL and MAIL_FROM");
      }
      if (!transports.email && model.options.signUpRole !== undefined) {
        log.warn({}, "Nobody can sign up by mail until the server is started with SMTP_URL and MAIL_FROM");
      }
      const singleSignOn = await singleSignOnFor(model);
      database ??= await openStorage(path, options);
      const app = await openApplication(
        { model, database, clock: systemClock, log, settings, printer },
        { mayGoBack: options.watch, allowLoss },
      );
      const mailer = transports.email && new AccountMailer(app, transports.email);
      return startInstance(path, { app, mailer, singleSignOn }, transports, async () => mailer?.stop());
    },
    close: async () => database?.close(),
  };
}

function requireSettings(model: Model): Map<string, string> {
  const { settings, missing } = readSettings(model);
  if (missing.length === 0) return settings;
  const these = missing.length === 1 ? "this environment variable" : "these environment variables";
  throw new CommandFailure(`The specification needs ${these}: ${missing.join(", ")}.\n--demo runs without any.`);
}

/** Instances that each fill a throwaway database from the Examples. */
export function demoInstances(path: string, storage: StorageOptions, log: Log): Instances {
  return {
    async start(model, previous) {
      const { startDemo } = await import("../features/examples/demo.ts");
      const site = await startDemo({
        model,
        openDatabase: () => openThrowawayStorage(storage),
        log,
        printer,
        openApplication,
      });
      if (previous) await keepSignedIn(previous.site, site);
      // With no transports, nothing leaves the process, but notifications still arrive.
      return startInstance(path, site, {}, () => site.app.database.close());
    },
    close: async () => undefined,
  };
}

function keepSignedIn(from: Site, to: Site): Promise<void> {
  const users = new Map<number, number>();
  for (const { name, user } of from.people ?? []) {
    const successor = to.people?.find((person) => person.name === name);
    if (successor) users.set(user, successor.user);
  }
  return copySignIns(from.app, to.app, users);
}
