import { type Expr, THIS } from "../expr/tree.ts";
import type { Entity } from "../model/entity.ts";
import type { Field } from "../model/field.ts";
import { entityNamed, fieldNamed, memoize } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import { type Reach, reachesOf } from "../model/reach.ts";
import { WRITE_ACTIONS } from "../model/workflow.ts";
import { FootprintBuilder } from "./footprint.ts";
import { partsOf } from "./references.ts";
import { type RulePlan, rulePlans } from "./rules.ts";
import { conditionsIn, effectInputsIn } from "./transitions.ts";

/*
 * A record and its nested parts are one write, so a rule such as "the lines add up to nought" need hold only at its
 * end. But each part is admitted, and has its effects, in the state that the parts before it left. Where a grant or
 * an effect reads what a rule is about, that rule must hold in those passing states too.
 */

/** The rules about fields that one part can alter and that the grants or effects of another read. */
export const rulesBetweenParts = memoize((model: Model) =>
  memoize((parent: Entity): readonly RulePlan[] => {
    const parts = partEntities(model, parent);
    const footprint = new FootprintBuilder(model).addAction(parent, "update");
    for (const part of parts) footprint.addCreation(part).addAction(part, "update").addDeletion(part);
    const grants = [...parts].flatMap((part) =>
      part.grants.flatMap(({ operation, where }) => (WRITE_ACTIONS.includes(operation) && where) || []),
    );
    const read = [...grants, ...conditionsIn([...footprint.rows]), ...effectInputsIn([...footprint.rows])];
    // A new part lengthens its parent's list, but does not change the way up from another part.
    const isAltered = ({ field, isWayUp }: Input): boolean =>
      footprint.changed.has(field) || (footprint.initial.has(field) && !isWayUp);
    const altered = (reaches: readonly Reach[]): Field[] =>
      sharedInputs(model, parts, reaches)
        .filter(isAltered)
        .map(({ field }) => field);
    const relied = new Set(read.flatMap((expr) => altered(reachesOf(model, expr))));
    return rulePlans(model).filter(({ reaches }) => altered(reaches).some((one) => relied.has(one)));
  }),
);

/** Its parts, and theirs. */
export function partEntities(model: Model, parent: Entity, found = new Set<Entity>()): Set<Entity> {
  for (const field of parent.fields.values()) {
    const part = partsOf(model, field)?.entity;
    if (part !== undefined && !found.has(part)) partEntities(model, part, found.add(part));
  }
  return found;
}

interface Input {
  readonly field: Field;
  /** It is a `parent` field that is only followed, as in `ticket.order`. */
  readonly isWayUp: boolean;
}

/** Without a part's own fields, which no later part can change since each is named once. */
function sharedInputs(model: Model, parts: ReadonlySet<Entity>, reaches: readonly Reach[], isOwn = true): Input[] {
  return reaches.flatMap(({ anchor, steps, entity: name, fields }) => {
    const entity = entityNamed(model, name);
    const staysOwn = isOwn && anchor === THIS && steps.length === 0;
    return [...fields].flatMap((fieldName) => {
      const field = fieldNamed(entity, fieldName);
      const formula: Expr | undefined = field.origin.kind === "computed" ? field.origin.expr : undefined;
      if (formula) return sharedInputs(model, parts, reachesOf(model, formula), staysOwn);
      return staysOwn && parts.has(entity)
        ? []
        : [{ field, isWayUp: field.parent && anchor === THIS && steps.every(({ kind }) => kind === "forward") }];
    });
  });
}
