import { DAY_MINUTES } from "../../expr/clock-text.ts";
import { powerOfTen, rescale } from "../../expr/decimal.ts";
import { textMatching } from "../../expr/pattern-sample.ts";
import type { Expr } from "../../expr/tree.ts";
import { itemType, scaleOf, type Type } from "../../expr/type.ts";
import { type Duration, InvalidValue, itemsOf, type Value } from "../../expr/value.ts";
import { childrenOf } from "../../expr/walk.ts";
import { DAY_MS, HOUR_MS } from "../../expr/zone.ts";
import { and, equal, FALSE, integer, ite, not, or, type Term, TRUE } from "../logic/term.ts";
import { MONTH_DAYS } from "./codes.ts";
import { EMPTY, either, fromTruth, present, type Scalar, scalarOf } from "./symbolic.ts";
import type { Unknowns } from "./unknowns.ts";

/** A function that linear arithmetic cannot express. */
export interface SampledFunction {
  /** Equal names mean equal functions. */
  readonly name: string;
  /** What to call it, where an answer depends on it. */
  readonly guess: string;
  readonly type: Type;
  readonly neverEmpty: boolean;
  readonly meaning: (args: readonly Value[]) => Value;
}

type Argument = readonly [Scalar, Type];

/** One combination of arguments. */
interface Case {
  readonly when: Term;
  readonly values: readonly Value[];
}

const MOST_SAMPLES = 24;
const MOST_FACTORS = 12;
const MOST_CASES = 400;

const LONGEST_TEXT = 2000;
const TEXTS = ["ada@example.com", "bob@example.org", "eve@example.net", "Some text", "https://example.com", "x"];
const DAYS = [0, 1, 2, -1, 5, -9, 40, -40, 400, -400];
const HOURS = [9, 10, 12, 22, 33, 34, -15, 129, 969, -951];

/** In an unbounded context such a function is left free. In a small one its arguments are kept to samples, and it is worked out. */
export class Samples {
  readonly #unknowns: Unknowns;
  readonly #literals: [Type, Value][];
  readonly #read: Set<Expr>;
  /** The numbers that a term has been limited to. */
  readonly #ranges = new Map<Term, readonly bigint[]>();

  constructor(unknowns: Unknowns, known?: Samples) {
    this.#unknowns = unknowns;
    this.#literals = known ? [...known.#literals] : [];
    this.#read = new Set(known ? known.#read : []);
  }

  /** The literals of a condition are the likeliest values to make it true or false. */
  learnFrom(expr: Expr): void {
    if (this.#read.has(expr)) return;
    this.#read.add(expr);
    const type = itemType(expr.type);
    if (expr.kind === "literal") for (const item of itemsOf(expr.value)) this.#literals.push([type, item]);
    if (expr.kind === "matches") this.#literals.unshift([{ kind: "text" }, textMatching(expr.pattern)]);
    if (expr.kind === "compare")
      for (const text of textsAround(expr.left, expr.right)) this.#literals.unshift([{ kind: "text" }, text]);
    for (const child of childrenOf(expr)) this.learnFrom(child);
  }

  apply(operation: SampledFunction, args: readonly Argument[]): Scalar {
    const isConstant = args.every(([{ empty, value }]) => empty.value !== undefined && value.value !== undefined);
    if (this.#unknowns.size === undefined && !isConstant) return this.free(operation, args);

    const outcomes = this.#casesOf(args).flatMap(({ when, values }) => {
      const result = this.#resultOf(operation, values);
      return result ? [{ when, result }] : [];
    });
    const result = this.#oneOf(outcomes);
    if (result === undefined) return this.free(operation, args);
    this.#ranges.set(result.value, [...new Set(outcomes.flatMap((one) => one.result.value.value ?? []))]);
    return result;
  }

  /** What a number leads to, worked out for each value that it may have. Undefined where it may have any. */
  forEach(number: Term, type: Type, resultFor: (known: bigint) => Scalar): Scalar | undefined {
    if (number.value !== undefined) return resultFor(number.value);
    if (this.#unknowns.size === undefined) return undefined;
    const values = this.#rangeOf(number, type).slice(0, MOST_FACTORS);
    return this.#oneOf(values.map((known) => ({ when: equal(number, integer(known)), result: resultFor(known) })));
  }

  #oneOf(outcomes: readonly { readonly when: Term; readonly result: Scalar }[]): Scalar | undefined {
    const last = outcomes.at(-1);
    if (last === undefined) return undefined;
    this.#unknowns.limits.add(or(...outcomes.map(({ when }) => when)));
    return outcomes.reduceRight((rest, one) => scalarOf(either(one.when, one.result, rest)), last.result);
  }

  /** Nothing is known of the result, but that equal arguments give an equal one. */
  free({ name, guess, type, neverEmpty }: Omit<SampledFunction, "meaning">, args: readonly Argument[]): Scalar {
    const terms = args.flatMap(([{ empty, value }]) => [empty, ite(empty, integer(0), value)]);
    const choose = (part: string, sort: "Bool" | "Int"): Term =>
      this.#unknowns.choose(`${name} ${part}`, { sort, guess }, ...terms);
    const { value } = type.kind === "boolean" ? fromTruth(choose("value", "Bool")) : present(choose("value", "Int"));
    return { empty: neverEmpty ? FALSE : choose("empty", "Bool"), value };
  }

  #resultOf({ type, meaning }: SampledFunction, values: readonly Value[]): Scalar | undefined {
    try {
      const result = meaning(values);
      return result === null ? EMPTY : present(this.#unknowns.codes.termOf(type, result));
    } catch (error) {
      if (error instanceof InvalidValue) return undefined;
      throw error;
    }
  }

  #casesOf(args: readonly Argument[]): Case[] {
    let cases: Case[] = [{ when: TRUE, values: [] }];
    for (const [{ empty, value }, type] of args) {
      const options = this.#rangeOf(value, type).flatMap((number): [Term, Value][] => {
        const sample = this.#unknowns.codes.valueOf(type, number);
        return sample === undefined ? [] : [[and(not(empty), equal(value, integer(number))), sample]];
      });
      options.unshift([empty, null]);
      cases = options
        .filter(([when]) => when !== FALSE)
        .flatMap(([when, sample]) =>
          cases.map((one) => ({ when: and(one.when, when), values: [...one.values, sample] })),
        )
        .slice(0, MOST_CASES);
    }
    return cases;
  }

  #rangeOf(term: Term, type: Type): readonly bigint[] {
    if (term.value !== undefined) return [term.value];
    const branches = term.operator === "ite" ? term.args.slice(1) : [];
    const range = this.#ranges.get(term) ?? [
      ...new Set(
        branches.length > 0 ? branches.flatMap((branch) => this.#rangeOf(branch, type)) : this.#samplesOf(type),
      ),
    ];
    this.#ranges.set(term, range);
    return range;
  }

  #samplesOf(type: Type): bigint[] {
    const { codes } = this.#unknowns;
    const written = this.#literals.filter(([{ kind }]) => kind === type.kind);
    const near = (step: bigint): bigint[] =>
      written
        .map(([own, value]) => rescale(codes.numberOf(own, value), scaleOf(own), scaleOf(type)))
        .flatMap((number) => [number, number + step, number - step]);
    const some = (...numbers: (bigint | number)[]): bigint[] =>
      [...new Set(numbers.map(BigInt))].slice(0, MOST_SAMPLES);
    const unit = powerOfTen(scaleOf(type));
    switch (type.kind) {
      case "boolean":
        return [0n, 1n];
      case "number":
        return some(unit, 0, 2n * unit, 10n * unit, unit / 2n, -unit, ...near(unit));
      case "date":
        return some(...DAYS, ...this.#literals.flatMap(daysAround), ...near(1n));
      case "datetime":
        return some(...HOURS.map((hours) => hours * HOUR_MS), ...near(BigInt(DAY_MS)));
      case "time":
        return some(540, 0, 1020, DAY_MINUTES - 1, ...near(1n).filter((minute) => minute >= 0 && minute < DAY_MINUTES));
      case "elapsed":
        return some(60, 0, 90, -60, ...near(1n));
      case "choice":
        return type.options.map((option) => codes.numberOf(type, option));
      case "text": {
        const texts = written.flatMap(([, text]) => [String(text), ...addressesWith(String(text))]);
        return some(...[...TEXTS, ...texts].map((text) => codes.numberOf(type, text)));
      }
      case "duration":
      case "record":
      case "file":
      case "list":
      case "row":
      case "empty":
      case "invalid":
        return some(...near(0n));
    }
  }
}

/** Texts on both sides of a limit such as `length(body) >= 20`. */
function textsAround(...sides: Expr[]): string[] {
  if (!sides.some((side) => side.kind === "call" && side.primitive === "length")) return [];
  const limits = sides.flatMap((side) =>
    side.kind === "literal" && scaleOf(side.type) === 0 ? [Number(side.value)] : [],
  );
  return limits
    .filter((limit) => limit > 0 && limit < LONGEST_TEXT)
    .flatMap((limit) => ["x".repeat(limit), "x".repeat(limit + 1)]);
}

/** Days on both sides of those that a duration such as `18 years` leads to, backwards and forwards. */
function daysAround([type, value]: readonly [Type, Value]): number[] {
  const months = type.kind === "duration" ? ((value as Duration | null)?.months ?? 0) : 0;
  const span = Math.round(months * MONTH_DAYS.average);
  return months === 0 ? [] : [-span, span].flatMap((day) => [day - 2 * MONTH_DAYS.spread, day + 2 * MONTH_DAYS.spread]);
}

function addressesWith(text: string): string[] {
  if (text.startsWith("@")) return [`ada${text}`];
  return /^[\w-]+(\.[\w-]+)+$/.test(text) ? [`ada@${text}`] : [];
}
