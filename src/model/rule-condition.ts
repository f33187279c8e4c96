import { allOf, anyOf, compare, fieldOf, literal, node, not, query, thisRecord, variable } from "../expr/build.ts";
import { type Expr, THIS } from "../expr/tree.ts";
import { booleanType, listType, recordType } from "../expr/type.ts";
import { conjunctsOf, mapChildren, someNode } from "../expr/walk.ts";
import type { Entity, Rule } from "./entity.ts";
import { fieldNamed, remembered } from "./lookup.ts";

const OTHER = "$other";

/** What must hold for `this` where the rule's `When` does, with `unique` and `no_overlap` spelled out. */
export const ruleCondition = (entity: Entity, rule: Rule): Expr => conditions(entity)(rule);

/**
 * The parts of a rule whose change calls for a new check. A clash between two records is found from the side that
 * changed, so `unique` and `no_overlap` do not depend on the other records.
 */
export function ruleInputs({ check, when }: Rule): Expr[] {
  const inputs = when ? [when] : [];
  if (check.kind === "condition") return [...inputs, check.condition];
  return check.kind === "unique" ? [...inputs, ...check.keys] : [...inputs, check.starts, check.ends, ...check.keys];
}

const conditions = remembered((entity: Entity) =>
  remembered(({ check, when }: Rule): Expr => {
    if (check.kind === "condition") return check.condition;
    const other = variable(recordType(entity.name), OTHER);
    const theirs = (expr: Expr): Expr => {
      if (expr.kind === "variable" && expr.name === THIS) return other;
      if (expr.kind === "changed") return literal(booleanType, true);
      if (expr.kind !== "old") return mapChildren(expr, theirs);
      return expr.type.kind === "record" && expr.name === "id" ? other : fieldOf(other, fieldNamed(entity, expr.name));
    };
    const clash = check.keys.map((key) => compare(theirs(key), "=", key));
    clash.push(not(compare(other, "=", thisRecord(entity.name))));
    if (check.kind === "unique") return not(existsOther(entity, other, clash, conjunctsOf(when).map(theirs)));

    const { starts, ends } = check;
    clash.push(compare(theirs(ends), ">", starts), compare(theirs(starts), "<", ends));
    // A half-open interval that ends where it starts holds no moment, and so overlaps nothing.
    clash.push(compare(theirs(starts), "<", theirs(ends)));
    return anyOf([
      not(compare(starts, "<", ends)),
      not(existsOther(entity, other, clash, conjunctsOf(when).map(theirs))),
    ]);
  }),
);

/** No database runs `matches`, so with one in `When` the evaluator goes through the records that clash. */
function existsOther(entity: Entity, other: Expr, clash: readonly Expr[], when: readonly Expr[]): Expr {
  const listed = listType(other.type);
  const source = node(listed, { kind: "records", entity: entity.name });
  const exists = (among: Expr, where: readonly Expr[]): Expr =>
    query(booleanType, { aggregate: "exists", variable: OTHER, source: among, where: allOf(where) });
  if (!someNode(allOf(when), (part) => part.kind === "matches")) return exists(source, [...clash, ...when]);
  return exists(
    query(listed, { aggregate: "collect", variable: OTHER, source, where: allOf(clash), value: other }),
    when,
  );
}
