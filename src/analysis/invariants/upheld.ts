import { fieldOf, thisRecord } from "../../expr/build.ts";
import { type Expr, USER } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import { conjunctsOf, nodesOf } from "../../expr/walk.ts";
import type { Entity, Rule } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { forgettableFields } from "../../model/forgetting.ts";
import { entityNamed, fieldNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { ruleCondition, ruleInputs } from "../../model/rule-condition.ts";
import { referenceFields } from "../../plan/references.ts";
import { every, isEmpty, listOf, same } from "../encoding/symbolic.ts";
import { isMomentary, meetsRule } from "../encoding/validity.ts";
import { implies, not, or, TRUE } from "../logic/term.ts";
import { isThis } from "../usage/dependencies.ts";
import { type Fact, inputsOf } from "./facts.ts";

/** What the engine sees to at the end of each transaction, so that it needs no proof. */
export interface Upheld {
  /** These hold between transactions too. */
  readonly lasting: readonly Fact[];
  /** Rules about the caller, the clock or a change. They hold at the end of a transaction that has to check them. */
  readonly momentary: readonly Fact[];
}

export const upheldIn = memoize((model: Model): Upheld => {
  const entities = [...model.entities.values()];
  const rules = entities.flatMap((entity) => entity.rules.map((rule) => ({ entity, rule })));
  const lasting = rules.filter(({ rule }) => !isMomentary(model, rule));
  return {
    lasting: [
      ...entities.flatMap((entity) => [...requiredValues(model, entity), ...targetsExist(model, entity)]),
      ...lasting.map(({ entity, rule }) => ruleFact(model, entity, rule)),
    ],
    momentary: rules
      .filter((one) => !lasting.includes(one))
      .map(({ entity, rule }) => whenChecked(model, entity, rule)),
  };
});

const ownField = (entity: Entity, field: Field): Expr => fieldOf(thisRecord(entity.name), field);

/** An account may be opened by a way in that cannot ask for its required fields. */
function requiredValues(model: Model, entity: Entity): Fact[] {
  const isKept = (field: Field): boolean =>
    field.required && field.origin.kind === "input" && entity.name !== USER && !forgettableFields(model).has(field);
  return [...entity.fields.values()].filter(isKept).map((field) => ({
    entity,
    ...inputsOf(model, [ownField(entity, field)]),
    cue: field,
    holds: ({ world }, record) => not(isEmpty(world.context.binders, world.field(entity, record, field.name))),
  }));
}

function targetsExist(model: Model, entity: Entity): Fact[] {
  return referenceFields(entity).map((field) => {
    const target = entityNamed(model, entityOf(field.type));
    const inputs = inputsOf(model, [ownField(entity, field)]);
    return {
      entity,
      ...inputs,
      reads: new Map([...inputs.reads, [fieldNamed(target, "id"), target]]),
      cue: field,
      holds({ world }, record) {
        // Where nothing has been deleted, it would tell nothing new.
        if (world.base !== undefined && !world.hasLost(target)) return TRUE;
        const targets = listOf(world.field(entity, record, field.name));
        return every(world.context.binders, targets, (id) => world.exists(target, id));
      },
    };
  });
}

const ruleFact = (model: Model, entity: Entity, rule: Rule): Fact => ({
  entity,
  ...inputsOf(model, [...conjunctsOf(rule.when), ruleCondition(entity, rule)]),
  holds: ({ actual }, record) => meetsRule(actual, entity, record, rule),
});

/** A rule is checked at least on a new record, and on one with a change to a field of its own that the rule reads. */
function whenChecked(model: Model, entity: Entity, rule: Rule): Fact {
  const nameIn = (node: Expr): string[] => {
    if (node.kind === "old" || node.kind === "changed") return [node.name];
    return node.kind === "field" && isThis(node.of) ? [node.name] : [];
  };
  const own = new Set(ruleInputs(rule).flatMap(nodesOf).flatMap(nameIn));
  const fact = ruleFact(model, entity, rule);
  return {
    ...fact,
    holds(moment, record) {
      const { actual } = moment;
      const { start, context } = actual;
      const changes = [...own].map((name) =>
        not(same(context.binders, start.field(entity, record, name), actual.field(entity, record, name))),
      );
      const isChecked = or(not(start.exists(entity, record)), ...changes);
      return implies(isChecked, fact.holds(moment, record));
    },
  };
}
