import { itemType, type Type } from "../../expr/type.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { memoize } from "../../model/lookup.ts";
import type { Context } from "../encoding/context.ts";
import { constantOf } from "../encoding/expression.ts";
import { either, includes, isList, type Symbolic } from "../encoding/symbolic.ts";
import type { Base, World } from "../encoding/world.ts";
import { and, equal, FALSE, integer, ite, or, type Term } from "../logic/term.ts";

export const emptyDatabase = (context: Context): Base => ({
  field: (_entity, _record, { type }) => constantOf(context, type, null),
  exists: () => FALSE,
  lastId: () => integer(0),
  hasLost: () => false,
});

/** The data once one of the ways has been chosen, or none. It is worked out only for the fields that are read. */
export function afterOneOf(start: World, ways: readonly { readonly chosen: Term; readonly end: World }[]): Base {
  const { context } = start;
  const slotsOf = (entity: Entity): Term[] => context.store.slots(entity.name);
  const merged = (read: (world: World) => Term): Term => {
    const before = read(start);
    return ways.reduce((rest, { chosen, end }) => (read(end) === before ? rest : ite(chosen, read(end), rest)), before);
  };
  const stored = memoize((field: Field) => {
    const known = new Map<Term, Symbolic>();
    return (entity: Entity, slot: Term): Symbolic => {
      const before = start.field(entity, slot, field.name);
      const choose = (rest: Symbolic, { chosen, end }: (typeof ways)[number]): Symbolic => {
        const value = end.field(entity, slot, field.name);
        return value === before ? rest : either(chosen, value, rest);
      };
      const value = known.get(slot) ?? plain(context, field.type, ways.reduce(choose, before));
      known.set(slot, value);
      return value;
    };
  });
  const lives = memoize((entity: Entity) => memoize((slot: Term) => merged((world) => world.exists(entity, slot))));
  return {
    field(entity, record, field) {
      if (slotsOf(entity).includes(record)) return stored(field)(entity, record);
      const value = slotsOf(entity).reduce(
        (rest, slot) => either(isValue(record, slot), stored(field)(entity, slot), rest),
        constantOf(context, field.type, null),
      );
      return plain(context, field.type, value);
    },
    exists: (entity, record) => or(...slotsOf(entity).map((slot) => and(isValue(record, slot), lives(entity)(slot)))),
    lastId: memoize((entity) =>
      oneOf(
        merged((world) => world.lastId(entity)),
        [integer(0), ...slotsOf(entity)],
      ),
    ),
    hasLost: () => true,
  };
}

/** Where a type has few values, each gets a condition of its own. A state that no step has led to is then seen to be none. */
function plain(context: Context, type: Type, value: Symbolic): Symbolic {
  const values = fewValuesOf(context, itemType(type));
  if (values === undefined) return value;
  if (!isList(value)) return { empty: value.empty, value: oneOf(value.value, values) };
  return values
    .map((one) => ({ value: one, when: includes(context.binders, value, one) }))
    .filter(({ when }) => when !== FALSE);
}

function fewValuesOf({ codes, store }: Context, type: Type): Term[] | undefined {
  if (type.kind === "boolean") return [integer(0), integer(1)];
  if (type.kind === "choice") return type.options.map((option) => codes.text(option));
  return type.kind === "record" ? store.slots(type.entity) : undefined;
}

function oneOf(term: Term, values: readonly Term[]): Term {
  const possible = values.filter((value) => isValue(term, value) !== FALSE);
  return possible
    .slice(0, -1)
    .reduceRight((rest, value) => ite(isValue(term, value), value, rest), possible.at(-1) ?? integer(0));
}

const valueTests = memoize((constant: Term) =>
  memoize((term: Term): Term => {
    const [condition, whenTrue, whenFalse] = term.operator === "ite" ? term.args : [];
    if (!condition || !whenTrue || !whenFalse) return equal(term, constant);
    return ite(condition, isValue(whenTrue, constant), isValue(whenFalse, constant));
  }),
);

/** `equal`, taken into each branch. */
const isValue = (term: Term, constant: Term): Term => valueTests(constant)(term);
