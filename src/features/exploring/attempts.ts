import type { Fault } from "../../engine/context/refusal.ts";
import { shiftInstant } from "../../expr/time.ts";
import type { Actor, RecordRef, ScenarioStep } from "../../model/scenario.ts";
import { findCalls } from "../delivery/stored-calls.ts";
import { waitingTimers } from "../timers/fire.ts";
import { type Blank, blankFor, Filling } from "./filling.ts";
import { durationsIn } from "./hints.ts";
import { type Move, nameOf, type Request } from "./moves.ts";
import { actorsAround, firstTaker, type Taker } from "./people.ts";
import type { Session } from "./session.ts";

const MOST_TRIES = 5;
/** A wait goes from timer to timer, so one that fires every minute cannot use up the exploration. */
const MOST_TIMERS_AWAITED = 25;
const NOBODY = { me: undefined, roles: new Set<string>() };

export interface Attempt {
  readonly worked: boolean;
  /** Why its last try was refused. */
  readonly fault?: Fault;
}

/** Finds an actor and values with which the move goes through. `focus` is what it should have to do with. */
export async function attempt(session: Session, move: Move, focus: RecordRef | undefined): Promise<Attempt> {
  const about = [move.record ?? focus ?? []].flat();
  switch (move.kind) {
    case "create":
    case "update":
    case "delete":
    case "act":
      return request(session, move, about);
    case "timer":
      return { worked: await awaitTimer(session, move) };
    case "wait":
      return { worked: await letTimePass(session) };
    case "reply":
    case "fail":
      return { worked: await endCall(session, move) };
    case "receive":
      return { worked: await sendPayload(session, move, about) };
  }
}

async function request(session: Session, move: Request, about: readonly RecordRef[]): Promise<Attempt> {
  const { player, random, graph, changesAccounts } = session;
  const actors = actorsAround(player, graph.relativesOf(about));
  const filling = new Filling(session, about);
  const findTaker = (first: readonly Actor[]): Promise<Taker | undefined> =>
    firstTaker(player, [...first, ...random.shuffled(actors)], move, changesAccounts);
  // Many promises are about one person in two parts, so whoever acted last often acts again.
  const last = session.played.at(-1)?.step;
  let taker = await findTaker(last && "as" in last && last.as.kind === "person" && random.chance(0.3) ? [last.as] : []);
  let fault: Fault | undefined;
  for (let tries = 0; taker && tries < MOST_TRIES; tries++) {
    filling.begin({ me: taker.caller.user ?? undefined, roles: taker.caller.roles });
    const step = await stepFor(move, taker, filling);
    const faults = await session.play(step);
    const wasAboutValues = filling.learn(faults ?? []);
    if (faults === undefined) return { worked: true };
    const isSame = fault?.code === faults[0]?.code && fault?.field === faults[0]?.field;
    // A refusal of the person says less about what stands in the way than one of the request.
    if (fault === undefined || !isAboutPerson(faults[0])) [fault] = faults;
    if (move.kind === "delete" || (move.kind === "act" && !taker.row?.asks.length)) break;
    if (isSame && (!wasAboutValues || tries >= 2)) break;
    if (isAboutPerson(faults[0]) || random.chance(0.3)) taker = await findTaker([]);
  }
  return { worked: false, fault };
}

const isAboutPerson = (fault: Fault | undefined): boolean => fault?.code === "FORBIDDEN" || fault?.code === "NOT_FOUND";

async function stepFor(move: Request, { as, fields, row }: Taker, filling: Filling): Promise<ScenarioStep> {
  const { entity } = move;
  switch (move.kind) {
    case "create": {
      const given = move.field && move.record ? { [move.field.name]: move.record.id } : {};
      const values = { ...given, ...(await filling.creation(entity, move.field)) };
      return { kind: "create", as, entity: entity.name, values };
    }
    case "update":
      return { kind: "update", as, record: move.record, values: await filling.change(entity, move.record, fields) };
    case "delete":
      return { kind: "delete", as, record: move.record };
    case "act": {
      const blanks = (row?.asks ?? []).map(
        ({ field, stored, required }): Blank =>
          stored ? blankFor(entity, field, required) : { field, slot: field.name, required },
      );
      const values = await filling.answers(nameOf(move), blanks);
      return { kind: "act", as, action: move.action, record: move.record, values };
    }
  }
}

async function awaitTimer(session: Session, { entity, key, record }: Move & { kind: "timer" }): Promise<boolean> {
  const due = await session.player.dueAt({ key, record: record ?? { entity: entity.name, id: 0 } });
  return due !== undefined && waitUntil(session, due);
}

function letTimePass(session: Session): Promise<boolean> {
  const { model, random, now } = session;
  const ordinary = [60, 1440, 7 * 1440, 31 * 1440].map((minutes) => ({ months: 0, days: 0, minutes }));
  const length = random.pick([...ordinary, ...durationsIn(model)]) ?? { months: 0, days: 0, minutes: 0 };
  const minutes = length.minutes + random.below(3) - 1;
  return waitUntil(session, Math.max(now, shiftInstant(now, { ...length, minutes }, model.options.timeZone)));
}

async function waitUntil(session: Session, end: number): Promise<boolean> {
  for (let awaited = 0; awaited < MOST_TIMERS_AWAITED; awaited++) {
    const [next] = await waitingTimers(session.player.runner.app, 1);
    const until = Math.min(end, next?.dueAt ?? end);
    if (await session.play({ kind: "wait", until })) return false;
    if (session.now >= end) return true;
  }
  return false;
}

/** An example ends the oldest open call, so those of other records come first. */
async function endCall(session: Session, move: Move & { kind: "reply" | "fail" }): Promise<boolean> {
  const { database } = session.player.runner.app;
  for (const call of await findCalls(database, "WHERE status = 'waiting' AND name = $1 ORDER BY id", [
    move.call.name,
  ])) {
    const isMeant = move.record === undefined || move.record.id === call.recordId;
    const about = call.entity === null || call.recordId === null ? [] : [{ entity: call.entity, id: call.recordId }];
    const isEnded = await sendPayload(session, isMeant ? move : { ...move, kind: "reply" }, about);
    if (isMeant || !isEnded) return isEnded;
  }
  return false;
}

async function sendPayload(
  session: Session,
  { kind, call }: Move & { kind: "reply" | "fail" | "receive" },
  about: readonly RecordRef[],
): Promise<boolean> {
  const hasPayload = kind !== "fail" && call.kind !== "document";
  const [variable, declared] = call.kind === "inbound" ? ["request", call.receives] : ["reply", call.reply];
  const blanks = (hasPayload ? declared : []).map((field) => ({
    field,
    slot: `${variable}.${field.name}`,
    required: session.random.chance(0.95),
  }));
  const filling = new Filling(session, about);
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    filling.begin(NOBODY);
    const faults = await session.play({ kind, call: call.name, values: await filling.answers(call.name, blanks) });
    const last = session.played.at(-1);
    // The engine answers a call that finds nothing with a success, but it was in vain.
    const wasInVain = kind === "receive" ? last?.happenings.length === 0 : last?.parked === true;
    filling.learn(faults ?? (wasInVain ? [IN_VAIN] : []));
    if (faults === undefined && (kind !== "receive" || !wasInVain)) return true;
  }
  return false;
}

const IN_VAIN = { code: "CONDITION_NOT_MET" };
