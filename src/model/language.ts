import type { LocaleSettings } from "../expr/locale-formats.ts";
import { formatMessage } from "../messages/format.ts";
import { phraseKey, type Sense, type Language as Words } from "../messages/language.ts";
import { msg } from "../messages/message.ts";
import type { Template } from "./template.ts";

/** The constant that lists them. */
export const LANGUAGES = "LANGUAGES";

/** A language that people may read the application in. It is no part of the program, and no stored value follows it. */
export interface Language extends Words {
  /** Such as `de` or `pt-BR`. Without `LANGUAGES` it is `LOCALE`. */
  readonly tag: string;
  /** How dates and numbers are written for its readers. */
  readonly locale: string;
  readonly texts: ReadonlyMap<string, string>;
  /** The translations of the specification's templates. Each shows at most what its original does. */
  readonly templates: ReadonlyMap<Template, Template>;
}

/** The first is the specification's own. */
export type Languages = readonly [Language, ...Language[]];

/** A text of the specification at one of the places where it stands. */
export interface Phrase {
  readonly text: string;
  readonly sense?: Sense;
  /** For translators: `Label of the field Claim.title`. */
  readonly place: string;
  readonly line: number;
}

/** The specification's own language stands in for one that is not offered, or no longer. */
export const languageTagged = (languages: Languages, tag: string | undefined): Language =>
  languages.find((language) => language.tag === tag) ?? languages[0];

export const templateIn = ({ templates }: Language, template: Template): Template =>
  templates.get(template) ?? template;

/** How values are written into text for its readers. A value's type does not say whether it is a role. */
export const settingsIn = (language: Language, { locale, timeZone, currency }: LocaleSettings): LocaleSettings => ({
  locale: language.locale,
  language: language.tag,
  isForeign: language.locale !== locale,
  timeZone,
  currency,
  translateChoice: (label) =>
    language.texts.get(phraseKey(label, "state or choice")) ?? language.texts.get(label) ?? label,
  yesOrNo: (truth) => formatMessage(msg(truth ? "value.yes" : "value.no"), language),
});
