import type { Primitive } from "../expr/tree.ts";
import type { Type } from "../expr/type.ts";
import type { Value } from "../expr/value.ts";
import type { Sql, SqlValue } from "./fragment.ts";
import type { Sought } from "./words.ts";

/** What is known of a value before it is worked out. */
export interface Shape {
  readonly type: Type;
  /** A number's units never pass this in size; see `bounds.ts`. 0 for other types. */
  readonly bound: bigint;
}

export interface Operand extends Shape {
  readonly sql: Sql;
}

/** The primitives that need a database's help. The emitter builds the others from SQL that both share. */
export type Computation = Exclude<Primitive, "coalesce" | "idOf" | "rank" | "format">;

/** A list's items as a table. */
export interface Items {
  readonly table: Sql;
  readonly item: Operand;
  readonly position: Sql;
}

/** All that differs between the two databases. */
export interface Dialect {
  readonly name: "sqlite" | "postgres";
  /** `wide` is set for a number that may have more than 18 digits. */
  columnType(type: Type, wide: boolean): string;

  // Values on their way in and out. Ask once for a column, and use the function for each of its values.
  encoder(shape: Shape): (value: Value) => SqlValue;
  decoder(type: Type): (value: SqlValue) => Value;
  /** Tells the database the type of a parameter or a `NULL`. */
  typed(value: Sql, shape: Shape): Sql;

  // Single values.
  /** The tests of text give conditions. `result.bound` is that of the exact result, so it may pass what is allowed. */
  compute(computation: Computation, args: readonly Operand[], result: Shape, timeZone: string): Sql;
  /** The same value in the form that values of this larger bound have. */
  stretched(operand: Operand, bound: bigint): Sql;
  /** Both sides in one form, for a comparison. `left` is the one to leave as it is, since it may have an index. */
  comparable(left: Operand, right: Operand): readonly [Sql, Sql];
  /** Something that `<`, `min` and `ORDER BY` put in the order of the expression language. */
  ordered(operand: Operand): Sql;
  /** Over the rows of a group. `values` is a column. The sum of nothing is 0. */
  sum(values: Operand, bound: bigint): Sql;
  extreme(aggregate: "min" | "max", values: Operand): Sql;

  // Lists as values. An empty one may be `NULL`.
  list(items: readonly Operand[], type: Type): Sql;
  /** `select` gives the items, in order and without empties, as the column `v`. */
  collected(select: Sql, item: Shape): Sql;
  items(list: Operand, alias: Sql): Items;
  nullIfEmpty(list: Sql): Sql;
  /** Whether the item is in a list that is the same for every row, in a form that an index on the item serves. */
  among(item: Operand, list: Operand): Sql;

  // Queries.
  /** Ends a subquery that the planner must not merge into the one around it. */
  readonly fence: Sql;
  /** It works out the columns of every row that it sorts, and not just of those within the limit. */
  readonly sortsWholeRows: boolean;
  /** Its planner knows how many rows pass a condition, and so when to read rows in order until a page is full. */
  readonly hasStatistics: boolean;
  /** Ends a `SELECT id FROM …` whose rows the planner should start from, as it does if it expects few. */
  readonly fewIds: Sql;
  /** The same ids as a select that is worked out once, and that the planner takes to have a handful of rows. */
  handful(select: Sql): Sql;
  /** Marks the test of the first sort key, whose index is worth using because a page ends after a few of its rows. */
  leading(condition: Sql): Sql;
  /** Says how many rows pass an equality, against one on a reference: a record's children are few, and a choice's many. */
  passedBy(rows: "few" | "many", condition: Sql): Sql;
  /** A condition that always holds, and stops a query that is past its time. Absent where the server does that. */
  tick?(column: Sql): Sql;
  /** The same for a loop whose rows are quickly done, which looks at the time less often. */
  rareTick?(id: Sql): Sql;

  /** Starts an insertion whose failure ends its transaction, so that the statement need not be undone by itself. */
  readonly insert: string;
  readonly json: JsonBuilder;
  readonly words: WordIndex;
  readonly ids: IdCounter;
}

/** Writes JSON inside the database, to the same effect as `valueToJson` and `JSON.stringify` outside it. */
export interface JsonBuilder {
  /** A column's value, for `object`. Nothing for the types that it cannot write. */
  member(column: Operand): Sql | undefined;
  /** Text, without spaces. */
  object(members: readonly (readonly [name: string, member: Sql])[]): Sql;
  /** The texts of an ordered subquery's rows, with commas between them. */
  joined(column: Sql): Sql;
}

/** Statements for writes that choose their own ids, while they hold every lock. The table's name comes unquoted. */
export interface IdCounter {
  /** Selects the highest id that has been given out, if any has. */
  last(table: string): string;
  /** Moves the counter past the ids in the table. A rollback may not undo it. Absent where inserting does that. */
  catchUp?(table: string): string;
}

/** The table in which each record's tokens are kept; see `search.ts`. Tables come quoted. */
export interface WordIndex {
  /** Testing one record for a word, with the titles that it points to, costs about as much as looking up this many. */
  readonly lookUpsPerTest: number;
  create(table: string, indexName: (column: string) => string): string[];
  /** Each tuple names two parameters, by default `$1` and `$2`: a record's id, and one of its `entries`. */
  insert(table: string, tuples?: readonly (readonly string[])[]): string;
  /** From tokens with spaces between them. */
  entries(tokens: string): string[];
  /** The column that holds the record's id. */
  readonly key: string;
  /** Selects as `id` the records that have, for each clause, a token that starts with one of the clause's prefixes. */
  ids(table: Sql, clauses: readonly (readonly string[])[]): Sql;
  /** Whether one record's indexed fields have it, at a cost that does not depend on other records. */
  inRecord(search: RecordSearch): Sql;
  /** The same for text that has no index. */
  inText(text: Sql, sought: Sought): Sql;
}

export interface RecordSearch {
  readonly table: Sql;
  readonly id: Sql;
  readonly sought: Sought;
  readonly fields: readonly { readonly tag: string; readonly format?: string; readonly column: Sql }[];
}
