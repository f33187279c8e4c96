import { allOf, anyOf, call, compare, query, thisRecord, variable } from "../expr/build.ts";
import { printExpr } from "../expr/print.ts";
import type { Expr, Query } from "../expr/tree.ts";
import { entityOf, integerType, recordType } from "../expr/type.ts";
import { freeVariables, mapChildren, needsEvaluator, someNode } from "../expr/walk.ts";
import type { Entity } from "./entity.ts";
import { entityNamed } from "./lookup.ts";
import type { Model } from "./model.ts";
import { conditionsToPass, ITEM, replaced, startsAtItem } from "./shares.ts";
import { fieldRead } from "./storage.ts";

/** The variable that stands for a record to which items point. */
export const OWNER = "$owner";

/**
 * A `sum` or `count` taken apart by the records that its items point to. A quota's tickets are those of each of its
 * variations, and a variation's subtotal is the same whoever asks for it, so it can be kept.
 */
export interface Breakdown {
  readonly owner: Entity;
  /** About `OWNER`: whether its items count. */
  readonly owners: Expr;
  /** About the owner as `this`, and nothing else. Durations are added up as minutes. */
  readonly subtotal: Expr;
  /** For an owner that fails the condition only some of the items count, and they must be added up. Both read `OWNER`. */
  readonly exception?: { readonly unless: Expr; readonly sum: Expr };
}

export function breakdownOf(model: Model, whole: Expr & Query): Breakdown | undefined {
  const items = entityOf(whole.source.type);
  const free = freeVariables(whole);
  if ((whole.aggregate !== "sum" && whole.aggregate !== "count") || items === undefined) return undefined;
  if (free.has(ITEM) || free.has(OWNER)) return undefined;

  const item = variable(recordType(items), ITEM);
  const conditions = conditionsToPass(model, whole, item) ?? [];
  const value = whole.value && replaced(whole.value, whole.variable, item);
  const outside = conditions.filter((condition) => !isOfItemAlone(condition));
  const link = outside.map((condition) => linkIn(model, condition)).find((found) => found !== undefined);
  if (link === undefined || outside.length > 2 || (value && !isOfItemAlone(value))) return undefined;

  const owner = entityNamed(model, entityOf(link.path.type));
  const inMinutes = whole.type.kind === "elapsed";
  const sumFor = (record: Expr, ...more: Expr[]): Expr =>
    query(inMinutes ? integerType : whole.type, {
      aggregate: whole.aggregate,
      variable: ITEM,
      source: { ...whole.source, kind: "records", entity: items },
      where: allOf([compare(link.path, "=", record), ...conditions.filter(isOfItemAlone), ...more]),
      value: value && inMinutes ? call(integerType, "toMinutes", value) : value,
    });
  const breakdown = { owner, owners: fromOwner(link.condition, link.path), subtotal: sumFor(thisRecord(owner.name)) };

  const other = outside.find((condition) => condition !== link.condition);
  if (other === undefined) return breakdown;
  const alternatives = other.kind === "or" ? other.operands.map((operand) => fromOwner(operand, link.path)) : [];
  const forAll = alternatives.filter((operand) => !readsItem(operand));
  if (forAll.length === 0) return undefined;
  const sum = sumFor(variable(link.path.type, OWNER), anyOf(alternatives.filter(readsItem)));
  return { ...breakdown, exception: { unless: anyOf(forAll), sum } };
}

const readsItem = (expr: Expr): boolean => freeVariables(expr).has(ITEM);

const CALLERS: ReadonlySet<Expr["kind"]> = new Set(["me", "can", "holds", "hasRole", "now", "setting"]);

const isOfItemAlone = (expr: Expr): boolean =>
  [...freeVariables(expr)].every((name) => name === ITEM) &&
  !someNode(expr, ({ kind }) => CALLERS.has(kind)) &&
  !needsEvaluator(expr);

/** The references from the item that this condition sets equal to some record, or finds among some. Parts are few. */
function linkIn(model: Model, condition: Expr): { condition: Expr; path: Expr } | undefined {
  const isEquality = condition.kind === "compare" && condition.operator === "=";
  const sides = isEquality ? [condition.left, condition.right] : condition.kind === "in" ? [condition.item] : [];
  const path = sides.find(readsItem);
  if (path?.kind !== "field" || path.type.kind !== "record" || !startsAtItem(model, path)) return undefined;
  return fieldRead(model, path).parent || readsItem(fromOwner(condition, path)) ? undefined : { condition, path };
}

/** With `OWNER` in place of the path that leads to it. */
function fromOwner(expr: Expr, path: Expr): Expr {
  // Inside `lines.product`, the same name stands for another record.
  if (expr.kind === "query" && expr.variable === ITEM) return { ...expr, source: fromOwner(expr.source, path) };
  if (expr.kind === "field" && printExpr(expr) === printExpr(path)) return variable(path.type, OWNER);
  return mapChildren(expr, (child) => fromOwner(child, path));
}
