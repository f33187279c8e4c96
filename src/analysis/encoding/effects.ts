import { THIS } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import type { Entity } from "../../model/entity.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Assignment, Effect, Transition } from "../../model/workflow.ts";
import { and, equal, FALSE, implies, not, or, type Term, TRUE } from "../logic/term.ts";
import {
  answered,
  assigned,
  conditionsHold,
  type Draft,
  draftWithinLimits,
  firstFitting,
  type Input,
  newDraft,
  newSerial,
  reactions,
  rowsOf,
  type Taken,
  withinLimits,
} from "./steps.ts";
import { EMPTY, filtered, includes, isItem, isList, listOf, present, type Symbolic, scalarOf } from "./symbolic.ts";
import type { World } from "./world.ts";

type Names = Map<string, Symbolic>;

/** A counterexample that needs more than this is not looked for. */
const MOST_DEPTH = 4;
const MOST_STEPS = 150;

/**
 * Carries out a request in a small scene, to see that no effect refuses it and what the rules will then find.
 * Proofs never rely on this. It follows src/runtime/write/effects.ts, with each step under the condition that it runs.
 */
export class Effects {
  world: World;
  /** What must hold for no step to refuse. */
  readonly conditions: Term[] = [];
  #depth = 0;
  #steps = 0;

  constructor(world: World) {
    this.world = world;
  }

  admit(entity: Entity, draft: Draft, when: Term): this {
    const { id, world, rows, accepted } = draft;
    this.#require(when, and(accepted, draftWithinLimits(entity, draft)));
    this.world = world.withExistence(entity, id, true, when);
    return this.run(entity, id, rows, when);
  }

  /** Rows that ask nothing. */
  run(entity: Entity, id: Term, rows: readonly Taken[], when: Term): this {
    for (const taken of rows) this.#runRow(entity, id, taken.row, and(when, taken.when), new Map());
    return this;
  }

  take(entity: Entity, id: Term, rows: readonly Taken[], answersTo: (row: Transition) => readonly Input[]): this {
    for (const { row, when } of rows) {
      const { world, variables } = answered(this.world, entity, id, row, answersTo(row), when);
      this.world = world;
      this.#runRow(entity, id, row, when, variables);
    }
    return this;
  }

  remove(entity: Entity, id: Term, when: Term): this {
    this.#deeper(when, () => {
      const { rows, refused } = reactions(this.world, entity, id, "delete");
      this.#require(when, not(refused));
      this.run(entity, id, rows, when);
      for (const holder of this.world.model.entities.values()) this.#release(holder, entity, id, when);
      this.world = this.world.withExistence(entity, id, false, when);
    });
    return this;
  }

  /** Deletes the parts of a record that goes, and empties the references that ask for it. */
  #release(holder: Entity, target: Entity, id: Term, when: Term): void {
    for (const field of holder.fields.values()) {
      if (entityOf(field.type) !== target.name || !(field.parent || field.clearOnDelete)) continue;
      for (const item of this.world.records(holder).filter(isItem)) {
        const value = this.world.field(holder, item.value, field.name);
        const points = and(when, item.when, includes(this.world.scene.binders, listOf(value), id));
        const rest = isList(value) ? filtered(value, (other) => not(equal(other, id))) : EMPTY;
        if (field.parent) this.remove(holder, item.value, points);
        else this.world = this.world.with(holder, item.value, [[field.name, rest]], points);
      }
    }
  }

  #require(when: Term, condition: Term): void {
    this.conditions.push(implies(when, condition));
  }

  #deeper(when: Term, work: () => void): void {
    if (when === FALSE) return;
    this.#depth += 1;
    if (this.#depth > MOST_DEPTH || this.#steps++ > MOST_STEPS) this.#require(when, FALSE);
    else work();
    this.#depth -= 1;
  }

  #runRow(entity: Entity, id: Term, row: Transition, when: Term, variables: Names): void {
    this.#deeper(when, () => {
      const { scene } = this.world;
      const values: Names = new Map();
      if (row.to !== undefined)
        values.set("state", present(scene.codes.text(row.to))).set("state_since", present(scene.now));
      for (const field of entity.fields.values()) {
        if (field.origin.kind === "serial" && field.origin.on === row.action)
          values.set(field.name, newSerial(this.world, entity, field));
      }
      this.world = this.world.with(entity, id, values, when);
      this.#runAll(row.effects, when, variables.set(THIS, present(id)));
    });
  }

  #runAll(effects: readonly Effect[], when: Term, outer: Names): void {
    const names = new Map(outer);
    for (const effect of effects) this.#runOne(effect, when, names);
  }

  #runOne(effect: Effect, when: Term, names: Names): void {
    const { world } = this;
    const inputsOf = (entity: Entity, values: readonly Assignment[]): Input[] =>
      values.map(({ field, value }) => ({
        field: fieldNamed(entity, field),
        given: TRUE,
        value: world.value(value, undefined, names),
      }));
    switch (effect.kind) {
      case "call":
        return;
      case "let":
        names.set(effect.name, world.value(effect.value, undefined, names));
        return;
      case "for":
        this.#repeat(effect, when, names);
        return;
      case "create": {
        const entity = entityNamed(world.model, effect.entity);
        const draft = newDraft(world, entity, inputsOf(entity, effect.values));
        this.admit(entity, draft, when);
        if (effect.as !== undefined) names.set(effect.as, present(draft.id));
        return;
      }
      default: {
        const entity = entityNamed(world.model, entityOf(effect.record.type));
        const { empty, value: id } = scalarOf(world.value(effect.record, undefined, names));
        const runs = and(when, not(empty), world.exists(entity, id));
        if (effect.kind === "set") this.#set(entity, id, inputsOf(entity, [effect]), runs);
        else if (effect.kind === "do") this.#act(entity, id, effect, runs, names);
        else this.remove(entity, id, runs);
      }
    }
  }

  #repeat({ items, variable, body }: Effect & { kind: "for" }, when: Term, names: Names): void {
    const listed = listOf(this.world.value(items, undefined, names)).filter(isItem);
    const { binders } = this.world.scene;
    for (const [index, item] of listed.entries()) {
      const met = entityOf(items.type) === undefined ? FALSE : includes(binders, listed.slice(0, index), item.value);
      const runs = and(when, item.when, not(met));
      this.#deeper(runs, () => this.#runAll(body, runs, new Map(names).set(variable, present(item.value))));
    }
  }

  #set(entity: Entity, id: Term, inputs: readonly Input[], when: Term): void {
    const before = this.world;
    this.world = assigned(before, entity, id, inputs, when);
    this.#require(when, withinLimits(before, this.world, entity, id, inputs));
  }

  #act(entity: Entity, id: Term, { action, values }: Effect & { kind: "do" }, when: Term, names: Names): void {
    const { world } = this;
    const answersTo = (row: Transition): Input[] =>
      row.asks.flatMap(({ field }) =>
        values
          .filter((one) => one.field === field.name)
          .map(({ value }) => ({ field, given: TRUE, value: world.value(value, undefined, names) })),
      );
    const rows = firstFitting(rowsOf(entity, action), (row) => {
      const asked = answered(world, entity, id, row, answersTo(row));
      return and(world.inState(entity, id, row.from), conditionsHold(asked.world, row, id, asked.variables));
    });
    this.#require(when, or(...rows.map((taken) => taken.when)));
    this.take(
      entity,
      id,
      rows.map((taken) => ({ row: taken.row, when: and(when, taken.when) })),
      answersTo,
    );
  }
}
