import type { Application } from "../../engine/context/application.ts";
import { autocommit, type Connection } from "../../engine/context/ports.ts";
import { notifiedTopic } from "../../engine/context/topics.ts";
import { type CallContent, shown } from "../../engine/outbox/content.ts";
import { insertMany } from "../../engine/storage/insert-many.ts";
import { queryIn } from "../../engine/storage/stored-file.ts";
import type { WriteTransaction } from "../../engine/write/write-transaction.ts";
import { formatInstant } from "../../expr/time.ts";
import type { Notification } from "../../protocol/wire.ts";

export async function storeNotifications(
  tx: WriteTransaction,
  { key, content, createdAt }: { readonly key: string; readonly content: CallContent; readonly createdAt: number },
): Promise<void> {
  if (content.kind !== "notify") return;
  const translated = new Map(
    content.translations?.flatMap(({ users, subject }) => users.map((user) => [user, subject])),
  );
  const rows = content.users.map((user) => [
    user,
    shown(translated.get(user) ?? content.subject),
    content.page ?? null,
    createdAt,
    1,
    key,
  ]);
  await insertMany(
    tx.transaction,
    "_notifications",
    ["user_id", "subject", "page", "created_at", "unread", "call_key"],
    rows,
  );
  for (const user of content.users) tx.topics.add(notifiedTopic(user));
}

/** Newest first. */
export async function listNotifications(
  { database }: Application,
  user: number,
  limit: number,
): Promise<{ items: Notification[]; unread: number }> {
  const newest =
    "SELECT id, subject, page, created_at, unread FROM _notifications WHERE user_id = $1 ORDER BY id DESC LIMIT $2";
  const items = (await database.query(newest, [user, limit])).map(([id, subject, page, createdAt, unread]) => ({
    id: Number(id),
    subject: String(subject),
    at: formatInstant(Number(createdAt)),
    read: Number(unread) === 0,
    link: typeof page === "string" ? page : null,
  }));
  const [[unread] = []] = await database.query(
    "SELECT count(*) FROM _notifications WHERE user_id = $1 AND unread = 1",
    [user],
  );
  return { items, unread: Number(unread) };
}

/** The user's own notifications with ids in this range. */
export async function markRead({ database }: Application, user: number, first: number, last: number): Promise<void> {
  const statement = "UPDATE _notifications SET unread = 0 WHERE user_id = $1 AND unread = 1 AND id BETWEEN $2 AND $3";
  await autocommit(database).query(statement, [user, first, last]);
  database.announce(notifiedTopic(user));
}

export async function notificationTexts(connection: Connection, keys: Iterable<string>): Promise<[string, string][]> {
  const rows = await queryIn(connection, "SELECT call_key, subject FROM _notifications WHERE call_key IN", keys);
  return rows.map(([key, subject]) => [String(key), String(subject)]);
}

export async function dropNotifications(connection: Connection, keys: ReadonlySet<string>): Promise<number[]> {
  const users = await queryIn(connection, "SELECT user_id FROM _notifications WHERE call_key IN", keys);
  if (users.length > 0) await queryIn(connection, "DELETE FROM _notifications WHERE call_key IN", keys);
  return users.map(([user]) => Number(user));
}
