import type { MessageFormatElement } from "@formatjs/icu-messageformat-parser";
import { type Formatters, IntlMessageFormat } from "intl-messageformat";

/** An ICU pattern, or its tree, which is what a browser gets so that it needs no parser. */
export type Pattern = string | MessageFormatElement[];

export type Sentence = (values: Readonly<Record<string, string | number>>) => string;

/** British English, because it puts no comma before the "and" of a list. */
export const ENGLISH_LOCALE = "en-GB";

/** A capital that starts a word, unless the word has more of them, as an abbreviation does. */
const INITIAL = /(?<![\p{L}\p{N}])\p{Lu}(?![\p{L}\p{N}]*\p{Lu})/gu;

const lower = (parts: readonly string[]): string => parts.join("").replace(INITIAL, (first) => first.toLowerCase());

/** Whether it is its own text, with nothing of ICU in it. */
export const isPlain = (pattern: string): boolean => !/[{<']/.test(pattern);

/** `locale` is the one that the pattern is written in, and so decides its plurals. */
export function sentenceOf(pattern: Pattern, locale: string, formatters?: Formatters): Sentence {
  const format = new IntlMessageFormat(pattern, locale, undefined, { formatters });
  return (values) => String(format.format({ ...values, lower }));
}

export const listText = (items: readonly string[], type: Intl.ListFormatType, locale: string): string =>
  // Some languages end a list of units with "and", and others put nothing between them.
  type === "unit" ? items.join(", ") : new Intl.ListFormat(locale, { type }).format(items);
