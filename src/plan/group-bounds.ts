import { allOf, anyOf, call, compare, isEmpty, literal, not, query, variable } from "../expr/build.ts";
import { type Comparison, type Expr, type Primitive, THIS } from "../expr/tree.ts";
import { booleanType, integerType, recordType, scaleOf, type Type } from "../expr/type.ts";
import { childrenOf, freeVariables, mapChildren, needsEvaluator, someNode } from "../expr/walk.ts";
import type { Entity } from "../model/entity.ts";
import type { Model } from "../model/model.ts";
import { replaced } from "../model/shares.ts";
import { recordsOf } from "./finders.ts";
import { itemQueryOf } from "./item-query.ts";
import { pushdownOf } from "./pushdown.ts";

/*
 * `days <= sum(branch.loans.days) / 2` differs from one loan of a branch to the next. But it holds for all of them if
 * it holds for the longest, and a greatest value can be kept up to date just as a sum can.
 */

export const readsThis = (expr: Expr): boolean => freeVariables(expr).has(THIS);

/** An own function is not run for a group that may have no record. */
export const isOfGroup = (expr: Expr): boolean => !readsThis(expr) && !needsEvaluator(expr);

/** The records of the entity for which these conditions on `this` hold. */
export interface Members {
  readonly entity: Entity;
  readonly conditions: readonly Expr[];
}

/** A test without `this`, which holds only if the condition does for every member. Nothing where none is found. */
export function testForAll(model: Model, members: Members, condition: Expr): Expr | undefined {
  if (isOfGroup(condition)) return condition;
  if (condition.kind === "compare") return boundTest(model, members, condition);
  if (condition.kind !== "and" && condition.kind !== "or") return undefined;
  const tests = condition.operands.flatMap((operand) => testForAll(model, members, operand) ?? []);
  if (condition.kind === "or") return tests.length > 0 ? anyOf(tests) : undefined;
  return tests.length === condition.operands.length ? allOf(tests) : undefined;
}

const MEMBER = "$member";
const OWN = "$own";

function boundTest(model: Model, members: Members, comparison: Expr & { kind: "compare" }): Expr | undefined {
  const sides = comparison.operator === "=" ? undefined : separated(comparison);
  if (sides === undefined) return undefined;
  const { own, operator, shared } = sides;
  const holdsAt = (value: Expr): Expr => compare(value, operator, shared);
  // An extreme of what the group's total goes into would have to be found afresh whenever that moves.
  const readsGroup = someNode(own, (part) => part.kind === "query") || freeVariables(own).size > 1;
  const scaled = readsGroup ? scaledTest(model, members, comparison) : undefined;
  return scaled ?? testAtExtremes(model, members, own, [operator.startsWith("<") ? "max" : "min"], holdsAt);
}

function testAtExtremes(
  model: Model,
  members: Members,
  own: Expr,
  aggregates: readonly ("min" | "max")[],
  holdsAt: (value: Expr) => Expr,
): Expr | undefined {
  const ofMember = (expr: Expr): Expr => replaced(expr, THIS, variable(recordType(members.entity.name), MEMBER));
  const [value, conditions] = [ofMember(own), members.conditions.map(ofMember)];
  const among = { variable: MEMBER, source: recordsOf(members.entity.name) };
  const extremes = aggregates.map((aggregate) =>
    query(own.type, { ...among, aggregate, where: allOf(conditions), value }),
  );
  if (!extremes.every((extreme) => followsItems(model, extreme))) return undefined;
  // An empty value fails every comparison, and the extremes pass over it.
  const lacking = query(booleanType, { ...among, aggregate: "exists", where: allOf([...conditions, isEmpty(value)]) });
  return allOf([not(lacking), ...extremes.map((extreme) => anyOf([holdsAt(extreme), isEmpty(extreme)]))]);
}

function followsItems(model: Model, extreme: Expr): boolean {
  const pushdown = isOfGroup(extreme) ? pushdownOf(model, extreme) : undefined;
  return pushdown !== undefined && itemQueryOf(model, pushdown) !== undefined;
}

/** With its other arguments fixed, each of these only rises or only falls with one, however it rounds. */
const MONOTONIC: readonly Primitive[] = ["add", "subtract", "multiply", "negate", "floor", "ceil", "rescale", "fit"];

/**
 * For `days / sum(branch.loans.days) <= 0.5`. Which way it goes with `days` hangs on the sign of the total, but if it
 * holds for the least and the greatest, it holds for all between.
 */
function scaledTest(model: Model, members: Members, comparison: Expr): Expr | undefined {
  const owns: Expr[] = [];
  const hollowed = (expr: Expr): Expr => {
    if (isOfGroup(expr)) return expr;
    const varying = childrenOf(expr).filter((child) => !isOfGroup(child));
    const isMonotonic =
      expr.kind === "call" &&
      (expr.primitive === "divide" ? expr.args.slice(1).every(isOfGroup) : MONOTONIC.includes(expr.primitive));
    if (isMonotonic && varying.length === 1) return mapChildren(expr, hollowed);
    owns.push(expr);
    return variable(expr.type, OWN);
  };
  const form = mapChildren(comparison, hollowed);
  const [own, other] = owns;
  if (own?.type.kind !== "number" || other !== undefined) return undefined;
  return testAtExtremes(model, members, own, ["min", "max"], (value) => replaced(form, OWN, value));
}

interface Sides {
  readonly own: Expr;
  readonly operator: Comparison;
  readonly shared: Expr;
}

const MIRRORED: Record<Comparison, Comparison> = { "=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<=" };

/** The same comparison, with all that reads `this` on the left. */
function separated({ left, operator, right }: Expr & { kind: "compare" }): Sides | undefined {
  if (left.type.kind === "number") {
    const terms = [...termsOf(left, false), ...termsOf(right, true)];
    const moved = terms.filter(({ expr }) => isOfGroup(expr)).map((term) => ({ ...term, negative: !term.negative }));
    return { own: sumOf(terms.filter(({ expr }) => !isOfGroup(expr))), operator, shared: sumOf(moved) };
  }
  if (!["date", "datetime", "elapsed"].includes(left.type.kind)) return undefined;
  if (isOfGroup(right)) return { own: left, operator, shared: right };
  return isOfGroup(left) ? { own: right, operator: MIRRORED[operator], shared: left } : undefined;
}

interface Term {
  readonly expr: Expr;
  readonly negative: boolean;
}

/** It takes apart only what loses no digit. */
function termsOf(expr: Expr, negative: boolean): Term[] {
  const isExact = expr.kind === "call" && expr.args.every(({ type }) => scaleOf(type) <= scaleOf(expr.type));
  if (!isExact || !["add", "subtract", "rescale"].includes(expr.primitive)) return [{ expr, negative }];
  return expr.args.flatMap((part, at) => termsOf(part, expr.primitive === "subtract" && at > 0 ? !negative : negative));
}

/** By halves, since SQL refuses a long chain. */
function sumOf(terms: readonly Term[]): Expr {
  const [first, second] = terms;
  if (first === undefined) return literal(integerType, 0n);
  if (second === undefined) return first.negative ? call(first.expr.type, "negate", first.expr) : first.expr;
  const middle = Math.ceil(terms.length / 2);
  const [left, right] = [sumOf(terms.slice(0, middle)), sumOf(terms.slice(middle))];
  const scale = Math.max(scaleOf(left.type), scaleOf(right.type));
  const type: Type = scale === 0 ? integerType : { kind: "number", scale, style: "decimal" };
  return call(type, "add", left, right);
}
