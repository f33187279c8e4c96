import { USER } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { ruleInputs } from "../../model/rule-condition.ts";
import { takersOf } from "../../model/workflow.ts";
import { FootprintBuilder } from "../../plan/footprint.ts";
import { referenceFields } from "../../plan/references.ts";
import { writableFields } from "../encoding/requests.ts";
import { effectsOf, rowsSetOffBy, type Trigger, triggersOf } from "../encoding/triggers.ts";
import { type Fact, inputsOf } from "../invariants/facts.ts";
import { widened, writtenBy } from "../invariants/relevance.ts";
import { addRequest } from "../invariants/steps.ts";

/** What a scenario may be made of, to break one promise. */
export interface Repertoire {
  readonly triggers: readonly Trigger[];
  /** Each of these may come once, in this order, before the steps that count: the records that others point to. */
  readonly setUp: readonly Trigger[];
  readonly readsClock: boolean;
}

export function repertoireFor(model: Model, goal: Fact): Repertoire {
  const fields = fieldsBearingOn(model, goal);
  const triggers = triggersOf(model).flatMap((trigger): Trigger[] => {
    if (trigger.kind === "request" && trigger.verb === "update") {
      const some = writableFields(trigger.entity, "update");
      const reacts = trigger.entity.transitions.some(({ action }) => action === "update");
      const read = some.filter((field) => fields.has(field));
      const sent = read.length === 0 && reacts && trigger.entity.name !== USER ? some : read;
      return sent.length > 0 && fields.has(fieldNamed(trigger.entity, "id")) ? [{ ...trigger, fields: sent }] : [];
    }
    if (trigger.kind === "request" && trigger.verb === "create" && trigger.entity.name === USER) return [];
    return [...writtenBy(model, footprintOf(model, trigger))].some((field) => fields.has(field)) ? [trigger] : [];
  });
  const requests = (verb: string, entity: Entity): Trigger[] =>
    triggers.filter((one) => one.kind === "request" && one.verb === verb && one.entity === entity);
  const ofUsers = requests("update", entityNamed(model, USER));
  const conditions = [...new Set(fields.values())].flatMap(conditionsOf);
  return {
    triggers,
    setUp: [
      ...targetsOf(model, new Set(fields.values())).flatMap((one) => requests("create", one)),
      ...ofUsers,
      ...ofUsers,
    ],
    readsClock: goal.readsClock || inputsOf(model, conditions).readsClock,
  };
}

function footprintOf(model: Model, trigger: Trigger): FootprintBuilder {
  const footprint = new FootprintBuilder(model);
  if (trigger.kind === "request") return addRequest(footprint, trigger.entity, trigger.verb);
  return "call" in trigger
    ? footprint.addEffects(effectsOf(trigger))
    : footprint.addRows(trigger.entity, rowsSetOffBy(trigger));
}

/** Whatever may refuse a write to one of its records. */
const conditionsOf = ({ rules, grants, fields, transitions }: Entity) => [
  ...rules.flatMap(ruleInputs),
  ...grants.flatMap(({ where }) => where ?? []),
  ...[...fields.values()].flatMap(({ limit }) => limit ?? []),
  ...transitions.flatMap((row) => [
    ...row.when.map(({ expr }) => expr),
    ...takersOf(row).flatMap(({ where }) => where ?? []),
  ]),
];

function fieldsBearingOn(model: Model, goal: Fact): ReadonlyMap<Field, Entity> {
  const idOf = (entity: Entity): [Field, Entity] => [fieldNamed(entity, "id"), entity];
  let fields: ReadonlyMap<Field, Entity> = new Map([idOf(goal.entity), ...goal.reads]);
  for (let size = 0; size < fields.size; ) {
    size = fields.size;
    const entities = [...new Set(fields.values())];
    const needed = entities.flatMap((entity) => [...entity.fields.values()].filter(({ required }) => required));
    const targets = [...fields.keys(), ...needed].flatMap(({ type }) => model.entities.get(entityOf(type) ?? "") ?? []);
    const { reads } = inputsOf(model, entities.flatMap(conditionsOf));
    // People have whichever roles they need from the start.
    const others = [...reads].filter(([field, { name }]) => name !== USER || field.name !== "roles");
    fields = widened(model, new Map([...fields, ...[...entities, ...targets].map(idOf), ...others]), 1);
  }
  return fields;
}

/** Those without states that others point to, each after those that it points to itself. */
function targetsOf(model: Model, entities: ReadonlySet<Entity>): Entity[] {
  const [seen, ordered] = [new Set<Entity>(), [] as Entity[]];
  const pointedAtBy = (entity: Entity): Entity[] =>
    referenceFields(entity).map(({ type }) => entityNamed(model, entityOf(type)));
  const visit = (entity: Entity): void => {
    if (seen.has(entity)) return;
    seen.add(entity);
    pointedAtBy(entity).forEach(visit);
    if (entity.states.length === 0) ordered.push(entity);
  };
  [...entities].flatMap(pointedAtBy).forEach(visit);
  return ordered;
}
