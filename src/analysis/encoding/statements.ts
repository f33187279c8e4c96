import { literal } from "../../expr/build.ts";
import type { Expr } from "../../expr/tree.ts";
import { entityOf, itemType, type Type } from "../../expr/type.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { forgottenValue } from "../../model/forgetting.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import { type Assignment, type Effect, keyVariable, type Transition } from "../../model/workflow.ts";
import { and, FALSE, ite, not, type Term, TRUE } from "../logic/term.ts";
import { type Draft, type Input, newDraft, newLink } from "./steps.ts";
import { asStored } from "./stored-values.ts";
import { type List, listOf, present, type Symbolic, scalarOf } from "./symbolic.ts";
import { traced } from "./trace.ts";
import type { World } from "./world.ts";

/** What a statement can have done. Each happens where `when` holds. */
export interface Transaction {
  readonly world: World;
  set(entity: Entity, id: Term, inputs: readonly Input[], when: Term): void;
  admit(entity: Entity, draft: Draft, inputs: readonly Input[], when: Term): void;
  remove(entity: Entity, id: Term, when: Term): void;
  act(entity: Entity, id: Term, action: string, answersTo: (row: Transition) => readonly Input[], when: Term): void;
  call(call: string, entity: Entity | undefined, record: Term | undefined, when: Term): void;
  refuse(when: Term): void;
  each(list: List, type: Type, when: Term, turn: (item: Term, when: Term) => void): void;
  runAll(effects: readonly Effect[], when: Term, names: ReadonlyMap<string, Symbolic>): void;
}

/** What one effect means, as in src/engine/write/effects.ts. It adds the name that it gives to `names`. */
export function runStatement(tx: Transaction, effect: Effect, when: Term, names: Map<string, Symbolic>): void {
  const { world } = tx;
  const inputFrom = (field: Field, expr: Expr, value = world.value(expr, undefined, names)): Input => ({
    field,
    given: TRUE,
    value: traced(world, expr, names, asStored(world.context, field, value)),
  });
  const inputsOf = (entity: Entity, values: readonly Assignment[]): Input[] =>
    values.map(({ field, value }) => inputFrom(fieldNamed(entity, field), value));
  const target = (record: Expr): { entity: Entity; id: Term; runs: Term } => {
    const entity = entityNamed(world.model, entityOf(record.type));
    const { empty, value: id } = scalarOf(world.value(record, undefined, names));
    const isNeeded = effect.kind !== "call";
    return { entity, id, runs: and(when, not(empty), isNeeded ? world.exists(entity, id) : TRUE) };
  };
  switch (effect.kind) {
    case "call": {
      const on = effect.record && target(effect.record);
      tx.call(effect.call, on?.entity, on?.id, on?.runs ?? when);
      return;
    }
    case "let":
      names.set(effect.name, traced(world, effect.value, names));
      return;
    case "for": {
      const { items, variable, body } = effect;
      const type = itemType(items.type);
      tx.each(listOf(world.value(items, undefined, names)), type, when, (item, runs) => {
        const value = type.kind === "record" ? present(item) : traced(world, items, names, present(item));
        if (runs !== FALSE) tx.runAll(body, runs, new Map(names).set(variable, value));
      });
      return;
    }
    case "create": {
      const entity = entityNamed(world.model, effect.entity);
      const inputs = inputsOf(entity, effect.values);
      const draft = newDraft(world, entity, inputs);
      tx.admit(entity, draft, inputs, when);
      if (effect.as !== undefined) names.set(effect.as, present(draft.id));
      return;
    }
    case "find": {
      const entity = entityNamed(world.model, effect.entity);
      const inputs = inputsOf(entity, effect.values);
      const keys = new Map(inputs.map(({ field, value }) => [keyVariable(field.name), value]));
      const found = scalarOf(world.value(effect.match, undefined, keys));
      const draft = newDraft(world, entity, inputs);
      tx.admit(entity, draft, inputs, and(when, found.empty));
      const record = present(ite(found.empty, draft.id, found.value));
      if (effect.as !== undefined) names.set(effect.as, traced(world, effect.match, keys, record));
      return;
    }
    case "if": {
      const holds = world.holds(effect.condition, undefined, names);
      const branch = (effects: readonly Effect[], runs: Term): unknown =>
        runs !== FALSE && tx.runAll(effects, runs, names);
      branch(effect.body, and(when, holds));
      branch(effect.otherwise, and(when, not(holds)));
      return;
    }
    case "refuse":
      tx.refuse(when);
      return;
    case "set": {
      const { entity, id, runs } = target(effect.record);
      tx.set(entity, id, inputsOf(entity, [effect]), runs);
      return;
    }
    case "renew": {
      const { entity, id, runs } = target(effect.record);
      const field = fieldNamed(entity, effect.field);
      tx.set(entity, id, [{ field, given: TRUE, value: newLink(world, entity, id, field) }], runs);
      return;
    }
    case "forget":
      for (const { record, field: name } of effect.targets) {
        const { entity, id, runs } = target(record);
        const field = fieldNamed(entity, name);
        tx.set(entity, id, [inputFrom(field, literal(field.type, forgottenValue(field)))], runs);
      }
      return;
    case "do": {
      const { entity, id, runs } = target(effect.record);
      // Each is worked out once, however many rows ask for it.
      const answers = effect.values.map((one) => ({ ...one, given: world.value(one.value, undefined, names) }));
      const answersTo = (row: Transition): Input[] =>
        row.asks.flatMap(({ field }) => {
          const answer = answers.find((one) => one.field === field.name);
          return answer ? [inputFrom(field, answer.value, answer.given)] : [];
        });
      tx.act(entity, id, effect.action, answersTo, runs);
      return;
    }
    case "delete": {
      const { entity, id, runs } = target(effect.record);
      tx.remove(entity, id, runs);
      return;
    }
    default:
      effect satisfies never;
  }
}
