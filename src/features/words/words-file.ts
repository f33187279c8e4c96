import { createHash } from "node:crypto";
import { parse } from "@formatjs/icu-messageformat-parser";
import { isShipped, type Language, translationOf } from "../../messages/language.ts";
import { INTERFACE_SOURCE } from "../../messages/product-words.ts";
import { isPlain, sentenceOf } from "../../messages/sentence.ts";
import { memoize } from "../../model/lookup.ts";
import type { Sentences, WordsFile } from "../../protocol/words.ts";

const textOf = (pattern: string, locale: string): string =>
  isPlain(pattern) ? pattern : sentenceOf(pattern, locale)({});

/** The server parses each sentence, so that the browser needs no parser, and an application's wording no build. */
function wordsFile(language: Language, isWanted: (id: string) => boolean): WordsFile {
  const sentences: Record<string, Record<string, Sentences[string]>> = {};
  for (const [id, source] of INTERFACE_SOURCE) {
    if (!isWanted(id)) continue;
    const { pattern, locale } = translationOf(id, source, language);
    sentences[locale] ??= {};
    sentences[locale][id] = source.includes("{") ? parse(pattern) : textOf(pattern, locale);
  }
  const isTranslated = isShipped(language.tag) || (language.wording?.size ?? 0) > 0;
  return { language: isTranslated ? language.tag : "en", sentences };
}

export interface WordsAsset {
  /** Below `/assets/`. It holds a hash of the content. */
  readonly path: string;
  readonly json: string;
}

export const wordsAsset = memoize((language: Language): WordsAsset => {
  const json = JSON.stringify(wordsFile(language, () => true));
  return { path: `words/${language.tag}/${createHash("sha256").update(json).digest("hex").slice(0, 16)}.json`, json };
});

/** What the page needs to say that the application could not be loaded. */
const FOR_FAILURE = /^ui\.common\.(?:couldNotLoad|tryAgain|unexpected|unreachable)$/;

export const firstWords = memoize((language: Language): WordsFile => wordsFile(language, (id) => FOR_FAILURE.test(id)));
