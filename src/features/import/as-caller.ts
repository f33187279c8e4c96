import type { Application, RecordChange } from "../../engine/context/application.ts";
import type { Caller } from "../../engine/context/caller.ts";
import { refused } from "../../engine/context/refusal.ts";
import { yieldIfDue } from "../../engine/scheduling/time-slice.ts";
import {
  earlierResults,
  type Idempotency,
  idempotencyLock,
  rememberResults,
  withdrawRequest,
} from "../../engine/write/idempotency.ts";
import { transact } from "../../engine/write/transact.ts";
import type { JsonObject } from "../../expr/json.ts";
import { msg } from "../../messages/message.ts";
import type { ImportCounts } from "../../protocol/transfer.ts";
import { tooLarge } from "./input/faults.ts";
import { promiseNotesFor } from "./promises.ts";
import type { ImportSummary, RowReader, Submission } from "./row-reader.ts";
import { RowRefused, Uploader } from "./uploader.ts";

const MOST_UPLOADED_ROWS = 10_000;

export interface UploadOptions {
  readonly idempotency?: Idempotency;
  /** Stops the import, as the client's leaving does. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (done: number, rows: number) => void;
}

/** Imports as a person does, all rows or none: each is an ordinary write, with their permissions and its effects. */
export async function importAsCaller(
  app: Application,
  caller: Caller,
  rowReader: RowReader,
  { idempotency, signal, onProgress }: UploadOptions = {},
): Promise<ImportSummary> {
  const pause = async (): Promise<void> => {
    await yieldIfDue();
    app.requester?.signal.throwIfAborted();
    signal?.throwIfAborted();
  };
  const { dryRun } = rowReader.options;
  const read = await readAll(rowReader, pause);
  const locks = idempotency && [idempotencyLock(caller, idempotency)];
  let changes: readonly RecordChange[] = [];
  const attempt = (undoesRows: boolean): Promise<ImportSummary> =>
    transact(app, caller, { locks, dryRun }, async (tx) => {
      const { context } = tx;
      const [earlier] = (idempotency && (await earlierResults(context, idempotency))) ?? [];
      if (earlier) return { ...countsIn(earlier), notes: rowReader.notes };
      // The work may be run again, and must then find the rows as they were read.
      const submissions = read.map((one) => ({ ...one, values: new Map(one.values), faults: [...one.faults] }));
      const { notes, ...counts } = await new Uploader(tx, rowReader, submissions, { pause, undoesRows }).run((done) =>
        onProgress?.(done, read.length),
      );
      if (idempotency) await rememberResults(context, idempotency, [{ ...counts }]);
      await pause();
      changes = tx.changed.values();
      return { ...counts, notes: [...rowReader.notes, ...notes] };
    });
  const summary = await attempt(false).catch((error: unknown) =>
    error instanceof RowRefused ? attempt(true) : Promise.reject(error),
  );
  // What a dry run would have stored is not the caller's to read.
  return dryRun ? summary : { ...summary, notes: [...summary.notes, ...(await promiseNotesFor(app, caller, changes))] };
}

/** Gives what the import with this key has stored. If that is nothing, it sees to it that it never will. */
export function cancelImport(
  app: Application,
  caller: Caller,
  idempotency: Idempotency,
): Promise<ImportCounts | undefined> {
  return transact(app, caller, { locks: [idempotencyLock(caller, idempotency)] }, async ({ context }) => {
    const [earlier] = await withdrawRequest(context, idempotency);
    if (earlier === undefined) return undefined;
    if (earlier === null || Object.hasOwn(earlier, "id")) throw refused("INVALID_VALUE", msg("import.keyReused"));
    return countsIn(earlier);
  });
}

const countsIn = ({ created, updated, unchanged }: JsonObject): ImportCounts => ({
  created: Number(created),
  updated: Number(updated),
  unchanged: Number(unchanged),
});

async function readAll(rowReader: RowReader, pause: () => Promise<void>): Promise<Submission[]> {
  const all: Submission[] = [];
  for await (const { submissions } of rowReader.batches()) {
    if (all.push(...submissions) > MOST_UPLOADED_ROWS) {
      const most = MOST_UPLOADED_ROWS.toLocaleString("en");
      throw tooLarge(msg("import.rows", { most }));
    }
    await pause();
  }
  return all;
}
