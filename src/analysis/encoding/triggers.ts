import { THIS } from "../../expr/tree.ts";
import type { InboundCall, OutgoingCall } from "../../model/call.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, workflowOwners } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { type Effect, type Transition, type Who, WRITE_ACTIONS } from "../../model/workflow.ts";
import { recordsFound } from "../../plan/finders.ts";
import { and, or, type Term, TRUE } from "../logic/term.ts";
import { Effects } from "./effects.ts";
import { type Request, requestFor } from "./requests.ts";
import { anyAnswer, firstFitting, fitsWith, type Taken } from "./steps.ts";
import { present, type Symbolic } from "./symbolic.ts";
import type { TraceEvent } from "./trace.ts";
import type { World } from "./world.ts";

/** Something that starts a transaction. */
export type Trigger =
  /** `fields` are those that a `create` or `update` may send, if not all that some grant lets through. */
  | { readonly kind: "request"; readonly entity: Entity; readonly verb: string; readonly fields?: Field[] }
  | (Extract<Who, { kind: "timer" }> & { readonly entity: Entity; readonly verb: string })
  | { readonly kind: "once"; readonly entity: Entity; readonly verb: string }
  | { readonly kind: "success" | "failure"; readonly call: OutgoingCall }
  | { readonly kind: "inbound"; readonly call: InboundCall };

/** All that a trigger can lead to. */
export interface Run {
  readonly trigger: Trigger;
  readonly request?: Request;
  /** It passes every test that comes before its effects. */
  readonly starts: Term;
  /** Like `starts`, but it does not ask whether the values are valid. */
  readonly admitted: Term;
  /** No effect refuses it. */
  readonly completes: Term;
  readonly events: readonly TraceEvent[];
  readonly end: World;
  /** What the effects of a call could name at their end. */
  readonly names: Effects["names"];
}

export function onceTriggersOf({ application: entity }: Model): Trigger[] {
  const actions = entity.transitions.filter(({ who }) => who.kind === "once").map(({ action }) => action);
  return [...new Set(actions)].map((verb) => ({ kind: "once", entity, verb }));
}

/** Those of a running application. */
export function triggersOf(model: Model): Trigger[] {
  const ofEntity = (entity: Entity): Trigger[] => {
    const actions = entity.transitions.filter(({ who }) => who.kind === "roles").map(({ action }) => action);
    const writes = WRITE_ACTIONS.filter((verb) => entity.grants.some(({ operation }) => operation === verb));
    const timers = entity.transitions.flatMap(({ who, action: verb }): [string, Trigger][] =>
      who.kind === "timer" ? [[who.key, { ...who, entity, verb }]] : [],
    );
    return [
      ...[...new Set([...writes, ...actions])].map((verb): Trigger => ({ kind: "request", entity, verb })),
      ...new Map(timers).values(),
    ];
  };
  const ofCalls = [...model.calls.values()].flatMap((call): Trigger[] =>
    call.kind === "inbound"
      ? [{ kind: "inbound", call }]
      : (["success", "failure"] as const).map((kind) => ({ kind, call })),
  );
  return [...workflowOwners(model).flatMap(ofEntity), ...ofCalls];
}

/** Anyone can make an inbound call that nothing verifies. */
export const isByCaller = (trigger: Trigger): boolean =>
  trigger.kind === "request" || (trigger.kind === "inbound" && trigger.call.verification.kind === "nothing");

export function runOf(start: World, trigger: Trigger): Run {
  const run = ({ conditions, events, world: end, names }: Effects, starts: Term, admitted = starts): Run => {
    return { trigger, starts, admitted, completes: and(...conditions), events, end, names };
  };
  if (trigger.kind === "request") {
    const request = requestFor(start, trigger.entity, trigger.verb, trigger.fields);
    return { ...run(request.carryOut(), request.permitted, request.admits()), request };
  }
  const world = start.trusted();
  const anyRecord = ({ name }: Entity): Term => world.context.record({ name: world.layout.table(name) });
  if (trigger.kind === "timer" || trigger.kind === "once") {
    const { entity } = trigger;
    const taken = rowsTakenBy(trigger, world, anyRecord(entity));
    const effects = new Effects(world).take(entity, anyRecord(entity), taken, () => []);
    return run(effects, or(...taken.map(({ when }) => when)));
  }
  const names = payloadOf(trigger, world);
  const { entity } = trigger.call;
  if (entity !== undefined) names.set(THIS, present(anyRecord(entityNamed(world.model, entity))));
  const finds = trigger.kind === "inbound" ? world.holds(trigger.call.finds, undefined, names) : TRUE;
  return run(new Effects(world).runAll(effectsOf(trigger), TRUE, names), finds);
}

export type RowTrigger = Extract<Trigger, { kind: "timer" | "once" }>;
export type CallTrigger = Extract<Trigger, { call: unknown }>;

export const rowsSetOffBy = (trigger: RowTrigger): Transition[] =>
  trigger.entity.transitions.filter(({ who, action }) =>
    trigger.kind === "timer"
      ? who.kind === "timer" && who.key === trigger.key
      : who.kind === "once" && action === trigger.verb,
  );

export const rowsTakenBy = (trigger: RowTrigger, world: World, record: Term): Taken[] =>
  firstFitting(rowsSetOffBy(trigger), (row) => fitsWith(world, trigger.entity, record, row, []));

export const effectsOf = (trigger: CallTrigger): readonly Effect[] =>
  trigger.kind === "inbound"
    ? trigger.call.effects
    : trigger.call[trigger.kind === "success" ? "onSuccess" : "onFailure"];

/** Any values, by the names under which the effects read them. */
export function payloadOf(trigger: CallTrigger, world: World): Map<string, Symbolic> {
  const [prefix, fields] =
    trigger.kind === "inbound" ? ["request", trigger.call.receives] : ["reply", trigger.call.reply];
  return new Map(fields.map((field) => [`${prefix}.${field.name}`, anyAnswer(world, field, field.name)]));
}

/** An inbound call's effects, for each record that it finds. */
export function effectsOfInbound(call: InboundCall): readonly Effect[] {
  const items = recordsFound(call);
  if (items === undefined) return call.effects;
  return [{ kind: "for", variable: THIS, items, body: call.effects, span: items.span, line: call.line }];
}
