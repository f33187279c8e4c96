import type { Application } from "../application.ts";
import type { Entry } from "../workspace/record-cache.ts";

export interface RecordChange {
  readonly entity: string;
  readonly id: number;
  readonly deleted: boolean;
}

/** Entity names can be long, and a message must fit PostgreSQL's 8,000 bytes. */
const MESSAGE_CHARACTERS = 2_000;

/** Tells every instance which records a commit touched. It carries no values, so it needs no permissions. */
export function announceChanges({ database }: Application, entries: Iterable<Entry>): void {
  let batch = "";
  for (const { entity, id, phase, before } of entries) {
    if (phase === "deleted" && before === undefined) continue;
    batch += `${batch === "" ? "" : ","}${JSON.stringify([entity.name, id, phase === "deleted" ? 1 : 0])}`;
    if (batch.length < MESSAGE_CHARACTERS) continue;
    database.announce(`[${batch}]`);
    batch = "";
  }
  if (batch !== "") database.announce(`[${batch}]`);
}

/** Anyone with access to the database can send a message, so whatever is not ours is ignored. */
export function parseChanges(message: string): RecordChange[] {
  if (!message.startsWith("[")) return [];
  let parsed: unknown;
  try {
    parsed = JSON.parse(message);
  } catch {
    return [];
  }
  return (Array.isArray(parsed) ? parsed : []).flatMap((item: unknown) => {
    const [entity, id, deleted]: unknown[] = Array.isArray(item) ? item : [];
    const ours = typeof entity === "string" && typeof id === "number" && Number.isSafeInteger(id);
    return ours ? [{ entity, id, deleted: deleted === 1 }] : [];
  });
}
