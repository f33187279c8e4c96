import { fieldOf, thisRecord } from "../expr/build.ts";
import type { Expr } from "../expr/tree.ts";
import { nodesOf } from "../expr/walk.ts";
import type { Entity } from "../model/entity.ts";
import type { Field } from "../model/field.ts";
import { append, entityNamed, fieldNamed, memoize } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import { type Reach, reachOf } from "../model/reach.ts";
import { type RunningTotal, runningTotal } from "../model/running-total.ts";
import { storageOf } from "../model/storage.ts";
import { writeExpressions } from "./write-expressions.ts";

export interface Formula {
  readonly entity: Entity;
  readonly field: Field;
  readonly expr: Expr;
  readonly reaches: readonly Reach[];
  /** The formulas that it reads, directly or not, each after its own inputs, and last itself. */
  readonly chain: Formula[];
  readonly total: RunningTotal | undefined;
}

/** By field, in an order in which each comes after those that it reads. */
export const storedFormulas = memoize((model: Model): ReadonlyMap<Field, Formula> => {
  const formulas = new Map<Field, Formula>();
  const visit = (entity: Entity, field: Field): Formula[] => {
    if (field.origin.kind !== "computed" || storageOf(model, field) !== "column") return [];
    const known = formulas.get(field);
    if (known) return known.chain;
    const reaches = reachOf(model, [field.origin.expr]);
    const inputs = reaches.flatMap((reach) => {
      const source = entityNamed(model, reach.entity);
      return [...reach.fields].flatMap((name) => visit(source, fieldNamed(source, name)));
    });
    const { expr } = field.origin;
    const total = runningTotal(model, expr);
    const formula: Formula = { entity, field, expr, reaches, chain: [...new Set(inputs)], total };
    formula.chain.push(formula);
    formulas.set(field, formula);
    return formula.chain;
  };
  for (const entity of model.entities.values()) for (const field of entity.fields.values()) visit(entity, field);
  return formulas;
});

/** By entity name, the formulas that a change to one of its records may concern. */
export const formulasReading = memoize((model: Model): ReadonlyMap<string, readonly Formula[]> => {
  const byEntity = new Map<string, Formula[]>();
  for (const formula of storedFormulas(model).values()) {
    const read = new Set([formula.entity.name, ...formula.reaches.map(({ entity }) => entity)]);
    for (const entity of read) append(byEntity, entity, formula);
  }
  return byEntity;
});

/** The derived fields that the specification asks `old` or `changed` about. */
export const watchedFields = memoize((model: Model) => {
  const watched = new Map<Field, { entity: Entity; reaches: Reach[] }>();
  for (const part of writeExpressions(model).flatMap(nodesOf)) {
    if (part.kind !== "old" && part.kind !== "changed") continue;
    const entity = entityNamed(model, part.entity);
    const field = fieldNamed(entity, part.name);
    if (storageOf(model, field) === "derived") {
      watched.set(field, { entity, reaches: reachOf(model, [fieldOf(thisRecord(entity.name), field)]) });
    }
  }
  return watched;
});
