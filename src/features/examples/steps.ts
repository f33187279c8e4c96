import { type Caller, SIGNED_OUT } from "../../engine/context/caller.ts";
import { contextFor } from "../../engine/context/context.ts";
import { asRefusal, type Fault, notFound, Refused, refused } from "../../engine/context/refusal.ts";
import { outgoingCall } from "../../engine/outbox/queue.ts";
import { listRecords, readRecord } from "../../engine/read/records.ts";
import { applicationCommand } from "../../engine/write/command.ts";
import { requireSignInToRead } from "../../engine/write/permission.ts";
import { write } from "../../engine/write/write.ts";
import { compare, literal, thisRecord } from "../../expr/build.ts";
import type { Input } from "../../expr/json.ts";
import { shiftInstant } from "../../expr/time.ts";
import type { Expr } from "../../expr/tree.ts";
import { entityOf, recordType } from "../../expr/type.ts";
import { valueFromInput } from "../../expr/value-types.ts";
import type { Variables } from "../../expr/world.ts";
import { msg } from "../../messages/message.ts";
import { grantsFor } from "../../model/access.ts";
import type { Entity } from "../../model/entity.ts";
import { ANSWER, answerVariables, type Step, type StepCommand } from "../../model/examples.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed } from "../../model/lookup.ts";
import { rowsOf } from "../../plan/transitions.ts";
import { applyOutcome } from "../delivery/outcome.ts";
import { valueAt } from "../delivery/payload.ts";
import { findCalls } from "../delivery/stored-calls.ts";
import { renderToKeep } from "../documents/keeping.ts";
import { printedText } from "../documents/printing.ts";
import { contentsFor } from "../documents/requested.ts";
import { receive, requestVariables } from "../inbound/inbound.ts";
import { fireTimer, waitingTimers } from "../timers/fire.ts";
import type { ExampleRunner } from "./example-runner.ts";
import { byName, inputFrom } from "./given.ts";

/** What a step did. */
export interface Played {
  caller: Caller;
  record?: number;
  /** After `list`. */
  count?: number;
  /** After `print`. */
  text?: string;
  /** After `receive`. */
  answer?: Variables;
  /** Why the step was refused. */
  faults: readonly Fault[];
  /** Why a timer or a call's outcome was parked. The step itself went through. */
  readonly parked: Fault[];
}

/** The example cannot go on, for a reason that is no answer of the application's. */
export class StepImpossible extends Error {}

/** More than this at one moment means that timers keep setting each other. */
const MOST_TIMERS_AT_ONCE = 2_000;
const MOST_TIMERS_IN_A_WAIT = 200_000;

type DoingOf<Kind extends StepCommand["kind"]> = StepCommand & { kind: Kind };

/** Plays a step through the same read and write paths that serve requests. */
export async function playStep(runner: ExampleRunner, step: Step): Promise<Played> {
  const played: Played = { caller: SIGNED_OUT, faults: [], parked: [] };
  try {
    played.caller = await runner.callerFor(step);
    await play(runner, step.does, played);
  } catch (error) {
    const refusal = asRefusal(error);
    if (refusal === undefined) throw error;
    played.faults = refusal.faults;
  }
  const { does } = step;
  if ("entity" in does && does.as !== undefined) runner.give(does.as, does.entity, played.record ?? null);
  return played;
}

async function play(runner: ExampleRunner, does: StepCommand, played: Played): Promise<void> {
  const { app } = runner;
  const { caller } = played;
  switch (does.kind) {
    case "create": {
      const entity = entityNamed(app.model, does.entity);
      const values = await inputFrom(runner, caller, entity.fields, does.values);
      played.record = Number((await write(app, caller, [{ kind: "create", entity, values }]))[0]?.id);
      return;
    }
    case "update":
    case "act":
    case "delete":
    case "read":
      return playOnRecord(runner, does, played);
    case "actOnApplication": {
      const values = await inputFrom(runner, caller, askedFields(app.model.application, does.action), does.values);
      await write(app, caller, [applicationCommand(app.model, does.action, values)]);
      return;
    }
    case "list":
    case "find":
      return look(runner, does, played);
    case "print":
      return print(runner, does, played);
    case "wait":
      return waitUntil(runner, shiftInstant(app.clock.now(), does.duration, app.model.options.timeZone), played.parked);
    case "waitUntil":
      return waitUntil(runner, await momentOf(runner, does.moment), played.parked);
    case "reply":
    case "fail":
    case "receive":
      return playCall(runner, does, played);
  }
}

async function playOnRecord(
  runner: ExampleRunner,
  does: DoingOf<"update" | "act" | "delete" | "read">,
  played: Played,
): Promise<void> {
  const { app } = runner;
  const { caller } = played;
  const entity = entityNamed(app.model, entityOf(does.record.type));
  const id = await runner.value(does.record, caller);
  if (typeof id !== "number") throw new Refused([notFound(entity)]);
  played.record = id;

  if (does.kind === "update") {
    await write(app, caller, [
      { kind: "update", entity, id, values: await inputFrom(runner, caller, entity.fields, does.values) },
    ]);
  } else if (does.kind === "act") {
    const values = await inputFrom(runner, caller, askedFields(entity, does.action), does.values);
    await write(app, caller, [{ kind: "act", entity, id, action: does.action, values }]);
  } else if (does.kind === "delete") {
    await write(app, caller, [{ kind: "delete", entity, id }]);
  } else {
    requireSignInToRead(caller, entity);
    if (!(await readRecord(contextFor(app, caller), entity, id))) throw new Refused([notFound(entity)]);
    await observeReading(runner, caller, entity, [isRecord(entity, id)]);
  }
}

/** No server runs, so this stands for its address. */
const PRINTING = { publicUrl: "https://example.com" };

async function print(
  runner: ExampleRunner,
  { document: name, record }: DoingOf<"print">,
  played: Played,
): Promise<void> {
  const { app } = runner;
  const document = outgoingCall(app.model, name);
  if (document.kind !== "document") throw new Error(`${name} is no document`);
  if (record) await playOnRecord(runner, { kind: "read", record }, played);
  else if (played.caller.user === null && !played.caller.trusted)
    throw refused("NOT_SIGNED_IN", msg("document.signIn"));
  const [content] = await contentsFor(contextFor(app, played.caller), document, [played.record]);
  played.text = content && (await printedText(app, content, PRINTING.publicUrl));
}

export const askedFields = (entity: Entity, action: string): Map<string, Field> =>
  byName(rowsOf(entity, action).flatMap(({ asks }) => asks.map(({ field }) => field)));

async function look(
  runner: ExampleRunner,
  { kind, entity: name, where }: DoingOf<"list" | "find">,
  played: Played,
): Promise<void> {
  const entity = entityNamed(runner.app.model, name);
  const conditions = where ? [where] : [];
  const { items, count } = await listRecords(contextFor(runner.app, played.caller), entity, {
    conditions,
    variables: runner.names,
    limit: 1,
    count: true,
  });
  if (kind === "list") played.count = count;
  else if (items[0]) played.record = Number(items[0].id);
  else throw refused("NOT_FOUND", msg("example.noMatch", { entity: entity.name }));
  const seen = played.record === undefined ? conditions : [isRecord(entity, played.record)];
  await observeReading(runner, played.caller, entity, seen);
}

const isRecord = ({ name }: Entity, id: number): Expr => compare(thisRecord(name), "=", literal(recordType(name), id));

/** A query does not say which grant let each record through, so it is put again for one grant at a time. */
async function observeReading(
  runner: ExampleRunner,
  caller: Caller,
  entity: Entity,
  conditions: Expr[],
): Promise<void> {
  const { app, names: variables } = runner;
  if (app.observer === undefined || caller.trusted) return;
  for (const grant of grantsFor(entity, caller.roles, "read")) {
    const query = { conditions, limits: grant.where ? [grant.where] : [], variables, fields: ["id"], limit: 1 };
    const { items } = await listRecords(contextFor(app, caller), entity, query);
    if (items.length > 0) app.observer.exercised(grant);
  }
}

export async function momentOf(runner: ExampleRunner, moment: Expr): Promise<number> {
  const value = await runner.value(moment);
  if (typeof value !== "number") throw new StepImpossible("The moment to wait for is empty.");
  return value;
}

/** Each timer fires at its own moment, so that what it sets off can come due within the same wait. */
export async function waitUntil(
  { app, clock }: ExampleRunner,
  until: number,
  parked: Fault[],
  /** It may give an earlier end. */
  afterTimer?: () => Promise<number | undefined>,
): Promise<void> {
  let end = until;
  if (end < clock.now()) throw new StepImpossible("That moment has passed, and the clock cannot go back.");
  let atThisMoment = 0;
  for (let fired = 0; ; fired++) {
    const [next] = await waitingTimers(app, 1);
    if (next === undefined || next.dueAt > end) break;
    atThisMoment = next.dueAt > clock.now() ? 0 : atThisMoment + 1;
    if (atThisMoment > MOST_TIMERS_AT_ONCE || fired > MOST_TIMERS_IN_A_WAIT) {
      throw new StepImpossible(`Timers keep firing without end. The last was “${next.key}” of ${next.entity}.`);
    }
    clock.time = Math.max(clock.now(), next.dueAt);
    parked.push(...((await fireTimer(app, next))?.faults ?? []));
    end = (await afterTimer?.()) ?? end;
  }
  clock.time = end;
}

async function playCall(
  runner: ExampleRunner,
  does: DoingOf<"reply" | "fail" | "receive">,
  played: Played,
): Promise<void> {
  const { app } = runner;
  const call = app.model.calls.get(does.call);
  if (call === undefined) throw new Error(`The Model has no call ${does.call}`);
  const payload = await inputFrom(
    runner,
    played.caller,
    byName(call.kind === "inbound" ? call.receives : call.reply),
    does.values,
  );
  if (call.kind === "inbound") {
    const { record, answer } = await receive(app, call, requestVariables(app, call, payload));
    const json: Input = JSON.parse(answer);
    played.record = record;
    played.answer = new Map(
      answerVariables(call.answers).map(([name, type]) => [
        name,
        valueFromInput(type, valueAt(json, name.slice(ANSWER.length)) ?? null, app.model.options.timeZone),
      ]),
    );
    return;
  }

  const [oldest] = await findCalls(app.database, "WHERE status = 'waiting' AND name = $1 ORDER BY id LIMIT 1", [
    call.name,
  ]);
  if (oldest === undefined) throw new StepImpossible(`No call of ${call.name} is open.`);
  played.record = oldest.recordId ?? undefined;
  const { content } = oldest;
  const reply =
    does.kind === "reply" && content.kind === "document" ? await renderToKeep(app, content, PRINTING) : payload;
  const outcome = does.kind === "fail" ? { failure: msg("call.failedByExample") } : { reply };
  played.parked.push(...((await applyOutcome(app, oldest, outcome))?.faults ?? []));
}
