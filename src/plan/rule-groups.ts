import { anyOf, fieldOf, node, not, thisRecord, variable } from "../expr/build.ts";
import { type Expr, THIS } from "../expr/tree.ts";
import { entityOf, scaleOf } from "../expr/type.ts";
import { conjunctsOf, freeVariables, mapChildren, needsEvaluator } from "../expr/walk.ts";
import { canonicalPrint } from "../model/canonical.ts";
import type { Entity } from "../model/entity.ts";
import { fieldNamed } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import { type Reach, reachesOf, reachOf } from "../model/reach.ts";
import { type ItemQuery, itemQueryOf } from "./item-query.ts";
import { pushdownOf } from "./pushdown.ts";

/*
 * One new loan bears on a rule such as `count(l in Loan where l.branch = branch) <= 100` for every loan of its branch.
 * But the rule is the same for them all, so it can be tested once, on the branch, without finding any of them.
 * If that test holds, no record of the group breaks the rule. If it fails, they must be looked at.
 */

export interface RuleGroups {
  readonly queries: readonly QueryGroup[];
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

/** Nothing unless the rule has some group. */
export function groupsOf(
  model: Model,
  entity: Entity,
  when: Expr | undefined,
  condition: Expr,
): RuleGroups | undefined {
  /** `shared` gives, by variable, the expressions on `this` that have one value for the whole group. */
  const testFor = (shared: ReadonlyMap<string, Expr>): Expr | undefined => {
    const [decided, ...guards] = [condition, ...conjunctsOf(when)].map((part) => withVariables(part, shared));
    return decided && isOfGroup(decided) ? anyOf([...guards.filter(isOfGroup).map(not), decided]) : undefined;
  };

  const queries: QueryGroup[] = [];
  const withoutGroups = (expr: Expr): Expr => {
    if (expr.kind !== "query") return mapChildren(expr, withoutGroups);
    const pushdown = entityOf(expr.type) === undefined && spreads(model, expr) ? pushdownOf(model, expr) : undefined;
    const items = pushdown && itemQueryOf(model, pushdown);
    if (pushdown === undefined || items === undefined) return expr;
    const isTied = (name: string): boolean => items.ties.some(({ input }) => input === name);
    const test = testFor(new Map([...pushdown.inputs].filter(([name, input]) => isTied(name) && readsThis(input))));
    if (test === undefined) return expr;
    queries.push({ items, test });
    return node(expr.type, { kind: "list", items: [...pushdown.inputs.values()] });
  };
  const reaches = reachOf(model, [...conjunctsOf(when), condition].map(withoutGroups));

  const byReference = new Map<Reach, Expr>();
  for (const reach of reaches) {
    const [first] = reach.steps;
    if (reach.anchor !== THIS || first?.kind !== "forward" || first.repeats) continue;
    const reference = fieldOf(thisRecord(entity.name), fieldNamed(entity, first.field));
    const test = reference.type.kind === "record" && testFor(new Map([[TARGET_OF_GROUP, reference]]));
    if (test) byReference.set(reach, test);
  }
  return queries.length + byReference.size > 0 ? { queries, reaches, byReference } : undefined;
}

const readsThis = (expr: Expr): boolean => freeVariables(expr).has(THIS);

/** An own function is not run for a group that may have no record. */
const isOfGroup = (expr: Expr): boolean => !readsThis(expr) && !needsEvaluator(expr);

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
