import { allOf, call, literal, node, thisRecord } from "../expr/build.ts";
import { type Expr, type Query, THIS } from "../expr/tree.ts";
import { entityOf, scaleOf } from "../expr/type.ts";
import { conjunctsOf, isVariable, mapChildren, needsEvaluator } from "../expr/walk.ts";
import type { Entity } from "../model/entity.ts";
import { keptFields } from "../model/kept.ts";
import type { Model } from "../model/model.ts";
import { averageInParts, conditionsToPass, replaced } from "../model/shares.ts";
import { fieldRead, storageOf } from "../model/storage.ts";

/**
 * The same condition, in queries that the records of a group can share and that each change moves by its share:
 * an average is a sum and a count, and a total of the others is that of all, less the record's own part.
 * So it holds only for a `this` that queries find, which a draft is not.
 */
export function withSharedQueries(model: Model, entity: Entity, expr: Expr): Expr {
  if (expr.kind !== "query") return mapChildren(expr, (child) => withSharedQueries(model, entity, child));
  const { aggregate, source, type } = expr;
  if (entityOf(source.type) === undefined || type.kind !== "number" || needsEvaluator(expr)) return expr;
  const average = averageInParts(expr);
  if (average) return withSharedQueries(model, entity, average);
  return ((aggregate === "sum" || aggregate === "count") && lessOwnShare(model, entity, expr)) || expr;
}

/**
 * With the formulas of `this` written out, so that their queries are seen too.
 * Those with a column are left, since it is quicker to read. So are those many `levels` down, each of which may double the size.
 */
export function withFormulasWrittenOut(model: Model, expr: Expr, levels = 2): Expr {
  if (levels === 0) return expr;
  const field = expr.kind === "field" && isVariable(expr.of, THIS) ? fieldRead(model, expr) : undefined;
  if (field?.origin.kind !== "computed")
    return mapChildren(expr, (child) => withFormulasWrittenOut(model, child, levels));
  const hasColumn = storageOf(model, field) !== "derived" || keptFields(model).has(field);
  return hasColumn ? expr : withFormulasWrittenOut(model, field.origin.expr, levels - 1);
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
