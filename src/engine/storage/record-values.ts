import { emptyValue, sameValue, type Value } from "../../expr/value.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { storedFields } from "../../model/storage.ts";

type Slot = Pick<Field, "name" | "type">;

/** Where an entity's records have their values: one place for each stored field but `id`. */
export class Slots {
  readonly fields: readonly Slot[];
  readonly namesWithId: readonly string[];
  readonly positions: ReadonlyMap<string, number>;
  /** A record of which nothing is known. */
  readonly empty: RecordValues;

  constructor(fields: readonly Slot[]) {
    this.fields = fields;
    this.namesWithId = ["id", ...fields.map(({ name }) => name)];
    this.positions = new Map(fields.map(({ name }, at) => [name, at]));
    this.empty = new RecordValues(
      this,
      fields.map(({ type }) => emptyValue(type)),
    );
  }

  positionOf(name: string): number {
    const position = this.positions.get(name);
    if (position === undefined) throw new Error(`${name} is not a stored field`);
    return position;
  }
}

export const slotsOf = (model: Model, entity: Entity): Slots => slotsIn(model)(entity);

const slotsIn = memoize((model: Model) =>
  memoize((entity: Entity) => new Slots(storedFields(model, entity).filter(({ name }) => name !== "id"))),
);

/**
 * A record's stored fields at one moment. A change makes a new one, so an earlier one can be kept. Each default, serial
 * and formula of a write is such a change, so the values lie in an array, which is far quicker to copy than a map.
 */
export class RecordValues implements ReadonlyMap<string, Value> {
  readonly slots: Slots;
  readonly #values: readonly Value[];

  constructor(slots: Slots, values: readonly Value[]) {
    this.slots = slots;
    this.#values = values;
  }

  get(name: string): Value | undefined {
    const position = this.slots.positions.get(name);
    return position === undefined ? undefined : this.#values[position];
  }

  with(changes: ReadonlyMap<string, Value>): RecordValues {
    const values = this.#values.slice();
    changes.forEach((value, name) => {
      values[this.slots.positionOf(name)] = value;
    });
    return new RecordValues(this.slots, values);
  }

  withField(name: string, value: Value): RecordValues {
    return new RecordValues(this.slots, this.#values.with(this.slots.positionOf(name), value));
  }

  /** The fields in which another moment of the record differs. */
  differences(other: RecordValues): string[] {
    const names: string[] = [];
    this.slots.fields.forEach(({ name }, at) => {
      if (!sameValue(this.#values[at] ?? null, other.#values[at] ?? null)) names.push(name);
    });
    return names;
  }

  /** Of all its texts. */
  get characters(): number {
    return this.#values.reduce<number>((sum, value) => (typeof value === "string" ? sum + value.length : sum), 0);
  }

  // The rest of a map

  get size(): number {
    return this.#values.length;
  }

  has(name: string): boolean {
    return this.slots.positions.has(name);
  }

  keys(): MapIterator<string> {
    return this.slots.positions.keys();
  }

  values(): MapIterator<Value> {
    return this.#values.values();
  }

  entries(): MapIterator<[string, Value]> {
    return this.slots.fields.map(({ name }, at): [string, Value] => [name, this.#values[at] ?? null]).values();
  }

  [Symbol.iterator](): MapIterator<[string, Value]> {
    return this.entries();
  }

  forEach(visit: (value: Value, name: string, all: this) => void): void {
    for (const [name, value] of this) visit(value, name, this);
  }
}
