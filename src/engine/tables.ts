import { DAY_MS } from "../expr/zone.ts";
import type { SystemTable } from "../sql/system-table.ts";
import { renameMentions } from "./storage/mentions.ts";
import { deleteWhere, rewriteColumn, type TableOwner } from "./storage/table-owner.ts";
import { HONOURED_MS } from "./write/idempotency.ts";

const HISTORY: SystemTable = {
  name: "_history",
  columns: {
    id: "serial",
    entity: "text",
    record_id: "integer",
    version: "integer",
    at: "integer",
    actor_id: "integer?",
    action: "text",
    /** JSON: by field, `[old, new]` as the API writes them. */
    changes: "text",
    /** 1 if the request carried a link. */
    by_link: "integer?",
    /** The name of the request's API token. It is a copy, so that it outlasts the token. */
    by_token: "text?",
  },
  indexes: [["entity", "record_id", "id"]],
  sparseIndexes: [["actor_id", "by_token"]],
};

/** Leads from a record to the history of the parts that it has lost. */
const DELETED_PARTS: SystemTable = {
  name: "_deleted_parts",
  columns: { id: "serial", entity: "text", parent_id: "integer", record_id: "integer" },
  indexes: [["entity", "parent_id"]],
};

const SERIALS: SystemTable = {
  name: "_serials",
  columns: { entity: "text", field: "text", prefix: "text", last_number: "integer" },
  primaryKey: ["entity", "field", "prefix"],
};

/** A spent timer stays until its record's stay ends, so that its moment cannot fire twice. */
const TIMERS: SystemTable = {
  name: "_timers",
  columns: {
    id: "serial",
    entity: "text",
    record_id: "integer",
    timer: "text",
    due_at: "integer",
    /** `waiting`, `spent`, or `parked` if its effects were refused. */
    status: "text",
    error: "text?",
  },
  indexes: [
    ["status", "due_at", "id"],
    ["entity", "record_id"],
  ],
};

const CALLS: SystemTable = {
  name: "_calls",
  columns: {
    id: "serial",
    name: "text",
    entity: "text?",
    record_id: "integer?",
    idempotency_key: "text",
    /** JSON: a `CallContent`. */
    content: "text",
    /** A `CallStatus`. */
    status: "text",
    error: "text?",
    /** JSON: the `CallOutcome` of a parked call, to be applied again. */
    outcome: "text?",
    attempts: "integer",
    /** When it may next be tried. During an attempt, that is the end of the lease. */
    due_at: "integer",
    created_at: "integer",
    /** How many attempts the receiver may have carried out. Each counts from its start until it is known not to be. */
    unconfirmed: "integer?",
    /** 1 once `On success` or `On failure` has had effects. */
    applied: "integer?",
    /** The start of the last reply that was of no use, without secrets. */
    reply: "text?",
    /** JSON: a mail's `RecipientResult`s. */
    recipients: "text?",
    /** 1 once its content has been erased. */
    forgotten: "integer?",
  },
  indexes: [["idempotency_key"], ["status", "name", "due_at", "id"], ["entity", "record_id"]],
};

/** The files that mails still have to send. */
const CALL_FILES: SystemTable = {
  name: "_call_files",
  columns: { idempotency_key: "text", file_id: "text" },
  primaryKey: ["idempotency_key", "file_id"],
  indexes: [["file_id"]],
};

/** The answers to requests that carried an `Idempotency-Key`. */
const REQUESTS: SystemTable = {
  name: "_requests",
  columns: { key_hash: "text", fingerprint: "text", results: "text", created_at: "integer" },
  primaryKey: ["key_hash"],
  indexes: [["created_at"]],
};

/** Which fields a call, its notifications or an answer show. See `storage/mentions.ts`. */
const MENTIONS: SystemTable = {
  name: "_mentions",
  columns: { id: "serial", entity: "text", record_id: "integer", fields: "text", copy_key: "text" },
  indexes: [["entity", "record_id", "copy_key"], ["copy_key"]],
};

/** The language in which a visitor created a record that holds an address. See `outbox/visitor-languages.ts`. */
const VISITOR_LANGUAGES: SystemTable = {
  name: "_visitor_languages",
  columns: { id: "serial", entity: "text", record_id: "integer", language: "text" },
  indexes: [["entity", "record_id"]],
};

/** Calls that went wrong stay until someone has seen to them, and a record's timeline needs its undelivered mail. */
const CALL_IS_DONE =
  "status IN ('succeeded', 'skipped') OR status = 'dismissed' AND (recipients IS NULL OR record_id IS NULL)";

/** What a write stores beside its records. */
export const ENGINE_TABLES: TableOwner = {
  tables: [HISTORY, DELETED_PARTS, SERIALS, TIMERS, CALLS, CALL_FILES, REQUESTS, MENTIONS, VISITOR_LANGUAGES],
  sweeps: [
    deleteWhere("_calls", `(${CALL_IS_DONE}) AND due_at <= $1`, 30 * DAY_MS),
    deleteWhere("_requests", "created_at <= $1", HONOURED_MS),
  ],
  async followRenames(connection, renames) {
    await renameMentions(connection, renames);
    const { page } = renames;
    if (page === undefined) return;
    const relink = (key: string, value: unknown): unknown =>
      key === "page" && typeof value === "string" ? (page(value) ?? "/") : value;
    await rewriteColumn(connection, "_calls", "content", (content) => JSON.stringify(JSON.parse(content), relink));
  },
};
