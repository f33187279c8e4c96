/** The constant that lists them. */
export const LANGUAGES = "LANGUAGES";

/** A language that people may read the application in. It is no part of the program, and no stored value follows it. */
export interface Language {
  /** Such as `de` or `pt-BR`. Without `LANGUAGES` it is `LOCALE`. */
  readonly tag: string;
  /** How dates and numbers are written for its readers. */
  readonly locale: string;
}

/** The first is the specification's own. */
export type Languages = readonly [Language, ...Language[]];

/** The specification's own language stands in for one that is not offered, or no longer. */
export const languageTagged = (languages: Languages, tag: string | undefined): Language =>
  languages.find((language) => language.tag === tag) ?? languages[0];
