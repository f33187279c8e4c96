import { allOf, call, fieldOf, isEmpty, literal, node, not, query as queryOf, variable } from "../expr/build.ts";
import { type Expr, type Query, THIS } from "../expr/tree.ts";
import { booleanType, entityOf, integerType, recordType } from "../expr/type.ts";
import { hasTrait } from "../expr/value-types.ts";
import { conjunctsOf, isVariable, mapChildren } from "../expr/walk.ts";
import type { Entity } from "./entity.ts";
import { entityNamed, fieldNamed } from "./lookup.ts";
import type { Model } from "./model.ts";
import { fieldRead, storageOf } from "./storage.ts";

/** The variable that stands for one of the records that an aggregate goes over. */
export const ITEM = "$item";

/** An aggregate as its items see it: each gives its share to one owner. The expressions read only `ITEM`. */
export interface Shares {
  readonly aggregate: "sum" | "count" | "min" | "max";
  readonly items: Entity;
  readonly owner: Expr;
  readonly where: Expr;
  readonly share: Expr;
}

/** For a query about `this`. Nothing unless references lead from each item to the one record that counts it. */
export function sharesOf(model: Model, query: Expr & Query): Shares | undefined {
  const name = entityOf(query.source.type);
  const { aggregate, type } = query;
  if (aggregate !== "sum" && aggregate !== "count" && aggregate !== "min" && aggregate !== "max") return undefined;
  if (name === undefined || !(type.kind === "number" || hasTrait(type, "moment"))) return undefined;
  const item = variable(recordType(name), ITEM);
  const conditions = conditionsToPass(model, query, item) ?? [];
  for (const condition of conditions) {
    const owner = ownerBy(model, condition);
    if (owner === undefined) continue;
    const share = query.value ? replaced(query.value, query.variable, item) : literal(type, 1n);
    const where = allOf(conditions.filter((other) => other !== condition));
    const items = entityNamed(model, name);
    return { aggregate, items, owner, where: replaced(where, THIS, owner), share: replaced(share, THIS, owner) };
  }
  return undefined;
}

/** Nothing unless it is an `avg`. */
export function averageInParts(average: Expr & Query): Expr | undefined {
  const { aggregate, variable, source, where, value, type } = average;
  if (aggregate !== "avg" || value === undefined || type.kind !== "number") return undefined;
  const filled = allOf([...conjunctsOf(where), not(isEmpty(value))]);
  const count = queryOf(integerType, { aggregate: "count", variable, source, where: filled });
  return call(type, "divide", { ...average, aggregate: "sum", type: value.type }, count);
}

/** What holds of a record that the query runs over. Nothing if it might meet a record twice. */
export function conditionsToPass(model: Model, query: Query, item: Expr): Expr[] | undefined {
  const listed = conditionsToBeIn(model, query.source, item);
  return listed && [...listed, ...conjunctsOf(query.where).map((part) => replaced(part, query.variable, item))];
}

function conditionsToBeIn(model: Model, list: Expr, item: Expr): Expr[] | undefined {
  if (list.kind === "records") return [];
  if (list.kind === "field") {
    const parent = parentIn(model, list, item);
    return parent && [node(booleanType, { kind: "compare", operator: "=", left: parent, right: list.of })];
  }
  if (list.kind !== "query" || list.aggregate !== "collect") return undefined;
  const { value } = list;
  if (value === undefined || isVariable(value, list.variable)) return conditionsToPass(model, list, item);
  const parent = value.kind === "field" && isVariable(value.of, list.variable) && parentIn(model, value, item);
  const conditions = parent && conditionsToPass(model, list, parent);
  return conditions ? [not(node(booleanType, { kind: "isEmpty", operand: parent })), ...conditions] : undefined;
}

/** The one record in whose `via` field the item is. */
function parentIn(model: Model, list: Expr & { kind: "field" }, item: Expr): Expr | undefined {
  const { origin } = fieldRead(model, list);
  const field = origin.kind === "via" ? fieldNamed(entityNamed(model, origin.entity), origin.field) : undefined;
  return field?.type.kind === "record" ? fieldOf(item, field) : undefined;
}

/** The path from the item that this condition sets equal to `this`. It is stored, so following it cannot fail. */
function ownerBy(model: Model, condition: Expr): Expr | undefined {
  if (condition.kind !== "compare" || condition.operator !== "=") return undefined;
  const { left, right } = condition;
  const other = isVariable(right, THIS) ? left : isVariable(left, THIS) ? right : undefined;
  return other?.kind === "field" && startsAtItem(model, other) ? other : undefined;
}

export const startsAtItem = (model: Model, path: Expr): boolean =>
  path.kind === "field"
    ? storageOf(model, fieldRead(model, path)) !== "derived" && startsAtItem(model, path.of)
    : isVariable(path, ITEM);

export function replaced(expr: Expr, name: string, value: Expr): Expr {
  if (isVariable(expr, name)) return value;
  if (expr.kind === "query" && expr.variable === name) return { ...expr, source: replaced(expr.source, name, value) };
  return mapChildren(expr, (child) => replaced(child, name, value));
}
