import type { SystemTable } from "../sql/system-table.ts";
import { ACCOUNT_TABLES } from "./accounts/tables.ts";
import { FILE_TABLES } from "./files/tables.ts";
import { VIEW_TABLES } from "./views/tables.ts";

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
  },
  indexes: [["entity", "record_id", "id"]],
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
    created_at: "integer",
  },
  indexes: [["status", "id"]],
};

/** The answers to requests that carried an `Idempotency-Key`. */
const REQUESTS: SystemTable = {
  name: "_requests",
  columns: { key_hash: "text", fingerprint: "text", results: "text", created_at: "integer" },
  primaryKey: ["key_hash"],
  indexes: [["created_at"]],
};

/** Changing any of these makes a new format version. */
export const SYSTEM_TABLES: readonly SystemTable[] = [
  HISTORY,
  SERIALS,
  TIMERS,
  CALLS,
  REQUESTS,
  ...ACCOUNT_TABLES,
  ...FILE_TABLES,
  ...VIEW_TABLES,
];
