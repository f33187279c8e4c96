import { LANGUAGES, type Language } from "../../model/language.ts";
import type { Model } from "../../model/model.ts";
import type { LookRow } from "../constants/look-rows.ts";
import type { Reader } from "../reading/reader.ts";

/** Call it last: only then is it known whether the specification uses `LANGUAGES` for itself. */
export function compileLanguages(
  reader: Reader,
  row: LookRow | undefined,
  { constants, options: { locale } }: Omit<Model, "languages">,
): Pick<Model, "languages" | "constants"> {
  const usual = { languages: [{ tag: locale, locale }], constants } as const;
  const constant = constants.get(LANGUAGES);
  if (row === undefined || constant === undefined || row.isUsed()) return usual;
  const marked = new Map(constants).set(LANGUAGES, { ...constant, builtIn: true });
  const [own, ...others] = tagsIn(row.text ?? "");
  if (own === undefined) {
    const message = "`LANGUAGES` is not a list of language tags, so it sets nothing";
    const hint = 'Write it like `("en", "de", "pt-BR")`.';
    reader.diagnostics.warning({ code: "idle-constant", message, hint, span: row.span });
    return { ...usual, constants: marked };
  }
  const language = (tag: string): Language => ({ tag, locale: others.length > 0 ? localeFor(tag, locale) : locale });
  return { languages: [language(own), ...others.map(language)], constants: marked };
}

/** None unless all are tags. */
function tagsIn(list: string): string[] {
  const names = new Intl.DisplayNames("en", { type: "language", fallback: "none" });
  const written = list.split(",").map((tag) => tag.trim().replaceAll("_", "-"));
  const isTag = (tag: string): boolean =>
    /^[a-z]{2,3}(?:-[a-z]{4})?(?:-[a-z]{2}|-\d{3})?$/i.test(tag) && names.of(primaryOf(tag)) !== undefined;
  return written.every(isTag) ? Intl.getCanonicalLocales(written) : [];
}

const primaryOf = (tag: string): string => tag.replace(/-.*/, "").toLowerCase();

/** `en` beside the `LOCALE` `en-GB` is British. A language that Intl has no formats for keeps `LOCALE`'s too. */
const localeFor = (tag: string, locale: string): string =>
  tag === primaryOf(locale) || Intl.NumberFormat.supportedLocalesOf(tag).length === 0 ? locale : tag;
