import type { Entity } from "../../model/entity.ts";
import type { Application, RecordChange } from "../context/application.ts";
import type { Change } from "../workspace/change.ts";

/** Stands among the fields for a step in the history. No field can have this name. */
export const ACTION = "$action";

const NO_FIELDS: readonly string[] = [];

/** What a transaction's writes have done to each record, taken together. */
export class ChangeLog {
  readonly #records = new Map<string, RecordChange & { readonly firstVersion: number | undefined }>();

  get size(): number {
    return this.#records.size;
  }

  add({ entry, from, to, fields }: Change, hasAction = false): void {
    const key = `${entry.entity.name}#${entry.id}`;
    const earlier = this.#records.get(key);
    const began = earlier?.kind ?? (from === undefined ? "created" : "updated");
    const kind = to === undefined ? "deleted" : began;
    const all =
      kind === "updated"
        ? [...new Set([...(earlier?.fields ?? []), ...fields, ...(hasAction ? [ACTION] : [])])]
        : NO_FIELDS;
    const firstVersion = earlier ? earlier.firstVersion : from && Number(from.get("version"));
    this.#records.set(key, { entity: entry.entity.name, id: entry.id, kind, fields: all, firstVersion });
  }

  isDeleted(entity: Entity, id: number): boolean {
    return this.#records.get(`${entity.name}#${id}`)?.kind === "deleted";
  }

  /** The version that the record had before the transaction, if that has changed it. */
  firstVersion(entity: Entity, id: number): number | undefined {
    return this.#records.get(`${entity.name}#${id}`)?.firstVersion;
  }

  /** Without the records that never were, or that are as they were. */
  values(): RecordChange[] {
    return [...this.#records.values()].filter(({ kind, fields, firstVersion }) =>
      kind === "deleted" ? firstVersion !== undefined : kind === "created" || fields.length > 0,
    );
  }
}

/** Names can be long, and a message must fit PostgreSQL's 8,000 bytes. */
const MESSAGE_CHARACTERS = 1_000;
const FIELDS_PER_ITEM = 8;

/** Tells every instance which records a commit touched. It carries no values, so it needs no permissions. */
export function announceChanges({ database }: Application, changes: Iterable<RecordChange>): void {
  let batch = "";
  for (const { entity, id, kind, fields } of changes) {
    for (let start = 0; start === 0 || start < fields.length; start += FIELDS_PER_ITEM) {
      const item = [entity, id, kind, ...fields.slice(start, start + FIELDS_PER_ITEM)];
      batch += `${batch === "" ? "" : ","}${JSON.stringify(item)}`;
      if (batch.length < MESSAGE_CHARACTERS) continue;
      database.announce(`[${batch}]`);
      batch = "";
    }
  }
  if (batch !== "") database.announce(`[${batch}]`);
}

/** A record may come several times. Anyone with access to the database can send a message, so what is not ours is ignored. */
export function parseChanges(message: string): RecordChange[] {
  if (!message.startsWith("[")) return [];
  let parsed: unknown;
  try {
    parsed = JSON.parse(message);
  } catch {
    return [];
  }
  return (Array.isArray(parsed) ? parsed : []).flatMap((item: unknown) => {
    const [entity, id, kind, ...fields]: unknown[] = Array.isArray(item) ? item : [];
    if (kind !== "created" && kind !== "updated" && kind !== "deleted") return [];
    const ours = typeof entity === "string" && typeof id === "number" && Number.isSafeInteger(id);
    return ours ? [{ entity, id, kind, fields: fields.map(String) }] : [];
  });
}
