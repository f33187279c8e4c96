import type { Connection, SqlValue } from "../../../engine/context/ports.ts";
import { DAY_MS } from "../../../expr/zone.ts";
import { formatMessage } from "../../../messages/format.ts";
import type { Language } from "../../../messages/language.ts";
import type { Message } from "../../../messages/message.ts";
import { messageFrom, storedMessage } from "../../../messages/stored.ts";
import type { AccountActivity } from "../../../protocol/accounts.ts";

// The mail about accounts that has been asked for. No link is stored with it: each attempt makes its own.

export type MailPurpose = "invitation" | "reset" | "sign-up";

export type MailStatus = "waiting" | "sent" | "failed";

export interface AskedMail {
  readonly purpose: MailPurpose;
  readonly email: string;
  /** For a reset or a sign-up it is looked up only when the mail is sent. */
  readonly user: number | null;
  /** Where its link leads. */
  readonly origin: string;
  /** The tag that its own recipient asked in. An invitation has none. */
  readonly language?: string;
}

/** A mail that one instance has to itself for an attempt. */
export interface LeasedMail extends AskedMail {
  readonly id: number;
  readonly attempts: number;
  /** When to give up. */
  readonly expiresAt: number;
}

/** An attempt's time limit, and some more for storing how it went. */
const LEASE_MS = 35_000;
/** An invitation is tried for as long as its link would last. Whoever asked for the others will soon ask again. */
const TRIED_FOR_MS = { invitation: 7 * DAY_MS, reset: DAY_MS, "sign-up": DAY_MS } as const;
const RETURNING = "RETURNING id, purpose, email, user_id, origin, attempts, expires_at, language";

const leasedFrom = ([
  id,
  purpose,
  email,
  user,
  origin,
  attempts,
  expiresAt,
  language,
]: readonly SqlValue[]): LeasedMail => ({
  id: Number(id),
  purpose: purpose as MailPurpose,
  email: String(email),
  user: user === null ? null : Number(user),
  origin: String(origin),
  language: typeof language === "string" ? language : undefined,
  attempts: Number(attempts),
  expiresAt: Number(expiresAt),
});

export async function queueMail(to: Connection, mail: AskedMail, now: number): Promise<number> {
  const [[id] = []] = await to.query(
    `INSERT INTO _account_mails (purpose, email, user_id, origin, status, attempts, due_at, expires_at, language)
     VALUES ($1, $2, $3, $4, 'waiting', 0, $5, $6, $7) RETURNING id`,
    [mail.purpose, mail.email, mail.user, mail.origin, now, now + TRIED_FOR_MS[mail.purpose], mail.language ?? null],
  );
  return Number(id);
}

export async function soonestMails(from: Connection, most: number): Promise<{ id: number; dueAt: number }[]> {
  const select = "SELECT id, due_at FROM _account_mails WHERE status = 'waiting' ORDER BY due_at, id LIMIT $1";
  return (await from.query(select, [most])).map(([id, dueAt]) => ({ id: Number(id), dueAt: Number(dueAt) }));
}

/** Nothing if another instance was quicker. As for a call, `due_at` says when another may take over. */
export async function leaseMail(connection: Connection, id: number, now: number): Promise<LeasedMail | undefined> {
  const [row] = await connection.query(
    `UPDATE _account_mails SET attempts = attempts + 1, due_at = $3
     WHERE id = $1 AND status = 'waiting' AND due_at <= $2 ${RETURNING}`,
    [id, now, now + LEASE_MS],
  );
  return row && leasedFrom(row);
}

/** Gives false if the mail has been withdrawn, as by a new password. */
export async function assignMail(connection: Connection, id: number, user: number): Promise<boolean> {
  const update = "UPDATE _account_mails SET user_id = $2 WHERE id = $1 RETURNING id";
  return (await connection.query(update, [id, user])).length > 0;
}

export async function postponeMail(connection: Connection, id: number, dueAt: number, error: Message): Promise<void> {
  await connection.query("UPDATE _account_mails SET due_at = $2, error = $3 WHERE id = $1", [
    id,
    dueAt,
    storedMessage(error),
  ]);
}

/** A stranger's address is not kept. */
export async function endMail(connection: Connection, id: number, error: Message | null): Promise<void> {
  const status: MailStatus = error === null ? "sent" : "failed";
  await connection.query("DELETE FROM _account_mails WHERE id = $1 AND user_id IS NULL", [id]);
  await connection.query("UPDATE _account_mails SET status = $2, error = $3 WHERE id = $1", [
    id,
    status,
    error && storedMessage(error),
  ]);
}

export async function activityOf(
  connection: Connection,
  users: readonly number[],
  language: Language,
): Promise<AccountActivity[]> {
  if (users.length === 0) return [];
  const among = `user_id IN (${users.map((_, index) => `$${index + 1}`)})`;
  const signIns = await connection.query(`SELECT user_id FROM _last_sign_ins WHERE ${among}`, users);
  const signedIn = new Set(signIns.map(([user]) => Number(user)));
  const rows = await connection.query(
    `SELECT user_id, purpose, status, error FROM _account_mails
     WHERE id IN (SELECT max(id) FROM _account_mails WHERE ${among} GROUP BY user_id)`,
    users,
  );
  const mails = new Map(
    rows.map(([user, purpose, status, error]) => [
      Number(user),
      {
        purpose: purpose as MailPurpose,
        status: status as MailStatus,
        error: error === null ? null : formatMessage(messageFrom(String(error)), language),
      },
    ]),
  );
  return users.map((id) => ({ id, signed_in: signedIn.has(id), mail: mails.get(id) ?? null }));
}
