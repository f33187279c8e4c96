import { THIS, USER } from "../../expr/tree.ts";
import { isRandom } from "../../expr/walk.ts";
import { APPLICATION_ID, isApplication } from "../../model/application.ts";
import type { Entity } from "../../model/entity.ts";
import { type Field, serialOf } from "../../model/field.ts";
import { entityNamed } from "../../model/lookup.ts";
import type { Actor, RecordRef, ScenarioStep, ScenarioValue, ScenarioValues } from "../../model/scenario.ts";
import { partsOf } from "../../plan/references.ts";
import { Effects } from "../encoding/effects.ts";
import { type Request, requestFor, requestOn, writableFields } from "../encoding/requests.ts";
import type { Input } from "../encoding/steps.ts";
import { isTrue, present, type Symbolic, same } from "../encoding/symbolic.ts";
import {
  type CallTrigger,
  effectsOf,
  effectsOfInbound,
  payloadOf,
  rowsTakenBy,
  type Trigger,
} from "../encoding/triggers.ts";
import type { World } from "../encoding/world.ts";
import { and, FALSE, implies, integer, not, type Term, TRUE } from "../logic/term.ts";
import type { Witness } from "../solving/witness.ts";
import { dueAt, isNextToEnd, type Stirring, type TimerTrigger, type Waiting } from "./waiting.ts";

/** One thing that can happen next, to one record. */
export interface Move extends Pick<Stirring, "ends" | "fires"> {
  /** It passes every test but the rules. */
  readonly possible: Term;
  readonly effects: readonly Effects[];
  /** Nothing for what the engine does unasked. */
  step(witness: Witness): ScenarioStep | undefined;
}

/** Each is worked out in a world of its own, so that what it leaves to samples limits no other. */
export type MoveIn = (world: World) => Move | undefined;

export const recordsOf = ({ context }: World, entity: Entity): Term[] =>
  isApplication(entity) ? [integer(APPLICATION_ID)] : context.store.slots(entity.name);

export function movesOf(start: World, waiting: Waiting, trigger: Trigger): MoveIn[] {
  if ("call" in trigger) return callMoves(start, waiting, trigger);
  const { entity, verb } = trigger;
  if (verb === "create") {
    const lists = [...entity.fields.values()].filter((field) => partsOf(start.model, field));
    return [undefined, ...lists].map((list) => (world) => creation(world, entity, list));
  }
  const records = recordsOf(start, entity).filter((record) => start.exists(entity, record) !== FALSE);
  return records.map((record) => (world) => {
    if (trigger.kind === "request") return request(world, entity, record, verb, trigger.fields);
    const trusted = world.trusted();
    const effects = new Effects(trusted).take(entity, record, rowsTakenBy(trigger, trusted, record), () => []);
    if (trigger.kind === "timer") return firing(trusted, waiting, trigger, record, effects);
    return { possible: unasked(world), effects: [effects], step: () => undefined };
  });
}

const unasked = ({ context }: World): Term => not(context.signedIn);

/** A scenario's caller is a person with an open account, or someone signed out who may have a link. */
function byCaller(world: World): Term {
  const { context, model } = world;
  const users = entityNamed(model, USER);
  const isActive = and(world.exists(users, context.user), isTrue(world.field(users, context.user, "active")));
  return implies(context.signedIn, and(isActive, context.carriesNoLink));
}

function actorIn({ caller, link }: Witness): Actor {
  if (caller) return { kind: "person", id: caller.user };
  return link
    ? { kind: "holder", link: { entity: link.entity.name, id: link.id, field: link.field.name } }
    : { kind: "anyone" };
}

const referenceTo = ({ name }: Entity, record: Term): RecordRef => ({ entity: name, id: Number(record.value) });

function request(
  world: World,
  entity: Entity,
  record: Term,
  verb: string,
  fields?: readonly Field[],
): Move | undefined {
  const sent = requestOn(world, entity, record, verb, fields ?? writableFields(entity, verb));
  if (sent.permitted === FALSE) return undefined;
  return {
    possible: and(world.exists(entity, record), sent.permitted, byCaller(world)),
    effects: [sent.carryOut()],
    step(witness) {
      const [as, values, on] = [actorIn(witness), valuesIn(witness, sent.inputs), referenceTo(entity, record)];
      if (verb === "delete") return { kind: verb, as, record: on };
      if (verb === "update") return { kind: verb, as, record: on, values };
      return { kind: "act", as, action: verb, record: isApplication(entity) ? undefined : on, values };
    },
  };
}

/** With a `list`, it has one nested part. */
function creation(world: World, entity: Entity, list: Field | undefined): Move | undefined {
  const own = requestFor(world, entity, "create");
  if (own.permitted === FALSE) return undefined;
  const effects = own.carryOut();
  const step = (witness: Witness, parts: ScenarioValues = {}): ScenarioStep => {
    return {
      kind: "create",
      as: actorIn(witness),
      entity: entity.name,
      values: { ...valuesIn(witness, own.inputs), ...parts },
    };
  };
  const kind = list && partsOf(world.model, list);
  if (list === undefined || kind === undefined)
    return { possible: and(own.permitted, byCaller(world)), effects: [effects], step };

  const part: Request = requestFor(effects.world.forParts(), kind.entity, "create");
  const parent = part.inputs.find(({ field }) => field === kind.parentField);
  if (parent === undefined || kind.entity === entity) return undefined;
  const isNested = and(parent.given, same(world.context.binders, parent.value, present(own.record)));
  const others = part.inputs.filter((input) => input !== parent);
  return {
    possible: and(own.permitted, part.permitted, isNested, byCaller(world)),
    effects: [effects, part.carryOut()],
    step: (witness) => step(witness, { [list.name]: { parts: [valuesIn(witness, others)] } }),
  };
}

function firing(world: World, waiting: Waiting, timer: TimerTrigger, record: Term, effects: Effects): Move {
  const { empty, value: moment } = dueAt(world, waiting, timer, record);
  const until = { key: timer.key, record: isApplication(timer.entity) ? undefined : referenceTo(timer.entity, record) };
  return {
    possible: and(not(empty), unasked(world)),
    effects: [effects],
    fires: { timer, record, moment },
    step: () => ({ kind: "wait", until }),
  };
}

function callMoves(start: World, waiting: Waiting, trigger: CallTrigger): MoveIn[] {
  const { name, entity } = trigger.call;
  const kind = ({ inbound: "receive", success: "reply", failure: "fail" } as const)[trigger.kind];
  const fields =
    trigger.kind === "inbound" ? trigger.call.receives : trigger.kind === "success" ? trigger.call.reply : [];
  const stepWith =
    (names: ReadonlyMap<string, Symbolic>) =>
    (witness: Witness): ScenarioStep => {
      const values = [...names.values()];
      const inputs = fields.flatMap((field, at) =>
        values[at] && !field.members ? { field, given: TRUE, value: values[at] } : [],
      );
      return { kind, call: name, values: valuesIn(witness, inputs) };
    };
  if (trigger.kind === "inbound") {
    const receiving: MoveIn = (world) => {
      const names = payloadOf(trigger, world);
      const effects = new Effects(world.trusted()).runAll(effectsOfInbound(trigger.call), TRUE, names);
      return { possible: unasked(world), effects: [effects], step: stepWith(names) };
    };
    return [receiving];
  }
  const records = entity === undefined ? [integer(0)] : start.context.store.slots(entity);
  return records.map((record, at) => (world) => {
    const isOpen = isNextToEnd(waiting, name, record, records.slice(0, at));
    if (isOpen === FALSE) return undefined;
    const names = payloadOf(trigger, world);
    const effects = new Effects(world.trusted()).runAll(
      effectsOf(trigger),
      TRUE,
      new Map(names).set(THIS, present(record)),
    );
    return {
      possible: and(isOpen, unasked(world)),
      effects: [effects],
      ends: { call: name, record },
      step: stepWith(names),
    };
  });
}

export function valuesIn(witness: Witness, inputs: readonly Input[]): ScenarioValues {
  const sent = inputs.filter(({ given }) => witness.holds(given));
  return Object.fromEntries(sent.map(({ field, value }) => [field.name, valueIn(witness, field, value)]));
}

/** The engine draws its own random texts and serials, so a scenario says where to copy one from. */
function valueIn(witness: Witness, { type }: Field, value: Symbolic): ScenarioValue {
  const { world } = witness;
  const plain = witness.valueOf(type, value);
  if (type.kind !== "text" || plain === null) return plain;
  for (const entity of world.model.entities.values()) {
    const drawn = [...entity.fields.values()].filter(
      (field) => serialOf(field) || (field.default && isRandom(field.default)),
    );
    for (const { name } of drawn) {
      const record = recordsOf(world, entity).find((one) =>
        witness.holds(
          and(world.exists(entity, one), same(world.context.binders, world.field(entity, one, name), value)),
        ),
      );
      if (record) return { copy: { ...referenceTo(entity, record), field: name } };
    }
  }
  return plain;
}
