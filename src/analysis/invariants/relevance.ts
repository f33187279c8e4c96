import type { Expr } from "../../expr/tree.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, fieldNamed, memoize, workflowOwners } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { effectExpressions, effectsOfCall, flattened } from "../../model/walk.ts";
import { type Effect, type Transition, takersOf } from "../../model/workflow.ts";
import { FootprintBuilder } from "../../plan/footprint.ts";
import { fieldsRead } from "../usage/dependencies.ts";

/** A row, a grant or a call's effects: what it can write, and what decides whether it does and with which values. */
interface Writer {
  readonly writes: ReadonlySet<Field>;
  readonly reads: ReadonlyMap<Field, Entity>;
}

/** These fields, and those that decide what is written to them, so many times over. An entity's `id` stands for which records it has. */
export function widened(model: Model, fields: ReadonlyMap<Field, Entity>, times: number): ReadonlyMap<Field, Entity> {
  if (times === 0) return fields;
  const writers = writersOf(model).filter(({ writes }) => [...writes].some((field) => fields.has(field)));
  return widened(model, new Map([...fields, ...writers.flatMap(({ reads }) => [...reads])]), times - 1);
}

/** With what the replies to its calls write. */
export function writtenBy(model: Model, own: FootprintBuilder): Set<Field> {
  const footprint = new FootprintBuilder(model).add(own);
  for (const effect of flattened([...own.rows].flatMap(({ effects }) => effects))) {
    const call = effect.kind === "call" ? model.calls.get(effect.call) : undefined;
    if (call) footprint.addEffects(effectsOfCall(call));
  }
  return new Set([
    ...footprint.changed,
    ...[...footprint.listed].map((name) => fieldNamed(entityNamed(model, name), "id")),
  ]);
}

const writersOf = memoize((model: Model): Writer[] => {
  const writerOf = (footprint: FootprintBuilder, exprs: readonly (Expr | undefined)[], own?: Entity): Writer => {
    const reads = fieldsRead(model, exprs, true);
    if (own?.states.length) reads.set(fieldNamed(own, "state"), own);
    return { writes: writtenBy(model, footprint), reads };
  };
  const ofRow = (entity: Entity, row: Transition): Writer => {
    const footprint = new FootprintBuilder(model).addRows(entity, [row]);
    if (row.action === "create" || row.action === "delete") footprint.listed.add(entity.name);
    const conditions = [...row.when.map(({ expr }) => expr), ...takersOf(row).map(({ where }) => where)];
    return writerOf(footprint, [...conditions, ...effectExpressions(row.effects)], entity);
  };
  const ofEffects = (effects: readonly Effect[]): Writer =>
    writerOf(new FootprintBuilder(model).addEffects(effects), effectExpressions(effects));
  const ofGrants = (entity: Entity): Writer[] =>
    entity.grants.flatMap(({ operation, fields, where }) => {
      if (operation === "read") return [];
      const footprint = new FootprintBuilder(model);
      if (operation === "update") footprint.addChanges([...fields].map((name) => fieldNamed(entity, name)));
      else footprint.listed.add(entity.name);
      return writerOf(footprint, [where]);
    });
  const ofDefaults = (entity: Entity): Writer[] =>
    [...entity.fields.values()].map((field) =>
      writerOf(new FootprintBuilder(model).addChanges([field]), [field.default]),
    );
  return [
    ...workflowOwners(model).flatMap((entity) => [
      ...entity.transitions.map((row) => ofRow(entity, row)),
      ...ofGrants(entity),
      ...ofDefaults(entity),
    ]),
    ...[...model.calls.values()].map((call) => ofEffects(effectsOfCall(call))),
  ];
});
