import type { Application, RecordChange } from "../../engine/context/application.ts";
import type { Caller } from "../../engine/context/caller.ts";
import { type Context, contextFor } from "../../engine/context/context.ts";
import { couldRead, deletedRecords } from "../../engine/history/deleted.ts";
import { readableFieldsOfEach } from "../../engine/read/records.ts";
import { yieldIfDue } from "../../engine/scheduling/time-slice.ts";
import { ACTION } from "../../engine/write/changes.ts";
import { isGranted } from "../../model/access.ts";
import type { Entity } from "../../model/entity.ts";
import { append, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { ownInputs } from "../../model/reach.ts";
import { storageOf } from "../../model/storage.ts";

/** By entity name and id. */
export type ChangedRecords = Map<string, Map<number, RecordChange>>;

export function addChange(changes: ChangedRecords, change: RecordChange): void {
  const records = changes.get(change.entity) ?? new Map<number, RecordChange>();
  const earlier = records.get(change.id);
  const kind = change.kind === "updated" ? (earlier?.kind ?? change.kind) : change.kind;
  const fields = [...new Set([...(earlier?.fields ?? []), ...change.fields])];
  changes.set(change.entity, records.set(change.id, { ...change, kind, fields }));
}

export const IDS_PER_READ = 500;

/** For each reader, the records of which they may read a change and the deleted ones that they could read, a few at a time. */
export async function* visibleChanges<Reader extends { readonly caller: Caller }>(
  app: Application,
  readers: readonly Reader[],
  changes: ChangedRecords,
): AsyncGenerator<{ reader: Reader; entity: Entity; ids: number[] }> {
  for (const [name, records] of changes) {
    // Another instance may be running a different specification.
    const entity = app.model.entities.get(name);
    if (entity === undefined) continue;
    const granted = readers.filter(({ caller }) => isGranted(entity, caller.roles, "read"));
    if (granted.length === 0) continue;
    for await (const visibleTo of checksFor(app, entity, records)) {
      for (const reader of granted) {
        const ids = await visibleTo(contextFor(app, reader.caller));
        if (ids.length > 0) yield { reader, entity, ids };
        await yieldIfDue();
      }
    }
  }
}

/** A check for each few records. What is known of deleted ones is read once, for all readers. */
async function* checksFor(
  app: Application,
  entity: Entity,
  records: ReadonlyMap<number, RecordChange>,
): AsyncGenerator<(context: Context) => Promise<number[]>> {
  const [stored, deleted]: [RecordChange[], number[]] = [[], []];
  for (const change of records.values()) {
    if (change.kind === "deleted") deleted.push(change.id);
    else stored.push(change);
  }
  for (let start = 0; start < stored.length; start += IDS_PER_READ) {
    yield (context) => noticeable(context, entity, stored.slice(start, start + IDS_PER_READ));
  }
  for await (const some of deletedRecords(app, entity, deleted)) yield (context) => couldRead(context, entity, some);
}

/**
 * A change to hidden fields alone is none. It does move the version, but that is no news. Where it makes something
 * readable or unreadable, `AccessWatch` finds that.
 */
async function noticeable(context: Context, entity: Entity, changes: readonly RecordChange[]): Promise<number[]> {
  const { model } = context.app;
  const readable = await readableFieldsOfEach(
    context,
    entity,
    changes.map(({ id }) => id),
  );
  const shows = (fields: ReadonlySet<string>, name: string): boolean => {
    if (name === ACTION) return entity.states.length === 0 || fields.has("state");
    if (name === "version" || name === "updated_at") return false;
    const derived = derivedFrom(model)(entity).get(name) ?? [];
    return [name, ...derived].some((one) => fields.has(one));
  };
  return changes.flatMap(({ id, kind, fields }) => {
    const own = readable.get(id);
    return own && (kind === "created" || fields.some((name) => shows(own, name))) ? id : [];
  });
}

/** By stored field, the record's computed fields that read it and have no column to show that they have changed. */
const derivedFrom = memoize((model: Model) =>
  memoize((entity: Entity): ReadonlyMap<string, readonly string[]> => {
    const readers = new Map<string, string[]>();
    for (const field of entity.fields.values()) {
      if (field.origin.kind !== "computed" || storageOf(model, field) !== "derived") continue;
      for (const input of ownInputs(model, field.origin.expr)) append(readers, input, field.name);
    }
    return readers;
  }),
);
