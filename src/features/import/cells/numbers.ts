import { inAscii } from "../../../expr/cell-words.ts";
import { QUOTIENT_SCALE } from "../../../expr/decimal.ts";
import { InvalidValue } from "../../../expr/value.ts";
import { msg } from "../../../messages/message.ts";
import { SHEET_DIGITS, shownText } from "../formats/grid.ts";
import { Ambiguous } from "../input/faults.ts";
import { DECIMAL_MARKS, type DecimalMark } from "../input/options.ts";
import { Convention, type Readings } from "./convention.ts";
import { CURRENCY, isForeign, isSameUnit } from "./currencies.ts";

/** Digits in groups of three, or as India groups them, then the places and an exponent. */
const numeralWith = (mark: string, separator: string): RegExp =>
  new RegExp(
    String.raw`^(?<whole>\d*|[1-9]\d{0,2}(?<gap>[${separator} '’])\d{3}(?:\k<gap>\d{3})*|[1-9]\d?(?:[${separator}]\d\d)+[${separator}]\d{3})` +
      String.raw`(?:[${mark}](?<places>\d+))?(?<exponent>[eE][+-]?\d+)?$`,
  );

const NUMERALS = new Map<DecimalMark, RegExp>([
  ["point", numeralWith(".", ",")],
  ["comma", numeralWith(",", ".")],
]);

const LONGEST_NUMERAL = 100;

export interface Numeral {
  /** As `-1234.5`. None if the text is not a number. */
  readonly readings: Readings<DecimalMark>;
  readonly currency?: string;
}

export function parseNumeral(text: string): Numeral {
  const readings = new Map<DecimalMark, string>();
  if (text.length > LONGEST_NUMERAL) return { readings };
  const written = inAscii(text);
  const currency = CURRENCY.exec(written)?.[0];
  // Between digits a sign is a decimal mark, as in 12€50, so only one beside them is taken off.
  const bare = currency === undefined ? written : written.replace(currency, "\0").replace(/(?<!\d ?)\0|\0(?! ?\d)/, "");
  // An accountant's zero is a dash beside the currency, and `12,-` has no cents.
  const spelt = currency !== undefined && bare.trim() === "-" ? "0" : bare.replace(/(?<=\d[.,])--?(?= ?$)/, "0");
  const [, before, digits = "", after] = /^ ?([-+(]?) *(.*?) *([-)]?) ?$/.exec(spelt) ?? [];
  const sign = SIGNS.get(`${before}${after}`);
  for (const [mark, pattern] of NUMERALS) {
    const { whole = "", places, exponent = "" } = pattern.exec(digits)?.groups ?? {};
    if (sign === undefined || (whole === "" && places === undefined)) continue;
    readings.set(mark, `${sign}${whole.replace(/\D/g, "") || "0"}${places ? `.${places}` : ""}${exponent}`);
  }
  return { readings, currency };
}

/** In a larger number, the digits after the fifteenth are cents or units, and no noise. */
const NOISY_BELOW = 1e12;

/**
 * What a spreadsheet's user means by a float: 0.3 by the 0.30000000000000004 of 0.1 + 0.2, and 0.1 by the
 * 0.10000000000002274 of 1000.1 - 1000, where the noise is as large as that of 1000. Other digits stay as they are.
 */
export function withoutNoise(digits: string): string {
  const float = Number(digits);
  if (String(float) !== digits || Math.abs(float) >= NOISY_BELOW) return digits;
  const wasTyped = Number(float.toPrecision(12)) === float;
  for (let places = 2; places <= QUOTIENT_SCALE && !wasTyped; places++) {
    const near = Number(float.toFixed(places));
    if (Math.abs(float - near) < 10 ** -(places + 6)) return String(near);
  }
  return String(Number(float.toPrecision(SHEET_DIGITS)));
}

/** What may stand before and after the digits. Accountants put a negative amount in brackets. */
const SIGNS = new Map(Object.entries({ "": "", "+": "", "-": "-", "()": "-" }));

export const decimalMarkOf = (locale: string): DecimalMark =>
  new Intl.NumberFormat(locale).format(0.5).includes(",") ? "comma" : "point";

/** Reads the numbers of one column. */
export class NumberColumn {
  readonly convention: Convention<DecimalMark>;
  readonly #currency: string | undefined;
  #unit: { readonly sign: string; readonly row: number } | undefined;
  readonly #marks = new Set<string>();

  /** With a `currency`, amounts in any other are refused. */
  constructor(given: DecimalMark | undefined, currency?: string) {
    this.convention = new Convention(given);
    this.#currency = currency;
  }

  /** The currency or other unit that its cells have named. */
  get unit(): string | undefined {
    return this.#unit?.sign;
  }

  /** In the API's form. Text that is no number comes back as it is, for the field to refuse. */
  read(text: string, row: number): string {
    if (/^-?\d+$/.test(text) || (this.convention.way === "point" && /^-?\d+\.\d+$/.test(text))) return text;
    const { readings, currency } = parseNumeral(text);
    if (readings.size === 0) return text;
    for (const mark of [".", ","]) if (text.includes(mark)) this.#marks.add(mark);
    const number = this.convention.choose(readings, row) ?? this.#refuse(readings);
    this.requireUnit(currency, row);
    return number;
  }

  /** A field keeps the number alone, so all that name a unit must name the same. */
  requireUnit(sign: string | undefined, row: number): void {
    if (sign === undefined || sign === this.#unit?.sign) return;
    if (this.#unit && !isSameUnit(this.#unit.sign, sign)) {
      throw new InvalidValue(
        msg("cell.twoCurrencies", { sign: shownText(sign), other: shownText(this.#unit.sign), row: this.#unit.row }),
      );
    }
    if (this.#currency !== undefined && isForeign(sign, this.#currency)) {
      throw new InvalidValue(msg("cell.currency", { sign, currency: this.#currency }));
    }
    this.#unit ??= { sign, row };
  }

  /** Whether the field leads one to expect that mark: a point for `1.234` with three places, or `1,234` with fewer. */
  fitsWith(mark: DecimalMark, scale: number): boolean {
    return !this.#marks.has(scale >= 3 === (mark === "point") ? "," : ".");
  }

  #refuse(readings: Readings<DecimalMark>): never {
    const { way, shownByRow } = this.convention;
    if (way === undefined) {
      const either = msg("cell.eitherNumber", {
        point: readings.get("point") ?? "",
        comma: readings.get("comma") ?? "",
      });
      throw new Ambiguous(either, { option: "decimal", values: DECIMAL_MARKS });
    }
    throw new InvalidValue(msg("cell.decimalMark", { way, row: shownByRow ?? 0 }));
  }
}
