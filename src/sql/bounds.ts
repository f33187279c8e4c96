import { largestStored, MAX_DIGITS, powerOfTen } from "../expr/decimal.ts";
import type { Primitive } from "../expr/tree.ts";
import { scaleOf, type Type } from "../expr/type.ts";
import type { Field } from "../model/entity.ts";
import type { Model } from "../model/model.ts";
import type { Shape } from "./dialect.ts";
import { isWideColumn } from "./names.ts";

// Every number in a statement has a bound on its units. It tells where 64-bit arithmetic is safe, and where a result
// cannot pass 38 digits: that one needs no check, and so no guard against hidden data.

export const LARGEST = powerOfTen(MAX_DIGITS) - 1n;
export const INT64 = 2n ** 63n - 1n;

/** More rows than a query can count before its time is up. */
export const ROWS = 10n ** 12n;

/** More than the minutes between any two instants, and than the length of any text. */
const MEASURE = 10n ** 10n;

/** `INT64` itself is kept free, to stand for anything larger in a comparison. */
export const fitsInt64 = (bound: bigint): boolean => bound < INT64;

export function largestOf(shapes: readonly Shape[]): bigint {
  let largest = 0n;
  for (const { bound } of shapes) if (bound > largest) largest = bound;
  return largest;
}

/** What is left of a bound once the value has passed the check for 38 digits. */
export const capped = (bound: bigint): bigint => (bound > LARGEST ? LARGEST : bound);

/** Any value of the type. */
export const anyShape = (type: Type): Shape => ({ type, bound: type.kind === "number" ? LARGEST : 0n });

/** The most that a field of this type holds. */
export const fieldBound = (type: Type): bigint => (type.kind === "number" ? largestStored(type) : 0n);

export const columnShape = (model: Model, field: Field): Shape =>
  isWideColumn(model, field) ? anyShape(field.type) : { type: field.type, bound: fieldBound(field.type) };

/** The bound of the same number at another scale, rounded either way. */
export function boundAt({ type, bound }: Shape, scale: number): bigint {
  const places = scale - scaleOf(type);
  return places >= 0 ? bound * powerOfTen(places) : bound / powerOfTen(-places) + 1n;
}

/** The bound of a primitive's exact result. */
export function resultBound(primitive: Primitive, args: readonly Shape[], type: Type): bigint {
  if (type.kind !== "number") return 0n;
  const [left = anyShape(type), right = left] = args;
  const { scale } = type;
  switch (primitive) {
    case "add":
    case "subtract":
      return boundAt(left, scale) + boundAt(right, scale);
    case "multiply": {
      const product = { ...type, scale: scaleOf(left.type) + scaleOf(right.type) };
      return boundAt({ type: product, bound: left.bound * right.bound }, scale);
    }
    case "divide":
      return boundAt(left, scale + scaleOf(right.type));
    case "mod":
      return boundAt(right, scale);
    case "floor":
    case "ceil":
      return boundAt(left, 0) * powerOfTen(scale);
    case "negate":
    case "abs":
    case "rescale":
    case "fit":
      return boundAt(left, scale);
    case "coalesce":
    case "least":
    case "greatest":
      return largestOf(args);
    case "idOf":
      return fieldBound(type);
    default:
      return MEASURE;
  }
}
