import { FIELD_DIGITS, MAX_DIGITS } from "../../expr/decimal.ts";
import { itemType, listType, scaleOf, type Type } from "../../expr/type.ts";
import { anyShape, fitsInt64, LARGEST } from "../bounds.ts";
import { COMPUTATIONS, callOf, checked } from "../computations.ts";
import type { Dialect, JsonBuilder, Operand } from "../dialect.ts";
import { joined, keyword, type Sql, sql } from "../fragment.ts";
import { ids } from "./id-counter.ts";
import { decoder, encoder, jsonOf, textOf, typeName } from "./values.ts";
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

/** Text goes by code point, whatever the cluster's locale. */
const ordered = (operand: Operand): Sql =>
  typeName(operand) === "text" ? sql`(${operand.sql} COLLATE "C")` : operand.sql;

/** A member is its JSON as text. `json_build_object` would pad it with spaces, and looks each type up for each row. */
const json: JsonBuilder = {
  member(column) {
    const text = jsonOf(column);
    return text && sql`coalesce(${text}, 'null')`;
  },
  // A field's name holds no quote.
  object(members) {
    const pieces = members.map(([name, value], index) => sql`'${keyword(`${index ? "," : "{"}"${name}":`)}', ${value}`);
    return pieces.length === 0 ? sql`'{}'` : sql`concat(${joined(pieces)}, '}')`;
  },
  joined: (column) => sql`string_agg(${column}, ',')`,
};

export const postgresDialect: Dialect = {
  name: "postgres",
  columnType,
  encoder: ({ type }) => encoder(type),
  decoder,
  typed: (value, shape) => sql`${value}::${keyword(typeName(shape))}`,

  compute: (computation, args, result) =>
    COMPUTATIONS[computation].postgres({ ...callOf(args, result), ordered, text: textOf }),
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

  sortsWholeRows: false,
  hasStatistics: true,
  fence: keyword(" OFFSET 0"),
  // It always holds, but an equality of which nothing is known is taken to hold for one row in 200.
  fewIds: keyword(" WHERE id = id + 0"),
  // Whatever is in it, an array is taken to have ten items, and a third of them to pass the test.
  handful: (select) => sql`SELECT id FROM unnest(ARRAY(${select})) AS id WHERE id > 0`,
  leading: (condition) => condition,
  passedBy: (_rows, condition) => condition,
  insert: "INSERT",
  json,
  words,
  ids,
};
