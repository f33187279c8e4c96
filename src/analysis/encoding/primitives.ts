import { powerOfTen } from "../../expr/decimal.ts";
import { applyPrimitive } from "../../expr/primitives.ts";
import type { Expr, Primitive } from "../../expr/tree.ts";
import { scaleOf, type Type } from "../../expr/type.ts";
import { type Duration, isList, type Value } from "../../expr/value.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../expr/zone.ts";
import {
  and,
  atMost,
  below,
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
import { extremeOf, joined } from "./queries.ts";
import type { Scene } from "./scene.ts";
import { either, isEmpty, type List, listOf, type Scalar, type Symbolic, scalarOf } from "./symbolic.ts";
import type { World } from "./world.ts";

type Call = Expr & { readonly kind: "call" };

/** These give a value even for an empty argument. */
const TAKES_EMPTIES: ReadonlySet<Primitive> = new Set(["concat", "contains", "startsWith", "endsWith"]);
/** These can give empty for arguments that are not. */
const MAY_GIVE_EMPTY: ReadonlySet<Primitive> = new Set(["divide", "mod", "trim", "concat", "rank"]);

const MOST_DATES_SAMPLED = 4;

/** Exact where linear arithmetic can say it, and otherwise left to `Samples`. */
export function encodeCall(call: Call, args: readonly Symbolic[], world: World): Symbolic {
  const { scene } = world;
  const { primitive, type } = call;
  if (primitive === "coalesce") {
    return args.reduceRight((rest, value) => either(isEmpty(scene.binders, value), rest, value));
  }
  if (primitive === "least" || primitive === "greatest") {
    return extremeOf(scene, args.flatMap(listOf), type, primitive === "least" ? "min" : "max");
  }
  if (call.args.some((argument) => argument.type.kind === "list")) return joined(scene, args.flatMap(listOf));

  const scalars = args.map(scalarOf);
  const empty = or(...scalars.map((scalar) => scalar.empty));
  const [first = integer(0), second = integer(0)] = scalars.map(({ value }) => value);
  if (primitive === "dates") return datesFrom(scene, first, second, not(empty));
  const exact = numeric(call, first, second) ?? temporal(call, first, second, world) ?? converted(call, first, scene);
  if (exact) return { empty, value: exact };

  const result = sampled(call, scalars, world);
  if (!TAKES_EMPTIES.has(primitive)) return { empty: or(empty, result.empty), value: result.value };
  if (primitive === "concat") return { empty: and(...scalars.map((scalar) => scalar.empty)), value: result.value };
  return { empty: result.empty, value: ite(empty, integer(0), result.value) };
}

function sampled({ primitive, args, type }: Call, scalars: readonly Scalar[], { scene, model }: World): Scalar {
  const { timeZone } = model.options;
  const types = args.map((argument) => argument.type);
  const takesEmpties = primitive === "concat";
  const zoned = [type, ...types].some(({ kind }) => kind === "datetime");
  return scene.samples.apply(
    {
      name: `${primitive} ${[type, ...types].map(typeKey)} ${zoned ? timeZone : ""}`,
      guess: guessOf([type, ...types]),
      type,
      neverEmpty: !MAY_GIVE_EMPTY.has(primitive),
      meaning: (values) => applyPrimitive(primitive, values, types, type, timeZone),
    },
    scalars.map((scalar, index) => [takesEmpties ? scalar : { ...scalar, empty: FALSE }, types[index] ?? type]),
  );
}

const typeKey = (type: Type): string => `${type.kind}${type.kind === "duration" ? type.unit : scaleOf(type)}`;

function guessOf(types: readonly Type[]): string {
  if (types.some(({ kind }) => kind === "text")) return "a function of text";
  return types.every(({ kind }) => kind === "number") ? "multiplying or dividing fields" : "calendar arithmetic";
}

/** Half away from zero. */
export function rescaled(units: Term, from: number, to: number): Term {
  if (to >= from) return times(powerOfTen(to - from), units);
  const divisor = powerOfTen(from - to);
  return bySize(units, (size) => dividedBy(plus(size, integer(divisor / 2n)), divisor));
}

/** Applies a function to the number's size, and gives the result the number's sign. */
const bySize = (number: Term, transform: (size: Term) => Term): Term =>
  ite(below(number, integer(0)), times(-1n, transform(times(-1n, number))), transform(number));

function numeric({ primitive, args, type }: Call, first: Term, second: Term): Term | undefined {
  const [firstScale = 0, secondScale = 0] = args.map((argument) => scaleOf(argument.type));
  const result = (units: Term, scale: number): Term => rescaled(units, scale, scaleOf(type));
  switch (primitive) {
    case "add":
    case "subtract": {
      const scale = Math.max(firstScale, secondScale);
      const combine = primitive === "add" ? plus : minus;
      return result(combine(rescaled(first, firstScale, scale), rescaled(second, secondScale, scale)), scale);
    }
    case "multiply": {
      const [factor, other] = first.value === undefined ? [second.value, first] : [first.value, second];
      return factor === undefined ? undefined : result(times(factor, other), firstScale + secondScale);
    }
    case "negate":
      return times(-1n, first);
    case "abs":
      return ite(below(first, integer(0)), times(-1n, first), first);
    case "floor":
      return result(dividedBy(first, powerOfTen(firstScale)), 0);
    case "ceil":
      return result(times(-1n, dividedBy(times(-1n, first), powerOfTen(firstScale))), 0);
    case "rescale":
      return result(first, firstScale);
    case "fit":
      return first;
    default:
      return undefined;
  }
}

function temporal({ primitive, args, type }: Call, first: Term, second: Term, world: World): Term | undefined {
  const inUtc = world.model.options.timeZone === "UTC";
  const elapsed = (unit: number): Term => bySize(minus(second, first), (size) => dividedBy(size, BigInt(unit)));
  switch (primitive) {
    case "shift": {
      const by =
        second.value === undefined ? undefined : world.scene.codes.valueOf(args[1]?.type ?? type, second.value);
      if (!isDuration(by) || by.months !== 0) return undefined;
      if (type.kind === "date") return plus(first, integer(by.days));
      return inUtc || by.days === 0 ? plus(first, integer(by.days * DAY_MS + by.minutes * MINUTE_MS)) : undefined;
    }
    case "startOfDay":
      return inUtc ? times(BigInt(DAY_MS), first) : undefined;
    case "dateOf":
      return inUtc ? dividedBy(first, BigInt(DAY_MS)) : undefined;
    case "daysBetween":
      if (args[0]?.type.kind === "date") return minus(second, first);
      return inUtc ? elapsed(DAY_MS) : undefined;
    case "hoursBetween":
      return elapsed(HOUR_MS);
    case "minutesBetween":
      return elapsed(MINUTE_MS);
    default:
      return undefined;
  }
}

const isDuration = (value: Value | undefined): value is Duration =>
  typeof value === "object" && value !== null && !isList(value);

function converted({ primitive, args }: Call, value: Term, { codes }: Scene): Term | undefined {
  const type = args[0]?.type;
  if (primitive === "idOf") return value;
  if (type?.kind !== "choice") return undefined;
  if (primitive === "toText") return value;
  if (primitive !== "rank") return undefined;
  return type.options.reduceRight(
    (rest, option, rank) => ite(equal(value, codes.text(option)), integer(rank), rest),
    integer(0),
  );
}

function datesFrom(scene: Scene, first: Term, last: Term, given: Term): List {
  const when = (date: Term): Term => and(given, atMost(first, date), atMost(date, last));
  if (scene.size === undefined) return [{ kind: "date", when }];
  scene.limits.add(or(not(given), below(last, plus(first, integer(MOST_DATES_SAMPLED)))));
  const dates = Array.from({ length: MOST_DATES_SAMPLED }, (_, days) => plus(first, integer(days)));
  return dates.map((date) => ({ when: when(date), value: date }));
}
