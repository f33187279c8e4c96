import { allOf, isIn, query, variable } from "../expr/build.ts";
import { type Expr, THIS } from "../expr/tree.ts";
import { entityOf, listType, recordType } from "../expr/type.ts";
import { conjunctsOf, freeVariables, isVariable, mapChildren } from "../expr/walk.ts";
import { grantsDeciding } from "./access.ts";
import type { Entity } from "./entity.ts";
import { entityNamed } from "./lookup.ts";
import type { Model } from "./model.ts";
import { conditionsToPass, replaced } from "./shares.ts";

/** Each is a query of its own. */
const MOST_WAYS = 12;

/** No author can write this name. */
const TARGET = "$way";

type Roles = ReadonlySet<string>;

/** Conditions on `this` that must all hold. */
type Way = readonly Expr[];

/**
 * Conditions on `this`, of which each record that these roles may read meets one. No planner can start from an index
 * for `reporter = me or flat.tenant = me`, while it can for each side. Nothing if they would be many.
 */
export const waysToRead = (model: Model, entity: Entity, roles: Roles): Expr[] | undefined =>
  waysOfGrants(model, entity, roles)?.map((way) => allOf(way.map((part) => fromFarEnd(fromItems(model, part)))));

const waysOfGrants = (model: Model, entity: Entity, roles: Roles, field?: string): Way[] | undefined =>
  together(grantsDeciding(entity, roles, "read", field).map(({ where }) => waysOf(model, where, roles)));

function together(lists: readonly (Way[] | undefined)[]): Way[] | undefined {
  const ways = lists.every((list) => list !== undefined) ? lists.flat() : undefined;
  return ways && ways.length <= MOST_WAYS ? ways : undefined;
}

function waysOf(model: Model, condition: Expr | undefined, roles: Roles): Way[] | undefined {
  let ways: Way[] | undefined = [[]];
  for (const part of conjunctsOf(condition)) {
    const alternatives = alternativesOf(model, part, roles) ?? [[part]];
    ways = ways && together(ways.map((way) => alternatives.map((more) => [...way, ...more])));
  }
  return ways;
}

function alternativesOf(model: Model, part: Expr, roles: Roles): Way[] | undefined {
  if (part.kind === "or") return together(part.operands.map((operand) => waysOf(model, operand, roles)));
  if (part.kind !== "can" || part.operation !== "read") return undefined;
  const ways = waysOfGrants(model, entityNamed(model, entityOf(part.record.type)), roles, part.field);
  const isPath = (expr: Expr): boolean => (expr.kind === "field" ? isPath(expr.of) : isVariable(expr, THIS));
  return isPath(part.record) ? ways?.map((way) => way.map((one) => replaced(one, THIS, part.record))) : undefined;
}

/** `exists(s in project.seats where s.user = me)` as `project in` those of the seats, which may be few. */
function fromItems(model: Model, part: Expr): Expr {
  const entity = part.kind === "query" && part.aggregate === "exists" ? entityOf(part.source.type) : undefined;
  if (part.kind !== "query" || entity === undefined) return part;
  const item = variable(recordType(entity), TARGET);
  const conditions = conditionsToPass(model, part, item) ?? [];
  const reads = (expr: Expr, name: string): boolean => freeVariables(expr).has(name);
  for (const link of conditions) {
    if (link.kind !== "compare" || link.operator !== "=" || link.left.type.kind !== "record") continue;
    const [own, value] = reads(link.left, THIS) ? [link.left, link.right] : [link.right, link.left];
    if (!reads(own, THIS) || reads(own, TARGET) || reads(value, THIS)) continue;
    // What else ties the item to this record is left out, which only lets more records meet the condition.
    const where = allOf(conditions.filter((other) => !reads(other, THIS)));
    const source: Expr = { type: listType(item.type), span: part.span, kind: "records", entity };
    return isIn(own, query(listType(value.type), { aggregate: "collect", variable: TARGET, source, where, value }));
  }
  return part;
}

/** `me in user.teams.lead` as `user in` those users for whom it holds, which the index on `user` can answer. */
function fromFarEnd(part: Expr): Expr {
  if (part.kind !== "in" || part.list.kind !== "query") return part;
  const reference = startOf(part.list);
  if (reference.kind !== "field" || reference.type.kind !== "record" || !isVariable(reference.of, THIS)) return part;
  const aboutTarget = (expr: Expr): Expr =>
    expr === reference ? variable(reference.type, TARGET) : mapChildren(expr, aboutTarget);
  const where = aboutTarget(part);
  if (freeVariables(where).has(THIS)) return part;
  const type = listType(reference.type);
  const source: Expr = { type, span: part.span, kind: "records", entity: reference.type.entity };
  return isIn(reference, query(type, { aggregate: "collect", variable: TARGET, source, where }));
}

/** The first step of a path. Where that is empty, so is the list. */
function startOf(path: Expr): Expr {
  if (path.kind === "query" && path.aggregate === "collect") return startOf(path.source);
  return path.kind === "field" && path.of.kind !== "variable" ? startOf(path.of) : path;
}
