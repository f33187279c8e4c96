import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { flattened } from "../../model/walk.ts";
import type { FootprintBuilder } from "../../plan/footprint.ts";
import { and, atMost, below, declare, equal, FALSE, not, or, type Term, TRUE } from "../logic/term.ts";
import { either } from "./symbolic.ts";
import { fieldsWritten, type TraceEvent } from "./trace.ts";
import type { Base, World } from "./world.ts";

/** One way in which a transaction may alter records, or ask for a call about them. */
export interface Alteration {
  readonly entity: Entity;
  /** `create` takes in whatever is then set on the new record. */
  readonly kind: "set" | "create" | "delete" | "call";
  readonly field?: Field;
  readonly call?: string;
  /** The record, if it is a single one. */
  readonly record?: Term;
  /** Whether it happens to this record. */
  readonly reaches: (record: Term) => Term;
}

/** The records that are drafts in `since` count as existing. */
export function alterationsBy(event: TraceEvent, since: World): Alteration[] {
  const { entity, record, when, after } = event;
  if (entity === undefined || record === undefined) return [];
  const base = { entity, record, reaches: (other: Term): Term => and(when, equal(record, other)) };
  if (event.kind === "call") return [{ ...base, kind: "call", call: event.call }];
  if (event.kind === "create" || event.kind === "delete") return [{ ...base, kind: event.kind }];
  if (after.drafts.slice(since.drafts.length).some(({ id }) => id === record)) return [{ ...base, kind: "create" }];
  return fieldsWritten(event).map((field) => ({ ...base, kind: "set", field }));
}

/** All that the text allows, on any record, where `when` holds. */
export function alterationsWithin(model: Model, footprint: FootprintBuilder, when: Term = TRUE): Alteration[] {
  const calls = [...footprint.rows].flatMap(({ effects }) =>
    flattened(effects).flatMap((effect) => (effect.kind === "call" && model.calls.get(effect.call)) || []),
  );
  const reaches = (): Term => when;
  return [
    ...[...model.entities.values()].flatMap((entity): Alteration[] => [
      ...[...entity.fields.values()]
        .filter((field) => footprint.changed.has(field))
        .map((field): Alteration => ({ entity, kind: "set", field, reaches })),
      ...(footprint.initial.has(fieldNamed(entity, "id")) ? [{ entity, kind: "create", reaches } as const] : []),
      ...(footprint.deleted.has(entity) ? [{ entity, kind: "delete", reaches } as const] : []),
    ]),
    ...calls.flatMap(({ entity, name }): Alteration[] =>
      entity === undefined ? [] : [{ entity: entityNamed(model, entity), kind: "call", call: name, reaches }],
    ),
  ];
}

export const among = (all: readonly Alteration[], entity: Entity, kind: Alteration["kind"], field?: Field) =>
  all.filter((one) => one.entity === entity && one.kind === kind && one.field === field);

export const reachesAny = (alterations: readonly Alteration[], record: Term): Term =>
  or(...alterations.map(({ reaches }) => reaches(record)));

/** The data after any number of such alterations, with any values. */
export function anyOutcome(world: World, alterations: readonly Alteration[]): Base {
  const { context, layout } = world;
  const { turns } = context;
  const label = declare({ sort: "Bool" }).id;
  const created = new Set(alterations.filter(({ kind }) => kind === "create").map(({ entity }) => entity));
  const lastIds = new Map([...created].map((entity) => [entity, context.atLeast(world.lastId(entity))]));
  const isNew = (entity: Entity, record: Term): Term => {
    const last = lastIds.get(entity);
    return last ? and(below(world.lastId(entity), record), atMost(record, last)) : FALSE;
  };
  return {
    world,
    field(entity, record, field) {
      const isFree = or(isNew(entity, record), reachesAny(among(alterations, entity, "set", field), record));
      const known = world.field(entity, record, field.name);
      if (isFree === FALSE) return known;
      const column = layout.column(entity, field);
      const free = context.store.read({ ...column, key: `${label} ${column.key}`, isLate: true }, record, ...turns);
      return either(isFree, free, known);
    },
    exists(entity, record) {
      const lives = context.choose(`${label} live ${entity.name}`, { sort: "Bool" }, record, ...turns);
      const isSpared = not(reachesAny(among(alterations, entity, "delete"), record));
      return or(and(isNew(entity, record), lives), and(world.exists(entity, record), or(isSpared, lives)));
    },
    lastId: (entity) => lastIds.get(entity) ?? world.lastId(entity),
    hasLost: (entity) => world.hasLost(entity) || among(alterations, entity, "delete").length > 0,
  };
}
