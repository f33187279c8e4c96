import { InvalidValue } from "../../../expr/value.ts";
import { Ambiguous } from "../faults.ts";
import { DECIMAL_MARKS, type DecimalMark } from "../options.ts";
import { Convention, inAscii, type Readings } from "./convention.ts";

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

const CURRENCY = new RegExp(
  String.raw`[A-Z]{0,2}\p{Sc}|(?<![A-Za-z])(?:${Intl.supportedValuesOf("currency").join("|")}|kr\.?|Fr\.|zł|Kč|Ft|円|元)(?![A-Za-z])`,
  "u",
);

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

/** What may stand before and after the digits. Accountants put a negative amount in brackets. */
const SIGNS = new Map(Object.entries({ "": "", "+": "", "-": "-", "()": "-" }));

/** Reads the numbers of one column. */
export class NumberColumn {
  readonly convention: Convention<DecimalMark>;
  #currency: { readonly sign: string; readonly row: number } | undefined;
  readonly #marks = new Set<string>();

  constructor(given: DecimalMark | undefined) {
    this.convention = new Convention(given);
  }

  /** In the API's form. Text that is no number comes back as it is, for the field to refuse. */
  read(text: string, row: number): string {
    if (/^-?\d+$/.test(text) || (this.convention.way === "point" && /^-?\d+\.\d+$/.test(text))) return text;
    const { readings, currency } = parseNumeral(text);
    if (readings.size === 0) return text;
    for (const mark of [".", ","]) if (text.includes(mark)) this.#marks.add(mark);
    const number = this.convention.choose(readings, row) ?? this.#refuse(readings);
    if (currency === undefined) return number;
    this.#currency ??= { sign: currency, row };
    if (this.#currency.sign === currency) return number;
    throw new InvalidValue(`is in ${currency} here, but in ${this.#currency.sign} in row ${this.#currency.row}.`);
  }

  /** Whether a decimal point is what the field leads one to expect: `1.234` with three places, `1,234` with fewer. */
  fitsWithPoint(scale: number): boolean {
    return !this.#marks.has(scale >= 3 ? "," : ".");
  }

  #refuse(readings: Readings<DecimalMark>): never {
    const { way, shownByRow } = this.convention;
    if (way === undefined) {
      const meanings = `${readings.get("point")} (with a decimal point) or ${readings.get("comma")} (with a decimal comma)`;
      const predicate = `could be ${meanings}, and no other number shows which.`;
      throw new Ambiguous(predicate, { option: "decimal", values: DECIMAL_MARKS });
    }
    const reason = shownByRow === undefined ? "" : `, as it is in row ${shownByRow}`;
    throw new InvalidValue(`must be written with a decimal ${way}${reason}.`);
  }
}
