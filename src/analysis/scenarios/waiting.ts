import { call, literal, variable } from "../../expr/build.ts";
import { DAY_MINUTES } from "../../expr/clock-text.ts";
import type { Expr } from "../../expr/tree.ts";
import { datetimeType } from "../../expr/type.ts";
import type { Duration } from "../../expr/value.ts";
import { isApplication } from "../../model/application.ts";
import type { Timer } from "../../model/workflow.ts";
import { EMPTY, either, present, type Scalar, type Symbolic, scalarOf } from "../encoding/symbolic.ts";
import type { TraceEvent } from "../encoding/trace.ts";
import { rowsSetOffBy, type Trigger } from "../encoding/triggers.ts";
import type { World } from "../encoding/world.ts";
import { and, below, equal, integer, ite, not, or, plus, type Term } from "../logic/term.ts";

export type TimerTrigger = Extract<Trigger, { kind: "timer" }>;

/** What waits between two steps of a scenario. It is near enough to steer by, and the replay has the last word. */
export interface Waiting {
  /** The clock at the start. */
  readonly began: Term;
  /** How many calls of that name are open for the record, which is 0 for a call without one. */
  open(call: string, record: Term): Term;
  /** The moment for which the timer last fired, in this stay of the record. */
  fired(timer: TimerTrigger, record: Term): Scalar;
}

/** What one way of taking a step does to that. */
export interface Stirring {
  readonly chosen: Term;
  readonly events: readonly TraceEvent[];
  readonly ends?: { readonly call: string; readonly record: Term };
  readonly fires?: { readonly timer: TimerTrigger; readonly record: Term; readonly moment: Term };
}

export const nothingWaiting = (began: Term): Waiting => ({ began, open: () => integer(0), fired: () => EMPTY });

export function waitingAfter(before: Waiting, ways: readonly Stirring[]): Waiting {
  const counted = (condition: Term, by: number): Term => ite(condition, integer(by), integer(0));
  const happenings = ways.flatMap(({ chosen, events }) =>
    events.map((event) => ({ event, when: and(chosen, event.when) })),
  );
  const isAbout = (event: TraceEvent, record: Term): Term => equal(event.record ?? integer(0), record);
  const [open, fired] = [new Map<string, Term>(), new Map<string, Scalar>()];
  return {
    began: before.began,
    open: (name, record) =>
      remembered(open, `${name} ${record.id}`, () => {
        const asked = happenings.filter(({ event }) => event.kind === "call" && event.call === name);
        const ended = ways.filter(({ ends }) => ends?.call === name && ends.record === record);
        return plus(
          before.open(name, record),
          counted(or(...asked.map(({ event, when }) => and(when, isAbout(event, record)))), 1),
          counted(or(...ended.map(({ chosen }) => chosen)), -1),
        );
      }),
    fired: (timer, record) =>
      remembered(fired, `${timer.entity.name} ${timer.key} ${record.id}`, () => {
        const moves = happenings.filter(
          ({ event }) => event.kind === "take" && event.entity === timer.entity && event.row.to !== undefined,
        );
        const last = ways.reduce<Symbolic>(
          (rest, { chosen, fires }) =>
            fires?.timer === timer && fires.record === record ? either(chosen, present(fires.moment), rest) : rest,
          before.fired(timer, record),
        );
        return scalarOf(either(or(...moves.map(({ event, when }) => and(when, isAbout(event, record)))), EMPTY, last));
      }),
  };
}

/** The reply of a scenario goes to the oldest open call, which is taken to be that of the oldest record. */
export const isNextToEnd = (waiting: Waiting, name: string, record: Term, earlier: readonly Term[]): Term =>
  and(
    below(integer(0), waiting.open(name, record)),
    ...earlier.map((one) => equal(waiting.open(name, one), integer(0))),
  );

/** Empty unless the record waits for the timer. */
export function dueAt(world: World, waiting: Waiting, trigger: TimerTrigger, record: Term): Scalar {
  const { entity, timer } = trigger;
  const fired = waiting.fired(trigger, record);
  const stay = isApplication(entity)
    ? present(waiting.began)
    : world.field(entity, record, entity.states.length > 0 ? "state_since" : "created_at");
  const since = "expr" in timer ? stay : either(fired.empty, stay, fired);
  const moment = scalarOf(world.value(momentOf(timer), isApplication(entity) ? undefined : record, [[SINCE, since]]));
  const isSet = or(...rowsSetOffBy(trigger).map(({ from }) => world.inState(entity, record, from)));
  const isSpent = and(not(fired.empty), equal(fired.value, moment.value));
  return { empty: or(moment.empty, not(world.exists(entity, record)), not(isSet), isSpent), value: moment.value };
}

const SINCE = "$since";

/** A timer of the calendar is taken to fire once its whole period has passed. */
function momentOf(timer: Timer): Expr {
  if (timer.kind === "at") return timer.expr;
  const lasting = (period: Duration): Expr => literal({ kind: "duration", unit: "minutes" }, period);
  const after = (length: Expr): Expr => call(datetimeType, "shift", variable(datetimeType, SINCE), length);
  if (timer.kind === "calendar")
    return after(lasting({ months: 0, days: 0, minutes: (timer.monthDay ? 31 : timer.weekday ? 7 : 1) * DAY_MINUTES }));
  return after(timer.kind === "every" ? lasting(timer.period) : timer.expr);
}

function remembered<Value>(known: Map<string, Value>, key: string, workOut: () => Value): Value {
  const value = known.get(key) ?? workOut();
  known.set(key, value);
  return value;
}
