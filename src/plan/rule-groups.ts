import { anyOf, compare, fieldOf, node, not, thisRecord, variable } from "../expr/build.ts";
import { type Expr, THIS } from "../expr/tree.ts";
import { entityOf, scaleOf } from "../expr/type.ts";
import { conjunctsOf, mapChildren, needsEvaluator, someNode } from "../expr/walk.ts";
import { canonicalPrint } from "../model/canonical.ts";
import type { Entity } from "../model/entity.ts";
import { entityNamed, fieldNamed, memoize } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import { type Reach, reachesOf, reachOf } from "../model/reach.ts";
import { definitionsBehind } from "../model/read-conditions.ts";
import { isOfGroup, readsThis, testForAll } from "./group-bounds.ts";
import { dependentsOf, type ItemDependents, looksBack } from "./item-dependents.ts";
import { type ItemQuery, itemQueryOf } from "./item-query.ts";
import { dependsOnCaller, pushdownOf } from "./pushdown.ts";

/*
 * One new loan bears on a rule such as `count(l in Loan where l.branch = branch) <= 100` for every loan of its branch.
 * But the rule is the same for them all, so it can be tested once, on the branch, without finding any of them.
 * If that test holds, no record of the group breaks the rule. If it fails, they must be looked at.
 */

export interface RuleGroups {
  readonly queries: readonly QueryGroup[];
  /** For the queries that have no such test. */
  readonly dependents: readonly ItemDependents[];
  /** All that the rule reads outside those queries. */
  readonly reaches: readonly Reach[];
  /** For a reach that starts along a reference, the test for all records that point to `TARGET_OF_GROUP`. */
  readonly byReference: ReadonlyMap<Reach, Expr>;
}

/** The records for which a query's ties have the same values. */
export interface QueryGroup {
  readonly items: ItemQuery;
  /** Its variables are named after the inputs of the ties. */
  readonly test: Expr;
}

export const TARGET_OF_GROUP = "$group";

/** The checker counts on a rule with any of these being checked whenever something that it reads is written. */
const UNSTEADY: readonly Expr["kind"][] = ["me", "can", "holds", "hasRole", "now", "setting", "old", "changed"];

/** Directly, or through computed fields. */
const isUnsteady: (model: Model) => (expr: Expr) => boolean = memoize((model: Model) =>
  memoize((expr: Expr) =>
    someNode(expr, (part) => UNSTEADY.includes(part.kind) || definitionsBehind(model, part).some(isUnsteady(model))),
  ),
);

/** Nothing unless the rule has some group. */
export function groupsOf(
  model: Model,
  entity: Entity,
  when: Expr | undefined,
  condition: Expr,
): RuleGroups | undefined {
  /** `shared` gives, by variable, the expressions on `this` that have one value for the whole group. */
  const testFor = (shared: ReadonlyMap<string, Expr>, byBounds = true): Expr | undefined => {
    const [decided, ...guards] = [condition, ...conjunctsOf(when)].map((part) => withVariables(part, shared));
    if (decided === undefined || !(byBounds || isOfGroup(decided))) return undefined;
    const inGroup = [...shared].map(([name, part]) => compare(part, "=", variable(part.type, name)));
    const narrowing = guards.filter((guard) => readsThis(guard) && isPlain(model, guard));
    const test = testForAll(model, { entity, conditions: [...inGroup, ...narrowing] }, decided);
    return test && anyOf([...guards.filter(isOfGroup).map(not), test]);
  };

  // Otherwise a record may have come to break the rule, or break it for this caller, though its answers are the same.
  const isSteady = ![condition, ...conjunctsOf(when)].some(isUnsteady(model));
  const queries: QueryGroup[] = [];
  const dependents: ItemDependents[] = [];
  const withoutGroups = (expr: Expr): Expr => {
    if (expr.kind !== "query") return mapChildren(expr, withoutGroups);
    const pushdown = entityOf(expr.type) === undefined && spreads(model, expr) ? pushdownOf(model, expr) : undefined;
    const items = pushdown && itemQueryOf(model, pushdown);
    if (pushdown === undefined || items === undefined) return expr;
    const isTied = (name: string): boolean => items.ties.some(({ input }) => input === name);
    const test = testFor(new Map([...pushdown.inputs].filter(([name, input]) => isTied(name) && readsThis(input))));
    const turned = isSteady && [...pushdown.inputs.values()].some(readsThis) && dependentsOf(entity, pushdown, items);
    if (test) queries.push({ items, test });
    else if (turned) dependents.push(turned);
    else return expr;
    return node(expr.type, { kind: "list", items: [...pushdown.inputs.values()] });
  };
  const reaches = reachOf(model, [...conjunctsOf(when), condition].map(withoutGroups));

  const byReference = new Map<Reach, Expr>();
  for (const reach of reaches) {
    const [first] = reach.steps;
    if (reach.anchor !== THIS || first?.kind !== "forward" || first.repeats) continue;
    const reference = fieldOf(thisRecord(entity.name), fieldNamed(entity, first.field));
    // A bound is a query, so it makes the group's writers take turns. Those who move a total do that anyway.
    const shared = new Map([[TARGET_OF_GROUP, reference]]);
    const test = reference.type.kind === "record" && testFor(shared, readsTotal(model, reach));
    if (test) byReference.set(reach, test);
  }
  return queries.length + dependents.length + byReference.size > 0
    ? { queries, dependents, reaches, byReference }
    : undefined;
}

/** It reads only the record and those that it points to, as they are now. */
const isPlain = (model: Model, expr: Expr): boolean =>
  !needsEvaluator(expr) &&
  !looksBack(expr) &&
  !dependsOnCaller(expr) &&
  reachesOf(model, expr).every(({ steps }) => steps.every(({ kind }) => kind === "forward"));

const readsTotal = (model: Model, { entity, fields, steps }: Reach): boolean =>
  steps.some(({ kind }) => kind !== "forward") ||
  [...fields].some((name) => {
    const { origin } = fieldNamed(entityNamed(model, entity), name);
    return origin.kind === "computed" && !isPlain(model, origin.expr);
  });

/** Not so a query over a record's own children, each of which bears on one record. */
const spreads = (model: Model, query: Expr): boolean =>
  reachesOf(model, query).some(({ steps }) => steps.some(({ kind }) => kind !== "backward"));

function withVariables(expr: Expr, shared: ReadonlyMap<string, Expr>): Expr {
  for (const [name, part] of shared) {
    const areAlike = expr.kind === part.kind && scaleOf(expr.type) === scaleOf(part.type);
    if (areAlike && canonicalPrint(expr) === canonicalPrint(part)) return variable(expr.type, name);
  }
  return mapChildren(expr, (child) => withVariables(child, shared));
}
