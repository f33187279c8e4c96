import { shiftDate } from "../../expr/time.ts";
import type { Expr } from "../../expr/tree.ts";
import { dateType } from "../../expr/type.ts";
import type { Duration } from "../../expr/value.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS, offsetAt } from "../../expr/zone.ts";
import {
  atMost,
  between,
  clamped,
  dividedBy,
  equal,
  FALSE,
  integer,
  ite,
  minus,
  or,
  plus,
  remainder,
  type Term,
  TRUE,
  times,
} from "../logic/term.ts";
import { FIRST_DAY_SHOWN } from "./codes.ts";
import { isTrue, present, type Scalar, type Symbolic, scalarOf } from "./symbolic.ts";
import type { World } from "./world.ts";

// Dates and instants, as `Codes` numbers them. It mirrors src/expr/time.ts.

const DAY = BigInt(DAY_MS);
const ZERO = integer(0);

/** No wall clock has ever been further from UTC. */
const MOST_OFFSET = 16 * HOUR_MS;

/** Any number of months is as long as that many average ones, give or take this many days. */
export const MONTH_DAYS = { average: 146_097 / 4800, spread: 6 };

/** How far from the first day shown a small scene knows the zone's offsets. */
const DAYS_KNOWN = 1500;

/** A time of one offset. It keeps clear of the changes, so that it serves instants and wall clocks alike. */
interface Season {
  readonly from: number;
  readonly to: number;
  readonly offset: number;
}

const seasonsByZone = new Map<string, Season[]>();

function seasonsOf(zone: string): Season[] {
  const known = seasonsByZone.get(zone);
  if (known) return known;
  const offsetOn = (day: number): number => offsetAt((FIRST_DAY_SHOWN + day) * DAY_MS, zone);
  const seasons: Season[] = [];
  let first = -DAYS_KNOWN;
  for (let day = first; day <= DAYS_KNOWN; day++) {
    if (day < DAYS_KNOWN && offsetOn(day + 1) === offsetOn(first)) continue;
    seasons.push({ from: (first + 1) * DAY_MS, to: (day - 1) * DAY_MS, offset: offsetOn(first) });
    first = day + 1;
  }
  seasonsByZone.set(zone, seasons);
  return seasons;
}

/** How far the wall clock is ahead of UTC. A full scene knows only its bounds. */
function offsetFor({ scene, model }: World, time: Term, kind: "instant" | "wall clock"): Term {
  const zone = model.options.timeZone;
  if (zone === "UTC") return ZERO;
  if (scene.size === undefined) {
    const facts = (offset: Term): Term => between(-MOST_OFFSET, offset, MOST_OFFSET);
    return scene.choose(`offset ${zone} ${kind}`, { sort: "Int", guess: "the time zone", facts }, time);
  }
  const seasons = seasonsOf(zone);
  scene.limits.add(or(...seasons.map(({ from, to }) => between(from, time, to))));
  return seasons.reduceRight((later, { to, offset }) => ite(atMost(time, integer(to)), integer(offset), later), ZERO);
}

export const wallClockOf = (world: World, instant: Term): Term => plus(instant, offsetFor(world, instant, "instant"));

const instantOf = (world: World, wallClock: Term): Term => minus(wallClock, offsetFor(world, wallClock, "wall clock"));

export const dateOf = (world: World, instant: Term): Term => dividedBy(wallClockOf(world, instant), DAY);

export const startOfDay = (world: World, date: Term): Term => instantOf(world, times(DAY, date));

export const hourOf = (world: World, instant: Term): Term =>
  dividedBy(remainder(wallClockOf(world, instant), DAY), BigInt(HOUR_MS));

/** The first day shown is a Monday. */
export const weekdayOf = (date: Term): Term => plus(remainder(date, 7n), integer(1));

/** A duration whose months are known, while its days and minutes may depend on the data. */
export interface Span {
  readonly empty: Term;
  readonly months: number;
  readonly days: Term;
  readonly minutes: Term;
}

/** Undefined where linear arithmetic cannot express it. */
export function spanOf(expr: Expr, encode: (part: Expr) => Symbolic): Span | undefined {
  if (expr.kind === "literal") {
    const { months = 0, days = 0, minutes = 0 } = (expr.value as Duration | null) ?? {};
    return { empty: expr.value === null ? TRUE : FALSE, months, days: integer(days), minutes: integer(minutes) };
  }
  if (expr.kind === "if") {
    const [one, other] = [spanOf(expr.whenTrue, encode), spanOf(expr.whenFalse, encode)];
    if (one === undefined || one.months !== other?.months) return undefined;
    const condition = isTrue(encode(expr.condition));
    const chosen = (part: "empty" | "days" | "minutes"): Term => ite(condition, one[part], other[part]);
    return { empty: chosen("empty"), months: one.months, days: chosen("days"), minutes: chosen("minutes") };
  }
  const [duration, factor] = expr.kind === "call" && expr.primitive === "scaleDuration" ? expr.args : [];
  const span = duration && spanOf(duration, encode);
  return span && factor && scaled(span, scalarOf(encode(factor)));
}

function scaled({ empty, months, days, minutes }: Span, factor: Scalar): Span | undefined {
  const constant = factor.value.value;
  const product = (part: Term): Term | undefined =>
    part.value === undefined
      ? constant === undefined
        ? undefined
        : times(constant, part)
      : times(part.value, factor.value);
  const [scaledDays, scaledMinutes] = [product(days), product(minutes)];
  if (scaledDays === undefined || scaledMinutes === undefined || (months !== 0 && constant === undefined))
    return undefined;
  return {
    empty: or(empty, factor.empty),
    months: months * Number(constant ?? 0n),
    days: scaledDays,
    minutes: scaledMinutes,
  };
}

export function shiftedDate({ scene }: World, date: Term, { months, days }: Span): Term {
  if (months === 0) return plus(date, days);
  const { value } = scene.samples.apply(
    {
      name: `add ${months} months`,
      guess: "the lengths of months",
      type: dateType,
      neverEmpty: true,
      meaning: ([start]) => shiftDate(String(start), { months, days: 0, minutes: 0 }),
    },
    [[present(date), dateType]],
  );
  const about = (error: number): Term => plus(date, integer(Math.round(months * MONTH_DAYS.average) + error));
  return plus(scene.size ? value : clamped(value, about(-MONTH_DAYS.spread), about(MONTH_DAYS.spread)), days);
}

export function shiftedInstant(world: World, instant: Term, span: Span): Term {
  const minutes = times(BigInt(MINUTE_MS), span.minutes);
  if (span.months === 0 && span.days.value === 0n) return plus(instant, minutes);
  const wallClock = wallClockOf(world, instant);
  const date = dividedBy(wallClock, DAY);
  const days = span.months === 0 ? span.days : minus(shiftedDate(world, date, span), date);
  const moved = instantOf(world, plus(wallClock, times(DAY, days)));
  if (world.model.options.timeZone === "UTC" || span.months !== 0) return plus(moved, minutes);
  // The offsets' bounds alone would let a step of one day go the wrong way.
  const forwards = atMost(ZERO, days);
  const sensible = ite(atMost(instant, moved), ite(forwards, moved, instant), ite(forwards, instant, moved));
  return plus(ite(equal(days, ZERO), instant, sensible), minutes);
}
