import { baseOf } from "../../messages/language.ts";
import { LANGUAGES, type Language, type Phrase } from "../../model/language.ts";
import type { Model } from "../../model/model.ts";
import { relabelled } from "../../model/relabelling.ts";
import type { Context } from "../checking/context.ts";
import type { LookRow } from "../constants/look-rows.ts";
import { compileTranslations } from "./translations.ts";

/** Call it last: only then is it known whether the specification uses `LANGUAGES` for itself. */
export function withLanguages(
  context: Context,
  row: LookRow | undefined,
  parts: Omit<Model, "languages" | "phrases">,
): Model {
  const { locale } = parts.options;
  const plain: Model = {
    ...parts,
    languages: [{ tag: locale, locale, texts: new Map(), templates: new Map() }],
    phrases: [],
  };
  const constant = parts.constants.get(LANGUAGES);
  if (row === undefined || constant === undefined) return plain;

  const tags = tagsIn(row.text ?? "");
  const files = new Map(tags.map((tag) => [tag, context.folder.translations(tag)]));
  // One that an expression names may be a constant like any other. Only a file of translations says otherwise.
  if (row.isUsed() && [...files.values()].every((file) => file === undefined)) return plain;
  const model = {
    ...plain,
    constants: new Map(parts.constants).set(LANGUAGES, { ...constant, builtIn: !row.isUsed() }),
  };
  const [own, ...others] = tags;
  if (own === undefined) {
    const message = "`LANGUAGES` is not a list of language tags, so it sets nothing";
    const hint = 'Write it like `("en", "de", "pt-BR")`.';
    context.diagnostics.warning({ code: "idle-constant", message, hint, span: row.span });
    return model;
  }
  if (context.diagnostics.errorCount > 0) return model;

  const labels: Phrase[] = [];
  relabelled(model, (phrase) => {
    labels.push(phrase);
    return phrase.text;
  });
  const prose = context.prose.filter(({ phrase }) => phrase.text !== "");
  const language = (tag: string): Language => ({
    tag,
    locale: others.length > 0 ? localeFor(tag, locale) : locale,
    ...compileTranslations(
      context,
      row.span,
      files.get(tag),
      tag === own ? { labels: [], prose: [] } : { labels, prose },
    ),
  });
  const phrases = [...labels, ...prose.map(({ phrase }) => phrase)].sort((one, other) => one.line - other.line);
  return { ...model, languages: [language(own), ...others.map(language)], phrases };
}

/** None unless all are tags. */
function tagsIn(list: string): string[] {
  const names = new Intl.DisplayNames("en", { type: "language", fallback: "none" });
  const written = list.split(",").map((tag) => tag.trim().replaceAll("_", "-"));
  const isTag = (tag: string): boolean =>
    /^[a-z]{2,3}(?:-[a-z]{4})?(?:-[a-z]{2}|-\d{3})?$/i.test(tag) && names.of(baseOf(tag)) !== undefined;
  return written.every(isTag) ? Intl.getCanonicalLocales(written) : [];
}

/** `en` beside the `LOCALE` `en-GB` is British. A language that Intl has no formats for keeps `LOCALE`'s too. */
const localeFor = (tag: string, locale: string): string =>
  tag === baseOf(locale) || Intl.NumberFormat.supportedLocalesOf(tag).length === 0 ? locale : tag;
