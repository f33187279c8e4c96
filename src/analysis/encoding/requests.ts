import { type Operation, USER } from "../../expr/tree.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Grant } from "../../model/permissions.ts";
import { allEffects } from "../../model/walk.ts";
import type { Ask, Transition } from "../../model/workflow.ts";
import { and, FALSE, implies, not, or, type Term, TRUE } from "../logic/term.ts";
import { rowsOf } from "../usage/transitions.ts";
import { Effects } from "./effects.ts";
import {
  answered,
  assigned,
  conditionsHold,
  draftWithinLimits,
  firstFitting,
  fitsWith,
  type Input,
  mayTake,
  newDraft,
  reactions,
  targetsAreReadable,
  withinLimits,
} from "./steps.ts";
import { isEmpty, isList, present, same } from "./symbolic.ts";
import type { World } from "./world.ts";

/** Any request of one kind by the world's caller, with whatever values. It follows src/engine/write/perform.ts. */
export interface Request {
  /** An operation, or an action's name. */
  readonly verb: string;
  readonly entity: Entity;
  readonly record: Term;
  /** The record before the request, or for `create` with its defaults and first state. */
  readonly world: World;
  readonly inputs: readonly Input[];
  /** The request passes every test that comes before its effects and the rules. */
  readonly permitted: Term;
  /** The grants, or the action's rows, that let it through. */
  ways(field?: string): Way[];
  /** Whether the request reads or sets this field. Without a field, whether it does anything at all. */
  touches(field?: string): Term;
  /** Like `permitted`, but it does not ask whether the values are valid, nor about the other fields. */
  admits(field?: string): Term;
  /** What the request then does. Any `effects` that it is given must start from the world that it was made in. */
  carryOut(effects?: Effects): Effects;
}

export interface Way {
  readonly line: number;
  readonly when: Term;
  /** The part of `when` that is worth telling. */
  readonly reason: Term;
  readonly row?: Transition;
}

/** `fields` are those that a `create` or `update` may try to set. By default, those that some grant lets through. */
export function requestFor(world: World, entity: Entity, verb: string, fields = writableFields(entity, verb)): Request {
  if (verb === "create") return creating(world, entity, fields);
  return requestOn(world, entity, world.context.record({ name: world.layout.table(entity.name) }), verb, fields);
}

/** Any request but `create`, on a given record. */
export function requestOn(world: World, entity: Entity, record: Term, verb: string, fields: readonly Field[]): Request {
  if (verb === "read" || verb === "delete") return readingOrDeleting(world, entity, record, verb);
  return verb === "update" ? updating(world, entity, record, fields) : acting(world, entity, record, verb);
}

/** Where its effects have a `refuse`, they guard the request as a `When` does, and must go through. */
export const passesEffects = memoize((request: Request): Term => {
  const effects = hasRefusals(request.world.model) ? request.carryOut() : undefined;
  return effects?.mayRefuse ? and(...effects.conditions) : TRUE;
});

const hasRefusals = memoize((model: Model) => allEffects(model).some(({ kind }) => kind === "refuse"));

export const writableFields = (entity: Entity, verb: string): Field[] =>
  [...entity.fields.values()].filter(
    ({ name }) => verb !== "read" && entity.grants.some((grant) => grant.operation === verb && grant.fields.has(name)),
  );

const anyWay = (ways: readonly Way[]): Term => or(...ways.map(({ when }) => when));

function grantWays(entity: Entity, operation: Operation, holds: (grant: Grant) => Term): (field?: string) => Way[] {
  const grants = entity.grants
    .filter((grant) => grant.operation === operation)
    .map((grant) => ({ grant, when: holds(grant) }));
  return (field) =>
    grants
      .filter(({ grant }) => field === undefined || grant.fields.has(field))
      .map(({ grant, when }) => ({ line: grant.line, when, reason: when }));
}

/** A value that the caller may send for a field, or for a question whose answer is not `stored`. */
export function inputFor(world: World, entity: Entity, field: Field, stored = true): Input {
  const { context, layout } = world;
  const type = layout.type(field.type);
  const column = stored
    ? layout.column(entity, field)
    : { key: `${field.name} ${JSON.stringify(type)}`, type, format: field.format };
  const value = context.store.read({
    ...column,
    key: `input ${column.key}`,
    neverEmpty: field.type.kind === "boolean",
    isLate: context.followsOutcome,
  });
  return {
    field,
    given: context.choose(`given ${stored ? column.key : field.name}`, { sort: "Bool" }),
    value: stored ? layout.seen(context, entity, field, value) : value,
  };
}

const inputNamed = (inputs: readonly Input[], name: string | undefined): Input[] =>
  inputs.filter(({ field }) => name === undefined || field.name === name);

/** Giving a field the value that it has is no change. */
function changes(world: World, entity: Entity, record: Term, { field, given, value }: Input): Term {
  if (isList(value) && world.context.size === undefined) return given;
  return and(given, not(same(world.context.binders, world.field(entity, record, field.name), value)));
}

function creating(before: World, entity: Entity, fields: readonly Field[]): Request {
  const { binders, size } = before.context;
  const inputs = fields.map((field) => inputFor(before, entity, field));
  const draft = newDraft(before, entity, inputs);
  const { id: record, world } = draft;
  const ways = grantWays(entity, "create", (grant) => world.rights.granted(grant, record));
  const admits = (field?: string): Term => and(draft.accepted, anyWay(ways(field)));

  // A part that is sent with its parent needs no sight of it.
  const sight = (input: Input): Term =>
    input.field.parent && size === undefined ? TRUE : targetsAreReadable(before, input);
  // An account may be opened by a way in that cannot ask for its required fields.
  const isChecked = size !== undefined || entity.name !== USER;
  const needed = [...entity.fields.values()].filter(
    (field) => isChecked && field.required && field.origin.kind === "input" && !field.system && !field.hidden,
  );
  const permitted = and(
    admits(),
    ...inputs.map((input) => implies(input.given, and(anyWay(ways(input.field.name)), sight(input)))),
    ...needed.map(({ name }) => not(isEmpty(binders, world.field(entity, record, name)))),
    draftWithinLimits(entity, draft),
  );
  const touches = (field?: string): Term =>
    field === undefined ? TRUE : or(...inputNamed(inputs, field).map(({ given }) => given));
  const carryOut = (effects = new Effects(before)): Effects => effects.admit(entity, draft, inputs, TRUE);
  return { verb: "create", entity, record, world, inputs, permitted, ways, touches, admits, carryOut };
}

function updating(world: World, entity: Entity, record: Term, fields: readonly Field[]): Request {
  const { binders } = world.context;
  const inputs = fields.map((field) => inputFor(world, entity, field));
  const after = assigned(world, entity, record, inputs);
  const ways = grantWays(entity, "update", (grant) =>
    and(world.rights.granted(grant, record), after.rights.granted(grant, record)),
  );
  const { rows, refused } = reactions(after, entity, record, "update");
  const admits = (field?: string): Term =>
    and(world.rights.can("read", entity, record), not(refused), anyWay(ways(field)));

  const isValid = (input: Input): Term =>
    and(
      anyWay(ways(input.field.name)),
      changes(world, entity, record, input),
      targetsAreReadable(world, input, { entity, id: record }),
      input.field.required ? not(isEmpty(binders, input.value)) : TRUE,
    );
  const touches = (field?: string): Term => or(...inputNamed(inputs, field).map(({ given }) => given));
  const permitted = and(
    admits(),
    touches(),
    ...inputs.map((input) => implies(input.given, isValid(input))),
    withinLimits(world, after, entity, record, inputs),
  );
  const carryOut = (effects = new Effects(world)): Effects => effects.update(entity, record, inputs, rows);
  return { verb: "update", entity, record, world, inputs, permitted, ways, touches, admits, carryOut };
}

function readingOrDeleting(world: World, entity: Entity, record: Term, verb: "read" | "delete"): Request {
  const ways = grantWays(entity, verb, (grant) => world.rights.granted(grant, record));
  const base = { verb, entity, record, world, inputs: [] };
  if (verb === "read") {
    const admits = (field?: string): Term => anyWay(ways(field));
    return { ...base, permitted: admits(), ways, touches: admits, admits, carryOut: () => new Effects(world) };
  }
  const { refused } = reactions(world, entity, record, verb);
  const permitted = and(world.rights.can("read", entity, record), not(refused), anyWay(ways()));
  const carryOut = (effects = new Effects(world)): Effects => effects.remove(entity, record, TRUE);
  return { ...base, permitted, ways: () => ways(), touches: () => TRUE, admits: () => permitted, carryOut };
}

function acting(world: World, entity: Entity, record: Term, verb: string): Request {
  const { binders } = world.context;
  const rows = rowsOf(entity, verb);
  const inputOf = ({ field, stored }: Ask): Input => inputFor(world, entity, field, stored);
  const inputs = [
    ...new Map(rows.flatMap(({ asks }) => asks.map(inputOf)).map((input) => [input.given, input])).values(),
  ];
  // An answer that is refused is left out while `When` is tried.
  const answersTo = (row: Transition): Input[] =>
    row.asks.map(inputOf).map((input) => ({
      ...input,
      given: and(input.given, targetsAreReadable(world, input, { entity, id: record })),
    }));

  const reasonFor = (row: Transition): Term => {
    const asked = answered(world, entity, record, row, answersTo(row));
    return and(mayTake(world, row, record), conditionsHold(asked.world, row, record, asked.variables));
  };
  const taken = firstFitting(rows, (row) => and(world.inState(entity, record, row.from), reasonFor(row)));
  const stores = ({ asks }: Transition, name: string): boolean =>
    asks.some(({ field, stored }) => stored && field.name === name);
  const ways = (field?: string): Way[] =>
    taken
      .filter(({ row }) => field === undefined || stores(row, field))
      .map(({ row, when }) => ({ line: row.line, when, reason: reasonFor(row), row }));
  const admits = (field?: string): Term => and(world.rights.can("read", entity, record), anyWay(ways(field)));

  const isAnswered = (row: Transition): Term => {
    const own = new Set(row.asks.map((ask) => inputOf(ask).given));
    const after = answered(world, entity, record, row, row.asks.map(inputOf)).world;
    return and(
      ...inputs.map(({ given }) => (own.has(given) ? TRUE : not(given))),
      ...row.asks.map((ask) => {
        const input = inputOf(ask);
        return and(
          implies(input.given, targetsAreReadable(world, input, { entity, id: record })),
          ask.required ? and(input.given, not(isEmpty(binders, input.value))) : TRUE,
          withinLimits(world, ask.stored ? after : world, entity, record, [input], ask.stored),
        );
      }),
    );
  };
  const permitted = and(admits(), ...taken.map(({ row, when }) => implies(when, isAnswered(row))));
  const touches = (name?: string): Term => {
    if (name === undefined) return TRUE;
    const field = entity.fields.get(name);
    return field ? and(anyWay(ways(name)), changes(world, entity, record, inputFor(world, entity, field))) : FALSE;
  };
  const carryOut = (effects = new Effects(world)): Effects => effects.take(entity, record, taken, answersTo);
  return { verb, entity, record, world, inputs, permitted, ways, touches, admits, carryOut };
}

/** Whether the row's `From` and `When` hold, for some answers to what it asks. */
export function fits(world: World, entity: Entity, record: Term, row: Transition): Term {
  if (row.action === "create" && row.to !== undefined) {
    const state = present(world.context.codes.text(row.to));
    return conditionsHold(world.with(entity, record, [["state", state]]), row, record);
  }
  const answers = row.asks.map(({ field, stored }) => inputFor(world, entity, field, stored));
  return fitsWith(world, entity, record, row, answers);
}
