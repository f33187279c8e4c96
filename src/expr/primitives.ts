import { partsOfDate } from "./calendar.ts";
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
import { addDurations, scaleDuration } from "./duration.ts";
import { extreme } from "./order.ts";
import { codePointLength, fold, lower, trim, upper } from "./text.ts";
import {
  dateOf,
  datesBetween,
  daysBetween,
  instantAt,
  minuteOfDay,
  shiftDate,
  shiftInstant,
  startOfWeek,
  weekdayOf,
} from "./time.ts";
import type { Primitive } from "./tree.ts";
import { scaleOf, type Type } from "./type.ts";
import { type Duration, emptyValue, InvalidValue, isEmpty, isList, type Value } from "./value.ts";
import { valueText } from "./value-text.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS, wallClockOf } from "./zone.ts";

export { compareValues } from "./order.ts";

/** What each primitive means, for the evaluator and for SQLite's functions alike. May throw `InvalidValue`. */
export function applyPrimitive(
  primitive: Primitive,
  args: readonly Value[],
  argTypes: readonly Type[],
  type: Type,
  timeZone: string,
): Value {
  if (!TAKES_EMPTIES.has(primitive) && args.includes(null)) return emptyValue(type);
  const result = MEANINGS[primitive](new Call(args, argTypes, type, timeZone));
  if (typeof result === "bigint") return bounded(result);
  return result === "" ? null : result;
}

const TAKES_EMPTIES: ReadonlySet<Primitive> = new Set([
  "coalesce",
  "least",
  "greatest",
  "concat",
  "contains",
  "startsWith",
  "endsWith",
]);

const MEANINGS: Record<Primitive, (call: Call) => Value> = {
  add: (call) => aligned(call, (left, right) => left + right),
  subtract: (call) => aligned(call, (left, right) => left - right),
  multiply: (call) => call.result(call.units(0) * call.units(1), call.decimal(0).scale + call.decimal(1).scale),
  divide: (call) => (call.units(1) === 0n ? null : quotient(call.decimal(0), call.decimal(1), scaleOf(call.type))),
  mod: (call) => (call.units(1) === 0n ? null : aligned(call, (left, right) => left - right * divideDown(left, right))),
  negate: (call) => -call.units(0),
  abs: (call) => magnitude(call.units(0)),
  floor: (call) => call.result(divideDown(call.units(0), powerOfTen(call.decimal(0).scale)), 0),
  ceil: (call) => call.result(-divideDown(-call.units(0), powerOfTen(call.decimal(0).scale)), 0),
  rescale: (call) => call.result(call.units(0), call.decimal(0).scale),
  fit: (call) => fitted(call.units(0), call.type),

  coalesce: ({ args, type }) => args.find((value) => !isEmpty(value)) ?? emptyValue(type),
  least: ({ args, type }) => extreme(args, type, -1),
  greatest: ({ args, type }) => extreme(args, type, 1),
  concat: ({ args }) => args.join(""),

  length: (call) => BigInt(codePointLength(call.text(0))),
  lower: (call) => lower(call.text(0)),
  upper: (call) => upper(call.text(0)),
  trim: (call) => trim(call.text(0)),
  fold: (call) => fold(call.text(0)),
  contains: (call) => !call.args.includes(null) && call.text(0).includes(call.text(1)),
  startsWith: (call) => !call.args.includes(null) && call.text(0).startsWith(call.text(1)),
  endsWith: (call) => !call.args.includes(null) && call.text(0).endsWith(call.text(1)),
  toText: (call) => valueText(call.typeOf(0), call.args[0] ?? null, call.zone),
  rank: (call) => rankOf(call.text(0), call.typeOf(0)),
  idOf: (call) => BigInt(call.number(0)),

  shift: (call) =>
    call.type.kind === "date"
      ? shiftDate(call.text(0), call.duration(1))
      : shiftInstant(call.number(0), call.duration(1), call.zone),
  scaleDuration: (call) => scaleDuration(call.duration(0), Number(call.units(1))),
  addDurations: (call) => addDurations(call.duration(0), call.duration(1)),
  startOfDay: (call) => instantAt(call.text(0), 0, call.zone),
  dateOf: (call) => dateOf(call.number(0), call.zone),
  year: (call) => BigInt(partsOfDate(call.text(0)).year),
  month: (call) => BigInt(partsOfDate(call.text(0)).month),
  day: (call) => BigInt(partsOfDate(call.text(0)).day),
  weekday: (call) => BigInt(weekdayOf(call.text(0))),
  startOfWeek: (call) => startOfWeek(call.text(0)),
  startOfMonth: (call) => `${call.text(0).slice(0, 7)}-01`,
  startOfYear: (call) => `${call.text(0).slice(0, 4)}-01-01`,
  hour: (call) => BigInt(Math.floor(minuteOfDay(call.number(0), call.zone) / 60)),
  daysBetween: (call) =>
    call.typeOf(0).kind === "date"
      ? BigInt(daysBetween(call.text(0), call.text(1)))
      : wholeUnits(wallClockOf(call.number(1), call.zone) - wallClockOf(call.number(0), call.zone), DAY_MS),
  hoursBetween: (call) => wholeUnits(call.number(1) - call.number(0), HOUR_MS),
  minutesBetween: (call) => wholeUnits(call.number(1) - call.number(0), MINUTE_MS),
  dates: (call) => datesBetween(call.text(0), call.text(1)),
};

function aligned(call: Call, combine: (left: bigint, right: bigint) => bigint): bigint {
  const [left, right] = [call.decimal(0), call.decimal(1)];
  const scale = Math.max(left.scale, right.scale);
  return call.result(combine(rescale(left.units, left.scale, scale), rescale(right.units, right.scale, scale)), scale);
}

/** The message leaves the number out, since the caller may not be allowed to see it. */
function fitted(units: bigint, type: Type): bigint {
  if (type.kind !== "number" || magnitude(units) <= largestStored(type)) return units;
  const largest = formatDecimal(largestStored(type), type.scale);
  throw new InvalidValue(`A number is too large for its field, which holds up to ${largest}.`);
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

  /** An instant or an id. */
  number(index: number): number {
    const value = this.args[index];
    return typeof value === "number" ? value : illTyped("an instant or an id");
  }

  duration(index: number): Duration {
    const value = this.args[index];
    return typeof value === "object" && value !== null && !isList(value) ? value : illTyped("a duration");
  }

  /** A number that has `scale` places, in the places of the result. */
  result(units: bigint, scale: number): bigint {
    return rescale(units, scale, scaleOf(this.type));
  }
}

function illTyped(wanted: string): never {
  throw new Error(`An ill-typed expression gave a primitive something other than ${wanted}`);
}
