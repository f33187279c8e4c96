import { msg } from "../messages/message.ts";
import { dayOfDate, partsOfDate } from "./calendar.ts";
import {
  bounded,
  type Decimal,
  divideDown,
  formatDecimal,
  largestStored,
  magnitude,
  powerOfTen,
  quotient,
  rescale,
} from "./decimal.ts";
import { addDurations, durationOf, scaleDuration } from "./duration.ts";
import { localeText } from "./locale-text.ts";
import { extreme } from "./order.ts";
import { distinct, join, range, replace, requireListFits, substring } from "./sequences.ts";
import { sortKeyOf } from "./sort-key.ts";
import { codePointLength, fold, lower, trim, upper } from "./text.ts";
import {
  dateOf,
  datesBetween,
  daysBetween,
  instantAt,
  minuteOfDay,
  monthsBetween,
  shiftDate,
  shiftInstant,
  startOfQuarter,
  startOfWeek,
  weekdayOf,
} from "./time.ts";
import { itemType, scaleOf, type Type } from "./type.ts";
import { type Duration, emptyValue, InvalidValue, isEmpty, itemsOf, type Value } from "./value.ts";
import { valueText } from "./value-types.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS, wallClockOf } from "./zone.ts";

/** What a `call` node means. The checker's `FUNCTIONS` are built from these, and `sql/computations.ts` translates them. */
export interface PrimitiveDefinition {
  /** What an empty argument does: it makes the result empty, is skipped, makes the result false, or is passed on. */
  readonly empties: "spread" | "skip" | "false" | "pass";
  /** Whether it reads the time zone where a datetime goes in or comes out, so that a new zone changes its result. */
  readonly zoned: boolean;
  /** A text result of `""` is empty. */
  apply(call: Call): Value;
}

/** What each primitive means, for the evaluator and for SQLite's functions alike. May throw `InvalidValue`. */
export function applyPrimitive(
  primitive: Primitive,
  args: readonly Value[],
  argTypes: readonly Type[],
  type: Type,
  timeZone: string,
): Value {
  const { empties, apply } = PRIMITIVES[primitive];
  if ((empties === "spread" || empties === "false") && args.includes(null))
    return empties === "false" ? false : emptyValue(type);
  const result = apply(new Call(args, argTypes, type, timeZone));
  if (typeof result === "bigint") return bounded(result);
  return result === "" ? null : result;
}

type Define = (apply: PrimitiveDefinition["apply"]) => PrimitiveDefinition;

const strict: Define = (apply) => ({ empties: "spread", zoned: false, apply });
const zoned: Define = (apply) => ({ empties: "spread", zoned: true, apply });
const skipping: Define = (apply) => ({ empties: "skip", zoned: false, apply });
const passing: Define = (apply) => ({ empties: "pass", zoned: false, apply });
const test: Define = (apply) => ({ empties: "false", zoned: false, apply });

const DEFINITIONS = {
  // Numbers. The arguments may differ in scale; the node's type gives the scale of the result.
  add: strict((call) => aligned(call, (left, right) => left + right)),
  subtract: strict((call) => aligned(call, (left, right) => left - right)),
  multiply: strict((call) => call.result(call.units(0) * call.units(1), call.decimal(0).scale + call.decimal(1).scale)),
  divide: strict((call) =>
    call.units(1) === 0n ? null : quotient(call.decimal(0), call.decimal(1), scaleOf(call.type)),
  ),
  /** Has the sign of the divisor, as in spreadsheets. */
  mod: strict((call) =>
    call.units(1) === 0n ? null : aligned(call, (left, right) => left - right * divideDown(left, right)),
  ),
  negate: strict((call) => -call.units(0)),
  abs: strict((call) => magnitude(call.units(0))),
  floor: strict((call) => call.result(divideDown(call.units(0), powerOfTen(call.decimal(0).scale)), 0)),
  ceil: strict((call) => call.result(-divideDown(-call.units(0), powerOfTen(call.decimal(0).scale)), 0)),
  /** To the node's scale, up or down, half away from zero. */
  rescale: strict((call) => call.result(call.units(0), call.decimal(0).scale)),
  /** The argument itself, or `InvalidValue` if a field of the node's type cannot hold that many digits. */
  fit: strict((call) => fitted(call.units(0), call.type)),

  /** Is lazy, and takes lists too. */
  coalesce: skipping(({ args, type }) => args.find((value) => !isEmpty(value)) ?? emptyValue(type)),
  least: skipping(({ args, type }) => extreme(args, type, -1)),
  greatest: skipping(({ args, type }) => extreme(args, type, 1)),
  concat: skipping(({ args }) => args.join("")),

  // Text. The three tests take arguments that are already folded.
  length: strict((call) => BigInt(codePointLength(call.text(0)))),
  lower: strict((call) => lower(call.text(0))),
  upper: strict((call) => upper(call.text(0))),
  trim: strict((call) => trim(call.text(0))),
  fold: strict((call) => fold(call.text(0))),
  /** Takes the text and a `collationName`, and gives its sort key. */
  collate: strict((call) => sortKeyOf(call.text(0), call.text(1))),
  replace: passing((call) => replace(call.textOrNone(0), call.textOrNone(1), call.textOrNone(2))),
  substring: strict((call) => substring(call.text(0), call.units(1), call.units(2))),
  contains: test((call) => call.text(0).includes(call.text(1))),
  startsWith: test((call) => call.text(0).startsWith(call.text(1))),
  endsWith: test((call) => call.text(0).endsWith(call.text(1))),
  /** Takes the value, `LOCALE` and `CURRENCY`. */
  format: zoned((call) =>
    localeText(call.typeOf(0), call.args[0] ?? null, {
      locale: call.text(1),
      currency: call.text(2),
      timeZone: call.zone,
    }),
  ),
  /** A number, boolean, date, datetime (`2027-03-01 09:30`, local), duration or choice, or a list of text. */
  toText: zoned((call) => valueText(call.typeOf(0), call.args[0] ?? null, call.zone)),
  /** A choice's position among its options, from 0. */
  rank: strict((call) => rankOf(call.text(0), call.typeOf(0))),
  /** A record's id as an integer, without reading the record. */
  idOf: strict((call) => BigInt(call.number(0))),

  // Time. `shift(date or datetime, duration)` keeps the type; a date is never shifted by minutes or hours.
  shift: zoned((call) =>
    call.type.kind === "date"
      ? shiftDate(call.text(0), call.duration(1))
      : shiftInstant(call.number(0), call.duration(1), call.zone),
  ),
  scaleDuration: strict((call) => scaleDuration(call.duration(0), Number(call.units(1)))),
  addDurations: strict((call) => addDurations(call.duration(0), call.duration(1))),
  /** As an integer: of an elapsed time, of a duration of fixed length, or of a time of day since midnight. */
  toMinutes: strict((call) => BigInt(call.typeOf(0).kind === "duration" ? call.duration(0).minutes : call.number(0))),
  /** An integer as an elapsed time. */
  fromMinutes: strict((call) => durationOf(Number(call.units(0)), "minutes").minutes),
  /** The instant of a date and a time of day, and an instant's time of day. */
  instantAt: zoned((call) => instantAt(call.text(0), call.number(1), call.zone)),
  timeOf: zoned((call) => minuteOfDay(call.number(0), call.zone)),
  // A date's first instant, and an instant's date. `today` is `dateOf(now)`.
  startOfDay: zoned((call) => instantAt(call.text(0), 0, call.zone)),
  dateOf: zoned((call) => dateOf(call.number(0), call.zone)),
  // Of a date.
  year: strict((call) => BigInt(partsOfDate(call.text(0)).year)),
  month: strict((call) => BigInt(partsOfDate(call.text(0)).month)),
  day: strict((call) => BigInt(partsOfDate(call.text(0)).day)),
  weekday: strict((call) => BigInt(weekdayOf(call.text(0)))),
  /** The second argument is the weekday on which weeks start. */
  startOfWeek: strict((call) => startOfWeek(call.text(0), Number(call.units(1)))),
  startOfQuarter: strict((call) => startOfQuarter(call.text(0))),
  startOfMonth: strict((call) => `${call.text(0).slice(0, 7)}-01`),
  startOfYear: strict((call) => `${call.text(0).slice(0, 4)}-01-01`),
  /** Of a datetime or a time of day. */
  hour: zoned((call) => {
    const minute = call.typeOf(0).kind === "time" ? call.number(0) : minuteOfDay(call.number(0), call.zone);
    return BigInt(Math.floor(minute / 60));
  }),
  /** Of two dates, or of two datetimes by the wall clock. All three cut towards zero. */
  daysBetween: zoned((call) =>
    call.typeOf(0).kind === "date"
      ? BigInt(daysBetween(call.text(0), call.text(1)))
      : wholeUnits(wallClockOf(call.number(1), call.zone) - wallClockOf(call.number(0), call.zone), DAY_MS),
  ),
  monthsBetween: zoned((call) => BigInt(monthsBetween(call.wallClock(0), call.wallClock(1)))),
  // Of two datetimes, in elapsed time.
  hoursBetween: strict((call) => wholeUnits(call.number(1) - call.number(0), HOUR_MS)),
  minutesBetween: strict((call) => wholeUnits(call.number(1) - call.number(0), MINUTE_MS)),
  /** The list of dates from the first to the second. */
  dates: strict((call) => datesBetween(call.text(0), call.text(1))),

  // Lists.
  range: strict((call) => range(call.units(0), call.units(1))),
  distinct: strict((call) => distinct(call.items(0), itemType(call.type).kind === "text")),
  join: passing((call) => join(call.items(0), call.textOrNone(1))),
  /** True, or `InvalidValue` if `distinct` and `join` refuse that many items or characters. SQL asks beforehand. */
  listFits: strict((call) => requireListFits(Number(call.units(0)), Number(call.units(1)))),
} satisfies Record<string, PrimitiveDefinition>;

export type Primitive = keyof typeof DEFINITIONS;

export const PRIMITIVES: Readonly<Record<Primitive, PrimitiveDefinition>> = DEFINITIONS;

const COSTLY: ReadonlySet<Primitive> = new Set(["dates", "range", "join", "replace"]);

/** Its result can be far larger than its arguments, so it is made only where it is used, under the time limit. */
export const isCostly = (primitive: Primitive): boolean => COSTLY.has(primitive);

function aligned(call: Call, combine: (left: bigint, right: bigint) => bigint): bigint {
  const [left, right] = [call.decimal(0), call.decimal(1)];
  const scale = Math.max(left.scale, right.scale);
  return call.result(combine(rescale(left.units, left.scale, scale), rescale(right.units, right.scale, scale)), scale);
}

/** The message leaves the number out, since the caller may not be allowed to see it. */
function fitted(units: bigint, type: Type): bigint {
  if (type.kind !== "number" || magnitude(units) <= largestStored(type)) return units;
  const largest = formatDecimal(largestStored(type), type.scale);
  throw new InvalidValue(msg("value.fieldOverflow", { largest }));
}

function rankOf(choice: string, type: Type): Value {
  const rank = type.kind === "choice" ? type.options.indexOf(choice) : -1;
  return rank === -1 ? null : BigInt(rank);
}

const wholeUnits = (milliseconds: number, unit: number): bigint => BigInt(milliseconds) / BigInt(unit);

/** A primitive's arguments, read as what the checker promised they are. */
class Call {
  readonly args: readonly Value[];
  readonly type: Type;
  readonly zone: string;
  readonly #argTypes: readonly Type[];

  constructor(args: readonly Value[], argTypes: readonly Type[], type: Type, zone: string) {
    this.args = args;
    this.#argTypes = argTypes;
    this.type = type;
    this.zone = zone;
  }

  typeOf(index: number): Type {
    return this.#argTypes[index] ?? illTyped("a typed argument");
  }

  units(index: number): bigint {
    const value = this.args[index];
    return typeof value === "bigint" ? value : illTyped("a number");
  }

  decimal(index: number): Decimal {
    return { units: this.units(index), scale: scaleOf(this.typeOf(index)) };
  }

  /** Text, a date or a choice. */
  text(index: number): string {
    const value = this.args[index];
    return typeof value === "string" ? value : illTyped("a string");
  }

  textOrNone(index: number): string {
    return this.args[index] === null ? "" : this.text(index);
  }

  items(index: number): readonly Value[] {
    return itemsOf(this.args[index] ?? null);
  }

  /** Of a date or a datetime. */
  wallClock(index: number): number {
    const isDate = this.typeOf(index).kind === "date";
    return isDate ? dayOfDate(this.text(index)) * DAY_MS : wallClockOf(this.number(index), this.zone);
  }

  /** An instant, an id, or minutes. */
  number(index: number): number {
    const value = this.args[index];
    return typeof value === "number" ? value : illTyped("an instant or an id");
  }

  duration(index: number): Duration {
    const value = this.args[index];
    return typeof value === "object" && value !== null && "months" in value ? value : illTyped("a duration");
  }

  /** A number that has `scale` places, in the places of the result. */
  result(units: bigint, scale: number): bigint {
    return rescale(units, scale, scaleOf(this.type));
  }
}

function illTyped(wanted: string): never {
  throw new Error(`An ill-typed expression gave a primitive something other than ${wanted}`);
}
