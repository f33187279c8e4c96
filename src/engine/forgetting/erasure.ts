import { USER } from "../../expr/tree.ts";
import { formatMessage } from "../../messages/format.ts";
import { msg } from "../../messages/message.ts";
import { messageFrom, storedMessage } from "../../messages/stored.ts";
import type { Connection, Transaction } from "../context/ports.ts";
import { releaseAttachments } from "../outbox/attachments.ts";
import { type CallContent, emptied, wordsOf } from "../outbox/content.ts";
import { callLock } from "../outbox/queue.ts";
import { layoutOf } from "../storage/layout.ts";
import { copiesOf, dropMentions, untracedCopies } from "../storage/mentions.ts";
import { eraseAnswers } from "../storage/stored-answers.ts";
import { queryIn } from "../storage/stored-file.ts";
import { foldTotalsOf } from "../summaries/folding.ts";
import type { Entry } from "../workspace/record-cache.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { eraseHistory, eraseTokenNames } from "./history.ts";
import type { PastValues } from "./past-values.ts";

type Pasts = ReadonlyMap<Entry, PastValues>;

/**
 * Removes the past values of these fields from all that Ninefold stores beside the records. Call it once the write's
 * own rows are stored. The copies in `spared` show only present values. Gives the users who have lost a notification.
 */
export async function erase(
  workspace: Workspace,
  transaction: Transaction,
  forgotten: ReadonlyMap<Entry, readonly string[]>,
  spared: ReadonlySet<string>,
): Promise<number[]> {
  const { context } = workspace;
  const pasts = new Map<Entry, PastValues>();
  const keys = new Set<string>();
  for (const [entry, fields] of forgotten) {
    pasts.set(entry, await eraseHistory(context, entry, fields));
    if (entry.entity.name === USER && fields.includes("email")) await eraseTokenNames(context, entry.id);
    for (const key of await copiesOf(transaction, entry.entity.name, entry.id, fields))
      if (!spared.has(key)) keys.add(key);
    const { searchable, wordTable } = layoutOf(context, entry.entity);
    transaction.purge?.(searchable.length > 0 ? wordTable : undefined);
  }
  await foldTotalsOf(context, transaction, new Set([...forgotten.keys()].map(({ entity }) => entity)));
  for (const key of await searchUntraced(workspace, pasts)) keys.add(key);

  await workspace.lock([...keys].map((key) => ({ key: `copy:${key}`, exclusive: true })));
  await eraseCalls(workspace, keys, pasts);
  await eraseAnswers(transaction, keys);
  await eraseRefusals(transaction, pasts);
  await dropMentions(transaction, keys);
  return context.app.accountStore.dropNotifications(transaction, keys);
}

const FORGOTTEN = storedMessage(msg("call.forgotten"));

/** In words, since a forgotten value may happen to be a part of a message's id. */
const errorText = (stored: unknown): string => (typeof stored === "string" ? formatMessage(messageFrom(stored)) : "");

function outcomeText(stored: unknown): string {
  if (typeof stored !== "string") return "";
  return errorText((JSON.parse(stored) as { readonly failure?: string }).failure) || stored;
}

/** `entity` and `id` are those of the record that the text is about, if it has one. */
function shows(pasts: Pasts, text: unknown, entity?: unknown, id?: unknown): boolean {
  for (const [entry, past] of pasts) {
    if (past.showIn(String(text), entry.entity.name === entity && entry.id === Number(id))) return true;
  }
  return false;
}

const CALL_TEXTS = `
  SELECT idempotency_key, content, error, outcome, entity, record_id FROM _calls
  WHERE idempotency_key IN`;

async function searchUntraced({ context: { app, connection } }: Workspace, pasts: Pasts): Promise<string[]> {
  const found: string[] = [];
  for await (const keys of untracedCopies(connection)) {
    for (const [key, content, error, outcome, entity, id] of await queryIn(connection, CALL_TEXTS, keys)) {
      const text = [
        ...wordsOf(JSON.parse(String(content)) as CallContent),
        errorText(error),
        outcomeText(outcome),
      ].join("\n");
      if (shows(pasts, text, entity, id)) found.push(String(key));
    }
    for (const [key, subject] of await app.accountStore.notificationTexts(connection, keys)) {
      if (shows(pasts, subject)) found.push(key);
    }
    // An answer loses nothing by being read again.
    for (const [key] of await queryIn(connection, "SELECT key_hash FROM _requests WHERE key_hash IN", keys))
      found.push(String(key));
  }
  return found;
}

/** One that is still to be made is parked, since somebody may be waiting for it, and only an Admin can tell. */
const ERASE_CALL = `
  UPDATE _calls SET content = $2, outcome = $3, reply = NULL, recipients = NULL, forgotten = 1,
    error = CASE WHEN status IN ('succeeded', 'skipped') THEN NULL ELSE $4 END,
    status = CASE WHEN status = 'waiting' THEN $5 ELSE status END
  WHERE id = $1`;

async function eraseCalls(workspace: Workspace, keys: ReadonlySet<string>, pasts: Pasts): Promise<void> {
  const { connection } = workspace.context;
  const ids = (await queryIn(connection, "SELECT id FROM _calls WHERE idempotency_key IN", keys)).map(([id]) =>
    Number(id),
  );
  await workspace.lock(ids.map(callLock));
  for (const id of ids) {
    const [row] = await connection.query("SELECT idempotency_key, content, outcome FROM _calls WHERE id = $1", [id]);
    if (row === undefined) continue;
    const [key, json, outcome = null] = row;
    const content = JSON.parse(String(json)) as CallContent;
    // A reply that has yet to be applied may be the only record of a payment, so it goes only if it must.
    const kept = outcome !== null && shows(pasts, outcomeText(outcome)) ? null : outcome;
    const unsent = content.kind === "notify" ? "dismissed" : "parked";
    await connection.query(ERASE_CALL, [id, JSON.stringify(emptied(content)), kept, FORGOTTEN, unsent]);
    await releaseAttachments(workspace, { key: String(key), content });
  }
}

/** What is parked keeps the message of the refusal that stopped it, which may quote any record. Few ever are. */
async function eraseRefusals(connection: Connection, pasts: Pasts): Promise<void> {
  for (const table of ["_timers", "_calls"]) {
    const parked = `SELECT id, error, entity, record_id FROM ${table} WHERE status = 'parked' AND error IS NOT NULL`;
    for (const [id = null, error, entity, record] of await connection.query(parked)) {
      if (error === FORGOTTEN || !shows(pasts, errorText(error), entity, record)) continue;
      await connection.query(`UPDATE ${table} SET error = $2 WHERE id = $1`, [id, FORGOTTEN]);
    }
  }
}
