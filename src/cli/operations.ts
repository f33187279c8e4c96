import { type Command, InvalidArgumentError, Option } from "commander";
import type { Application } from "../runtime/application.ts";
import type { CallStatus } from "../runtime/calls/queue.ts";
import type { TimerStatus } from "../runtime/timers/log.ts";
import { addStorageOptions, type StorageOptions } from "./storage.ts";
import { withStoredApplication } from "./stored-application.ts";

interface QueueOptions<Status> extends StorageOptions {
  readonly status?: Status;
  readonly limit: number;
  readonly retry?: readonly number[];
  readonly json?: boolean;
}

export function registerOperations(program: Command): void {
  queueCommand(program, "calls", ["waiting", "failed", "parked", "succeeded", "skipped"]).action(calls);
  queueCommand(program, "timers", ["parked", "waiting"]).action(timers);
}

function queueCommand(program: Command, name: string, statuses: readonly string[]): Command {
  const command = program
    .command(name)
    .description(`list the ${name} that are waiting or have gone wrong, or try some again`)
    .argument("<spec>", "the specification, a Markdown file")
    .addOption(new Option("--status <status>", "only those with this status").choices(statuses))
    .option("--limit <count>", "how many to list at most", wholeNumber, 100)
    .option("--retry <id>", "try this one again; repeat it for several", (id, ids: number[] = []) => [
      ...ids,
      wholeNumber(id),
    ])
    .option("--json", "print the result as JSON");
  return addStorageOptions(command);
}

function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1.");
  return Number(text);
}

const calls = (path: string, options: QueueOptions<CallStatus>): Promise<void> =>
  withStoredApplication(path, { ...options, onlyLooks: !options.retry }, async (app) => {
    const [{ listCalls }, { retryCall }] = await Promise.all([
      import("../runtime/calls/log.ts"),
      import("../runtime/calls/outcome.ts"),
    ]);
    if (options.retry) return retryEach(app, options, retryCall);
    const items = await listCalls(app, { limit: options.limit, status: options.status ?? "open" });
    const rows = items.map((call) => [
      call.id,
      call.status,
      call.name,
      `${call.entity ?? ""} ${call.record ?? ""}`,
      call.at,
      call.error,
    ]);
    print(options, items, rows);
  });

const timers = (path: string, options: QueueOptions<TimerStatus>): Promise<void> =>
  withStoredApplication(path, { ...options, onlyLooks: !options.retry }, async (app) => {
    const { listTimers, retryTimer } = await import("../runtime/timers/log.ts");
    if (options.retry) return retryEach(app, options, retryTimer);
    const items = await listTimers(app, options);
    const rows = items.map((timer) => [
      timer.id,
      timer.status,
      timer.action,
      `${timer.entity} ${timer.record}`,
      timer.due_at,
      timer.error,
    ]);
    print(options, items, rows);
  });

async function retryEach(
  app: Application,
  { retry = [], json }: QueueOptions<unknown>,
  again: (app: Application, id: number) => Promise<void>,
): Promise<void> {
  for (const id of retry) {
    await again(app, id);
    if (!json) process.stdout.write(`Retried ${id}.\n`);
  }
  if (json) process.stdout.write(`${JSON.stringify({ retried: retry })}\n`);
}

function print(
  { json }: QueueOptions<unknown>,
  items: readonly object[],
  rows: readonly (string | number | null)[][],
): void {
  if (json) return void process.stdout.write(`${JSON.stringify({ items })}\n`);
  if (rows.length === 0) return void process.stderr.write("There are none.\n");
  // An error may quote a record, whose text must not reach the terminal as control codes.
  const cells = rows.map((row) => row.map((cell) => String(cell ?? "").replace(/\p{Cc}+/gu, " ")));
  const widthOf = (column: number): number => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  const widths = cells[0]?.map((_, column) => widthOf(column)) ?? [];
  for (const row of cells)
    process.stdout.write(
      `${row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd()}\n`,
    );
}
