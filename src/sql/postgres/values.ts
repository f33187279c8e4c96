import { formatDecimal, MAX_INTEGER, parseDecimal } from "../../expr/decimal.ts";
import { formatInstant } from "../../expr/time.ts";
import type { Kind, Type, TypeOf } from "../../expr/type.ts";
import { emptyValue, type Value, type ValueOf } from "../../expr/value.ts";
import { anyShape, fitsInt64 } from "../bounds.ts";
import { boundText } from "../computations.ts";
import type { Operand, Shape } from "../dialect.ts";
import { decodeDuration, encodeDuration } from "../durations.ts";
import { keyword, type Sql, type SqlValue, sql } from "../fragment.ts";

/** Values cross the driver in PostgreSQL's own text forms. Sessions are in UTC, with ISO dates. None here is empty. */
interface PostgresType<T = Type, V = Value> {
  name(type: T, bound: bigint): string;
  encode(value: V, type: T): SqlValue;
  decode(value: SqlValue, type: T): V;
  /** As `valueText` gives it. */
  text(value: Sql, type: T): Sql;
  /** The text of what `valueToJson` gives, or nothing to leave that to the server. */
  json(column: Sql, type: T, bound: bigint): Sql | undefined;
}

const same = <T>(value: T): T => value;
const asText = (value: Sql): Sql => sql`${value}::text`;
const inQuotes = (text: Sql): Sql => sql`'"' || ${text} || '"'`;

const STRING = { name: () => "text", encode: same, decode: String, text: asText, json: () => undefined };
const TEXT = { ...STRING, json: (column: Sql) => sql`to_json(${column})::text` };
const MINUTES = { name: () => "bigint", encode: same, decode: Number, json: () => undefined };

const TYPES: { readonly [K in Kind]: PostgresType<TypeOf<K>, ValueOf<K>> } = {
  text: TEXT,
  choice: TEXT,
  file: STRING,
  number: {
    name: ({ scale }, bound) => (scale === 0 && fitsInt64(bound) ? "bigint" : "numeric"),
    encode: (units, { scale }) => formatDecimal(units, scale),
    decode: (value, { scale }) => (typeof value === "bigint" && scale === 0 ? value : unitsOf(String(value), scale)),
    text: (value, { scale }) => sql`round(${value}::numeric, ${scale})::text`,
    json(column, { style }, bound) {
      if (style === "integer") return bound <= MAX_INTEGER ? asText(column) : undefined;
      return fitsInt64(bound) ? inQuotes(asText(column)) : undefined;
    },
  },
  boolean: {
    name: () => "boolean",
    encode: same,
    decode: (value) => value === true || value === "t",
    text: asText,
    json: asText,
  },
  date: { ...STRING, name: () => "date", json: (column) => inQuotes(asText(column)) },
  datetime: {
    name: () => "timestamptz",
    encode: formatInstant,
    decode: (value) => Date.parse(String(value).replace(" ", "T").replace("+00", "Z")),
    text: (value) => sql`nf_local_text(${value})`,
    json: (column) => inQuotes(sql`to_char(${column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`),
  },
  time: { ...MINUTES, text: (value) => sql`lpad(nf_elapsed_text(${value}), 5, '0')` },
  elapsed: { ...MINUTES, text: (value) => sql`nf_elapsed_text(${value})` },
  duration: {
    ...STRING,
    encode: encodeDuration,
    decode: decodeDuration,
    text: (value, { unit }) => sql`nf_duration_text(${value}, ${boundText(unit)})`,
  },
  record: { name: () => "bigint", encode: same, decode: Number, text: asText, json: asText },
  list: {
    name: ({ item }) => `${typeName(anyShape(item))}[]`,
    encode: (items, { item }) => arrayText(items.map(encoder(item))),
    decode: (value, { item }) => arrayItems(String(value)).map(decoder(item)),
    text(value, { item }) {
      const order =
        item.kind === "choice" ? sql`array_position(${boundText(arrayText(item.options))}::text[], v)` : keyword("n");
      const shown = entryOf(item).text(keyword("v"), item);
      return sql`(SELECT string_agg(${shown}, ', ' ORDER BY ${order}) FROM unnest(${value}) WITH ORDINALITY AS items (v, n))`;
    },
    json: () => undefined,
  },
  // No statement holds a row: see `needsEvaluator`.
  row: { ...STRING, encode: () => null, decode: () => ({ members: [] }) },
  empty: STRING,
  invalid: STRING,
};

const entryOf = (type: Type): PostgresType => TYPES[type.kind];

export const typeName = ({ type, bound }: Shape): string => entryOf(type).name(type, bound);

export function encoder(type: Type): (value: Value) => SqlValue {
  const { encode } = entryOf(type);
  return (value) => (value === null ? null : encode(value, type));
}

export function decoder(type: Type): (value: SqlValue) => Value {
  const { decode } = entryOf(type);
  return (value) => (value === null ? emptyValue(type) : decode(value, type));
}

export const textOf = ({ type, sql: value }: Operand): Sql => entryOf(type).text(value, type);

export const jsonOf = ({ type, bound, sql: column }: Operand): Sql | undefined =>
  entryOf(type).json(column, type, bound);

const arrayText = (items: readonly SqlValue[]): string =>
  `{${items.map((item) => `"${String(item).replace(/["\\]/g, "\\$&")}"`).join(",")}}`;

const ARRAY_ITEMS = /"((?:[^"\\]|\\.)*)"|[^,]+/gs;

function arrayItems(text: string): string[] {
  const items = text.slice(1, -1);
  // The long lists are of ids, and a match for each would hold up other requests.
  if (items !== "" && !items.includes('"')) return items.split(",");
  return Array.from(items.matchAll(ARRAY_ITEMS), ([bare, quoted]) => quoted?.replace(/\\(.)/gs, "$1") ?? bare);
}

function unitsOf(text: string, scale: number): bigint {
  const units = parseDecimal(text, scale);
  if (typeof units !== "bigint")
    throw new Error(`PostgreSQL gave a number that does not fit ${scale} places: ${units}`);
  return units;
}
