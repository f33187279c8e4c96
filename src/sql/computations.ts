import { formatDecimal, powerOfTen } from "../expr/decimal.ts";
import { WHITESPACE } from "../expr/text.ts";
import { itemType, scaleOf, type Type } from "../expr/type.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../expr/zone.ts";
import { fieldBound, LARGEST, type RESULT_BOUNDS } from "./bounds.ts";
import type { Computation, Operand, Shape } from "./dialect.ts";
import { joined, keyword, parameter, type Sql, sql } from "./fragment.ts";

/** One use of a primitive. `a` and `b` are the SQL of its first two arguments. */
interface Call {
  readonly a: Sql;
  readonly b: Sql;
  readonly first: Operand;
  readonly second: Operand;
  readonly args: readonly Operand[];
  readonly result: Shape;
}

/** With what PostgreSQL does for each type of value. */
interface PostgresCall extends Call {
  ordered(operand: Operand): Sql;
  text(operand: Operand): Sql;
}

/** A primitive in SQL. The two databases stand side by side because they must agree. */
interface Translation {
  readonly bound: keyof typeof RESULT_BOUNDS;
  /** Whether it can fail, other than by passing 38 digits. An error tells of the data, so it then needs a guard. */
  readonly raises: boolean | ((args: readonly Shape[]) => boolean);
  /** The functions named `nf_…` are in `postgres/functions.ts`. */
  postgres(call: PostgresCall): Sql;
  /** Only a shortcut, and never taken by numbers beyond 64 bits. Without one, SQLite runs the evaluator's own code. */
  sqlite?(call: Call): Sql | undefined;
}

export const COMPUTATIONS: Readonly<Record<Computation, Translation>> = {
  add: additive("+"),
  subtract: additive("-"),
  multiply: {
    bound: "product",
    raises: false,
    postgres: (call) => rounded(sql`(${call.a}::numeric * ${call.b})`, call, placesTogether(call)),
    sqlite: (call) => (placesTogether(call) === scaleOf(call.result.type) ? sql`(${call.a} * ${call.b})` : undefined),
  },
  divide: {
    bound: "quotient",
    raises: false,
    postgres: ({ a, b, result }) => checked(sql`nf_divide(${a}, ${b}, ${numeral(1n, result.type)})`, result),
  },
  mod: { bound: "second", raises: false, postgres: (call) => rounded(sql`nf_mod(${call.a}, ${call.b})`, call) },
  negate: { bound: "first", raises: false, ...both(({ a }) => sql`(- ${a})`) },
  abs: { bound: "first", raises: false, ...both(({ a }) => sql`abs(${a})`) },
  floor: { bound: "whole", raises: false, postgres: ({ a, result }) => checked(sql`floor(${a}::numeric)`, result) },
  ceil: { bound: "whole", raises: false, postgres: ({ a, result }) => checked(sql`ceil(${a}::numeric)`, result) },
  rescale: {
    bound: "first",
    raises: false,
    postgres: (call) => rounded(sql`${call.a}::numeric`, call),
    sqlite: ({ first, result }) => scaledUp(first, scaleOf(result.type)),
  },
  fit: {
    bound: "first",
    raises: true,
    postgres: ({ a, result: { type } }) => sql`nf_fit(${a}, ${numeral(fieldBound(type), type)})`,
  },
  least: { bound: "largest", raises: false, postgres: (call) => sql`least(${inOrder(call)})` },
  greatest: { bound: "largest", raises: false, postgres: (call) => sql`greatest(${inOrder(call)})` },

  concat: {
    bound: "none",
    raises: false,
    postgres: (call) => sql`nullif(array_to_string(ARRAY[${all(call)}], ''), '')`,
    sqlite: (call) => sql`nullif(concat(${all(call)}), '')`,
  },
  length: { bound: "measure", raises: false, ...both(({ a }) => sql`length(${a})`) },
  lower: { bound: "none", raises: false, postgres: named("nf_lower") },
  upper: { bound: "none", raises: false, postgres: named("nf_upper") },
  fold: { bound: "none", raises: false, ...both(named("nf_fold")) },
  // A PostgreSQL database has the function of its one collation.
  collate: { bound: "none", raises: false, postgres: ({ a }) => sql`nf_sort_key(${a})`, sqlite: named("nf_sort_key") },
  trim: { bound: "none", raises: false, postgres: ({ a }) => sql`nullif(btrim(${a}, ${boundText(WHITESPACE)}), '')` },
  replace: { bound: "none", raises: true, postgres: withTexts("nf_replace") },
  substring: { bound: "none", raises: false, postgres: named("nf_substring") },
  contains: {
    bound: "none",
    raises: false,
    postgres: ({ a, b }) => sql`(strpos(${a}, ${b}) > 0)`,
    sqlite: ({ a, b }) => sql`(instr(${a}, ${b}) > 0)`,
  },
  startsWith: {
    bound: "none",
    raises: false,
    postgres: named("starts_with"),
    sqlite: ({ a, b }) => sql`(instr(${a}, ${b}) = 1)`,
  },
  endsWith: { bound: "none", raises: false, postgres: ({ a, b }) => sql`starts_with(reverse(${a}), reverse(${b}))` },
  toText: {
    bound: "none",
    // A time zone can push an instant out of the calendar.
    raises: (args) => args.some(({ type }) => itemType(type).kind === "datetime"),
    postgres: ({ first, text }) => text(first),
    sqlite: ({ a, first }) => (first.type.kind === "choice" || first.type.kind === "date" ? a : undefined),
  },

  shift: { bound: "none", raises: true, postgres: named("nf_shift") },
  scaleDuration: { bound: "none", raises: true, postgres: named("nf_scale_duration") },
  addDurations: { bound: "none", raises: true, postgres: named("nf_add_durations") },
  toMinutes: {
    bound: "measure",
    raises: false,
    postgres: ({ a, first }) => (first.type.kind === "duration" ? sql`split_part(${a}, ',', 3)::bigint` : a),
    sqlite: ({ a, first }) => (first.type.kind === "duration" ? undefined : a),
  },
  fromMinutes: { bound: "none", raises: true, postgres: named("nf_from_minutes") },
  instantAt: { bound: "none", raises: true, postgres: named("nf_instant_at") },
  timeOf: { bound: "none", raises: false, postgres: named("nf_minute_of_day") },
  startOfDay: { bound: "none", raises: true, postgres: named("nf_start_of_day") },
  dateOf: { bound: "none", raises: true, postgres: named("nf_date_of") },
  year: datePart("year", 1, 4),
  month: datePart("month", 6, 2),
  day: datePart("day", 9, 2),
  weekday: { bound: "measure", raises: false, postgres: ({ a }) => sql`extract(isodow FROM ${a})::bigint` },
  startOfWeek: {
    bound: "none",
    raises: false,
    postgres: named("nf_start_of_week"),
    sqlite: ({ a, b }) => sql`max('0001-01-01', date(${a}, '-6 days', 'weekday ' || (${b} % 7)))`,
  },
  startOfQuarter: periodStart("quarter"),
  startOfMonth: { ...periodStart("month"), sqlite: ({ a }) => sql`(substr(${a}, 1, 8) || '01')` },
  startOfYear: { ...periodStart("year"), sqlite: ({ a }) => sql`(substr(${a}, 1, 5) || '01-01')` },
  hour: {
    bound: "measure",
    raises: false,
    postgres: ({ a, first }) => (first.type.kind === "time" ? sql`(${a} / 60)` : sql`(nf_minute_of_day(${a}) / 60)`),
  },
  daysBetween: {
    bound: "measure",
    raises: false,
    postgres: ({ a, b, first }) =>
      first.type.kind === "date" ? sql`(${b} - ${a})` : sql`((nf_wall_clock(${b}) - nf_wall_clock(${a})) / ${DAY_MS})`,
  },
  monthsBetween: { bound: "measure", raises: false, postgres: named("nf_months_between") },
  hoursBetween: elapsed(HOUR_MS),
  minutesBetween: elapsed(MINUTE_MS),
  dates: { bound: "none", raises: true, postgres: named("nf_dates") },

  range: { bound: "none", raises: true, postgres: named("nf_range") },
  // These two get their lists through `listFits`; see `emit/lists.ts`.
  distinct: { bound: "none", raises: true, postgres: named("nf_distinct") },
  join: { bound: "none", raises: true, postgres: withTexts("nf_join") },
  listFits: { bound: "none", raises: true, postgres: named("nf_list_fits") },
};

export function callOf(args: readonly Operand[], result: Shape): Call {
  const [first, second = first] = args;
  if (!first || !second) throw new Error("A computation needs an argument");
  return { a: first.sql, b: second.sql, first, second, args, result };
}

function both(translate: (call: Call) => Sql): Pick<Translation, "postgres" | "sqlite"> {
  return { postgres: translate, sqlite: translate };
}

function named(name: string): (call: Call) => Sql {
  return (call) => sql`${keyword(name)}(${all(call)})`;
}

/** Passes the arguments after the first as `''` where they are empty. */
function withTexts(name: string): (call: Call) => Sql {
  return ({ a, args }) =>
    sql`${keyword(name)}(${a}, ${joined(args.slice(1).map((text) => sql`coalesce(${text.sql}, '')`))})`;
}

function additive(sign: "+" | "-"): Translation {
  return {
    bound: "sum",
    raises: false,
    postgres: (call) => rounded(sql`(${call.a}::numeric ${keyword(sign)} ${call.b})`, call),
    sqlite: ({ first, second, result: { type } }) =>
      sql`(${scaledUp(first, scaleOf(type))} ${keyword(sign)} ${scaledUp(second, scaleOf(type))})`,
  };
}

function datePart(part: string, from: number, length: number): Translation {
  return {
    bound: "measure",
    raises: false,
    postgres: ({ a }) => sql`extract(${keyword(part)} FROM ${a})::bigint`,
    sqlite: ({ a }) => sql`CAST(substr(${a}, ${from}, ${length}) AS INTEGER)`,
  };
}

function periodStart(period: string): Translation {
  const postgres = ({ a }: Call): Sql => sql`date_trunc('${keyword(period)}', ${a}::timestamp)::date`;
  return { bound: "none", raises: false, postgres };
}

function elapsed(unit: number): Translation {
  return { bound: "measure", raises: false, postgres: ({ a, b }) => sql`((nf_ms(${b}) - nf_ms(${a})) / ${unit})` };
}

const all = ({ args }: Call): Sql => joined(args.map((one) => one.sql));

const inOrder = ({ args, ordered }: PostgresCall): Sql => joined(args.map(ordered));

const placesTogether = ({ first, second }: Call): number => scaleOf(first.type) + scaleOf(second.type);

/** SQLite's units of the same number, with this many places. */
export function scaledUp(number: Operand, scale: number): Sql {
  const places = scale - scaleOf(number.type);
  return places === 0 ? number.sql : sql`(${number.sql} * ${powerOfTen(places)})`;
}

// The rest is PostgreSQL's.

export const boundText = (text: string): Sql => sql`${parameter(() => text)}::text`;

const numeral = (units: bigint, type: Type): Sql => keyword(formatDecimal(units, scaleOf(type)));

/** `numeric` never overflows, so the limit of 38 digits takes a check wherever it can be passed. */
export const checked = (value: Sql, { type, bound }: Shape): Sql =>
  bound > LARGEST ? sql`nf_checked(${value}, ${numeral(LARGEST, type)})` : value;

/** A value of `places` places, in those of the result. */
function rounded(value: Sql, call: Call, places = Math.max(scaleOf(call.first.type), scaleOf(call.second.type))): Sql {
  const scale = scaleOf(call.result.type);
  return checked(places > scale ? sql`round(${value}, ${scale})` : value, call.result);
}
