import type { StoredChanges } from "../../engine/history/stored-changes.ts";
import { updating } from "../../engine/storage/update-many.ts";
import type { Json } from "../../expr/json.ts";
import { itemType, textType } from "../../expr/type.ts";
import { unlessInvalid } from "../../expr/value.ts";
import { valueFromInput, valueToJson } from "../../expr/value-types.ts";
import { anyShape } from "../../sql/bounds.ts";
import { BATCH } from "../setup/shaped-table.ts";
import { convert } from "./conversion.ts";
import type { Migration } from "./migration.ts";
import type { EntityMove, FieldMove, Source } from "./moves.ts";

// No index serves one entity's steps in order of id, so all are walked once.
const STEPS_AFTER = `SELECT id, entity, changes FROM _history WHERE id > $1 ORDER BY id LIMIT ${BATCH}`;

/** History follows renames and conversions, and forgets removed fields. Call it once entities have their new names. */
export async function rewriteHistory(migration: Migration): Promise<void> {
  const { connection, continued, dialect } = migration;
  const owners = new Map(continued.filter(affectsHistory).map((owner) => [owner.entity.name, fatesOf(owner)]));
  const update = updating(dialect, "_history", [{ name: "changes", shape: anyShape(textType) }]);
  for (let after = 0; owners.size > 0; ) {
    const rows = await connection.query(STEPS_AFTER, [after]);
    if (rows.length === 0) return;
    const altered: [number, string][] = [];
    for (const [id, entity, changes] of rows) {
      after = Number(id);
      const fates = owners.get(String(entity));
      const next = fates && JSON.stringify(rewritten(fates, JSON.parse(String(changes)), migration));
      if (next && next !== changes) altered.push([after, next]);
    }
    await update.run(connection, altered);
  }
}

const affectsHistory = ({ fields, removed }: EntityMove): boolean =>
  removed.some(({ stored }) => stored.origin !== "computed") ||
  fields.some(({ field, sources, converts }) => converts || sources.some(({ stored }) => stored.name !== field.name));

/** By a field's stored name, what it becomes, or `null` if it is removed. */
type Fates = ReadonlyMap<string, { readonly move: FieldMove; readonly source: Source } | null>;

const fatesOf = ({ fields, removed }: EntityMove): Fates =>
  new Map([
    ...fields.flatMap((move) => move.sources.map((source) => [source.stored.name, { move, source }] as const)),
    ...removed.map(({ stored }) => [stored.name, null] as const),
  ]);

/** No field can be called `__proto__`, since a name starts with a letter. */
function rewritten(fates: Fates, changes: StoredChanges, migration: Migration): StoredChanges {
  const result: Record<string, readonly [Json, Json]> = {};
  for (const [name, change] of Object.entries(changes)) {
    const fate = fates.get(name);
    const key = fate?.move.field.name ?? name;
    if (fate === null || Object.hasOwn(result, key)) continue;
    const follow = (json: Json): Json => (fate ? converted(fate.move, fate.source, json, migration) : json);
    result[key] = fate?.move.converts ? [follow(change[0]), follow(change[1])] : change;
  }
  return result;
}

/** A past value that does not fit the new type stays as it was written. */
function converted({ field }: FieldMove, source: Source, json: Json, { model, readers }: Migration): Json {
  const zone = model.options.timeZone;
  const from = source.stored.type;
  if (json === null || from.kind === "file") return json;
  if (itemType(from).kind === "choice" && itemType(field.type).kind === "choice") {
    const names = [...new Set([json].flat().map((name) => source.choices.get(String(name)) ?? String(name)))];
    return field.type.kind === "list" || names.length > 1 ? names : (names[0] ?? null);
  }
  const result = unlessInvalid(() =>
    convert(source, field, valueFromInput(from, json, zone), zone, readers.get(source)),
  );
  return result?.exact ? valueToJson(field.type, result.value) : json;
}
