import { scaleOf } from "../../expr/type.ts";
import { unlessInvalid, type Value } from "../../expr/value.ts";
import { ColumnReader } from "../../features/import/cells/column-reader.ts";
import { decimalMarkOf } from "../../features/import/cells/numbers.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import type { Migration } from "./migration.ts";
import type { Source } from "./moves.ts";

/**
 * For text that becomes a number, a date or a boolean: the reader that an import would have for such a column. It has
 * seen the stored values, so one that can be read in only one way has settled it for the others.
 */
export async function readerFor(
  migration: Migration,
  entity: Entity,
  source: Source,
  field: Field,
): Promise<ColumnReader | undefined> {
  if (source.stored.type.kind !== "text" || !["number", "date", "datetime", "boolean"].includes(field.type.kind)) {
    return undefined;
  }
  const reader = new ColumnReader(migration.model, entity, field, field.label, {});
  const see = (value: Value | undefined, id: number): unknown =>
    typeof value === "string" && unlessInvalid(() => reader.read(value, id));
  for await (const rows of migration.table(entity.name).batches([source.place])) {
    for (const { id, values } of rows) see(values[0], id);
  }
  // People typed these values into the application, and saw its numbers written so.
  const mark = decimalMarkOf(migration.model.options.locale);
  if (reader.numbers.fitsWith(mark, scaleOf(field.type))) reader.numbers.convention.assume(mark);
  return reader;
}
