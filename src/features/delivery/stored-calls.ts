import type { Application } from "../../engine/context/application.ts";
import { type Connection, READ_ONLY, type SqlValue } from "../../engine/context/ports.ts";
import { type CallContent, type LinkWriter, shown } from "../../engine/outbox/content.ts";
import type { CallStatus } from "../../engine/outbox/queue.ts";
import { formatInstant } from "../../expr/time.ts";
import { formatMessage } from "../../messages/format.ts";
import type { Language } from "../../messages/language.ts";
import type { Message } from "../../messages/message.ts";
import { messageFrom } from "../../messages/stored.ts";
import type { LoggedCall } from "../../protocol/logged-call.ts";
import { attachmentsOf } from "./attachments.ts";
import { availableActions, declaredCall } from "./available-actions.ts";
import { printFaultIn, withoutCharacters } from "./print-faults.ts";
import type { RecipientResult } from "./recipients.ts";
import type { CallVisibility } from "./visibility.ts";

export interface StoredCall {
  readonly id: number;
  readonly name: string;
  readonly entity: string | null;
  readonly recordId: number | null;
  /** The same for each attempt. */
  readonly key: string;
  readonly content: CallContent;
  readonly status: CallStatus;
  readonly error: Message | null;
  /** JSON, for a parked call whose outcome is known. */
  readonly outcome: string | null;
  readonly attempts: number;
  readonly dueAt: number;
  readonly createdAt: number;
  /** How many attempts the receiver may have carried out, including one that is under way. */
  readonly unconfirmed: number;
  /** `On success` or `On failure` has had effects. */
  readonly applied: boolean;
  /** The start of the last reply that was of no use. */
  readonly reply: string | null;
  /** For a mail. Empty until an attempt has gone wrong. */
  readonly recipients: readonly RecipientResult[];
  /** Its content has been erased. */
  readonly forgotten: boolean;
}

/** `clauses` follow `FROM _calls`. */
export async function findCalls(
  connection: Connection,
  clauses: string,
  parameters: readonly SqlValue[],
): Promise<StoredCall[]> {
  return (await connection.query(`SELECT ${COLUMNS} FROM _calls ${clauses}`, parameters, READ_ONLY)).map(storedFrom);
}

export const findCall = async (connection: Connection, id: number): Promise<StoredCall | undefined> =>
  (await findCalls(connection, "WHERE id = $1", [id]))[0];

const COLUMNS = `id, name, entity, record_id, idempotency_key, content, status, error,
  outcome, attempts, due_at, created_at, unconfirmed, applied, reply, recipients, forgotten`;

const textOrNull = (value: SqlValue | undefined): string | null => (typeof value === "string" ? value : null);

function storedFrom([id, name, entity, recordId, key, content, status, error, ...rest]: SqlValue[]): StoredCall {
  const [outcome, attempts, dueAt, createdAt, unconfirmed, applied, reply, recipients, forgotten] = rest;
  return {
    id: Number(id),
    name: String(name),
    entity: textOrNull(entity),
    recordId: recordId === null ? null : Number(recordId),
    key: String(key),
    content: JSON.parse(String(content)) as CallContent,
    status: status as CallStatus,
    error: typeof error === "string" ? messageFrom(error) : null,
    outcome: textOrNull(outcome),
    attempts: Number(attempts),
    dueAt: Number(dueAt),
    createdAt: Number(createdAt),
    unconfirmed: Number(unconfirmed),
    applied: applied !== null,
    reply: textOrNull(reply),
    recipients: JSON.parse(textOrNull(recipients) ?? "[]") as RecipientResult[],
    forgotten: forgotten !== null,
  };
}

/** `open` stands for waiting, failed and parked. */
export const CALL_STATUSES = ["open", "waiting", "failed", "parked", "succeeded", "skipped", "dismissed"] as const;

interface WantedCalls {
  readonly limit: number;
  readonly status?: (typeof CALL_STATUSES)[number];
  readonly attachments?: boolean;
  /** Of the errors, which are otherwise in English. */
  readonly language?: Language;
}

/** Newest first. Without `visibility` they are whole, as for whoever holds the database. */
export async function listCalls(
  app: Application,
  { limit, status, attachments, language }: WantedCalls,
  visibility?: CallVisibility,
  showLink?: LinkWriter,
): Promise<LoggedCall[]> {
  const { database, model } = app;
  const statuses = status === "open" ? ["waiting", "failed", "parked"] : status ? [status] : [];
  const where = statuses.length > 0 ? `WHERE status IN (${statuses.map((_, index) => `$${index + 2}`)})` : "";
  const listed: LoggedCall[] = [];
  for (const stored of await findCalls(database, `${where} ORDER BY id DESC LIMIT $1`, [limit, ...statuses])) {
    const hidesDestination = (await visibility?.showsDestination(stored)) === false;
    const hidesContent = (await visibility?.showsContent(stored)) === false;
    const errors = [stored.error, ...stored.recipients.map(({ error }) => error)];
    const hidesDocuments = errors.some(printFaultIn) && (await visibility?.showsDocuments(stored)) === false;
    const inWords = (error: Message): string =>
      formatMessage(hidesDocuments ? withoutCharacters(error) : error, language);
    listed.push({
      ...describeCall(stored, showLink, inWords),
      ...(hidesDestination && { to: [], users: [], recipients: [] }),
      ...(hidesContent && { subject: null, body: null }),
      ...(!hidesDestination && !hidesContent && { translations: translationsOf(stored.content, showLink) }),
      ...(attachments && { attachments: (await attachmentsOf(app, stored.content)).map(({ name }) => name) }),
      withheld: hidesDestination || hidesContent,
      remedies: availableActions(model, stored),
      reply_fields: declaredCall(model, stored.name)?.reply.map(({ name }) => name) ?? [],
    });
  }
  return listed;
}

function translationsOf(content: CallContent, showLink?: LinkWriter): LoggedCall["translations"] {
  if (content.kind !== "email" && content.kind !== "notify") return undefined;
  return content.translations?.map((wording) => ({
    to: "addresses" in wording ? wording.addresses : [],
    users: "users" in wording ? wording.users : [],
    subject: shown(wording.subject, showLink),
    body: "body" in wording ? shown(wording.body, showLink) : null,
  }));
}

export type CallDescription = Omit<LoggedCall, "withheld" | "remedies" | "reply_fields">;

export function describeCall(
  stored: StoredCall,
  showLink?: LinkWriter,
  inWords: (error: Message) => string = formatMessage,
): CallDescription {
  const { id, name, entity, recordId, content, status, error, attempts, dueAt, createdAt } = stored;
  const addresses = content.kind === "email" ? content.addresses : [];
  const subject = content.kind === "document" ? content.fileName : "subject" in content ? content.subject : null;
  return {
    id,
    name,
    kind: content.kind,
    status,
    error: error && inWords(error),
    at: formatInstant(createdAt),
    attempts,
    retry_at: status === "waiting" && error !== null ? formatInstant(dueAt) : null,
    entity,
    record: recordId,
    to: content.kind === "http" ? [`${content.method} ${shown(content.url, showLink)}`] : addresses,
    users: "users" in content ? content.users : [],
    subject: subject && shown(subject, showLink),
    body: content.kind !== "document" && "body" in content && content.body ? shown(content.body, showLink) : null,
    reply: stored.reply,
    recipients: stored.recipients.map((one) => ({ ...one, error: one.error && inWords(one.error) })),
    outcome_unknown: status === "parked" && stored.outcome === null && content.kind !== "document",
  };
}
