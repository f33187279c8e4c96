import type { MessageFormatElement } from "@formatjs/icu-messageformat-parser";

/** By id: the text, or the ICU tree of a sentence with holes. */
export type Sentences = Readonly<Record<string, string | MessageFormatElement[]>>;

/** The interface's words in one language. */
export interface WordsFile {
  /** For the page's `lang`. It is `en` where nothing is translated. */
  readonly language: string;
  /** By the locale that they are written in, since what is not translated keeps the plurals of English. */
  readonly sentences: Readonly<Record<string, Sentences>>;
}

/** The id of the page's element that holds the few words which must be there even if nothing more can be loaded. */
export const FIRST_WORDS = "first-words";
