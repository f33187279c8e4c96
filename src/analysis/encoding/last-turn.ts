import type { Entity } from "../../model/entity.ts";
import { memoize } from "../../model/lookup.ts";
import { apply, atMost, declare, implies, ite, substituted, type Term } from "../logic/term.ts";
import { type Alteration, among, reachesAny } from "./alterations.ts";
import { either, isItem, isList, type List, type Symbolic } from "./symbolic.ts";
import type { Base, World } from "./world.ts";

/** Any one turn of a loop. Whatever is free in it is a function of `turn`, so it stands for each. */
export interface Turn {
  readonly turn: Term;
  /** The kind of thing that `turn` is. */
  readonly kind: string;
  readonly runs: Term;
  readonly end: World;
  readonly alterations: readonly Alteration[];
}

/** What a whole loop does. */
export interface LoopOutcome {
  readonly base: Base;
  readonly alterations: Alteration[];
  /** What else is known, of any turn. */
  readonly conditions: Term[];
}

/**
 * A loop leaves each record as the last turn that altered it did, or else as it was. Where every turn alters only its own
 * record, that turn is known. `possible` is all that any turn can do.
 */
export function afterLoop(before: World, possible: readonly Alteration[], any: Turn): LoopOutcome {
  const { context } = before;
  const { turns } = context;
  const { turn, kind, runs, end } = any;
  const changesTo = (all: readonly Alteration[], entity: Entity): Alteration[] =>
    all.filter((one) => one.entity === entity && one.kind !== "call");
  const altered = new Set(possible.filter((one) => one.kind !== "call").map(({ entity }) => entity));
  const isOwn = memoize((entity: Entity) => changesTo(possible, entity).every(({ record }) => record === turn));
  const someTurn = (): ((record: Term) => Term) => {
    const unknown = declare({ sort: "Int", yields: kind });
    return (record) => apply(unknown, record, ...turns);
  };
  const lastTurnFor = memoize((entity: Entity) => (isOwn(entity) ? (record: Term): Term => record : someTurn()));
  const inTurn = memoize((other: Term) => new Map([[turn, other]]));

  /** How the record's last turn calls it, what becomes of a term of that turn, and whether there is such a turn. */
  const lastTurnOf = (entity: Entity, record: Term) => {
    const then = (term: Term): Term => substituted(term, inTurn(lastTurnFor(entity)(record)));
    const happens = then(isOwn(entity) ? runs : reachesAny(changesTo(any.alterations, entity), record));
    return { subject: isOwn(entity) ? turn : record, then, happens };
  };
  const isCreated = (entity: Entity): boolean => among(possible, entity, "create").length > 0;
  const isDeleted = (entity: Entity): boolean => among(possible, entity, "delete").length > 0;
  const lastIds = new Map([...altered].filter(isCreated).map((one) => [one, context.atLeast(before.lastId(one))]));

  const base: Base = {
    world: before,
    field(entity, record, field) {
      const known = before.field(entity, record, field.name);
      if (!isCreated(entity) && among(possible, entity, "set", field).length === 0) return known;
      const { subject, then, happens } = lastTurnOf(entity, record);
      return either(happens, mapped(end.field(entity, subject, field.name), then), known);
    },
    exists(entity, record) {
      const known = before.exists(entity, record);
      if (!isCreated(entity) && !isDeleted(entity)) return known;
      const { subject, then, happens } = lastTurnOf(entity, record);
      return ite(happens, then(end.exists(entity, subject)), known);
    },
    lastId: (entity) => lastIds.get(entity) ?? before.lastId(entity),
    hasLost: (entity) => before.hasLost(entity) || isDeleted(entity),
  };

  const asking = memoize((_: Alteration) => someTurn());
  const alterations = possible.map((one): Alteration => {
    const { entity, call } = one;
    const calls = any.alterations.filter((other) => other.call !== undefined && other.call === call);
    const reaches = (record: Term): Term =>
      call === undefined
        ? lastTurnOf(entity, record).happens
        : substituted(reachesAny(calls, record), inTurn(asking(one)(record)));
    return { ...one, record: undefined, reaches };
  });
  const conditions = [
    ...[...lastIds].map(([entity, last]) => implies(runs, atMost(end.lastId(entity), last))),
    // What any turn alters has a last turn that does.
    ...any.alterations.flatMap(({ entity, kind, record, reaches }) =>
      kind === "call" || record === undefined || isOwn(entity) || !altered.has(entity)
        ? []
        : implies(reaches(record), hasLastTurn(entity, record)),
    ),
  ];
  return { base, alterations, conditions };

  /** The record is a term of the turn at hand, so it must not move with it to the last one. */
  function hasLastTurn(entity: Entity, record: Term): Term {
    const standIn = apply(declare({ sort: "Int" }));
    return substituted(lastTurnOf(entity, standIn).happens, new Map([[standIn, record]]));
  }
}

function mapped(value: Symbolic, change: (term: Term) => Term): Symbolic {
  return isList(value) ? mappedList(value, change) : { empty: change(value.empty), value: change(value.value) };
}

const mappedList = (list: List, change: (term: Term) => Term): List =>
  list.map((part) => {
    if (isItem(part)) return { when: change(part.when), value: change(part.value) };
    const { kind, when, each } = part;
    return { kind, when: (thing) => change(when(thing)), each: each && ((thing) => mappedList(each(thing), change)) };
  });
