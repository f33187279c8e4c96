import type { Context } from "../../engine/context/context.ts";
import { readDrafts } from "../../engine/read/expansion.ts";
import { outlineOf } from "../../engine/read/selection.ts";
import { compute } from "../../engine/storage/compute.ts";
import { call, compare, fieldOf, isIn, query, thisRecord, variable } from "../../expr/build.ts";
import { fold } from "../../expr/text.ts";
import type { Expr } from "../../expr/tree.ts";
import { listType, recordType, textType } from "../../expr/type.ts";
import { idsOf, type Value } from "../../expr/value.ts";
import { valueToJson } from "../../expr/value-types.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { append, memoize } from "../../model/lookup.ts";
import { recordsWhere, WANTED } from "../../plan/finders.ts";
import { hasFoldedColumn } from "../../sql/names.ts";

export interface FinderContext extends Context {
  /** Says whether a field that is not unique has an index, which it may make first. */
  readonly indexFor?: (entity: Entity, key: Field) => Promise<boolean>;
}

export interface Match {
  readonly id: number;
  /** In letter case too. */
  readonly exact: boolean;
}

/** Finds the records that have these values in the field, whatever their letter case, as far as the caller can see. */
export async function findByKey(
  context: FinderContext,
  entity: Entity,
  key: Field,
  values: readonly Value[],
  mostRecords?: number,
): Promise<(value: Value) => Match[]> {
  const isId = key.name === "id";
  const wanted = [...new Set(values.map((value) => (key.type.kind === "text" ? fold(String(value)) : value)))];
  const ids =
    isId || wanted.length === 0
      ? wanted.map(Number)
      : idsOf(await compute(context, await finderFor(context, entity, key), new Map([[WANTED, wanted]]), "caller"));
  const outline = outlineOf(context.app.model, entity, { fields: [key.name] });
  const found = new Map<string, { id: number; text: string }[]>();
  for (const [id, record] of await readDrafts(context, outline, ids.slice(0, mostRecords))) {
    const text = String(record[key.name]);
    append(found, fold(text), { id, text });
  }
  return (value) => {
    const text = String(valueToJson(key.type, value));
    return (found.get(fold(text)) ?? []).map((match) => ({ id: match.id, exact: match.text === text }));
  };
}

/**
 * A join from each value to its records is served by a unique key's index. Without one, PostgreSQL hashes it, but
 * SQLite would pass through the table once for each value, so there one pass asks for all of them.
 */
async function finderFor({ app, indexFor }: FinderContext, entity: Entity, key: Field): Promise<Expr> {
  const isIndexed = key.unique ? key.type.kind !== "text" || hasFoldedColumn(key) : await indexFor?.(entity, key);
  const { join, pass } = findersOf(entity)(key);
  return isIndexed || app.database.dialect.name === "postgres" ? join : pass;
}

const findersOf = memoize((entity: Entity) =>
  memoize((key: Field) => {
    const stored = fieldOf(thisRecord(entity.name), key);
    const own = key.type.kind === "text" ? call(textType, "fold", stored) : stored;
    const wanted = variable(listType(key.type), WANTED);
    const join = query(listType(recordType(entity.name)), {
      aggregate: "collect",
      variable: "$key",
      source: wanted,
      value: recordsWhere(entity.name, compare(own, "=", variable(key.type, "$key"))),
    });
    return { join, pass: recordsWhere(entity.name, isIn(own, wanted)) };
  }),
);
