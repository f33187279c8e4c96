import { call, compare, fieldOf, query, thisRecord, variable } from "../../expr/build.ts";
import { fold } from "../../expr/text.ts";
import type { Expr } from "../../expr/tree.ts";
import { listType, recordType, textType } from "../../expr/type.ts";
import { idsOf, type Value } from "../../expr/value.ts";
import { valueToJson } from "../../expr/value-json.ts";
import type { Entity, Field } from "../../model/entity.ts";
import { remembered } from "../../model/lookup.ts";
import type { Context } from "../context.ts";
import { readDrafts } from "../read/expansion.ts";
import { outlineOf } from "../read/selection.ts";
import { compute } from "../store/compute.ts";
import { recordsWhere, WANTED } from "../workspace/finders.ts";
import { append } from "../workspace/record-cache.ts";

export interface Match {
  readonly id: number;
  /** In letter case too. */
  readonly exact: boolean;
}

/** Finds the records that have these values in the field, whatever their letter case, as far as the caller can see. */
export async function findByKey(
  context: Context,
  entity: Entity,
  key: Field,
  values: readonly Value[],
): Promise<(value: Value) => Match[]> {
  const isId = key.name === "id";
  const wanted = [...new Set(values.map((value) => (key.type.kind === "text" ? fold(String(value)) : value)))];
  const ids =
    isId || wanted.length === 0
      ? wanted.map(Number)
      : idsOf(await compute(context, recordsByKey(entity)(key), new Map([[WANTED, wanted]]), "caller"));
  const outline = outlineOf(context.app.model, entity, { fields: [key.name] });
  const found = new Map<string, { id: number; text: string }[]>();
  for (const [id, record] of await readDrafts(context, outline, ids)) {
    const text = String(record[key.name]);
    append(found, fold(text), { id, text });
  }
  return (value) => {
    const text = String(valueToJson(key.type, value));
    return (found.get(fold(text)) ?? []).map((match) => ({ id: match.id, exact: match.text === text }));
  };
}

/** It goes from each value to its records, which an index on the key serves. */
const recordsByKey = remembered((entity: Entity) =>
  remembered((key: Field): Expr => {
    const own = fieldOf(thisRecord(entity.name), key);
    const matches = compare(
      key.type.kind === "text" ? call(textType, "fold", own) : own,
      "=",
      variable(key.type, "$key"),
    );
    return query(listType(recordType(entity.name)), {
      aggregate: "collect",
      variable: "$key",
      source: variable(listType(key.type), WANTED),
      value: recordsWhere(entity.name, matches),
    });
  }),
);
