import { rename, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { readTranslations, translationsPath } from "../adapters/files/folder.ts";
import { isFuzzy, keyOf, type PoEntry, type PoFile, writePo } from "../adapters/files/po.ts";
import { isShipped, phraseKey } from "../messages/language.ts";
import { PRODUCT_CONTEXT, SOURCE } from "../messages/product-words.ts";
import type { Phrase } from "../model/language.ts";
import { append } from "../model/lookup.ts";
import { CommandFailure } from "./failure.ts";
import { loadModel, reasonOf } from "./specification-file.ts";

export interface TranslationsReport {
  readonly language: string;
  readonly file: string;
  readonly translated: number;
  readonly fuzzy: number;
  readonly untranslated: number;
  readonly obsolete: number;
}

/** Writes or updates the PO file of each language that has something to translate. */
export async function updateTranslations(path: string): Promise<TranslationsReport[]> {
  // A mistake in a translation must not stand in the way of bringing its file up to date.
  const { languages, phrases } = await loadModel(path, { translations: () => [] });
  const files = languages.flatMap(({ tag }, at) => {
    const isOwn = at === 0;
    if (phrases.length === 0 || (isOwn && isShipped(tag))) return [];
    const before = readOrStart(path, tag);
    const wanted = [...(isOwn ? [] : entriesFor(phrases, basename(path))), ...productEntries(tag, before)];
    return { tag, file: translationsPath(path, tag), after: { ...before, entries: merged(before.entries, wanted) } };
  });
  if (files.length === 0) {
    throw new CommandFailure(`${path} has one language. Add a row such as | LANGUAGES | ("en", "de") | to section 9.`);
  }
  for (const { file, after } of files) await replaceFile(file, writePo(after));
  return files.map(({ tag, file, after }) => ({ language: tag, file, ...countsOf(after.entries) }));
}

function readOrStart(path: string, tag: string): PoFile {
  const file = readTranslations(path, tag) ?? emptyFile(tag);
  if (!("message" in file)) return file;
  const place = [translationsPath(path, tag), file.place?.line].filter(Boolean).join(":");
  throw new CommandFailure([`${place}: ${file.message}.`, file.hint, "Nothing was changed."].filter(Boolean).join(" "));
}

/** All of Ninefold's own sentences for a language that it lacks. Otherwise those that the file rewords. */
function productEntries(tag: string, { entries }: PoFile): PoEntry[] {
  const present = new Set(entries.flatMap(({ context, obsolete }) => (obsolete ? [] : context)));
  return [...SOURCE].flatMap(([id, original]) => {
    const context = PRODUCT_CONTEXT + id;
    const comments = { extracted: "One of Ninefold's own sentences, in ICU syntax" };
    return !isShipped(tag) || present.has(context) ? { context, original, translation: "", comments } : [];
  });
}

const emptyFile = (tag: string): PoFile => ({
  headers: {
    Language: tag.replaceAll("-", "_"),
    "MIME-Version": "1.0",
    "Content-Type": "",
    "Content-Transfer-Encoding": "8bit",
  },
  comments: { translator: "Leave what stands in braces as it is. An entry that is empty or fuzzy shows the original." },
  entries: [],
  lineEnd: "\n",
});

/** One entry for each text, with every place where it stands. */
function entriesFor(phrases: readonly Phrase[], fileName: string): PoEntry[] {
  const byKey = new Map<string, Phrase[]>();
  for (const phrase of phrases) append(byKey, phraseKey(phrase.text, phrase.sense), phrase);
  return [...byKey.values()].map((same) => ({
    context: same[0]?.sense,
    original: same[0]?.text ?? "",
    translation: "",
    comments: {
      extracted: [...new Set(same.map(({ place }) => place))].join("\n"),
      reference: [...new Set(same.flatMap(({ line }) => (line > 0 ? `${fileName}:${line}` : [])))].join(" "),
    },
  }));
}

/** What an entry is known by when its text has changed. */
const placesOf = ({ context, comments }: PoEntry): string[] =>
  context?.startsWith(PRODUCT_CONTEXT) ? [context] : (comments?.extracted?.split("\n") ?? []);

const holdsWork = ({ translation, comments }: PoEntry): boolean => translation !== "" || !!comments?.translator;

/** The wanted entries with all that translators have done, and then what they did for texts that have gone. */
function merged(before: readonly PoEntry[], wanted: readonly PoEntry[]): PoEntry[] {
  const wantedKeys = new Set(wanted.map(keyOf));
  const byKey = new Map(
    [...before.filter(({ obsolete }) => obsolete), ...before.filter(({ obsolete }) => !obsolete)].map((entry) => [
      keyOf(entry),
      entry,
    ]),
  );
  const gone = [...byKey.values()].filter((entry) => !wantedKeys.has(keyOf(entry)) && holdsWork(entry));
  const goneFrom = new Map(
    gone.flatMap((entry) => (entry.obsolete ? [] : placesOf(entry).map((place) => [place, entry] as const))),
  );

  const entries = wanted.map((entry): PoEntry => {
    // An entry without a context has served for this one until now.
    const same = byKey.get(keyOf(entry)) ?? (wantedKeys.has(entry.original) ? undefined : byKey.get(entry.original));
    if (same) return { ...entry, translation: same.translation, comments: { ...same.comments, ...entry.comments } };
    const former = placesOf(entry).flatMap((place) => goneFrom.get(place) ?? [])[0];
    if (!former?.translation) return entry;
    const marks = { flag: "fuzzy", previous: `msgid ${JSON.stringify(former.original)}` };
    return { ...entry, translation: former.translation, comments: { ...former.comments, ...entry.comments, ...marks } };
  });
  const obsolete = gone.map(({ comments, ...entry }) => ({
    ...entry,
    obsolete: true,
    comments: { translator: comments?.translator, flag: comments?.flag },
  }));
  return [...entries, ...obsolete];
}

function countsOf(entries: readonly PoEntry[]): Omit<TranslationsReport, "language" | "file"> {
  const live = entries.filter(({ obsolete }) => !obsolete);
  const filled = live.filter(({ translation }) => translation.trim() !== "");
  const fuzzy = filled.filter(isFuzzy).length;
  return {
    translated: filled.length - fuzzy,
    fuzzy,
    untranslated: live.length - filled.length,
    obsolete: entries.length - live.length,
  };
}

/** A full disk must not cost a translator's work. */
async function replaceFile(path: string, bytes: Uint8Array): Promise<void> {
  try {
    await writeFile(`${path}.new`, bytes);
    await rename(`${path}.new`, path);
  } catch (error) {
    throw new CommandFailure(`Cannot write ${path}: ${reasonOf(error)}.`);
  }
}
