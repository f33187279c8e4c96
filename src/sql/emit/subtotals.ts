import { node, variable } from "../../expr/build.ts";
import type { Expr, Query } from "../../expr/tree.ts";
import { keptSubtotalOf, readsSubtotals } from "../../model/kept.ts";
import { averageInParts } from "../../model/shares.ts";
import { OWNER } from "../../model/subtotals.ts";
import { computed } from "./calls.ts";
import { keptValue } from "./fields.ts";
import { Frame } from "./frame.ts";
import { aggregateOver } from "./queries.ts";
import type { Scope } from "./scope.ts";
import { recordAt, type Term } from "./term.ts";

const SUBTOTAL = "$subtotal";

/** A `sum`, `count` or `avg` from the kept subtotals of the records that its items point to, if there are such. */
export function emitFromSubtotals(query: Query & Expr, outer: Scope): Term | undefined {
  const { statement } = outer;
  // A subtotal holds items that the caller may not be allowed to read.
  if (statement.ignoresKept || statement.ignoresSubtotals || outer.visibility !== "all") return undefined;
  const average = averageInParts(query);
  if (average) return readsSubtotals(statement.model, query) ? outer.value(average) : undefined;
  const found = keptSubtotalOf(statement.model, query);
  // Items may point to a later row of an import, which has no subtotal yet.
  if (found === undefined || found.owner.name === statement.importing) return undefined;
  const { kept, owners, exception } = found;

  const frame = new Frame(statement);
  const row = frame.addRecords(kept.entity);
  frame.tick(row.id);
  statement.mayScan = true;
  const scope = outer.with(OWNER, recordAt(row)).with(SUBTOTAL, keptValue(outer, row, kept));
  frame.require(scope.condition(owners));
  const whenTrue = variable(kept.type, SUBTOTAL);
  const share =
    exception && node(kept.type, { kind: "if", condition: exception.unless, whenTrue, whenFalse: exception.sum });
  const total = aggregateOver(statement, frame, "sum", scope.value(share ?? whenTrue), kept.type);
  return query.type.kind === "elapsed" ? computed(statement, "fromMinutes", [total], query.type) : total;
}
