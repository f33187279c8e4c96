import type { Expr } from "../../expr/tree.ts";
import { hasTrait } from "../../expr/value-types.ts";
import { canonicalPrint } from "../../model/canonical.ts";
import type { Dialect } from "../../sql/dialect.ts";
import { isRecent } from "../../sql/emit/conditions.ts";
import type { SoughtPeriod } from "../../sql/emit/statement.ts";
import { opaque, type Sql } from "../../sql/fragment.ts";

// A week holds few records, however long the past is. A planner without statistics has to be told so, or it reads
// that past in order, up to the week.

function boundIn(condition: Expr): { field: string; isLower: boolean } | undefined {
  if (condition.kind !== "compare" || condition.operator === "=") return undefined;
  const { left, operator } = condition;
  const isMoment = left.kind === "field" && hasTrait(left.type, "moment");
  return isMoment ? { field: canonicalPrint(left), isLower: operator.startsWith(">") } : undefined;
}

function isOneOfTwoBounds(condition: Expr, all: readonly Expr[]): boolean {
  const bound = boundIn(condition);
  return !!bound && all.map(boundIn).some((other) => other?.field === bound.field && other.isLower !== bound.isLower);
}

/** Such as `created_at >= start_of(month, today)`. */
export const isSince = (filter: Expr): boolean => isRecent(filter) || boundIn(filter)?.isLower === true;

export function periodOf(filters: readonly Expr[]): SoughtPeriod | undefined {
  if (filters.some(isRecent)) return "recent";
  return filters.some((filter) => isOneOfTwoBounds(filter, filters)) ? "bounded" : undefined;
}

/** The SQL of one of the filters, with what the planner should know of it. */
export function withPeriodHint(dialect: Dialect, holds: Sql, filter: Expr, all: readonly Expr[]): Sql {
  if (dialect.hasStatistics) return holds;
  if (isOneOfTwoBounds(filter, all)) return dialect.passedBy("many", holds);
  return boundIn(filter)?.isLower === false && all.some(isRecent) ? opaque(holds) : holds;
}
