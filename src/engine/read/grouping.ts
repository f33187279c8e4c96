import { call, node } from "../../expr/build.ts";
import { describeType } from "../../expr/check/index.ts";
import { QUOTIENT_SCALE } from "../../expr/decimal.ts";
import type { Json } from "../../expr/json.ts";
import { isPeriod, periodStart } from "../../expr/periods.ts";
import type { Expr } from "../../expr/tree.ts";
import { dateType, emptyType, itemType, type Type } from "../../expr/type.ts";
import { hasTrait, valueToJson } from "../../expr/value-types.ts";
import { msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import { entityNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { type GroupKey, PERIODS } from "../../model/screen.ts";
import { fieldRead, storageOf } from "../../model/storage.ts";
import type { Operand } from "../../sql/dialect.ts";
import { openList } from "../../sql/emit/lists.ts";
import { sortTerms } from "../../sql/emit/order.ts";
import { type Aggregate, aggregated, COUNT } from "../../sql/emit/queries.ts";
import type { Statement } from "../../sql/emit/statement.ts";
import { emptyTerm, settled } from "../../sql/emit/term.ts";
import { emitValue } from "../../sql/emit/values.ts";
import { joined, keyword, NOTHING, type Sql, type SqlValue, sql } from "../../sql/fragment.ts";
import type { Context } from "../context/context.ts";
import { refused } from "../context/refusal.ts";
import { type Criteria, openMatches, partsOf, type Records } from "./criteria.ts";
import { compilePath, compileValue, requireShort } from "./filter.ts";
import { readTitles } from "./titles.ts";

// What totals by one key and by two have in common.

export interface TotalsQuery extends Criteria {
  /** `count`, or `sum`, `avg`, `min` or `max` of an expression. */
  readonly value?: string;
  /** A field, a path, or a period: `month of spent_on`. A pivot has two, with a comma between them. */
  readonly by?: string;
  readonly titles?: boolean;
}

interface Figure {
  readonly aggregate: Aggregate;
  readonly of: Expr;
  readonly type: Type;
}

/** The matching records, ready to be grouped. All but `matches` speak of it by that name. */
export interface Grouping {
  /** A `SELECT` of the keys and the measured value. */
  readonly matches: Sql;
  readonly keys: readonly Group[];
  /** Follows each `GROUP BY`. */
  readonly having: Sql;
  readonly total: Sql;
  readonly valueType: Type;
  /** It reads a summary. */
  readonly isKept?: boolean;
}

export interface Group {
  readonly sql: Sql;
  readonly type: Type;
  /** Terms for `ORDER BY`. */
  readonly order: readonly Sql[];
}

const AGGREGATES: readonly Aggregate[] = ["sum", "avg", "min", "max"];

export function keySources({ by = "" }: TotalsQuery): string[] {
  requireShort("by", by);
  const sources = by.trim() === "" ? [] : by.split(",").map((source) => source.trim());
  if (sources.length > 2 || sources.includes("")) throw refused("BAD_REQUEST", msg("read.keys"));
  return sources;
}

export function parseGroupKey(source: string): GroupKey {
  const [, word, path = source] = /^(\S+) +of +(.*)$/.exec(source) ?? [];
  const period = PERIODS.find((name) => name === word);
  return { by: period === undefined ? source : path, period };
}

/** What is asked of the matching records. */
export interface Question {
  readonly entity: Entity;
  readonly criteria: Criteria;
  /** Absent for a count. */
  readonly figure?: Figure;
  readonly by: readonly Expr[];
}

export const questionOf = (model: Model, entity: Entity, query: TotalsQuery): Question => ({
  entity,
  criteria: query,
  figure: compileFigure(model, entity, query.value?.trim() || "count"),
  by: keySources(query).map((source) => compileKey(model, entity, source)),
});

/** From the records themselves. */
export function openGrouping(statement: Statement, { entity, criteria, figure, by }: Question): Grouping {
  const { model, dialect } = statement;
  const arePlain = [...by, ...(figure ? [figure.of] : [])].every((expr) => isOwnColumn(model, expr));
  const open = (part: Criteria, ending: Sql) => {
    const records = openMatches(statement, entity, part, arePlain ? "slightly" : true);
    const keys = by.map((key) => settled(emitValue(key, records.scope)));
    const value = figure ? valuesOf(records, figure.of) : emptyTerm(dialect, emptyType);
    return { keys, value, select: records.frame.select([...keyColumns(keys), sql`${value.sql} AS v`], ending) };
  };
  // Unfenced, columns can be grouped in the order of an index, while a formula would be worked out for each mention.
  const [first, ...others] = arePlain ? partsOf(statement, entity, criteria) : [criteria];
  const { keys, value, select } = open(first, arePlain ? NOTHING : dialect.fence);
  const matches = joined([select, ...others.map((part) => open(part, NOTHING).select)], " UNION ALL ");
  const total = figure
    ? aggregated(statement, figure.aggregate, { ...value, sql: keyword("matches.v") }, figure.type)
    : COUNT;
  const valueType = figure?.type ?? COUNT.type;
  return { matches, keys: groupsOf(statement, keys), having: NOTHING, total: total.sql, valueType };
}

export const keyColumns = (keys: readonly Operand[]): Sql[] =>
  keys.map((key, at) => sql`${key.sql} AS ${keyword(`k${at}`)}`);

export function groupsOf(statement: Statement, keys: readonly Operand[]): Group[] {
  const { dialect } = statement;
  return keys.map((key, at) => {
    const group = { ...key, sql: keyword(`matches.k${at}`) };
    const order = [...sortTerms(statement, group), group].map((term) => sql`${dialect.ordered(term)} NULLS LAST`);
    return { sql: group.sql, type: key.type, order };
  });
}

const isOwnColumn = (model: Model, expr: Expr): boolean =>
  expr.kind === "field" && expr.of.kind === "variable" && storageOf(model, fieldRead(model, expr)) === "column";

export function jsonReader({ app }: Context, type: Type): (cell: SqlValue | undefined) => Json {
  const decode = app.database.dialect.decoder(type);
  return (cell = null) => valueToJson(type, decode(cell));
}

/** Nothing unless the keys are records. One that the caller may not read has no entry. */
export async function titlesOfKeys(
  context: Context,
  type: Type,
  keys: readonly Json[],
): Promise<ReadonlyMap<Json, string | null> | undefined> {
  if (type.kind !== "record") return undefined;
  const ids = new Set(keys.filter((key) => typeof key === "number"));
  return readTitles(context, entityNamed(context.app.model, type.entity), ids);
}

/** `sum(lines.amount)` takes several values from each record. */
const valuesOf = ({ scope, frame }: Records, of: Expr): Operand =>
  settled(of.type.kind === "list" ? openList(of, scope, frame).item : emitValue(of, scope));

/** Nothing for `count`. */
function compileFigure(model: Model, entity: Entity, source: string): Figure | undefined {
  if (/^count(\((id|\*)?\))?$/.test(source)) return undefined;
  const aggregate = AGGREGATES.find((name) => source.startsWith(`${name}(`));
  if (aggregate === undefined || !source.endsWith(")")) throw refused("BAD_REQUEST", msg("read.aggregate"));
  const of = compileValue(model, entity, "value", source, { start: aggregate.length + 1, end: source.length - 1 });
  const type = itemType(of.type);
  // A database would put choices in the order of their names.
  if (!hasTrait(type, aggregate === "min" || aggregate === "max" ? "ordered" : "summable") || type.kind === "choice") {
    throw refused("BAD_REQUEST", msg("read.aggregateType", { aggregate, type: describeType(type) }));
  }
  return {
    aggregate,
    of,
    type:
      aggregate === "avg" && type.kind === "number"
        ? { kind: "number", scale: QUOTIENT_SCALE, style: "decimal" }
        : type,
  };
}

export function compileKey(model: Model, entity: Entity, source: string): Expr {
  requireShort("by", source);
  const { by: path, period } = parseGroupKey(source);
  const key = compilePath(model, entity, path, "by");
  if (period === undefined) return key;
  if (!hasTrait(key.type, "moment")) throw refused("BAD_REQUEST", msg("read.period", { period, path }));
  const day = key.type.kind === "date" ? key : call(dateType, "dateOf", key);
  return isPeriod(period) ? node(dateType, periodStart(period, day, model.options)) : day;
}
