import { variable } from "../expr/build.ts";
import { type Expr, type Query, THIS } from "../expr/tree.ts";
import { scaleOf } from "../expr/type.ts";
import { mapChildren } from "../expr/walk.ts";
import type { Model } from "./model.ts";
import { fieldRead, readsOnlyColumns } from "./storage.ts";

/** The variable that stands for the sum or count in a running total's formula. */
export const TOTAL = "$total";

/**
 * A stored sum or count over a record's children, where each child's share follows from its own columns. A change
 * moves it by the difference, so that an entry in a ledger costs the same however long the ledger is.
 */
export interface RunningTotal {
  readonly formula: Expr;
  readonly query: Expr & Query;
  readonly children: { readonly entity: string; readonly field: string };
}

/** Nothing unless the formula is such a total, and is stored without rounding. */
export function runningTotal(model: Model, formula: Expr): RunningTotal | undefined {
  const query = unrounded(formula);
  if (query.kind !== "query" || (query.aggregate !== "sum" && query.aggregate !== "count")) return undefined;
  const { source, where, value } = query;
  if (source.kind !== "field" || source.of.kind !== "variable" || source.of.name !== THIS) return undefined;
  const { origin } = fieldRead(model, source);
  const isLocal = [where, value].every((part) => part === undefined || readsOnlyColumns(model, part, query.variable));
  if (origin.kind !== "via" || !isLocal) return undefined;
  return { formula: withVariableFor(query, formula), query, children: origin };
}

/** What is left without the conversions that lose no digit. */
function unrounded(expr: Expr): Expr {
  const isConversion = expr.kind === "call" && ["fit", "rescale", "fromMinutes"].includes(expr.primitive);
  const [inner] = isConversion ? expr.args : [];
  return inner !== undefined && scaleOf(inner.type) <= scaleOf(expr.type) ? unrounded(inner) : expr;
}

const withVariableFor = (query: Expr, expr: Expr): Expr =>
  expr === query ? variable(query.type, TOTAL) : mapChildren(expr, (child) => withVariableFor(query, child));
