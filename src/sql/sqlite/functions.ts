import { bounded, magnitude, powerOfTen } from "../../expr/decimal.ts";
import { applyPrimitive } from "../../expr/primitives.ts";
import { sortKeyOf } from "../../expr/sort-key.ts";
import { fold } from "../../expr/text.ts";
import type { Primitive } from "../../expr/tree.ts";
import type { Type } from "../../expr/type.ts";
import { InvalidValue } from "../../expr/value.ts";
import { LruCache } from "../../model/lru-cache.ts";
import { INT64 } from "../bounds.ts";
import type { SqlValue } from "../fragment.ts";
import { hasSought, type Sought } from "../words.ts";
import { decoder, encoder, unitsOf, WIDE_LIMIT, widened } from "./values.ts";

// What every SQLite connection must register. Integers go in and out as bigints, and any function takes any number
// of arguments.

export interface ScalarFunction {
  readonly name: string;
  readonly deterministic: boolean;
  apply(...args: SqlValue[]): SqlValue;
}

export interface AggregateFunction {
  readonly name: string;
  readonly start: bigint;
  step(total: bigint, value: SqlValue): bigint;
  result(total: bigint): SqlValue;
}

export interface SqliteFunctions {
  readonly scalars: readonly ScalarFunction[];
  readonly aggregates: readonly AggregateFunction[];
}

/** Thrown from inside a query, which is the only way to stop one. */
export class PastDeadline extends Error {}

/** The first argument of `nf_apply`, as JSON. It travels with the statement, since that may run on another thread. */
export interface Signature {
  readonly primitive: Primitive;
  readonly argTypes: readonly Type[];
  readonly type: Type;
  readonly timeZone: string;
  readonly wide: boolean;
}

/** Sums of 64-bit numbers are taken in two parts, neither of which can overflow. */
export const SUM_SPLIT = 1_000_000_000n;

const applications = new LruCache<(args: readonly SqlValue[]) => SqlValue>(1_000);

function application(signature: string): (args: readonly SqlValue[]) => SqlValue {
  const { primitive, argTypes, type, timeZone, wide }: Signature = JSON.parse(signature);
  const [decoders, encode] = [argTypes.map(decoder), encoder(type, wide)];
  return (args) => {
    const values = decoders.map((decode, index) => decode(args[index] ?? null));
    return encode(applyPrimitive(primitive, values, argTypes, type, timeZone));
  };
}

const apply = (signature: SqlValue, ...args: SqlValue[]): SqlValue =>
  applications.get(String(signature), application)(args);

const isLong = (value: SqlValue): boolean => typeof value === "string" && value.length > 10_000;

/** The number with more places. If it then passes the limit it becomes the limit, which compares the same way. */
function clamped(number: SqlValue, places: SqlValue, limit: bigint): bigint {
  const units = unitsOf(number) * powerOfTen(Number(places));
  if (magnitude(units) <= limit) return units;
  return units < 0n ? -limit : limit;
}

/** The highest part comes first. */
const joinSum = (...parts: SqlValue[]): SqlValue =>
  widened(bounded(parts.reduce((total: bigint, part) => total * SUM_SPLIT + unitsOf(part), 0n)));

/** A function that gives `NULL` for a first argument of `NULL`. */
const strict = (name: string, compute: (first: SqlValue, second: SqlValue) => SqlValue): ScalarFunction => ({
  name,
  deterministic: true,
  apply: (first = null, second = null) => (first === null ? null : compute(first, second)),
});

/** `deadline` gives the time, as `Date.now` counts it, at which the running query is to be stopped. */
export function sqliteFunctions(deadline: () => number): SqliteFunctions {
  const tick = (): SqlValue => {
    if (Date.now() > deadline()) throw new PastDeadline("The query is past its time limit");
    return 1n;
  };
  // One row's work on long values can take as long as many rows do.
  const timedApply = (signature: SqlValue, ...args: SqlValue[]): SqlValue => {
    const result = apply(signature, ...args);
    if (isLong(result) || args.some(isLong)) tick();
    return result;
  };
  const hasWord = (text: SqlValue, kind: SqlValue, word: SqlValue, format: SqlValue): SqlValue => {
    if (isLong(text)) tick();
    const sought = { kind: kind as Sought["kind"], text: String(word) };
    return BigInt(text !== null && hasSought(String(text), sought, String(format)));
  };
  return {
    scalars: [
      { name: "nf_tick", deterministic: false, apply: tick },
      { name: "nf_apply", deterministic: true, apply: timedApply },
      strict("nf_fail", (reason) => {
        throw new InvalidValue(JSON.parse(String(reason)));
      }),
      strict("nf_fold", (text) => fold(String(text))),
      strict("nf_sort_key", (text, collation) => sortKeyOf(String(text), String(collation))),
      strict("nf_narrow", (number, places) => clamped(number, places, INT64)),
      strict("nf_widen", (number, places) => widened(clamped(number, places, WIDE_LIMIT))),
      { name: "nf_join_sum", deterministic: true, apply: joinSum },
      { name: "nf_has_word", deterministic: true, apply: hasWord },
    ],
    aggregates: [
      {
        name: "nf_sum",
        start: 0n,
        step: (total, value) => (value === null ? total : total + unitsOf(value)),
        result: (total) => widened(bounded(total)),
      },
    ],
  };
}
