import {
  COMMON,
  type Element,
  ICU_VERSION,
  type Repertoire,
  Table,
  TERTIARY_COUNT,
  tableNameOf,
} from "./collation/tables.ts";
import { BEYOND_ASCII, codePointLength, startOf } from "./text.ts";

// A sort key is a text whose order by code point is the language's order of the text that it was made from. It has
// three levels, as in the Unicode Collation Algorithm: all base letters, then all accents, then all cases.
// `sql/postgres/sort-key.ts` makes the same keys from the same weights.

/** A key is made from only this many characters. */
export const COLLATED_CHARACTERS = 256;

/** A key takes at most five bytes for two characters, so this many fit into an entry of a PostgreSQL index. */
export const KEY_CHARACTERS = 800;

/** Sorts before every weight. */
export const LEVEL_SEPARATOR = " ";
export const FIRST_WEIGHT = 0x21;

/** The second character of a primary counts from here, and so is greater than the first of any other. */
export const FIRST_TRAIL = 0x80;
export const SURROGATES = { first: 0xd800, count: 0x800 } as const;

/** Stands before a character that the table lacks, and after every other primary. */
export const UNKNOWN = "~";

/** With `-u-kn`, numbers are filled up with zeros to this length. */
export const NUMBER_DIGITS = 20;

export const HANGUL_SYLLABLES = "[\uac00-\ud7a3]+";
const hangulSyllables = new RegExp(HANGUL_SYLLABLES, "g");

/** Without NUL, which no text holds. */
export const ASCII: readonly string[] = Array.from({ length: 0x7f }, (_, code) => String.fromCharCode(code + 1));

export type Weights = readonly [primary: string, secondary: string, tertiary: string];

/** Names all that decides the order: locales that sort alike share a name, and tables of another ICU have a new one. */
export function collationName(tag: string): string {
  const locale = new Intl.Locale(tag);
  return [tableNameOf(locale), locale.caseFirst ?? "usual", locale.numeric ? "numeric" : "digits", ICU_VERSION].join();
}

const collations = { ascii: new Map<string, Collation>(), unicode: new Map<string, Collation>() };

export function collationNamed(name: string, repertoire: Repertoire = "unicode"): Collation {
  const collation = collations[repertoire].get(name) ?? new Collation(name, repertoire);
  collations[repertoire].set(name, collation);
  return collation;
}

export const sortKeyOf = (text: string, collation: string): string =>
  collationNamed(collation, BEYOND_ASCII.test(text) ? "unicode" : "ascii").keyOf(text);

/**
 * Keys lie from `first` up to `afterEqual` if their texts have the same base letters as this one, and up to
 * `afterLonger` if they start with them. Nothing for a text without any.
 */
export function keysAround(
  text: string,
  collation: string,
): { first: string; afterEqual: string; afterLonger: string } | undefined {
  const [first = ""] = sortKeyOf(text, collation).split(LEVEL_SEPARATOR, 1);
  const after = (code: number): string => first + String.fromCharCode(code);
  return first === "" ? undefined : { first, afterEqual: after(FIRST_WEIGHT), afterLonger: after(FIRST_TRAIL) };
}

export class Collation {
  readonly table: Table;
  readonly numeric: boolean;
  /** The primaries of ASCII, in order. Each is one character in a key; any other is the one before it, and a second. */
  readonly anchors: readonly number[];
  /** The accent and the case of a plain small letter. */
  readonly plain: readonly [secondary: string, tertiary: string];
  /** What is left off at the end of the accents: the plain weight, unless another sorts before it. */
  readonly trimmedAccent: string;
  /** By their first two characters, the units that have several. The longest comes first. */
  readonly contractions = new Map<string, string[]>();
  readonly #caseFirst: string;
  /** The code points that a contraction starts with. */
  readonly #starters = new Set<number>();
  /** Of the characters that have been met. */
  readonly #characters = new Map<number, Weights>();

  constructor(name: string, repertoire: Repertoire) {
    const [table = "", caseFirst = "", numbers] = name.split(",");
    this.table = new Table(table, repertoire);
    this.numeric = numbers === "numeric";
    this.#caseFirst = caseFirst === "usual" && this.table.upperFirst ? "upper" : caseFirst;
    this.plain = this.#lowerLevels([1, COMMON.secondary, COMMON.tertiary, 0]);
    this.trimmedAccent = this.table.hasLowAccents ? "" : this.plain[0];
    for (const unit of this.table.units()) if (codePointLength(unit) > 1) this.#addContraction(unit);
    const primaries = ASCII.flatMap((character) => this.table.elementsOf(character) ?? []).map(([primary]) => primary);
    this.anchors = [...new Set(primaries)].filter(Boolean).sort((one, other) => one - other);
  }

  keyOf(whole: string): string {
    const text = this.#prepared(whole);
    let [primaries, secondaries, tertiaries] = ["", "", ""];
    for (let at = 0; at < text.length; ) {
      const code = text.codePointAt(at) ?? 0;
      const contraction = this.#starters.has(code) ? this.#contractionAt(text, at) : undefined;
      const weights = contraction ? this.weightsOf(contraction) : this.#weightsOfCharacter(code);
      primaries += weights[0];
      secondaries += weights[1];
      tertiaries += weights[2];
      at += contraction?.length ?? unitsAt(text, at);
    }
    if (this.table.backwards) secondaries = [...secondaries].reverse().join("");
    const accents = trimEnd(secondaries, this.trimmedAccent);
    return startOf(primaries + LEVEL_SEPARATOR + accents + LEVEL_SEPARATOR + tertiaries, KEY_CHARACTERS);
  }

  /** Of a character or a contraction. */
  weightsOf(unit: string): Weights {
    const elements = this.table.elementsOf(unit);
    if (elements === undefined) return [UNKNOWN + unit, ...this.plain];
    let [primaries, secondaries, tertiaries] = ["", "", ""];
    for (const element of elements) {
      const [primary] = element;
      if (primary > 0 && primary <= this.table.ignored) continue;
      const [secondary, tertiary] = this.#lowerLevels(element);
      primaries += primary === 0 ? "" : this.#primaryWeight(primary);
      secondaries += secondary;
      tertiaries += tertiary;
    }
    return [primaries, secondaries, tertiaries];
  }

  #prepared(whole: string): string {
    const text = startOf(whole, COLLATED_CHARACTERS).replace(hangulSyllables, (syllables) =>
      syllables.normalize("NFD"),
    );
    return this.numeric
      ? text.replace(/\d+/g, (digits) => digits.replace(/^0+/, "").padStart(NUMBER_DIGITS, "0"))
      : text;
  }

  #addContraction(unit: string): void {
    const start = startOf(unit, 2);
    const alike = [...(this.contractions.get(start) ?? []), unit].sort((one, other) => other.length - one.length);
    this.contractions.set(start, alike);
    this.#starters.add(unit.codePointAt(0) ?? 0);
  }

  #contractionAt(text: string, at: number): string | undefined {
    const second = at + unitsAt(text, at);
    const alike = this.contractions.get(text.slice(at, second + unitsAt(text, second)));
    return alike?.find((unit) => text.startsWith(unit, at));
  }

  #weightsOfCharacter(code: number): Weights {
    const known = this.#characters.get(code);
    if (known !== undefined) return known;
    const weights = this.weightsOf(String.fromCodePoint(code));
    // There are a million of the unknown ones.
    if (!weights[0].startsWith(UNKNOWN)) this.#characters.set(code, weights);
    return weights;
  }

  #primaryWeight(primary: number): string {
    const count = this.anchors.findLastIndex((anchor) => anchor <= primary) + 1;
    const lead = String.fromCharCode(FIRST_WEIGHT + count);
    const distance = primary - (this.anchors[count - 1] ?? 0);
    if (distance === 0) return lead;
    const trail = FIRST_TRAIL + distance;
    return lead + String.fromCodePoint(trail < SURROGATES.first ? trail : trail + SURROGATES.count);
  }

  #lowerLevels([, secondary, tertiary, letterCase]: Element): [secondary: string, tertiary: string] {
    const place = this.#caseFirst === "upper" ? 2 - letterCase : this.#caseFirst === "lower" ? letterCase : 0;
    return [
      secondary === 0 ? "" : String.fromCharCode(FIRST_WEIGHT + secondary),
      tertiary === 0 ? "" : String.fromCharCode(FIRST_WEIGHT + place * TERTIARY_COUNT + tertiary),
    ];
  }
}

const unitsAt = (text: string, at: number): number => ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);

function trimEnd(level: string, weight: string): string {
  let length = level.length;
  while (length > 0 && level[length - 1] === weight) length--;
  return level.slice(0, length);
}
