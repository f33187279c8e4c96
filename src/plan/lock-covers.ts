import type { Expr } from "../expr/tree.ts";
import { childrenOf } from "../expr/walk.ts";
import { canonicalPrint } from "../model/canonical.ts";
import { keptFields } from "../model/kept.ts";
import { entityNamed, fieldNamed, memoize } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import { NOWHERE, type Reach, type Step } from "../model/reach.ts";
import { fieldRead, storageOf } from "../model/storage.ts";
import { keptRead, pushdownOf } from "./pushdown.ts";
import { rulePlans } from "./rules.ts";
import { writeExpressions } from "./write-expressions.ts";

/*
 * Two-phase locking, for databases that run writes side by side. A record that is read into the cache is locked by
 * its id. A query reads records that it cannot name beforehand, so it locks a description of them, shared, and a
 * writer locks, exclusively, each description that its change falls under:
 *
 *   Line.claim=7      the lines of claim 7, and whatever hangs below them
 *   Ticket{key}=abc   the tickets whose key has this value
 *   TaxRate.percent   this field on any record, for all that is reached in some other way
 *
 * Writers take only the kinds of lock that some query of the specification asks for. A query of any other kind
 * locks everything, so a gap in that survey costs speed and never safety.
 */

export type Cover =
  | { readonly kind: "record" | "field" }
  | { readonly kind: "children"; readonly name: string; readonly parent: string | undefined }
  | { readonly kind: "key"; readonly name: string; readonly key: Expr };

export const coverOf = (model: Model, reach: Reach): Cover => covers(model)(reach);

const covers = memoize((model: Model) =>
  memoize(({ anchor, steps }: Reach): Cover => {
    const [first] = steps;
    if (first === undefined) return { kind: "record" };
    if (first.kind === "match" && steps.length === 1 && first.from === undefined) {
      return { kind: "key", name: `${first.entity}${canonicalPrint(first.key)}`, key: first.key };
    }
    if (anchor === NOWHERE || first.kind !== "backward" || steps.some(({ kind }) => kind !== "backward")) {
      return { kind: "field" };
    }
    const { type } = fieldNamed(entityNamed(model, first.entity), first.field);
    return {
      kind: "children",
      name: `${first.entity}.${first.field}`,
      parent: type.kind === "record" ? type.entity : undefined,
    };
  }),
);

/** Reaches of one family take the same locks, whatever their anchors are called. */
export const familyOf = memoize(({ entity, steps }: Reach): string => entity + canonicalPrint(steps));

/** What reading a `via` field reaches. */
export const childrenReach = (entity: string, field: string): Reach => {
  const step: Step = { kind: "backward", entity, field };
  return { anchor: "parent", steps: [step], entity, fields: new Set([field]) };
};

/** What listing an entity reaches. */
export const entityReach = (entity: string): Reach => ({
  anchor: NOWHERE,
  steps: [{ kind: "all", entity }],
  entity,
  fields: new Set(["id"]),
});

/** By family, all that the specification's queries reach during writes. It follows the evaluator's own course. */
export const queriedReaches = memoize((model: Model): ReadonlyMap<string, Reach> => {
  const families = new Map<string, Reach>();
  const seen = new Set<Expr>();
  const add = (reach: Reach): void => {
    const fields = new Set([...(families.get(familyOf(reach))?.fields ?? []), ...reach.fields]);
    if (reach.steps.length > 0) families.set(familyOf(reach), { ...reach, fields });
  };
  const visit = (expr: Expr): void => {
    if (seen.has(expr)) return;
    seen.add(expr);
    const pushdown = expr.kind === "query" || expr.kind === "in" ? pushdownOf(model, expr) : undefined;
    pushdown?.reaches.forEach(add);
    (pushdown ? [...pushdown.inputs.values()] : childrenOf(expr)).forEach(visit);
    if (expr.kind === "records") add(entityReach(expr.entity));
    if (expr.kind !== "field" && expr.kind !== "old" && expr.kind !== "changed") return;
    const field =
      expr.kind === "field" ? fieldRead(model, expr) : fieldNamed(entityNamed(model, expr.entity), expr.name);
    if (field.origin.kind === "via") add(childrenReach(field.origin.entity, field.origin.field));
    if (field.origin.kind === "computed" && storageOf(model, field) === "derived") visit(field.origin.expr);
    const kept = keptFields(model).get(field);
    if (kept) keptRead(model)(kept).reaches.forEach(add);
  };
  writeExpressions(model).forEach(visit);
  for (const { full, groups } of rulePlans(model)) {
    const tests = [...(groups?.queries.map(({ test }) => test) ?? []), ...(groups?.byReference.values() ?? [])];
    [full.condition, ...tests].forEach(visit);
  }
  return families;
});
