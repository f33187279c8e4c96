import { msg } from "../messages/message.ts";
import type { NumberType } from "./type.ts";
import { InvalidValue } from "./value.ts";

/** The digits that a number may have on the way, and in a `decimal` or `money` field. */
export const MAX_DIGITS = 38;
export const FIELD_DIGITS = 18;
export const MAX_INTEGER = BigInt(Number.MAX_SAFE_INTEGER);

/** The places of a quotient or an average. */
export const QUOTIENT_SCALE = 6;

/** The number `units / 10^scale`. */
export interface Decimal {
  readonly units: bigint;
  readonly scale: number;
}

const POWERS = Array.from({ length: 2 * MAX_DIGITS + 1 }, (_, exponent) => 10n ** BigInt(exponent));

export const powerOfTen = (exponent: number): bigint => POWERS[exponent] ?? 10n ** BigInt(exponent);

export const magnitude = (units: bigint): bigint => (units < 0n ? -units : units);

/** The number itself, or `InvalidValue` if it is too long to be exact. */
export function bounded(units: bigint): bigint {
  if (magnitude(units) >= powerOfTen(MAX_DIGITS)) throw new InvalidValue(msg("value.digits", { most: MAX_DIGITS }));
  return units;
}

/** The largest value that a field of this type holds, in its units. */
export const largestStored = (type: NumberType): bigint =>
  type.style === "integer" ? MAX_INTEGER : powerOfTen(FIELD_DIGITS) - 1n;

/** Rounds half away from zero. */
function divideRounded(dividend: bigint, divisor: bigint): bigint {
  const size = (2n * magnitude(dividend) + magnitude(divisor)) / (2n * magnitude(divisor));
  return dividend < 0n === divisor < 0n ? size : -size;
}

export function divideDown(dividend: bigint, divisor: bigint): bigint {
  const cut = dividend / divisor;
  return dividend % divisor !== 0n && dividend < 0n !== divisor < 0n ? cut - 1n : cut;
}

/** The same number with other places, rounded half away from zero. It may come out longer than `bounded` allows. */
export function rescale(units: bigint, from: number, to: number): bigint {
  if (from === to) return units;
  return to > from ? units * powerOfTen(to - from) : divideRounded(units, powerOfTen(from - to));
}

/** The quotient in units of `scale`, rounded once. The divisor is not zero. */
export const quotient = (dividend: Decimal, divisor: Decimal, scale: number): bigint =>
  divideRounded(dividend.units * powerOfTen(divisor.scale + scale), divisor.units * powerOfTen(dividend.scale));

/** With all its places: `"89.90"`. */
export function formatDecimal(units: bigint, scale: number): string {
  const digits = String(magnitude(units)).padStart(scale + 1, "0");
  const unsigned = scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
  return units < 0n ? `-${unsigned}` : unsigned;
}

const NUMERAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/;

/** Nearly all are like this, and too short to need care. */
const PLAIN_NUMERAL = /^-?\d{1,18}(?:\.\d{1,18})?$/;

/** Why digits do not give a number: they are not one, have too many places, or are too long. */
export type DecimalFault = "malformed" | "rounding" | "overflow";

/** Reads `-12.5` or `1.25e3` exactly, as units of `scale`. Zeros after the last place do no harm. */
export function parseDecimal(text: string, scale: number): bigint | DecimalFault {
  if (PLAIN_NUMERAL.test(text)) {
    const point = text.indexOf(".");
    const places = point < 0 ? 0 : text.length - point - 1;
    if (places <= scale && scale <= FIELD_DIGITS) return BigInt(text.replace(".", "")) * powerOfTen(scale - places);
  }
  const [, sign, whole = "", fraction = "", exponent = "0"] = NUMERAL.exec(text) ?? [];
  const digits = whole + fraction;
  if (digits === "") return "malformed";

  // Sizes are settled on the text, so that a million digits or `1e999999999` never become a bigint.
  const first = digits.search(/[1-9]/);
  if (first === -1) return 0n;
  let end = digits.length;
  while (digits[end - 1] === "0") end -= 1;
  const zeros = whole.length - end + Number(exponent) + scale;
  if (zeros < 0) return "rounding";
  if (end - first + zeros > MAX_DIGITS) return "overflow";
  const units = BigInt(digits.slice(first, end)) * powerOfTen(zeros);
  return sign === "-" ? -units : units;
}
