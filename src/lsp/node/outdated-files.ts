import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { folderOf, translationsPath } from "../../adapters/files/folder.ts";
import { Page } from "../../authoring/page.ts";
import { compile } from "../../compiler/compile.ts";
import { quoted } from "../../compiler/reading/wording.ts";
import { slugOf } from "../../expr/label.ts";
import type { Folder } from "../../model/folder.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Model } from "../../model/model.ts";
import { goneSince } from "../changes/former-names.ts";
import type { OutdatedFiles } from "../server.ts";

const CODE = /^(?!.*node_modules).*\.[cm]?[jt]sx?$/;
const MOST_LISTED = 5;

/** Own code names fields in strings, which no compiler checks. So this goes by words, and the author judges. */
export const outdatedFiles: OutdatedFiles = (uri, before, text) => {
  const path = fileURLToPath(uri);
  const named = new Set<string>();
  const folder = folderOf(path, (file) => named.add(file));
  const compilation = compile(text, folder);
  if (!compilation.ok) return [];
  const { model } = compilation;
  const fromFolder = (file: string): string => relative(folder.locate("."), file);
  for (const call of model.calls.values()) if (call.kind === "code") named.add(folder.locate(call.module));
  const names = new Set(
    goneSince(before, model).flatMap(({ kind, name }) => (kind === "entity" ? [name, slugOf(name)] : name)),
  );
  const code = [...named].map(fromFolder).filter((file) => CODE.test(file));
  return [
    ...code.sort().flatMap((file) => mentionsIn(folder, file, [...names])),
    ...model.languages.flatMap(({ tag }) => {
      const lost = lostTranslations(folder, tag, before, model).map((original) => `“${original}”`);
      const file = fromFolder(translationsPath(path, tag));
      return lost.length > 0 ? `${file} still translates ${some(lost)}. Run \`ninefold translations\`.` : [];
    }),
  ];
};

function mentionsIn(folder: Folder, file: string, names: readonly string[]): string[] {
  const found = folder.file(file, LIMITS.specificationBytes);
  if ("message" in found) return [];
  const page = new Page(new TextDecoder().decode(found.bytes));
  return names.flatMap((name) => {
    const lines = [...new Set(page.mentions(name).map(({ start }) => String(page.source.lineAt(start))))];
    const where = `${lines.length === 1 ? "line" : "lines"} ${some(lines)}`;
    return lines.length > 0 ? `${file} still mentions ${quoted(name)}, on ${where}.` : [];
  });
}

function lostTranslations(folder: Folder, tag: string, before: Model, model: Model): string[] {
  const entries = folder.translations(tag) ?? [];
  if ("message" in entries) return [];
  const translated = new Set(entries.flatMap(({ original, translation }) => (translation ? original : [])));
  const kept = new Set(model.phrases.map(({ text }) => text));
  return [...new Set(before.phrases.map(({ text }) => text))].filter((text) => translated.has(text) && !kept.has(text));
}

function some(items: readonly string[]): string {
  const more = items.length - MOST_LISTED;
  return new Intl.ListFormat("en-GB").format(more > 1 ? [...items.slice(0, MOST_LISTED), `${more} more`] : items);
}
