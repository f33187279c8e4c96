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
  const owners = new Map(continued.filter(affectsHistory).map((owner) => [owner.entity.name, owner]));
  const update = updating(dialect, "_history", [{ name: "changes", shape: anyShape(textType) }]);
  for (let after = 0; owners.size > 0; ) {
    const rows = await connection.query(STEPS_AFTER, [after]);
    if (rows.length === 0) return;
    const altered: [number, string][] = [];
    for (const [id, entity, changes] of rows) {
      after = Number(id);
      const owner = owners.get(String(entity));
      const next = owner && JSON.stringify(rewritten(owner, JSON.parse(String(changes)), migration));
      if (next && next !== changes) altered.push([after, next]);
    }
    await update.run(connection, altered);
  }
}

const affectsHistory = ({ fields, removed }: EntityMove): boolean =>
  removed.some(({ stored }) => stored.origin !== "computed") ||
  fields.some(({ field, sources, converts }) => converts || sources.some(({ stored }) => stored.name !== field.name));

function rewritten({ fields, removed }: EntityMove, changes: StoredChanges, migration: Migration): StoredChanges {
  const result = new Map<string, readonly [Json, Json]>();
  for (const [name, [old, next]] of Object.entries(changes)) {
    if (removed.some(({ stored }) => stored.name === name)) continue;
    const isNamed = ({ stored }: Source) => stored.name === name;
    const move = fields.find(({ sources }) => sources.some(isNamed));
    const source = move?.sources.find(isNamed);
    const follow = (json: Json): Json => (move?.converts && source ? converted(move, source, json, migration) : json);
    const key = move?.field.name ?? name;
    if (!result.has(key)) result.set(key, [follow(old), follow(next)]);
  }
  return Object.fromEntries(result);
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
