import type { Span } from "../../expr/tree.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import type { Model } from "../../model/model.ts";
import { Context } from "../encoding/context.ts";
import { fieldsWritten, type TraceEvent } from "../encoding/trace.ts";
import { causeOf, eventText, triggerText } from "../encoding/trace-wording.ts";
import { onceTriggersOf, type Run, runOf, triggersOf } from "../encoding/triggers.ts";
import { type FieldSet, World } from "../encoding/world.ts";
import { satisfiable } from "../logic/satisfy.ts";
import { and, implies, type Term, TRUE } from "../logic/term.ts";
import { rowSpan } from "../reporting/finding.ts";
import { changeableFields } from "../usage/dependencies.ts";
import { statesAhead } from "../usage/transitions.ts";

/** A way round a promise that could not be ruled out. */
export interface Route {
  readonly message: string;
  /** The fix, other than allowing it. */
  readonly hint: string;
  /** The first is marked. A comment on the line of any allows the route. */
  readonly spans: readonly [Span, ...Span[]];
}

export interface Occurrence {
  readonly run: Run;
  readonly event: TraceEvent;
  /** The run goes through, and the event is part of it. */
  readonly happens: Term;
}

/** Everything that can happen in an application, worked out once for all its promises. */
export class Traces {
  readonly model: Model;
  readonly world: World;
  readonly runs: readonly Run[];
  readonly all: readonly Occurrence[];
  readonly #index = new Map<Entity | Field | undefined, Occurrence[]>();

  constructor(model: Model) {
    this.model = model;
    this.world = new World(new Context(model, undefined, { isFirstWrite: true }));
    this.runs = [...triggersOf(model), ...onceTriggersOf(model)].map((trigger) => runOf(this.world, trigger));
    this.all = this.runs.flatMap((run) =>
      run.events.map((event) => ({ run, event, happens: and(run.starts, run.completes, event.when) })),
    );
    for (const occurrence of this.all) {
      for (const key of [occurrence.event.entity, ...fieldsWritten(occurrence.event)])
        this.#index.set(key, [...(this.#index.get(key) ?? []), occurrence]);
    }
  }

  on(entity: Entity): Occurrence[] {
    return this.#index.get(entity) ?? [];
  }

  writing(fields: Iterable<Field>): Occurrence[] {
    return [...new Set([...fields].flatMap((field) => this.#index.get(field) ?? []))];
  }
}

export const isPossible = async (...conditions: Term[]): Promise<boolean> =>
  (await satisfiable([and(...conditions)], "unsat")) !== "unsat";

/** The world after any number of further requests. */
export const later = (world: World, fields: FieldSet = changeableFields(world.model)): World =>
  world.forgetting({ fields, among: () => TRUE, label: "later" });

/** Whether rows lead from the record's state in one world to its state in the other. */
export const canMove = (from: World, to: World, entity: Entity, record: Term): Term =>
  and(
    ...[...statesAhead(entity)].map(([state, ahead]) =>
      implies(from.inState(entity, record, [state]), to.inState(entity, record, ahead)),
    ),
  );

/** "`submit` on a Claim takes `approve` on a Claim, through `do approve` (line 61)" */
export function routeText(model: Model, { run, event }: Occurrence): string {
  const through = event.causes.filter((cause) => !("body" in cause)).map((cause) => causeOf(model, cause));
  const chain = through.length > 0 ? `, through ${through.join(" and then ")}` : "";
  return `${triggerText(run.trigger)} can ${eventText(event)}${chain}`;
}

/** The last cause comes first. What a request itself does is marked on its row or its grants. */
export function spansOf(model: Model, { event }: Occurrence, otherwise: number): Route["spans"] {
  const spans = event.causes.toReversed().map((cause) => ("span" in cause ? cause.span : rowSpan(model, cause.line)));
  const [first = rowSpan(model, ownLine(event) ?? otherwise), ...rest] = spans;
  return [first, ...rest];
}

function ownLine(event: TraceEvent): number | undefined {
  if ("row" in event && event.row) return event.row.line;
  const operation = event.kind === "set" ? "update" : event.kind;
  return event.entity?.grants.find(
    (grant) =>
      grant.line > 0 && grant.operation === operation && (event.kind !== "set" || grant.fields.has(event.field.name)),
  )?.line;
}
