#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { DatabaseUnusable } from "../runtime/ports.ts";
import { asRefusal } from "../runtime/refusal.ts";
import { registerBackup } from "./backup.ts";
import { registerCheck } from "./check.ts";
import { registerDiff } from "./diff.ts";
import { registerExport } from "./export.ts";
import { CommandFailure } from "./failure.ts";
import { registerImport } from "./import.ts";
import { registerInit } from "./init.ts";
import { registerLsp } from "./lsp.ts";
import { registerMigrate } from "./migrate.ts";
import { registerOpenApi } from "./openapi.ts";
import { registerOperations } from "./operations.ts";
import { registerRun } from "./run.ts";
import { reasonOf } from "./specification-file.ts";
import { registerTest } from "./test.ts";
import { registerUser } from "./user.ts";

// These settings come before the commands, which inherit them.
const program = new Command("ninefold")
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError("Add --help to see how it is used.")
  .exitOverride();

for (const register of [
  registerInit,
  registerCheck,
  registerDiff,
  registerTest,
  registerRun,
  registerUser,
  registerImport,
  registerExport,
  registerOperations,
  registerOpenApi,
  registerMigrate,
  registerBackup,
  registerLsp,
])
  register(program);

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
  for (const { code, message } of refusal.faults) process.stderr.write(`${message} (${code})\n`);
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
