import { grantsFor } from "../../model/access.ts";
import type { Entity } from "../../model/entity.ts";
import type { Context } from "../context.ts";
import { couldRead } from "../history/deleted.ts";
import { readTitles } from "../read/records.ts";

/** By entity name and id, whether the record was deleted. */
export type ChangedRecords = Map<string, Map<number, boolean>>;

const IDS_PER_READ = 500;

/** The changed records that the caller may read, and the deleted ones that they could have read, a few at a time. */
export async function* visibleChanges(
  context: Context,
  changes: ChangedRecords,
): AsyncGenerator<{ entity: Entity; ids: number[] }> {
  for (const [name, records] of changes) {
    // Another instance may be running a different specification.
    const entity = context.app.model.entities.get(name);
    if (entity === undefined || grantsFor(entity, context.caller.roles, "read").length === 0) continue;
    const all = [...records.keys()];
    for (let start = 0; start < all.length; start += IDS_PER_READ) {
      const some = all.slice(start, start + IDS_PER_READ);
      const stored = some.filter((id) => !records.get(id));
      const ids = stored.length === 0 ? [] : [...(await readTitles(context, entity, stored)).keys()];
      for (const id of some) if (records.get(id) && (await couldRead(context, entity, id))) ids.push(id);
      if (ids.length > 0) yield { entity, ids };
    }
  }
}
