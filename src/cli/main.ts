#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { DatabaseUnusable } from "../engine/context/ports.ts";
import { asRefusal } from "../engine/context/refusal.ts";
import { CommandFailure } from "../host/failure.ts";
import { reasonOf } from "../host/specification-file.ts";
import { formatMessage } from "../messages/format.ts";

// These settings come before the commands, which inherit them.
const program = new Command("ninefold")
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError("Add --help to see how it is used.")
  .exitOverride();

const COMMANDS: Readonly<Record<string, () => Promise<(program: Command) => void>>> = {
  init: async () => (await import("./commands/init.ts")).registerInit,
  check: async () => (await import("./commands/check.ts")).registerCheck,
  fmt: async () => (await import("./commands/fmt.ts")).registerFmt,
  diff: async () => (await import("./commands/diff.ts")).registerDiff,
  test: async () => (await import("./commands/test.ts")).registerTest,
  run: async () => (await import("./commands/run.ts")).registerRun,
  user: async () => (await import("./commands/user.ts")).registerUser,
  import: async () => (await import("./commands/import.ts")).registerImport,
  export: async () => (await import("./commands/export.ts")).registerExport,
  calls: async () => (await import("./commands/calls.ts")).registerCalls,
  timers: async () => (await import("./commands/timers.ts")).registerTimers,
  openapi: async () => (await import("./commands/openapi.ts")).registerOpenApi,
  types: async () => (await import("./commands/types.ts")).registerTypes,
  translations: async () => (await import("./commands/translations.ts")).registerTranslations,
  migrate: async () => (await import("./commands/migrate.ts")).registerMigrate,
  backup: async () => (await import("./commands/backup.ts")).registerBackup,
  restore: async () => (await import("./commands/restore.ts")).registerRestore,
  guide: async () => (await import("./commands/guide.ts")).registerGuide,
  lsp: async () => (await import("./commands/lsp.ts")).registerLsp,
};

// A command starts sooner for loading no other. Help, and a suggestion for a mistyped one, need them all.
const named = Object.entries(COMMANDS).filter(([name]) => name === process.argv[2]);
for (const [, load] of named.length > 0 ? named : Object.entries(COMMANDS)) (await load())(program);

/** Tells the user what went wrong, and gives the exit status. Only a bug in Ninefold is thrown on, with its stack. */
function report(error: unknown): number {
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (error instanceof CommandFailure || error instanceof DatabaseUnusable) {
    if (error.message !== "") process.stderr.write(`${error.message}\n`);
    return error instanceof CommandFailure ? error.exitStatus : 1;
  }
  const refusal = asRefusal(error);
  if (refusal === undefined) throw error;
  for (const { code, message } of refusal.faults) process.stderr.write(`${formatMessage(message)} (${code})\n`);
  return 1;
}

// A log whose disk is full must not end the server, and there is nowhere left to tell of it.
process.stderr.on("error", () => undefined);
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader such as `head` may leave before the end.
  if (error.code === "EPIPE") return;
  process.stderr.write(`Cannot write the output: ${reasonOf(error)}.\n`);
  process.once("exit", () => (process.exitCode = 1));
});

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = report(error);
}
