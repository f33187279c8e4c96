import { formatInstant } from "../../expr/time.ts";
import type { Application } from "../application.ts";
import type { Connection, SqlValue } from "../ports.ts";
import { type CallContent, shown } from "./content.ts";
import type { CallStatus } from "./queue.ts";

export interface StoredCall {
  readonly id: number;
  readonly name: string;
  readonly entity: string | null;
  readonly recordId: number | null;
  /** The same for each attempt. */
  readonly key: string;
  readonly content: CallContent;
  readonly status: CallStatus;
  readonly error: string | null;
  /** JSON, for a parked call whose outcome is known. */
  readonly outcome: string | null;
  readonly attempts: number;
  readonly dueAt: number;
  readonly createdAt: number;
}

/** A call as people are shown it. Secrets appear as their names. */
export interface LoggedCall {
  readonly id: number;
  readonly name: string;
  readonly kind: CallContent["kind"];
  readonly status: CallStatus;
  readonly error: string | null;
  readonly at: string;
  readonly attempts: number;
  /** When a waiting call that has gone wrong is tried again. */
  readonly retry_at: string | null;
  /** As the specification names it. */
  readonly entity: string | null;
  readonly record: number | null;
  /** Addresses, or the method and URL. */
  readonly to: readonly string[];
  /** The users whom a notification or mail is for. */
  readonly users: readonly number[];
  readonly subject: string | null;
  readonly body: string | null;
}

/** `clauses` follow `FROM _calls`. */
export async function findCalls(
  connection: Connection,
  clauses: string,
  parameters: readonly SqlValue[],
): Promise<StoredCall[]> {
  const columns =
    "id, name, entity, record_id, idempotency_key, content, status, error, outcome, attempts, due_at, created_at";
  const rows = await connection.query(`SELECT ${columns} FROM _calls ${clauses}`, parameters);
  return rows.map(([id, name, entity, recordId, key, content, status, error, outcome, attempts, dueAt, createdAt]) => ({
    id: Number(id),
    name: String(name),
    entity: typeof entity === "string" ? entity : null,
    recordId: recordId === null ? null : Number(recordId),
    key: String(key),
    content: JSON.parse(String(content)) as CallContent,
    status: status as CallStatus,
    error: typeof error === "string" ? error : null,
    outcome: typeof outcome === "string" ? outcome : null,
    attempts: Number(attempts),
    dueAt: Number(dueAt),
    createdAt: Number(createdAt),
  }));
}

/** `open` stands for waiting, failed and parked. */
export const CALL_STATUSES = ["open", "waiting", "failed", "parked", "succeeded", "skipped"] as const;

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/** Newest first. */
export async function listCalls(
  { database }: Application,
  { limit, status }: { readonly limit: number; readonly status?: (typeof CALL_STATUSES)[number] },
): Promise<LoggedCall[]> {
  const statuses = status === "open" ? ["waiting", "failed", "parked"] : status ? [status] : [];
  const where = statuses.length > 0 ? `WHERE status IN (${statuses.map((_, index) => `$${index + 2}`)})` : "";
  return (await findCalls(database, `${where} ORDER BY id DESC LIMIT $1`, [limit, ...statuses])).map(describeCall);
}

/** Those that went wrong stay until someone has seen to them. */
export async function forgetOldCalls({ database, clock }: Application): Promise<void> {
  await database.query("DELETE FROM _calls WHERE status IN ('succeeded', 'skipped') AND due_at <= $1", [
    clock.now() - KEPT_MS,
  ]);
}

export function describeCall(stored: StoredCall): LoggedCall {
  const { id, name, entity, recordId, content, status, error, attempts, dueAt, createdAt } = stored;
  const addresses = content.kind === "email" ? content.addresses : [];
  return {
    id,
    name,
    kind: content.kind,
    status,
    error,
    at: formatInstant(createdAt),
    attempts,
    retry_at: status === "waiting" && error !== null ? formatInstant(dueAt) : null,
    entity,
    record: recordId,
    to: content.kind === "http" ? [`${content.method} ${shown(content.url)}`] : addresses,
    users: "users" in content ? content.users : [],
    subject: "subject" in content ? shown(content.subject) : null,
    body: "body" in content && content.body ? shown(content.body) : null,
  };
}
