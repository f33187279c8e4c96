import { FIELD_DIGITS, QUOTIENT_SCALE } from "../../../expr/decimal.ts";
import { NumberText } from "../../../expr/json.ts";
import { currencyInHeader, isSameUnit } from "../cells/currencies.ts";
import { parseNumeral, withoutNoise } from "../cells/numbers.ts";
import { type Cell, SHEET_DIGITS, SheetNumber } from "../formats/grid.ts";
import { DECIMAL_MARKS, type DecimalMark } from "../input/options.ts";

interface Size {
  wholeDigits: number;
  places: number;
}

/** One with a leading zero or plus is a code, and so may be one with an exponent. */
const CODE = /^(?:-?0\d|\+|\p{L}+\P{L}?0\d)|\de[+-]?\d/iu;

/** What the numbers of one column have in common. */
export class NumberProfile {
  /** The currency or other unit that its cells or its header name. */
  unit: string | undefined;
  /** Its cells all end in `%`. */
  isPercent: boolean | undefined;
  /** Under each decimal mark with which all of them can be read. */
  readonly #sizes = new Map<DecimalMark, Size>(DECIMAL_MARKS.map((mark) => [mark, { wholeDigits: 0, places: 0 }]));
  #dependsOnMark = false;

  constructor(header: string) {
    this.unit = currencyInHeader(header);
  }

  /** The mark that its cells show. */
  get mark(): DecimalMark | undefined {
    return this.#sizes.size === 1 ? [...this.#sizes.keys()][0] : undefined;
  }

  /** It has numbers such as `1.234`, and none that shows how they are meant. */
  get isInDoubt(): boolean {
    return this.#dependsOnMark && this.mark === undefined;
  }

  get hasTooManyPlaces(): boolean {
    return [...this.#sizes.values()].every(({ places }) => places > QUOTIENT_SCALE);
  }

  /** Nothing if no field holds all of the digits. `usual` is the mark of the file. */
  size(usual: DecimalMark): Size | undefined {
    const size = this.#sizes.get(this.mark ?? usual);
    const mostDigits = size?.places === 0 ? SHEET_DIGITS : FIELD_DIGITS;
    return size && size.places <= QUOTIENT_SCALE && size.wholeDigits + size.places <= mostDigits ? size : undefined;
  }

  /** Says whether the column can still be one of numbers. */
  see(cell: Cell, text: string): boolean {
    const isPercent = text.endsWith("%");
    this.isPercent ??= isPercent;
    if (CODE.test(text) || isPercent !== this.isPercent) return false;
    const formatted = cell instanceof SheetNumber && !isPercent ? cell : undefined;
    const digits = isPercent ? text.slice(0, -1) : formatted?.unit === undefined ? text : formatted.digits;
    const { readings, currency: unit = formatted?.unit } = parseNumeral(
      cell instanceof SheetNumber ? withoutNoise(digits) : digits,
    );
    this.unit ??= unit;
    if (unit !== undefined && !isSameUnit(this.unit ?? unit, unit)) return false;
    const isExact = cell instanceof NumberText;
    this.#dependsOnMark ||= !isExact && readings.get("point") !== readings.get("comma");
    for (const [mark, size] of this.#sizes) {
      const number = readings.get(isExact ? "point" : mark);
      if (number === undefined) this.#sizes.delete(mark);
      const [whole = "", places = ""] = number?.split(".") ?? [];
      size.wholeDigits = Math.max(size.wholeDigits, whole.replace("-", "").length);
      // Zeros at the end of a float's many places say nothing.
      const needed = places.length > QUOTIENT_SCALE ? places.replace(/0+$/, "") : places;
      size.places = Math.max(size.places, needed.length);
    }
    return this.#sizes.size > 0;
  }
}
