import { variable } from "../expr/build.ts";
import type { Expr } from "../expr/tree.ts";
import { freeVariables, mapChildren, needsEvaluator, someNode } from "../expr/walk.ts";
import type { Entity } from "../model/entity.ts";
import { ITEM, replaced } from "../model/shares.ts";
import { recordsWhere } from "./finders.ts";
import type { ItemQuery } from "./item-query.ts";
import { dependsOnCaller, type Pushdown } from "./pushdown.ts";

/**
 * A query turned round: the records for which, as `this`, it goes over one given item. Only their answers can change
 * with that item. So a new booking bears on the bookings that it overlaps, and not on all those of its room.
 */
export interface ItemDependents {
  readonly items: ItemQuery;
  readonly finder: Expr;
  /** By the finder's variables, the expressions on `ITEM` that give their values. */
  readonly inputs: readonly (readonly [string, Expr])[];
}

/** SQL takes `old` for the current value. */
export const looksBack = (expr: Expr): boolean => someNode(expr, ({ kind }) => kind === "old" || kind === "changed");

/** Nothing where SQL cannot work out the query's inputs for every record. */
export function dependentsOf(entity: Entity, pushdown: Pushdown, items: ItemQuery): ItemDependents | undefined {
  const inputs: [string, Expr][] = [];
  const turned = (expr: Expr): Expr => {
    const [first, other] = freeVariables(expr);
    if (first === ITEM && other === undefined) {
      const name = `${ITEM}${inputs.length}`;
      inputs.push([name, expr]);
      return variable(expr.type, name);
    }
    // Inside `sum(tags.weight)`, the same name stands for one of the tags.
    if (expr.kind === "query" && expr.variable === ITEM) return { ...expr, source: turned(expr.source) };
    return mapChildren(expr, turned);
  };
  const where = turned([...pushdown.inputs].reduce((expr, [name, input]) => replaced(expr, name, input), items.where));
  if (needsEvaluator(where) || looksBack(where) || dependsOnCaller(where)) return undefined;
  return { items, finder: recordsWhere(entity.name, where), inputs };
}
