import { type LocaleSettings, numberFormat } from "../expr/locale-formats.ts";
import { simplified } from "../expr/simplified.ts";
import { datesAmong, type TypedDays } from "./search-dates.ts";
import {
  cut,
  DIGIT_GAP,
  FEWEST_DIGITS,
  MOST_DIGITS,
  type Segment,
  type Sought,
  segmentsOf,
  withoutApostrophes,
} from "./words.ts";

/** Without its sign, since a hyphen may be anything. */
export interface TypedNumber {
  readonly whole: string;
  readonly fraction: string;
}

/** One word of a search. A record that has any one of these has the word. */
export interface SearchTerm {
  readonly word: Sought;
  /** Of the number that the word is a part of, as text may hold it. */
  readonly digits: readonly Sought[];
  /** The same, as a number field may. */
  readonly numbers: readonly TypedNumber[];
  /** Of the date that the word is a part of. */
  readonly dates: readonly TypedDays[];
}

const DIGIT_GROUPS = new RegExp(String.raw`\+?\d(?:${DIGIT_GAP}\d)*`, "g");

/** `12 500` may be one number or two. `.50` is a half, but `no.50` is not. */
const NUMERALS = [/(?:(?<![\p{L}\d.,])[.,])?\d+(?:[.,']\d+)*/gu, /(?<![\d.,'])\d{1,3}(?: \d{3})+(?:[.,]\d+)?(?!\d)/g];

/** In threes, or as in India. Whatever starts with a zero is a code. */
const WHOLE_PART = /^(?:0|[1-9]\d*|[1-9]\d{0,2}(?:\D\d{2,3})*\D\d{3})$/;

/** A country's code, and what is left of a number without it. */
const [LONGEST_CODE, SHORTEST_NUMBER] = [3, 6];

/** A number is read in each of the ways that the application writes one. */
export function searchTermsOf(q: string, locales: readonly LocaleSettings[]): SearchTerm[] {
  const simple = withoutApostrophes(simplified(q));
  const notations = /\d/.test(simple) ? locales.map(notationOf) : [];
  const currencyWords = notations.flatMap((notation) => notation.currencyWords);
  const readings = ([typed]: RegExpExecArray): TypedNumber[] =>
    notations.flatMap(({ decimalMark }) => numberIn(typed, decimalMark) ?? []);
  const groups = [...simple.matchAll(DIGIT_GROUPS)];
  const numerals = NUMERALS.flatMap((pattern) => [...simple.matchAll(pattern)]);
  const numeralsFor = (segment: Segment): RegExpExecArray[] => {
    const besides = segment.text.replace(/^\d+|\d+$/, "");
    if (besides !== "" && !currencyWords.includes(besides)) return [];
    return besides === segment.text ? numerals : numerals.filter(overlapping(segment));
  };
  const segments = segmentsOf(simple);
  const dates = datesAmong(simple, segments, locales);
  const terms = segments.map((segment, at): SearchTerm => {
    const { kind, text } = segment;
    const before = segments[at - 1];
    // The Swiss write `CHF-5.00`.
    const code = before && !currencyWords.includes(before.text) ? codeOf(simple, before, segment) : undefined;
    const around = /^\d+$/.test(text) ? [text, ...groups.filter(overlapping(segment)).map(([typed]) => typed)] : [];
    return {
      word: code ?? { kind, text: kind === "word" ? cut(text) : text },
      digits: soughtDigits(around),
      numbers: code ? [] : distinct(numeralsFor(segment).flatMap(readings)),
      dates: distinct(dates.get(segment) ?? []),
    };
  });
  return distinct(terms);
}

/** The last number of `R2027-2` is meant to follow the word before it, and not to be the start of 2027 or a quantity. */
function codeOf(simple: string, word: Segment, number: Segment): Sought | undefined {
  const isJoined =
    word.kind === "word" && /^[-/_]\d$/.test(simple.slice(word.start + word.text.length, number.start + 1));
  return isJoined && cut(word.text) === word.text
    ? { kind: "code", text: `${word.text}-${cut(number.text)}` }
    : undefined;
}

const distinct = <Item>(items: readonly Item[]): Item[] => [
  ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
];

const overlapping =
  ({ start, text }: Segment) =>
  ({ 0: typed, index }: RegExpExecArray): boolean =>
    index < start + text.length && start < index + typed.length;

function notationOf(settings: LocaleSettings): { decimalMark: string; currencyWords: readonly string[] } {
  const parts = numberFormat(settings, { kind: "number", style: "money", scale: 2 }).formatToParts(1);
  const shown = (wanted: string): string => parts.find(({ type }) => type === wanted)?.value ?? "";
  return {
    decimalMark: simplified(shown("decimal")),
    currencyWords: segmentsOf(simplified(`${shown("currency")} ${settings.currency}`)).map(({ text }) => text),
  };
}

/** As the locale reads it. What makes no sense there, as `12.5` in German, is read with the other decimal mark. */
function numberIn(typed: string, decimalMark: string): TypedNumber | undefined {
  for (const mark of [decimalMark, decimalMark === "." ? "," : "."]) {
    const [whole = "", fraction = "", ...more] = (typed.startsWith(mark) ? `0${typed}` : typed).split(mark);
    if (more.length === 0 && WHOLE_PART.test(whole) && /^\d*$/.test(fraction))
      return { whole: whole.replace(/\D/g, ""), fraction };
  }
  return undefined;
}

/** Whatever has a longer one has any that it contains. */
function soughtDigits(typed: readonly string[]): Sought[] {
  const all = [...new Set(typed.flatMap(spellingsOf).map((digits) => digits.slice(0, MOST_DIGITS)))];
  const usable = all.filter(({ length }) => length >= FEWEST_DIGITS);
  return usable
    .filter((digits) => !usable.some((other) => other !== digits && digits.includes(other)))
    .map((text) => ({ kind: "digits", text }));
}

/** A telephone number may be stored as it is dialled at home, and typed as from abroad, or the other way round. */
function spellingsOf(typed: string): string[] {
  const digits = typed.replace(/\D/g, "");
  const bare = digits.replace(/^0+/, "");
  if (!/^(?:\+|00)/.test(typed) || bare.length < LONGEST_CODE + SHORTEST_NUMBER) return [digits, bare];
  // North America dials no zero in place of its code.
  if (bare.startsWith("1")) return [bare.slice(1)];
  return [bare, ...Array.from({ length: LONGEST_CODE }, (_, at) => `0${bare.slice(at + 1)}`)];
}
