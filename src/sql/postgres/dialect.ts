import { FIELD_DIGITS, MAX_DIGITS } from "../../expr/decimal.ts";
import { itemType, listType, scaleOf, type Type } from "../../expr/type.ts";
import { anyShape, fitsInt64, LARGEST } from "../bounds.ts";
import type { Dialect, Operand } from "../dialect.ts";
import { joined, keyword, type Sql, sql } from "../fragment.ts";
import { checked, compute, ordered } from "./computations.ts";
import { ids } from "./id-counter.ts";
import { json } from "./json.ts";
import { decodeValue, encodeValue, typeName } from "./values.ts";
import { words } from "./word-index.ts";

function columnType(type: Type, wide: boolean): string {
  const name = typeName({ type, bound: wide ? LARGEST : 0n });
  if (name === "numeric")
    return `numeric(${Math.max(wide ? MAX_DIGITS : FIELD_DIGITS, scaleOf(type))}, ${scaleOf(type)})`;
  return name.startsWith("text") ? `${name} COLLATE "C"` : name;
}

/** An index on a `bigint` column serves only a comparison with another `bigint`. */
function comparable(left: Operand, right: Operand): readonly [Sql, Sql] {
  if (left.type.kind !== "number" || typeName(left) !== "bigint" || scaleOf(right.type) > 0)
    return [left.sql, right.sql];
  return [left.sql, fitsInt64(right.bound) ? sql`${right.sql}::bigint` : sql`nf_narrow(${right.sql})`];
}

const cast = (type: Type): Sql => keyword(`::${typeName(anyShape(type))}`);

export const postgresDialect: Dialect = {
  name: "postgres",
  columnType,
  encode: ({ type }, value) => encodeValue(type, value),
  decode: decodeValue,
  typed: (value, shape) => sql`${value}::${keyword(typeName(shape))}`,

  compute,
  stretched: (operand) => operand.sql,
  comparable,
  ordered,
  sum: (values, bound) => checked(sql`coalesce(sum(${values.sql}), 0)`, { type: values.type, bound }),
  extreme(aggregate, values) {
    if (values.type.kind !== "boolean") return sql`${keyword(aggregate)}(${ordered(values)})`;
    return aggregate === "min" ? sql`bool_and(${values.sql})` : sql`bool_or(${values.sql})`;
  },

  list: (items, type) => sql`array_remove(ARRAY[${joined(items.map((item) => item.sql))}]${cast(type)}, NULL)`,
  collected: (select, item) => sql`ARRAY(${select})${cast(listType(item.type))}`,
  items: (list, alias) => ({
    table: sql`unnest(${list.sql}) WITH ORDINALITY AS ${alias} (v, n)`,
    item: { ...anyShape(itemType(list.type)), sql: sql`${alias}.v` },
    position: sql`${alias}.n`,
  }),
  nullIfEmpty: (list) => sql`nullif(${list}, '{}')`,
  among: (item, list) => sql`(${item.sql} = ANY (${list.sql}))`,

  fence: keyword(" OFFSET 0"),
  leading: (condition) => condition,
  passedBy: (_rows, condition) => condition,
  json,
  words,
  ids,
};
