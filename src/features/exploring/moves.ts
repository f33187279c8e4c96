import { USER } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import type { Call, InboundCall, OutgoingCall } from "../../model/call.ts";
import type { Entity } from "../../model/entity.ts";
import { type Field, fillsItself } from "../../model/field.ts";
import { entityNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { RecordRef } from "../../model/scenario.ts";
import { pointersTo } from "../../plan/references.ts";
import { hasOutcomeEffects } from "../delivery/available-actions.ts";

/** A step before it has an actor and values. */
export type Move =
  /** With `field`, the new record points to `record`. */
  | { readonly kind: "create"; readonly entity: Entity; readonly field?: Field; readonly record?: RecordRef }
  /** With `field`, it changes just that one. */
  | { readonly kind: "update"; readonly entity: Entity; readonly record: RecordRef; readonly field?: Field }
  | { readonly kind: "delete"; readonly entity: Entity; readonly record: RecordRef }
  | { readonly kind: "act"; readonly entity: Entity; readonly action: string; readonly record?: RecordRef }
  /** For a timer of the record, or of the application. */
  | { readonly kind: "timer"; readonly entity: Entity; readonly key: string; readonly record?: RecordRef }
  | { readonly kind: "wait"; readonly record?: undefined }
  | { readonly kind: "reply" | "fail"; readonly call: OutgoingCall; readonly record?: RecordRef }
  | { readonly kind: "receive"; readonly call: InboundCall; readonly record?: RecordRef };

export type Request = Extract<Move, { kind: "create" | "update" | "delete" | "act" }>;

export const isRequest = (move: Move): move is Request => "entity" in move && move.kind !== "timer";

/** The same for any record. */
export function nameOf(move: Move): string {
  switch (move.kind) {
    case "create":
      return `create ${move.entity.name} ${move.field?.name ?? ""}`;
    case "update":
    case "delete":
      return `${move.kind} ${move.entity.name}`;
    case "act":
      return `act ${move.entity.name} ${move.action}`;
    case "timer":
      return `timer ${move.entity.name} ${move.key}`;
    case "wait":
      return "wait";
    case "reply":
    case "fail":
    case "receive":
      return `${move.kind} ${move.call.name}`;
  }
}

/** Accounts are opened before the first step, and none is deleted. */
export const isOffered = (
  { name, grants }: Entity,
  operation: "create" | "update" | "delete",
  field?: string,
): boolean =>
  (name !== USER || operation === "update") &&
  grants.some((grant) => grant.operation === operation && (field === undefined || grant.fields.has(field)));

/** What the specification could allow for a record in this state, whoever asks. */
export function movesOn(model: Model, record: RecordRef, state: string | undefined): Move[] {
  const entity = entityNamed(model, record.entity);
  const additions = (pointersTo(model).get(entity.name) ?? []).filter(
    (pointer) => pointer.field.type.kind === "record" && isOffered(pointer.entity, "create", pointer.field.name),
  );
  return [
    ...(["update", "delete"] as const).flatMap((kind): Move | [] =>
      isOffered(entity, kind) ? { kind, entity, record } : [],
    ),
    ...rowMoves(entity, state, record),
    ...additions.map((pointer): Move => ({ kind: "create", ...pointer, record })),
    ...inboundCalls(model).flatMap((call): Move[] =>
      call.entity === entity.name ? [{ kind: "receive", call, record }] : [],
    ),
  ];
}

function rowMoves(entity: Entity, state: string | undefined, record?: RecordRef): Move[] {
  const open = entity.transitions.filter(({ from }) => from === undefined || from.has(state ?? ""));
  const actions = new Set(open.flatMap(({ who, action }) => (who.kind === "roles" ? action : [])));
  const timers = new Set(open.flatMap(({ who }) => (who.kind === "timer" ? who.key : [])));
  return [
    ...[...actions].map((action): Move => ({ kind: "act", entity, action, record })),
    ...[...timers].map((key): Move => ({ kind: "timer", entity, key, record })),
  ];
}

const inboundCalls = memoize(({ calls }: Model) => [...calls.values()].filter((call) => call.kind === "inbound"));

/** Those that need no record. */
export const generalMoves = memoize((model: Model): readonly Move[] => [
  ...[...model.entities.values()].flatMap((entity): Move[] =>
    isOffered(entity, "create") ? [{ kind: "create", entity }] : [],
  ),
  ...rowMoves(model.application, undefined),
  ...inboundCalls(model).flatMap((call): Move[] => (call.entity === undefined ? [{ kind: "receive", call }] : [])),
  { kind: "wait" },
]);

/** The outcome of any other call changes no record. */
export const outcomeMoves = (call: Call | undefined, record: RecordRef | undefined): Move[] =>
  call === undefined || call.kind === "inbound" || !hasOutcomeEffects(call)
    ? []
    : [
        { kind: "reply", call, record },
        ...(call.onFailure.length > 0 ? [{ kind: "fail", call, record } as const] : []),
      ];

/** The entities of which a record must exist before one of this can be created. */
export const prerequisitesOf = memoize(({ fields }: Entity): readonly string[] =>
  [...fields.values()].flatMap((field) =>
    field.required && !field.system && !fillsItself(field) ? (entityOf(field.type) ?? []) : [],
  ),
);
