import { powerOfTen } from "../../expr/decimal.ts";
import { applyPrimitive, PRIMITIVES } from "../../expr/primitives.ts";
import type { Expr, Primitive } from "../../expr/tree.ts";
import { itemType, scaleOf, type Type } from "../../expr/type.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../expr/zone.ts";
import {
  and,
  atMost,
  below,
  clamped,
  dividedBy,
  equal,
  FALSE,
  integer,
  ite,
  minus,
  not,
  or,
  plus,
  type Term,
  times,
} from "../logic/term.ts";
import type { Environment } from "./environment.ts";
import { bySize, type Call, nonlinear, rescaled } from "./numbers.ts";
import { distinctOf, extremeOf, joined } from "./queries.ts";
import {
  EMPTY,
  either,
  isEmpty,
  type List,
  listOf,
  present,
  type Scalar,
  type Symbolic,
  scalarOf,
} from "./symbolic.ts";
import {
  dateOf,
  hourOf,
  instantAt,
  shiftedDate,
  shiftedInstant,
  spanOf,
  startOfDay,
  timeOf,
  wallClockOf,
  weekdayOf,
} from "./time.ts";

/** A call with the values of its first two arguments, which are taken not to be empty. */
interface Operands {
  readonly call: Call;
  readonly env: Environment;
  readonly first: Term;
  readonly second: Term;
}

/** Exact where `whole` or `exact` gives a result, and otherwise left to `Samples`. */
interface Encoding {
  /** For one that works on lists, on durations or on empties. */
  readonly whole?: (call: Call, encode: (part: Expr) => Symbolic, env: Environment) => Symbolic | undefined;
  readonly exact?: (operands: Operands) => Scalar | undefined;

  /** It can give empty for arguments that are not. */
  readonly mayGiveEmpty?: boolean;
  /** The least and the most that it gives. */
  readonly range?: readonly [number, number];
}

const SAMPLED: Encoding = {};

/** Both operands are brought to one scale, and the result to the call's. */
const linear = (result: (first: Term, second: Term) => Term): Encoding => ({
  exact: ({ call, first, second }) => {
    const [left = 0, right = 0] = call.args.map(({ type }) => scaleOf(type));
    const scale = Math.max(left, right);
    const units = result(rescaled(first, left, scale), rescaled(second, right, scale));
    return present(rescaled(units, scale, scaleOf(call.type)));
  },
});

const integral = (result: (units: Term, unit: bigint) => Term): Encoding => ({
  exact: ({ call, first }) =>
    present(rescaled(result(first, powerOfTen(scaleOf(call.args[0]?.type ?? call.type))), 0, scaleOf(call.type))),
});

const NONLINEAR: Encoding = { exact: ({ call, first, second, env }) => nonlinear(call, first, second, env.context) };

const extreme = (which: "min" | "max"): Encoding => ({
  whole: ({ args, type }, encode, { context }) => extremeOf(context, args.map(encode).flatMap(listOf), type, which),
});

/** Constants are left to the real function, which knows the time zone. */
const temporal = (result: (operands: Operands) => Term): Encoding => ({
  exact: (operands) =>
    operands.first.value === undefined || operands.second.value === undefined ? present(result(operands)) : undefined,
});

const wholeUnits = (elapsed: Term, unit: number): Term => bySize(elapsed, (size) => dividedBy(size, BigInt(unit)));

const ENCODINGS: Readonly<Record<Primitive, Encoding>> = {
  add: linear(plus),
  subtract: linear(minus),
  multiply: NONLINEAR,
  divide: { ...NONLINEAR, mayGiveEmpty: true },
  mod: { ...NONLINEAR, mayGiveEmpty: true },
  negate: linear((first) => times(-1n, first)),
  abs: linear((first) => ite(below(first, integer(0)), times(-1n, first), first)),
  floor: integral(dividedBy),
  ceil: integral((units, unit) => times(-1n, dividedBy(times(-1n, units), unit))),
  rescale: linear((first) => first),
  fit: { exact: ({ first }) => present(first) },
  coalesce: {
    whole: ({ args }, encode, { context }) =>
      args.map(encode).reduceRight((rest, value) => either(isEmpty(context.binders, value), rest, value)),
  },
  least: extreme("min"),
  greatest: extreme("max"),
  concat: { mayGiveEmpty: true },
  length: { range: [0, Number.MAX_SAFE_INTEGER] },
  lower: SAMPLED,
  upper: SAMPLED,
  trim: { mayGiveEmpty: true },
  fold: SAMPLED,
  collate: SAMPLED,
  replace: { mayGiveEmpty: true },
  substring: { mayGiveEmpty: true },
  contains: SAMPLED,
  startsWith: SAMPLED,
  endsWith: SAMPLED,
  format: SAMPLED,
  toText: { exact: ({ call, first }) => (call.args[0]?.type.kind === "choice" ? present(first) : undefined) },
  rank: { exact: rankOf, mayGiveEmpty: true },
  idOf: { exact: ({ first }) => present(first) },
  shift: { whole: shifted },
  scaleDuration: SAMPLED,
  addDurations: SAMPLED,
  toMinutes: { whole: minutesOf },
  fromMinutes: { exact: ({ first }) => present(first) },
  instantAt: temporal(({ env, first, second }) => instantAt(env, first, second)),
  timeOf: temporal(({ env, first }) => timeOf(env, first)),
  startOfDay: temporal(({ env, first }) => startOfDay(env, first)),
  dateOf: temporal(({ env, first }) => dateOf(env, first)),
  year: SAMPLED,
  month: { range: [1, 12] },
  day: { range: [1, 31] },
  weekday: temporal(({ first }) => weekdayOf(first)),
  startOfWeek: SAMPLED,
  startOfQuarter: SAMPLED,
  monthsBetween: SAMPLED,
  startOfMonth: SAMPLED,
  startOfYear: SAMPLED,
  hour: temporal(({ call, env, first }) =>
    call.args[0]?.type.kind === "time" ? dividedBy(first, 60n) : hourOf(env, first),
  ),
  daysBetween: temporal(({ call, env, first, second }) =>
    call.args[0]?.type.kind === "date"
      ? minus(second, first)
      : wholeUnits(minus(wallClockOf(env, second), wallClockOf(env, first)), DAY_MS),
  ),
  hoursBetween: temporal(({ first, second }) => wholeUnits(minus(second, first), HOUR_MS)),
  minutesBetween: temporal(({ first, second }) => wholeUnits(minus(second, first), MINUTE_MS)),
  dates: { whole: consecutive },
  range: { whole: consecutive },
  distinct: {
    whole: ({ args, type }, encode, { context }) => distinctOf(context, args.map(encode).flatMap(listOf), type),
  },
  join: {
    whole: (call, encode, env) => {
      const [texts = [], separator = []] = call.args.map(encode).map(listOf);
      return joined(env, call, encode, texts, separator);
    },
  },
  listFits: SAMPLED,
};

export function encodeCall(call: Call, encode: (part: Expr) => Symbolic, env: Environment): Symbolic {
  const { whole, exact, range } = ENCODINGS[call.primitive];
  const { empties } = PRIMITIVES[call.primitive];
  const complete = whole?.(call, encode, env);
  if (complete) return complete;
  const args = call.args.map(encode);
  if (call.args.some((argument) => argument.type.kind === "list"))
    return joined(env, call, encode, args.flatMap(listOf));

  const scalars = args.map(scalarOf);
  const empty = or(...scalars.map((scalar) => scalar.empty));
  const [first = integer(0), second = integer(0)] = scalars.map(({ value }) => value);
  const result = exact?.({ call, env, first, second }) ?? sampled(call, scalars, env);
  if (range && env.context.size === undefined)
    return { empty, value: clamped(result.value, integer(range[0]), integer(range[1])) };
  if (empties === "pass") return result;
  if (empties === "skip") return { empty: and(...scalars.map((scalar) => scalar.empty)), value: result.value };
  if (empties === "false") return { empty: result.empty, value: ite(empty, integer(0), result.value) };
  return { empty: or(empty, result.empty), value: result.value };
}

function sampled({ primitive, args, type }: Call, scalars: readonly Scalar[], { context, model }: Environment): Scalar {
  const { timeZone } = model.options;
  const types = args.map((argument) => argument.type);
  const [{ empties }, { mayGiveEmpty }] = [PRIMITIVES[primitive], ENCODINGS[primitive]];
  const zoned = [type, ...types].some(({ kind }) => kind === "datetime");
  return context.samples.apply(
    {
      name: `${primitive} ${[type, ...types].map(typeKey)} ${zoned ? timeZone : ""}`,
      guess: guessOf([type, ...types]),
      type,
      neverEmpty: !mayGiveEmpty,
      meaning: (values) => applyPrimitive(primitive, values, types, type, timeZone),
    },
    scalars.map((scalar, index) => [
      empties === "skip" || empties === "pass" ? scalar : { ...scalar, empty: FALSE },
      types[index] ?? type,
    ]),
  );
}

const typeKey = (type: Type): string => `${type.kind}${type.kind === "duration" ? type.unit : scaleOf(type)}`;

function guessOf(types: readonly Type[]): string {
  if (types.some(({ kind }) => kind === "text")) return "a function of text";
  return types.every(({ kind }) => kind === "number") ? "multiplying or dividing by a field" : "calendar arithmetic";
}

function shifted(
  { args: [start, duration], type }: Call,
  encode: (part: Expr) => Symbolic,
  env: Environment,
): Scalar | undefined {
  const span = duration && spanOf(duration, encode);
  if (start === undefined || span === undefined) return undefined;
  const { empty, value } = scalarOf(encode(start));
  const shift = type.kind === "date" ? shiftedDate : shiftedInstant;
  return { empty: or(empty, span.empty), value: shift(env, value, span) };
}

function minutesOf({ args: [length] }: Call, encode: (part: Expr) => Symbolic): Symbolic | undefined {
  if (length?.type.kind !== "duration") return length && encode(length);
  const span = spanOf(length, encode);
  return span && { empty: span.empty, value: span.minutes };
}

function rankOf({ call, env, first }: Operands): Scalar | undefined {
  const type = call.args[0]?.type;
  if (type?.kind !== "choice") return undefined;
  const ranked = (rest: Term, option: string, rank: number): Term =>
    ite(equal(first, env.context.codes.text(option)), integer(rank), rest);
  return present(type.options.reduceRight(ranked, integer(0)));
}

/** The dates, or the whole numbers, from one to another. */
function consecutive({ args, type }: Call, encode: (part: Expr) => Symbolic, { context }: Environment): List {
  const [from = EMPTY, to = EMPTY] = args.map(encode).map(scalarOf);
  const [first, last, given] = [from.value, to.value, not(or(from.empty, to.empty))];
  const when = (item: Term): Term => and(given, atMost(first, item), atMost(item, last));
  if (context.days === undefined) return [{ kind: itemType(type).kind, when }];
  context.limits.add(or(not(given), below(last, plus(first, integer(context.days)))));
  const items = Array.from({ length: context.days }, (_, offset) => plus(first, integer(offset)));
  return items.map((item) => ({ when: when(item), value: item }));
}
