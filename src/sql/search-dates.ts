import { monthNames, type NumericReadings, readCellDate } from "../expr/cell-dates.ts";
import { dateText, type LocaleSettings } from "../expr/locale-formats.ts";
import { simplified } from "../expr/simplified.ts";
import { isDate, shiftDate } from "../expr/time.ts";
import { LruCache } from "../model/lru-cache.ts";
import type { Segment } from "./words.ts";

/** A day or a month. */
export interface TypedDays {
  readonly from: string;
  readonly before: string;
}

/** As in `5 de enero de 2027, 9:30 a. m.` */
const MOST_WORDS = 9;

const [DAY, MONTH] = [
  { months: 0, days: 1, minutes: 0 },
  { months: 1, days: 0, minutes: 0 },
];

/** Other numbers of four digits are hardly meant as years. */
const LIKELY_YEAR = /^(?:1[89]|2[01])/;

interface Notation {
  readonly months: ReadonlyMap<string, string>;
  readonly isMonthFirst: boolean;
}

const notations = new LruCache<Notation>(50);

const notationOf = (settings: LocaleSettings): Notation =>
  notations.get(settings.locale, () => ({
    months: new Map([...monthNames(settings.locale)].map(([name, number]) => [simplified(name), number])),
    isMonthFirst: /11\D+22\D+2033/.test(simplified(dateText(settings, "2033-11-22", {}))),
  }));

/** For each word of a simplified search that is part of a date, the days that it may stand for. */
export function datesAmong(
  simple: string,
  words: readonly Segment[],
  locales: readonly LocaleSettings[],
): Map<Segment, TypedDays[]> {
  const dates = new Map<Segment, TypedDays[]>();
  if (words.length < 2 || !/\d/.test(simple)) return dates;
  const known = locales.map(notationOf);
  for (const [at, first] of words.entries()) {
    const mayStart = /^\d/.test(first.text) || known.some(({ months }) => months.has(first.text));
    if (!mayStart || dates.has(first)) continue;
    const phrase = words.slice(at, at + MOST_WORDS);
    for (let last = phrase.at(-1); last !== undefined && last !== first; phrase.pop(), last = phrase.at(-1)) {
      const typed = simple.slice(first.start, last.start + last.text.length).replaceAll(" de ", " ");
      const days = known.flatMap((notation) => daysIn(typed, notation) ?? []);
      if (days.length === 0) continue;
      for (const word of phrase) dates.set(word, days);
      break;
    }
  }
  return dates;
}

function daysIn(typed: string, { months, isMonthFirst }: Notation): TypedDays | undefined {
  const firstOfMonth = typed
    .replace(/^\d{4}-\d\d$/, "$&-01")
    .replace(/^(\d\d?)\/(\d{4})$/, "$2-$1-01")
    .replace(/^\p{L}+\.? \d{4}$/u, "1 $&");
  // What is no date in the locale's order is read in the other.
  const choose = ({ dmy, mdy }: NumericReadings, separator: string): string | undefined =>
    (isMonthFirst && separator !== "." ? [mdy(), dmy()] : [dmy(), mdy()]).find(isDate);
  const from = readCellDate(firstOfMonth, {
    months: () => months,
    fullYear: (digits) => 2000 + Number(digits),
    choose,
  })?.date;
  if (from === undefined || !LIKELY_YEAR.test(from) || !isDate(from)) return undefined;
  return { from, before: shiftDate(from, firstOfMonth === typed ? DAY : MONTH) };
}
