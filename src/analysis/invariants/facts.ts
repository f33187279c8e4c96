import { call, node } from "../../expr/build.ts";
import { type Expr, THIS, USER } from "../../expr/tree.ts";
import { dateType, datetimeType } from "../../expr/type.ts";
import { freeVariables, nodesOf, someNode } from "../../expr/walk.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, fieldNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Invariant } from "../../model/permissions.ts";
import type { Alteration } from "../encoding/alterations.ts";
import { EMPTY } from "../encoding/symbolic.ts";
import type { World } from "../encoding/world.ts";
import { FALSE, not, type Term } from "../logic/term.ts";
import { fieldsRead } from "../usage/dependencies.ts";

/** Something that may hold of every record of an entity. */
export interface Fact extends Inputs {
  readonly entity: Entity;
  /** It is about the records for which this call has ever been asked. */
  readonly call?: string;
  /** A guess speaks only of the records for which this holds. */
  readonly premise?: (moment: Moment, record: Term) => Term;
  holds(moment: Moment, record: Term): Term;
  /** The one field that it is about, if it is worth saying only of records of which that is read. */
  readonly cue?: Field;
}

/** All that something's value depends on. An entity's `id` stands for which records it has. */
export interface Inputs {
  readonly reads: ReadonlyMap<Field, Entity>;
  readonly readsClock: boolean;
  readonly hasQueries: boolean;
}

/** The data at some point of a transaction. */
export class Moment {
  /** With the transaction's caller, as rules see it. */
  readonly actual: World;
  /** Without one, so that it has the caller's roles as they are now. */
  readonly world: World;
  readonly wasAsked: (call: string, record: Term) => Term;
  readonly #tests = memoize((expr: Expr) => memoize((record: Term) => this.world.holds(expr, record)));

  constructor(world: World, wasAsked: Moment["wasAsked"] = () => FALSE) {
    this.actual = world;
    this.world = world.seenBy(EMPTY);
    this.wasAsked = wasAsked;
  }

  test(condition: Expr, record: Term): Term {
    return this.#tests(condition)(record);
  }
}

export const NOW = node(datetimeType, { kind: "now" });
export const TODAY = call(dateType, "dateOf", NOW);

const PASSING: ReadonlySet<Expr["kind"]> = new Set(["me", "can", "holds", "old", "changed", "random"]);

/** It can be asked of a stored record, outside any request. */
export const isLasting = (expr: Expr): boolean =>
  !someNode(expr, ({ kind }) => PASSING.has(kind)) && [...freeVariables(expr)].every((name) => name === THIS);

const inputsOfOne = memoize((model: Model) =>
  memoize((expr: Expr): Inputs => {
    const reads = fieldsRead(model, [expr], true);
    const formulas = [...reads.keys()].flatMap(({ origin }) => (origin.kind === "computed" ? [origin.expr] : []));
    const kinds = new Set([expr, ...formulas].flatMap(nodesOf).map(({ kind }) => kind));
    const users = entityNamed(model, USER);
    if (kinds.has("hasRole")) reads.set(fieldNamed(users, "roles"), users);
    return { reads, readsClock: kinds.has("now"), hasQueries: kinds.has("query") || kinds.has("chain") };
  }),
);

export function inputsOf(model: Model, exprs: readonly Expr[]): Inputs {
  const all = exprs.map(inputsOfOne(model));
  return {
    reads: new Map(all.flatMap(({ reads }) => [...reads])),
    hasQueries: all.some(({ hasQueries }) => hasQueries),
    readsClock: all.some(({ readsClock }) => readsClock),
  };
}

export function factOf(model: Model, { entity: name, where }: Invariant): Fact {
  const entity = entityNamed(model, name);
  return { entity, ...inputsOf(model, [where]), holds: (moment, record) => not(moment.test(where, record)) };
}

/**
 * Whether the alterations could make it untrue, as far as the text tells. Nothing points to a record before it is created
 * or after it is deleted, so a reference notices neither.
 */
export function isDisturbedBy(alterations: readonly Alteration[]): (fact: Fact) => boolean {
  const calls = new Set(alterations.map(({ call }) => call));
  const fields = new Set(
    alterations.flatMap(({ entity, kind, field }) => {
      if (kind === "call") return [];
      return field
        ? [field, fieldNamed(entity, "version"), fieldNamed(entity, "updated_at")]
        : fieldNamed(entity, "id");
    }),
  );
  const created = new Set(alterations.filter(({ kind }) => kind === "create").map(({ entity }) => entity));
  return ({ entity, call, reads }) =>
    created.has(entity) || (call !== undefined && calls.has(call)) || [...reads.keys()].some((one) => fields.has(one));
}
