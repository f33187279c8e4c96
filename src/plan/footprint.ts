import type { Expr } from "../expr/tree.ts";
import { entityOf } from "../expr/type.ts";
import type { Entity } from "../model/entity.ts";
import { type Field, serialOf } from "../model/field.ts";
import { fieldsForgottenBy } from "../model/forgetting.ts";
import { entityNamed, fieldNamed, memoize } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import { reachesOf } from "../model/reach.ts";
import type { Effect, Transition } from "../model/workflow.ts";
import { pointersTo } from "./references.ts";
import { rowsOf, serialsOn } from "./transitions.ts";

/** What some step of a write may alter, on whichever records. */
export interface Footprint {
  /** The fields that it may set on records that exist. */
  readonly changed: ReadonlySet<Field>;
  /** The fields that it may give their first value, on new records. */
  readonly initial: ReadonlySet<Field>;
  /** The entities that may gain or lose records. */
  readonly listed: ReadonlySet<string>;
  /** The rows that it may take, directly or through other rows. */
  readonly rows: ReadonlySet<Transition>;
}

export const NO_FOOTPRINT: Footprint = { changed: new Set(), initial: new Set(), listed: new Set(), rows: new Set() };

export class FootprintBuilder implements Footprint {
  readonly changed = new Set<Field>();
  readonly initial = new Set<Field>();
  readonly listed = new Set<string>();
  readonly rows = new Set<Transition>();
  readonly deleted = new Set<Entity>();
  readonly #model: Model;

  constructor(model: Model) {
    this.#model = model;
  }

  add(other: Footprint): this {
    for (const field of other.changed) this.changed.add(field);
    for (const field of other.initial) this.initial.add(field);
    for (const entity of other.listed) this.listed.add(entity);
    for (const row of other.rows) this.rows.add(row);
    return this;
  }

  addChanges(fields: readonly Field[]): this {
    for (const field of fields) this.changed.add(field);
    return this;
  }

  addAction(entity: Entity, action: string): this {
    return this.addRows(entity, rowsOf(entity, action));
  }

  addRows(entity: Entity, rows: readonly Transition[]): this {
    for (const row of rows) {
      if (this.rows.has(row)) continue;
      const { action } = row;
      this.rows.add(row);
      const fields = action === "create" ? this.initial : this.changed;
      for (const { field, stored } of row.asks) if (stored) fields.add(fieldNamed(entity, field.name));
      if (row.to !== undefined) fields.add(fieldNamed(entity, "state")).add(fieldNamed(entity, "state_since"));
      for (const field of serialsOn(entity, action)) fields.add(field);
      this.addEffects(row.effects);
    }
    return this;
  }

  addEffects(effects: readonly Effect[]): this {
    for (const effect of effects) this.#addEffect(effect);
    return this;
  }

  addCreation(entity: Entity): this {
    this.listed.add(entity.name);
    for (const field of entity.fields.values()) this.initial.add(field);
    return this.addAction(entity, "create");
  }

  addDeletion(entity: Entity): this {
    if (this.deleted.has(entity)) return this;
    this.deleted.add(entity);
    this.listed.add(entity.name);
    for (const { entity: holder, field } of pointersTo(this.#model).get(entity.name) ?? []) {
      if (field.parent) this.addDeletion(holder);
      else if (field.clearOnDelete) this.changed.add(field);
    }
    return this.addAction(entity, "delete");
  }

  #addEffect(effect: Effect): unknown {
    const model = this.#model;
    switch (effect.kind) {
      case "let":
      case "call":
      case "refuse":
        return this;
      case "set":
      case "renew":
        return this.changed.add(fieldNamed(entityNamed(model, entityOf(effect.record.type)), effect.field));
      case "forget":
        return this.addChanges(fieldsForgottenBy(model, effect));
      case "create":
      case "find":
        return this.addCreation(entityNamed(model, effect.entity));
      case "delete":
        return this.addDeletion(entityNamed(model, entityOf(effect.record.type)));
      case "do":
        return this.addAction(entityNamed(model, entityOf(effect.record.type)), effect.action);
      case "for":
        return this.addEffects(effect.body);
      case "if":
        return this.addEffects(effect.body).addEffects(effect.otherwise);
      default:
        return effect satisfies never;
    }
  }
}

/**
 * What depends on the values that each of these effects reads. For an `if` that is both branches, since what is left
 * unwritten tells as much as what is written. A `let` or a `find` passes its own on to those after it.
 */
export const footprintsOfEffects = memoize((model: Model) =>
  memoize((effects: readonly Effect[]): readonly { effect: Effect; footprint: Footprint }[] =>
    effects.map((effect, index) => ({
      effect,
      footprint: new FootprintBuilder(model).addEffects(
        effect.kind === "let" || effect.kind === "find" ? effects.slice(index) : [effect],
      ),
    })),
  ),
);

/** What depends on whether this row is the one of its action that is taken. */
export const footprintOfChoice = (model: Model, entity: Entity, row: Transition): Footprint =>
  choices(model)(entity)(row);

const choices = memoize((model: Model) =>
  memoize((entity: Entity) =>
    memoize(({ action }: Transition): Footprint => new FootprintBuilder(model).addAction(entity, action)),
  ),
);

/** What depends on a field's default, or on the text around its serial. */
export const footprintOfField = memoize((field: Field): Footprint => {
  const isLater = serialOf(field)?.on !== undefined;
  const own = new Set([field]);
  return { ...NO_FOOTPRINT, initial: own, ...(isLater && { changed: own }) };
});

/** Whether the expression may have another value afterwards, for a record that existed before. */
export function alters(model: Model, footprint: Footprint, expr: Expr): boolean {
  return reachesOf(model, expr).some(({ entity: name, steps, fields }) => {
    const last = steps.at(-1);
    if (last !== undefined && last.kind !== "forward" && footprint.listed.has(name)) return true;
    const entity = entityNamed(model, name);
    return [...fields].some((fieldName) => {
      const field = fieldNamed(entity, fieldName);
      if (field.origin.kind === "computed") return alters(model, footprint, field.origin.expr);
      const isStamp = field.origin.kind === "builtIn" && (fieldName === "version" || fieldName === "updated_at");
      return isStamp
        ? [...entity.fields.values()].some((one) => footprint.changed.has(one))
        : footprint.changed.has(field);
    });
  });
}
