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
  readonly content: CallContent;
  readonly status: CallStatus;
  readonly error: string | null;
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
  const columns = "id, name, entity, record_id, content, status, error, created_at";
  const rows = await connection.query(`SELECT ${columns} FROM _calls ${clauses}`, parameters);
  return rows.map(([id, name, entity, recordId, content, status, error, createdAt]) => ({
    id: Number(id),
    name: String(name),
    entity: typeof entity === "string" ? entity : null,
    recordId: recordId === null ? null : Number(recordId),
    content: JSON.parse(String(content)) as CallContent,
    status: status as CallStatus,
    error: typeof error === "string" ? error : null,
    createdAt: Number(createdAt),
  }));
}

/** Newest first. */
export async function listCalls(app: Application, { limit }: { readonly limit: number }): Promise<LoggedCall[]> {
  return (await findCalls(app.database, "ORDER BY id DESC LIMIT $1", [limit])).map(describeCall);
}

export function describeCall({
  id,
  name,
  entity,
  recordId,
  content,
  status,
  error,
  createdAt,
}: StoredCall): LoggedCall {
  const addresses = content.kind === "email" ? content.addresses : [];
  return {
    id,
    name,
    kind: content.kind,
    status,
    error,
    at: formatInstant(createdAt),
    entity,
    record: recordId,
    to: content.kind === "http" ? [`${content.method} ${shown(content.url)}`] : addresses,
    users: "users" in content ? content.users : [],
    subject: "subject" in content ? shown(content.subject) : null,
    body: "body" in content && content.body ? shown(content.body) : null,
  };
}
