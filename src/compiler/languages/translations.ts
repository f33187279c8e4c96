import type { Span } from "../../expr/tree.ts";
import { phraseKey } from "../../messages/language.ts";
import { wordingOf } from "../../messages/product-words.ts";
import type { Folder, TranslationEntry } from "../../model/folder.ts";
import type { Language, Phrase } from "../../model/language.ts";
import type { Template } from "../../model/template.ts";
import type { Prose } from "../checking/prose.ts";
import type { Reader } from "../reading/reader.ts";
import { translateProse } from "./translated-prose.ts";

interface Originals {
  readonly labels: readonly Phrase[];
  readonly prose: readonly Prose[];
}

/** What one PO file says of the specification's texts, and of Ninefold's own. `span` is the row that asks for the file. */
export function compileTranslations(
  { diagnostics, folder }: Reader,
  span: Span,
  file: ReturnType<Folder["translations"]> = [],
  { labels, prose }: Originals,
): Pick<Language, "texts" | "templates" | "wording"> {
  const [texts, templates] = [new Map<string, string>(), new Map<Template, Template>()];
  // A translation that is wrong is left out, so it need not keep anyone from a backup.
  const report = {
    error: folder.lookIsOptional ? diagnostics.warning : diagnostics.error,
    warning: diagnostics.warning,
  };
  if ("message" in file) {
    report.error({ code: "bad-translation", ...file, span });
    return { texts, templates };
  }
  const entries = new Map(file.map((entry) => [phraseKey(entry.original, entry.context), entry]));
  // A file that was written by hand may do without contexts.
  const entryFor = ({ text, sense }: Phrase): TranslationEntry | undefined =>
    entries.get(phraseKey(text, sense)) ?? entries.get(text);

  for (const label of labels) {
    const translation = entryFor(label)?.translation;
    if (translation) texts.set(phraseKey(label.text, label.sense), translation);
  }
  for (const original of prose) {
    const entry = entryFor(original.phrase);
    if (!entry?.translation) continue;
    const translated = translateProse(original, entry.translation);
    for (const { severity, ...problem } of translated.problems)
      report[severity]({ ...problem, span, place: entry.place });
    for (const [template, translation] of translated.templates) templates.set(template, translation);
  }
  const wording = wordingOf(
    file.map(({ context = "", translation: text, place }) => ({ context, text, place })),
    ({ place }, message) => report.error({ code: "bad-translation", message: message.replace(/\.$/, ""), span, place }),
  );
  return { texts, templates, wording };
}
