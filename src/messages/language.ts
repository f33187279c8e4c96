import de from "./catalogues/de.po";
import en from "./catalogues/en.po";
import es from "./catalogues/es.po";
import fr from "./catalogues/fr.po";
import { ENGLISH_LOCALE } from "./sentence.ts";

/** ICU sentences by id. */
export type Catalogue = ReadonlyMap<string, string>;

export interface Language {
  /** Such as `de` or `de-AT`. */
  readonly tag: string;
  /** The application's own wording of the product's sentences, from `wordingOf`. It wins over what is shipped. */
  readonly wording?: Catalogue;
  /** The translations of the specification's texts without holes, by `phraseKey`. */
  readonly texts?: ReadonlyMap<string, string>;
}

/** "Open" is one word for a state and another for an action in most languages. */
export type Sense = "action" | "state or choice" | "plural";

/** As gettext joins a context and a text. */
export const phraseKey = (text: string, sense?: string): string => (sense ? `${sense}\u0004${text}` : text);

export const textIn = ({ texts }: Language, text: string, sense?: Sense): string =>
  texts?.get(phraseKey(text, sense)) ?? text;

/** A sentence, and the locale that it is written in. */
export interface Translation {
  readonly pattern: string;
  readonly locale: string;
}

const SHIPPED = new Map(Object.entries({ en, de, es, fr }));

const parsed = new Map<string, Catalogue>();

function shipped(name: string): Catalogue | undefined {
  const json = SHIPPED.get(name);
  if (json !== undefined && !parsed.has(name)) parsed.set(name, new Map(Object.entries(JSON.parse(json))));
  return parsed.get(name);
}

/** `de` of `de-AT`. */
export const baseOf = (tag: string): string => tag.replace(/-.*/, "").toLowerCase();

/** Whether the product has words of its own in this language. */
export const isShipped = (tag: string): boolean => SHIPPED.has(baseOf(tag));

/** The application's wording, or else that of the catalogue for the language without its region, or else English. */
export function translationOf(id: string, source: string, { tag, wording }: Language): Translation {
  const base = baseOf(tag);
  const pattern = wording?.get(id) ?? shipped(base)?.get(id);
  if (pattern !== undefined) return { pattern, locale: base === "en" ? ENGLISH_LOCALE : tag };
  return { pattern: shipped("en")?.get(id) ?? source, locale: ENGLISH_LOCALE };
}
