import { textFormatOf } from "../expr/text-format.ts";
import type { Entity } from "../model/entity.ts";
import type { Field } from "../model/field.ts";
import type { Model } from "../model/model.ts";

// Names are given bare: pass them through `quote` on their way into SQL. Those that Ninefold makes up start with `_`,
// which no name in a specification can.

/** PostgreSQL cuts longer names in silence. */
const NAME_BYTES = 63;

/** Every PostgreSQL table has these already. */
const SYSTEM_COLUMNS: ReadonlySet<string> = new Set(["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"]);

/** A folded column holds only this many characters, so that it always fits into an entry of a PostgreSQL index. */
export const FOLDED_CHARACTERS = 256;

const utf8 = new TextEncoder();

export const quote = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** FNV-1a, as seven digits and small letters. */
export function hashOf(text: string): string {
  let hash = 0x811c9dc5;
  for (const byte of utf8.encode(text)) hash = Math.imul(hash ^ byte, 0x01000193);
  return (hash >>> 0).toString(36).padStart(7, "0");
}

/** The name itself, or if that is too long, its start and a hash of the whole. */
export function shortened(name: string): string {
  if (name.length * 3 <= NAME_BYTES || utf8.encode(name).length <= NAME_BYTES) return name;
  const ending = `_${hashOf(name)}`;
  const { read } = utf8.encodeInto(name, new Uint8Array(NAME_BYTES - ending.length));
  return name.slice(0, read) + ending;
}

export const tableName = (entity: Pick<Entity, "name">): string => shortened(entity.name);

export const columnName = ({ name }: Pick<Field, "name">): string =>
  SYSTEM_COLUMNS.has(name) ? `_${name}` : shortened(name);

/** The pairs of a `many` field, in the columns `source_id` and `target_id`. */
export const linkTableName = (entity: Pick<Entity, "name">, field: Pick<Field, "name">): string =>
  shortened(`${entity.name}.${field.name}`);

export const searchTableName = (entity: Pick<Entity, "name">): string => shortened(`_words.${entity.name}.index`);

export const foldedColumnName = (field: Pick<Field, "name">): string => shortened(`_folded_${field.name}`);

/** Short text is looked up through a second column, which holds its start in folded case. */
export const hasFoldedColumn = ({ type, origin, format }: Field): boolean =>
  type.kind === "text" && origin.kind !== "computed" && origin.kind !== "link" && !textFormatOf({ format }).long;

/** Whether the field's column may have to hold more than 18 digits. */
export function isWideColumn(_model: Model, { type, origin }: Field): boolean {
  if (type.kind !== "number" || origin.kind !== "computed") return false;
  const { expr } = origin;
  if (expr.kind === "call") return expr.primitive !== "fit";
  return !(expr.kind === "query" && expr.aggregate === "count");
}
