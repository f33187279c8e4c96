import { freeVariables } from "../../expr/walk.ts";
import type { Call, OutgoingCall } from "../../model/call.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { isGivenToCreator } from "../../model/links.ts";
import { entityNamed, fieldNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { NeverPromise } from "../../model/permissions.ts";
import { dependsOn, fieldsIn, onRecord } from "../encoding/data-flow.ts";
import { addressesOf, isAmongUsers, readerIn, recipientsOf } from "../encoding/recipients.ts";
import { requestFor } from "../encoding/requests.ts";
import type { Input } from "../encoding/steps.ts";
import { fieldsWritten, type Guard, type Source, sourceOf } from "../encoding/trace.ts";
import type { Run } from "../encoding/triggers.ts";
import type { World } from "../encoding/world.ts";
import { and, equal, FALSE, not, type Term, TRUE } from "../logic/term.ts";
import { rowSpan } from "../reporting/finding.ts";
import { code, withArticle } from "../reporting/wording.ts";
import { contentOf, formulasOf } from "../usage/dependencies.ts";
import { canMove, isPossible, later, type Occurrence, type Route, spansOf, type Traces } from "./routes.ts";
import { promisedFields } from "./violations.ts";

interface Value {
  readonly source: Source | Guard;
  readonly happens: Term;
  readonly spans: Route["spans"];
  /** The data once the value is there. */
  readonly world: World;
}

/** Somewhere that the value of an expression goes. */
type Flow = Value &
  (
    | { readonly kind: "field"; readonly entity: Entity; readonly field: Field; readonly record: Term }
    | { readonly kind: "call"; readonly call: Call; readonly record?: Term }
  );

/** Fields that hold what a promise hides: those that it names, or one that they are copied into. */
interface Secret {
  readonly entity: Entity;
  readonly fields: readonly Field[];
  /** The promise's `Where` speaks of the very record that holds the value. */
  readonly isTied: boolean;
  /** For a copy, the promised field that it comes from. */
  readonly of?: string;
}

/** The ways in which a value that the promise hides reaches someone whom it bars. */
export async function* leaks(traces: Traces, promise: NeverPromise, entity: Entity): AsyncGenerator<Route> {
  const { context } = traces.world;
  const named = promisedFields(promise, entity);
  const fields = [...entity.fields.values()].filter(({ name }) => named?.includes(name) ?? name !== "id");
  const secrets: Secret[] = [{ entity, fields, isTied: true }];
  const followed = new Set(fields.map((field) => `${entity.name}.${field.name} true`));
  const [reader, promised] = [readerIn(context), context.record(entity, "promised")];

  for (const { name, line } of named ? fields.filter(isGivenToCreator) : []) {
    const { world, record, permitted } = requestFor(traces.world, entity, "create");
    if (!(await isPossible(permitted, world.holds(promise.where.get(entity.name), record)))) continue;
    const message = `Whoever creates ${withArticle(entity.name)} is given its ${code(name)}`;
    yield { message, hint: "Remove `given to creator`", spans: [rowSpan(traces.model, line)] };
  }

  for (const secret of secrets) {
    // Unlike a stored record, this may be one that the request makes.
    const holder = context.choose(`holder ${secret.entity.name}`, { sort: "Int", yields: secret.entity.name });
    const hidden = secret.isTied ? holder : promised;
    const barred = (world: World): Term => world.seenBy(reader).holds(promise.where.get(entity.name), hidden);

    for (const flow of new Set(secret.fields.flatMap((field) => flowsFrom(traces).get(field) ?? []))) {
      const { source, world, spans } = flow;
      // A promise about whole records lets the application work on them.
      if (named === undefined && "picks" in source && source.picks) continue;
      const reading = (sought: readonly Field[]): Term =>
        dependsOn(source, {
          has: (field) => sought.includes(field),
          at: (_entity, _field, record) => equal(record, holder),
          // A promise about whole records lets them be counted, summed and left out.
          filters: named ? "all" : "none",
        });
      const read = secret.fields.find((field) => reading([field]) !== FALSE);
      if (read === undefined) continue;
      const what = secret.of ?? `${code(read.name)} of ${entity.name}`;
      const passes = and(flow.happens, reading(secret.fields));
      const told = secret.of ? `a copy of ${what}` : what;

      if (flow.kind === "call") {
        const reaches = audienceOf(flow, named !== undefined);
        const message = `The call ${code(flow.call.name)} ${flow.call.kind === "inbound" ? "answers with" : "passes on"} ${told}`;
        if (await isPossible(passes, reaches, barred(world)))
          yield { message, hint: "Leave it out, or send it only to those who may read it", spans };
      } else {
        const isComputed = flow.field.origin.kind === "computed";
        const then = isComputed ? world : later(world);
        const moves = and(canMove(world, then, entity, hidden), canMove(world, then, flow.entity, flow.record));
        const holdsIt = and(passes, isComputed ? TRUE : moves, barred(then));
        const name = code(flow.field.name);
        if (
          await isPossible(holdsIt, then.seenBy(reader).rights.can("read", flow.entity, flow.record, flow.field.name))
        ) {
          const comes = isComputed ? "is worked out" : "gets its value";
          const message = `${name} of ${flow.entity.name} ${comes} from ${told}, and can be read where that cannot`;
          yield { message, hint: `Let only those read ${name} who may read ${what}, or make it \`hidden\``, spans };
        } else if (!isComputed && (await isPossible(holdsIt))) {
          const isTied =
            secret.isTied && flow.entity === entity && !(await isPossible(passes, not(equal(flow.record, holder))));
          const key = `${flow.entity.name}.${flow.field.name} ${isTied}`;
          if (!followed.has(key)) secrets.push({ entity: flow.entity, fields: [flow.field], isTied, of: what });
          followed.add(key);
        }
      }
    }
  }
}

/**
 * Whether the reader may get the call. Nearly every call tells of its own record, so one to a service or an address
 * counts only for a field that the promise names. Anyone can have the answer to an inbound call that nothing verifies.
 */
function audienceOf({ call, world, record }: Flow & { kind: "call" }, isNamed: boolean): Term {
  if (call.kind === "inbound") return isNamed || call.verification.kind === "nothing" ? TRUE : FALSE;
  const leaves = recipientsOf(call).length === 0 || addressesOf(call).length > 0;
  return leaves && isNamed ? TRUE : isAmongUsers(world, call, record);
}

/** By each field that their expressions read. */
const flowsFrom = memoize((traces: Traces): ReadonlyMap<Field, readonly Flow[]> => {
  const flows = new Map<Field, Flow[]>();
  for (const flow of [
    ...flowsInFields(traces),
    ...traces.runs.flatMap((run) => flowsInAnswer(traces, run)),
    ...traces.all.flatMap((one) => [...flowsIn(traces, one), ...flowsInGuards(traces, one)]),
  ]) {
    for (const field of new Set(fieldsIn(flow.source))) flows.set(field, [...(flows.get(field) ?? []), flow]);
  }
  return flows;
});

/** Formulas, serials and defaults. An import or a migration can apply the last two to any record. */
function flowsInFields({ model, world }: Traces): Flow[] {
  return [...model.entities.values()].flatMap((entity) =>
    [...entity.fields.values()].flatMap((field) =>
      formulasOf(field).map((expr): Flow => {
        const record = world.context.record(entity);
        const [source, span] = [onRecord(world, expr, record), rowSpan(model, field.line)];
        return { kind: "field", entity, field, record, source, world, happens: TRUE, spans: [span] };
      }),
    ),
  );
}

/** An answer about a record also tells that `Finds` holds for it. */
function flowsInAnswer(
  { model, world: start }: Traces,
  { trigger, starts, completes, end, names: variables }: Run,
): Flow[] {
  if (trigger.kind !== "inbound") return [];
  const { call } = trigger;
  return contentOf(call).flatMap((expr) => {
    const isAboutRecord = [...freeVariables(expr)].some((name) => !name.startsWith("request."));
    const happens = isAboutRecord ? and(starts, completes) : TRUE;
    const sources: Value["source"][] = [{ expr, world: end, variables }];
    if (isAboutRecord && call.finds) sources.push({ expr: call.finds, world: start, variables, picks: true });
    const spans: Route["spans"] = [expr.span, rowSpan(model, call.line)];
    return sources.map((source): Flow => ({ kind: "call", call, source, world: end, happens, spans }));
  });
}

/** A document goes nowhere but into the field that keeps it. */
function through(model: Model, call: OutgoingCall, record: Term | undefined, value: Value): Flow[] {
  if (call.kind !== "document") return [{ ...value, kind: "call", call, record }];
  if (call.keepIn === undefined || record === undefined) return [];
  const entity = entityNamed(model, call.entity);
  return [{ ...value, kind: "field", entity, field: fieldNamed(entity, call.keepIn), record }];
}

/** That a branch has run, or a record was picked, tells of the condition, as `set big = salary > LIMIT` would. */
function flowsInGuards({ model }: Traces, occurrence: Occurrence): Flow[] {
  const { event, run, happens } = occurrence;
  return event.guards.flatMap((source): Flow[] => {
    const spans = spansOf(model, occurrence, 0);
    const call = event.kind === "call" ? model.calls.get(event.call) : undefined;
    if (call && call.kind !== "inbound")
      return through(model, call, event.record, { source, world: run.end, happens, spans });
    const { entity, record } = event;
    if (entity === undefined || record === undefined) return [];
    const world = event.kind === "delete" ? event.before : event.after;
    // Any write moves the version, so that tells of none in particular.
    const fields = event.kind === "set" ? [event.field] : fieldsWritten(event);
    return fields.map((field) => ({ kind: "field", entity, field, record, source, world, happens, spans }));
  });
}

function flowsIn({ model }: Traces, occurrence: Occurrence): Flow[] {
  const { event, run, happens } = occurrence;
  if (event.causes.length === 0) return [];
  const spans = spansOf(model, occurrence, 0);
  const copies = (entity: Entity, record: Term, inputs: readonly Pick<Input, "field" | "value">[]): Flow[] =>
    inputs.flatMap(({ field, value }) => {
      const source = sourceOf(value);
      return source ? [{ kind: "field", entity, field, record, source, world: event.after, happens, spans }] : [];
    });
  switch (event.kind) {
    case "set":
      return copies(event.entity, event.record, [event]);
    case "create":
      return copies(event.entity, event.record, event.inputs);
    case "call": {
      const call = model.calls.get(event.call);
      if (call === undefined || call.kind === "inbound") return [];
      const [world, heading] = [run.end, rowSpan(model, call.line)];
      return contentOf(call).flatMap((expr) => {
        const source = onRecord(world, expr, event.record);
        // The fenced body of a mail or a document can hold no comment.
        const places: Route["spans"] =
          call.kind === "email" || call.kind === "document" ? [heading, expr.span] : [expr.span, heading];
        return through(model, call, event.record, { source, world, happens, spans: places });
      });
    }
    case "take":
    case "delete":
      return [];
  }
}
