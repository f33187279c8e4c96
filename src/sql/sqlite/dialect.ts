import { textFormatOf } from "../../expr/text-format.ts";
import { itemType, scaleOf } from "../../expr/type.ts";
import { anyShape, fitsInt64, LARGEST, staysNarrow } from "../bounds.ts";
import { COMPUTATIONS, callOf, scaledUp } from "../computations.ts";
import type { Computation, Dialect, Items, Operand, RecordSearch, Shape, WordIndex } from "../dialect.ts";
import { and, FALSE, joined, keyword, or, parameter, type Sql, sql, TRUE } from "../fragment.ts";
import { piecesOf, type Sought } from "../words.ts";
import { type Signature, SUM_SPLIT } from "./functions.ts";
import { columnType, decoder, encoder, jsonOf } from "./values.ts";

/** SQLite's own operators where they are sure to be exact, and otherwise the evaluator's code as a function. */
function compute(primitive: Computation, args: readonly Operand[], result: Shape, timeZone: string): Sql {
  const { type, bound } = result;
  // SQLite turns an overflow into a float without a word.
  const isExact = type.kind !== "number" || (fitsInt64(bound) && args.every((one) => staysNarrow(one, type.scale)));
  const native = isExact ? COMPUTATIONS[primitive].sqlite?.(callOf(args, result)) : undefined;
  if (native !== undefined) return native;
  const wide = primitive !== "fit" && !fitsInt64(bound);
  const signature: Signature = { primitive, argTypes: args.map((one) => one.type), type, timeZone, wide };
  const text = JSON.stringify(signature);
  return sql`nf_apply(${joined([parameter(() => text), ...args.map((one) => one.sql)])})`;
}

function stretched(operand: Operand, bound: bigint): Sql {
  const widens = operand.type.kind === "number" && fitsInt64(operand.bound) && !fitsInt64(bound);
  return widens ? sql`nf_widen(${operand.sql}, 0)` : operand.sql;
}

function comparable(left: Operand, right: Operand): readonly [Sql, Sql] {
  if (left.type.kind !== "number") return [left.sql, right.sql];
  const scale = Math.max(scaleOf(left.type), scaleOf(right.type));
  const narrow = (number: Operand): Sql =>
    staysNarrow(number, scale)
      ? scaledUp(number, scale)
      : sql`nf_narrow(${number.sql}, ${scale - scaleOf(number.type)})`;
  const wide = (number: Operand): Sql =>
    scale === scaleOf(number.type)
      ? stretched(number, LARGEST)
      : sql`nf_widen(${number.sql}, ${scale - scaleOf(number.type)})`;
  return staysNarrow(left, scale) ? [narrow(left), narrow(right)] : [wide(left), wide(right)];
}

function sum(values: Operand, bound: bigint): Sql {
  if (fitsInt64(bound)) return sql`coalesce(sum(${values.sql}), 0)`;
  if (!fitsInt64(values.bound)) return sql`coalesce(nf_sum(${values.sql}), nf_widen(0, 0))`;
  return sql`nf_join_sum(coalesce(sum(${values.sql} / ${SUM_SPLIT}), 0), coalesce(sum(${values.sql} % ${SUM_SPLIT}), 0))`;
}

const items = (list: Operand, alias: Sql): Items => ({
  table: sql`json_each(${list.sql}) AS ${alias}`,
  item: { ...anyShape(itemType(list.type)), sql: sql`${alias}.value` },
  position: sql`${alias}.key`,
});

const inText = (text: Sql, sought: Sought, format = "text"): Sql =>
  sql`nf_has_word(${text}, '${keyword(sought.kind)}', ${parameter(() => sought.text)}, '${keyword(format)}')`;

/** The tokens hold nothing of ASCII but letters and digits, so the `ascii` tokeniser leaves them as they are. */
const words: WordIndex = {
  lookUpsPerTest: 6,
  create: (table) => [
    `CREATE VIRTUAL TABLE ${table} USING fts5(words, content='', contentless_delete=1, detail=none, tokenize='ascii')`,
  ],
  insert: (table, tuples = [["$1", "$2"]]) =>
    `INSERT INTO ${table} (rowid, words) VALUES ${tuples.map(([id, entry]) => `(${id}, ${entry})`).join(", ")}`,
  entries: (tokens) => (tokens === "" ? [] : [tokens]),
  key: "rowid",
  ids(table, clauses) {
    const query = clauses.map((prefixes) => `(${prefixes.map((prefix) => `"${prefix}"*`).join(" OR ")})`).join(" AND ");
    return sql`SELECT rowid AS id FROM ${table} WHERE ${table} MATCH ${parameter(() => query)}`;
  },
  // The index would gather all records with the prefix even to answer for one, so this reads the record's own text.
  inRecord({ sought, fields }) {
    const pattern = `%${piecesOf(sought).join("%")}%`;
    const like = parameter(() => pattern);
    const inField = ({ column, format }: RecordSearch["fields"][number]): Sql => {
      if (textFormatOf({ format }).searchWords) return inText(column, sought, format);
      // A call costs many times as much as `LIKE`, which can rule out plain ASCII. A word holds no wildcard.
      const needsCall = sql`length(${column}) < octet_length(${column}) OR instr(${column}, '''') > 0`;
      return and(sql`(${column} LIKE ${like} OR ${needsCall})`, inText(column, sought));
    };
    return or(...fields.map(inField));
  },
  inText,
};

export const sqliteDialect: Dialect = {
  name: "sqlite",
  columnType,
  encoder: ({ type, bound }) => encoder(type, !fitsInt64(bound)),
  decoder,
  typed: (value) => value,

  compute,
  stretched,
  comparable,
  ordered: (operand) => operand.sql,
  sum,
  extreme: (aggregate, values) => sql`${keyword(aggregate)}(${values.sql})`,

  list(operands) {
    const all = sql`json_array(${joined(operands.map((operand) => stretched(operand, LARGEST)))})`;
    return sql`(SELECT json_group_array(value) FROM json_each(${all}) WHERE value IS NOT NULL)`;
  },
  collected: (select, item) =>
    sql`(SELECT json_group_array(${stretched({ ...item, sql: keyword("v") }, LARGEST)}) FROM (${select}))`,
  items,
  nullIfEmpty: (list) => sql`nullif(${list}, '[]')`,
  among(item, list) {
    const candidates = items(list, keyword("items"));
    const [ours, theirs] = comparable(item, candidates.item);
    return sql`(${ours} IN (SELECT ${theirs} FROM ${candidates.table}))`;
  },

  sortsWholeRows: true,
  hasStatistics: false,
  fence: keyword(" LIMIT -1 OFFSET 0"),
  fewIds: keyword(""),
  handful: (select) => sql`SELECT id FROM (${select} LIMIT -1 OFFSET 0)`,
  // The planner does not see that `LIMIT` cuts short a walk along an index that gives only part of the order.
  leading: (condition) => sql`unlikely(${condition})`,
  // Without statistics, the planner takes every equality to hold for ten rows in a million.
  passedBy: (rows, condition) =>
    condition === TRUE || condition === FALSE
      ? condition
      : sql`likelihood(${condition}, ${keyword(rows === "few" ? "0.000004" : "0.01")})`,
  // The argument ties the call to its loop. A call costs more than most rows do, so one row in 16 makes it.
  tick: (column) => sql`(random() & 15 OR nf_tick(${column}))`,
  rareTick: (id) => sql`(${id} & 255 OR nf_tick(${id}))`,
  // Otherwise a trigger brings a savepoint, at which the word index writes out all that it has gathered.
  insert: "INSERT OR FAIL",
  json: {
    member: jsonOf,
    // A field's name holds no quote.
    object: (members) => sql`json_object(${joined(members.map(([name, value]) => sql`'${keyword(name)}', ${value}`))})`,
    joined: (column) => sql`group_concat(${column})`,
  },
  words,
  ids: { last: (table) => `SELECT seq FROM sqlite_sequence WHERE name = '${table.replaceAll("'", "''")}'` },
};
