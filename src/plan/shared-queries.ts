import { allOf, call, isEmpty, literal, node, not, query, thisRecord } from "../expr/build.ts";
import { type Expr, type Query, THIS } from "../expr/tree.ts";
import { entityOf, integerType, scaleOf } from "../expr/type.ts";
import { conjunctsOf, isVariable, mapChildren, needsEvaluator } from "../expr/walk.ts";
import type { Entity } from "../model/entity.ts";
import { conditionsToPass, replaced } from "../model/kept-sum.ts";
import type { Model } from "../model/model.ts";

/**
 * The same condition, in queries that the records of a group can share and that each change moves by its share:
 * an average is a sum and a count, and a total of the others is that of all, less the record's own part.
 * So it holds only for a `this` that queries find, which a draft is not.
 */
export function withSharedQueries(model: Model, entity: Entity, expr: Expr): Expr {
  if (expr.kind !== "query") return mapChildren(expr, (child) => withSharedQueries(model, entity, child));
  const { aggregate, source, where, value, type } = expr;
  if (entityOf(source.type) === undefined || type.kind !== "number" || needsEvaluator(expr)) return expr;
  const shared = (total: Expr): Expr => withSharedQueries(model, entity, total);
  if (aggregate === "avg" && value) {
    const filled = allOf([...conjunctsOf(where), not(isEmpty(value))]);
    const count = query(integerType, { aggregate: "count", variable: expr.variable, source, where: filled });
    return call(type, "divide", shared({ ...expr, aggregate: "sum", type: value.type }), shared(count));
  }
  return ((aggregate === "sum" || aggregate === "count") && lessOwnShare(model, entity, expr)) || expr;
}

/** Nothing unless the query leaves `this` out. */
function lessOwnShare(model: Model, entity: Entity, others: Expr & Query): Expr | undefined {
  const { variable, where, value, type } = others;
  const kept = conjunctsOf(where).filter((part) => !leavesThisOut(part, variable));
  if (kept.length === conjunctsOf(where).length || scaleOf(value?.type ?? type) !== scaleOf(type)) return undefined;
  const [all, own] = [{ ...others, where: kept.length > 0 ? allOf(kept) : undefined }, thisRecord(entity.name)];
  const conditions = entityOf(others.source.type) === entity.name && conditionsToPass(model, all, own);
  if (!conditions) return undefined;
  const zero = literal(type, 0n);
  const share = value ? call(type, "coalesce", replaced(value, variable, own), zero) : literal(type, 1n);
  const ownPart = node(type, { kind: "if", condition: allOf(conditions), whenTrue: share, whenFalse: zero });
  return call(type, "subtract", all, ownPart);
}

function leavesThisOut(condition: Expr, item: string): boolean {
  const test = condition.kind === "not" ? condition.operand : undefined;
  if (test?.kind !== "compare" || test.operator !== "=") return false;
  return [item, THIS].every((name) => isVariable(test.left, name) || isVariable(test.right, name));
}
