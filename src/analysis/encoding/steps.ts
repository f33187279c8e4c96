import { USER } from "../../expr/tree.ts";
import { entityOf, type Type } from "../../expr/type.ts";
import { type Entity, TARGET } from "../../model/entity.ts";
import { type Field, isNumberedOn } from "../../model/field.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import { type Transition, takersOf } from "../../model/workflow.ts";
import { and, equal, FALSE, integer, not, or, plus, type Term, TRUE } from "../logic/term.ts";
import { rowsOf } from "../usage/transitions.ts";
import { constantOf } from "./expression.ts";
import { asStored } from "./stored-values.ts";
import { either, every, includes, isEmpty, listOf, present, type Symbolic, same, scalarOf } from "./symbolic.ts";
import type { Values, World } from "./world.ts";

// The steps that callers' requests and effects have in common. Each mirrors one in src/engine/write.

/** A value that a request or an effect may give. */
export interface Input {
  readonly field: Field;
  readonly given: Term;
  readonly value: Symbolic;
}

/** A row, and the condition under which it is the one. */
export interface Taken {
  readonly row: Transition;
  readonly when: Term;
}

export interface Draft {
  readonly id: Term;
  /** With its defaults and first state. It is not yet among its entity's records. */
  readonly world: World;
  readonly rows: readonly Taken[];
  /** There is no `create` row, or one holds. */
  readonly accepted: Term;
}

export const conditionsHold = (world: World, row: Transition, record: Term, variables?: Values): Term =>
  and(...row.when.map(({ expr }) => world.holds(expr, record, variables)));

/** Whether the caller is among those whom `Who` names. */
export const mayTake = (world: World, row: Transition, record: Term): Term =>
  or(...takersOf(row).map(({ role, where }) => and(world.rights.callerIs(role), world.holds(where, record))));

/** Of rows that are tried in order, each is taken where it fits and no earlier one does. */
export function firstFitting(rows: readonly Transition[], fits: (row: Transition) => Term): Taken[] {
  let passed = TRUE;
  return rows.map((row) => {
    const fit = fits(row);
    const when = and(passed, fit);
    passed = and(passed, not(fit));
    return { row, when };
  });
}

/** The world with the inputs in place, where `when` holds. */
export function assigned(world: World, entity: Entity, id: Term, inputs: readonly Input[], when: Term = TRUE): World {
  if (inputs.length === 0) return world;
  const next = inputs.reduce(
    (last, { field, given, value }) => last.with(entity, id, [[field.name, value]], and(when, given)),
    world,
  );
  const { context } = world;
  if (context.size === undefined) {
    // An earlier write of the request may have stamped the record, or this one may undo what that one did.
    const anyStamp = (name: string) => [name, present(context.choose(`new ${name}`, { sort: "Int" }))] as const;
    return next.with(entity, id, [anyStamp("version"), anyStamp("updated_at")], when);
  }
  if (world.drafts.some((draft) => draft.id === id)) return next;
  const changed = or(
    ...inputs.map(({ field }) =>
      not(same(context.binders, world.field(entity, id, field.name), next.field(entity, id, field.name))),
    ),
  );
  const version = plus(scalarOf(world.start.field(entity, id, "version")).value, integer(1));
  const stamps = { version: present(version), updated_at: present(context.now) };
  return next.with(entity, id, Object.entries(stamps), and(when, changed));
}

/** Whether each reference that the inputs add meets its field's condition. */
export function withinLimits(
  before: World,
  after: World,
  entity: Entity,
  id: Term,
  inputs: readonly Input[],
  stored = true,
): Term {
  const { binders } = after.context;
  return and(
    ...inputs.map(({ field, given, value }) => {
      if (field.limit === undefined) return TRUE;
      const had = stored ? listOf(before.field(entity, id, field.name)) : [];
      const fits = (target: Term): Term =>
        or(includes(binders, had, target), after.holds(field.limit, id, [[TARGET, present(target)]]));
      return or(not(given), every(binders, listOf(value), fits));
    }),
  );
}

/** A new record's references must meet their conditions, whether they were given or are defaults. */
export function draftWithinLimits(entity: Entity, { id, world }: Draft): Term {
  const limited = [...entity.fields.values()].filter(({ limit }) => limit !== undefined);
  const inputs = limited.map((field) => ({ field, given: TRUE, value: world.field(entity, id, field.name) }));
  return withinLimits(world, world, entity, id, inputs, false);
}

/** Whoever gave them, a new record's references lead to records that exist, or to itself. */
export function draftPointsToRecords(entity: Entity, { id, world }: Draft): Term {
  const pointers = [...entity.fields.values()].filter(({ origin, type }) => origin.kind === "input" && entityOf(type));
  return and(
    ...pointers.map(({ name, type }) => {
      const target = entityNamed(world.model, entityOf(type));
      return every(world.context.binders, listOf(world.field(entity, id, name)), (other) =>
        or(world.exists(target, other), target === entity ? equal(other, id) : FALSE),
      );
    }),
  );
}

/** A caller can point only to records that they may read, or leave in place those that they see there. */
export function targetsAreReadable(
  world: World,
  { field, value }: Input,
  current?: { entity: Entity; id: Term },
): Term {
  const target = entityOf(field.type);
  if (target === undefined) return TRUE;
  const { binders } = world.context;
  const entity = entityNamed(world.model, target);
  const kept = (id: Term): Term =>
    current?.entity.fields.has(field.name)
      ? and(
          world.rights.can("read", current.entity, current.id, field.name),
          includes(binders, listOf(world.field(current.entity, current.id, field.name)), id),
        )
      : FALSE;
  return every(binders, listOf(value), (id) =>
    or(kept(id), and(world.exists(entity, id), world.rights.can("read", entity, id))),
  );
}

/** The `update` or `delete` rows that run, and whether a failing condition with an `else` refuses the write. */
export function reactions(world: World, entity: Entity, id: Term, action: string): { rows: Taken[]; refused: Term } {
  const refusals: Term[] = [];
  const rows = rowsOf(entity, action).map((row) => {
    let when = world.inState(entity, id, row.from);
    for (const { expr, refusal } of row.when) {
      const holds = world.holds(expr, id);
      if (refusal) refusals.push(and(when, not(holds)));
      when = and(when, holds);
    }
    return { row, when };
  });
  return { rows, refused: or(...refusals) };
}

export function newDraft(before: World, entity: Entity, inputs: readonly Input[]): Draft {
  const { context } = before;
  const id = newId(before, entity);
  let world = before.withDraft(entity, id).with(entity, id, blankValues(before, entity, id));
  for (const { field, given, value } of inputs) {
    const stands = isNumberedOn(field, undefined) ? and(given, not(isEmpty(context.binders, value))) : given;
    world = world.with(entity, id, [[field.name, value]], stands);
  }
  for (const field of entity.fields.values()) {
    const given = inputs.find((input) => input.field === field)?.given ?? FALSE;
    const value = field.default && asStored(context, field, world.value(field.default, id));
    if (value) world = world.with(entity, id, [[field.name, value]], not(given));
  }

  const inState = (state: string | undefined, when: Term, base: World): World =>
    state === undefined ? base : base.with(entity, id, [["state", present(context.codes.text(state))]], when);
  const rows = firstFitting(rowsOf(entity, "create"), (row) => conditionsHold(inState(row.to, TRUE, world), row, id));
  return {
    id,
    world: rows.reduce((last, { row, when }) => inState(row.to, when, last), world),
    rows,
    accepted: rows.length === 0 ? TRUE : or(...rows.map(({ when }) => when)),
  };
}

function newId(world: World, entity: Entity): Term {
  const { context, layout, drafts } = world;
  if (context.followsOutcome) {
    const next = plus(world.lastId(entity), integer(1));
    return context.size === undefined ? context.atLeast(next, entity.name) : next;
  }
  if (context.size !== undefined) return integer(context.store.slots(USER).length + drafts.length + 1);
  const earlier = drafts.filter((draft) => draft.entity === entity);
  return plus(context.store.nextId(layout.table(entity.name)), integer(earlier.length));
}

function blankValues(world: World, entity: Entity, id: Term): Map<string, Symbolic> {
  const { context } = world;
  const values = new Map<string, Symbolic>();
  for (const field of entity.fields.values()) {
    const { name, type, origin } = field;
    if (isNumberedOn(field, undefined)) values.set(name, newSerial(world, entity, field));
    else if (origin.kind === "link") values.set(name, newLink(world, entity, id, field));
    else if (name !== "id" && origin.kind !== "computed" && origin.kind !== "via")
      values.set(name, constantOf(context, type, null));
  }
  const now = present(context.now);
  const stamps = { version: present(integer(1)), created_by: world.me, created_at: now, updated_at: now };
  return new Map([...values, ...Object.entries(entity.states.length > 0 ? { ...stamps, state_since: now } : stamps)]);
}

export function newSerial({ context, layout, drafts }: World, entity: Entity, field: Field): Symbolic {
  const name = `serial ${layout.column(entity, field).key} ${drafts.length}`;
  const parts = { sort: "Int", guess: "the text of a new serial" } as const;
  return present(context.followsOutcome ? context.fresh(parts) : context.choose(name, parts));
}

/** All that matters of a new link is that it is not the one from before the request. */
export const newLink = ({ start }: World, entity: Entity, id: Term, { name }: Field): Symbolic =>
  present(plus(scalarOf(start.field(entity, id, name)).value, integer(1)));

/** What `When` and `Then` see once the row's questions are answered. */
export function answered(
  world: World,
  entity: Entity,
  id: Term,
  row: Transition,
  answers: readonly Input[],
  when: Term = TRUE,
): { world: World; variables: Map<string, Symbolic> } {
  const variables = new Map<string, Symbolic>();
  const stored: Input[] = [];
  for (const { field, stored: isStored } of row.asks) {
    const answer = answers.find((one) => one.field.name === field.name);
    const empty = constantOf(world.context, field.type, null);
    if (!isStored) variables.set(field.name, answer ? either(answer.given, answer.value, empty) : empty);
    else if (answer) stored.push({ ...answer, field: fieldNamed(entity, field.name) });
  }
  return { world: assigned(world, entity, id, stored, when), variables };
}

/** Whether the row's `From` and `When` hold. */
export function fitsWith(world: World, entity: Entity, id: Term, row: Transition, answers: readonly Input[]): Term {
  const asked = answered(world, entity, id, row, answers);
  return and(world.inState(entity, id, row.from), conditionsHold(asked.world, row, id, asked.variables));
}

/** Any single value, which may be a record that the request makes. One name is one value in both versions. */
export function anyValue({ context, layout }: World, type: Type, name: string): Term {
  const yields = entityOf(layout.type(type));
  return context.choose(`any ${yields ?? type.kind} ${name}`, { sort: "Int", yields });
}

/** Any value of a field that is not stored: an answer, or a part of a reply, whose ids may be those of no record. */
export function anyAnswer({ context, layout }: World, field: Field, name: string): Symbolic {
  const type = layout.type(field.type);
  const key = `variable ${name} ${JSON.stringify(type)}`;
  return context.store.read({ key, type, neverEmpty: false, isLate: context.size === undefined });
}
