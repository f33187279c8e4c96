import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type MessageFormatElement, parse, TYPE } from "@formatjs/icu-messageformat-parser";
import { printAST } from "@formatjs/icu-messageformat-parser/printer.js";
import { po } from "gettext-parser";
import type { Page } from "playwright-core";
import { updateTranslations } from "../../../src/host/translation-files.ts";
import { PRODUCT_CONTEXT } from "../../../src/messages/product-words.ts";
import type { Model } from "../../../src/model/model.ts";
import { compiled } from "../../support/application.ts";

// The pseudo-language is English in Cyrillic letters, under the tag of Russian so that dates are Cyrillic too. Any
// Latin letter on a screen has then come from somewhere else than a catalogue.

export const pseudo = (text: string): string =>
  text.replace(/[a-z]/gi, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0x3cf));

function translate(elements: readonly MessageFormatElement[]): void {
  for (const element of elements) {
    if (element.type === TYPE.literal) element.value = pseudo(element.value);
    if ("children" in element) translate(element.children);
    if ("options" in element) for (const { value } of Object.values(element.options)) translate(value);
  }
}

function pseudoSentence(pattern: string): string {
  const tree = parse(pattern);
  translate(tree);
  return printAST(tree);
}

const pseudoPhrase = (text: string): string =>
  text.replace(/\{.*?\}|[^{]+/g, (part) => (part[0] === "{" ? part : pseudo(part)));

/** Does what a translator would: has the PO file written, and fills in every entry. */
export async function withPseudoLanguage(source: string): Promise<Model> {
  const folder = mkdtempSync(join(tmpdir(), "ninefold-pseudo-"));
  try {
    const [spec, file] = [join(folder, "app.md"), join(folder, "app.ru.po")];
    writeFileSync(spec, source);
    await updateTranslations(spec);
    const catalogue = po.parse(readFileSync(file));
    for (const entry of Object.values(catalogue.translations).flatMap(Object.values)) {
      const translated = entry.msgctxt?.startsWith(PRODUCT_CONTEXT) ? pseudoSentence : pseudoPhrase;
      if (entry.msgid !== "") entry.msgstr = [translated(entry.msgid)];
    }
    writeFileSync(file, po.compile(catalogue));
    return compiled(source, spec);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Text in another language says so with `lang`, and code is in none. */
const READ_TEXTS = `(() => {
  const isOurs = (element) => !element.closest("script, style, code, pre, body [lang]");
  const names = ["aria-label", "aria-description", "aria-roledescription", "aria-valuetext", "alt", "title", "placeholder"];
  return [...document.querySelectorAll("title, body *")].filter(isOurs).flatMap((element) => [
    ...[...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE).map((node) => node.data),
    ...names.map((name) => element.getAttribute(name) ?? ""),
    ...["::before", "::after"].map((part) => /^"(.*)"$/.exec(getComputedStyle(element, part).content)?.[1] ?? ""),
  ]);
})()`;

/** Addresses, and names that are the same in every language. */
const UNTRANSLATABLE = /\S+@\S+|\b(?:CSV|JSON|XLSX|Excel|UTC|UTF-8|Chrome|Linux|macOS|Windows)\b|⌘K/g;

/** Whatever the page shows or says to a screen reader that has a Latin letter. */
export async function untranslatedOn(page: Page): Promise<string[]> {
  const texts = await page.evaluate<string[]>(READ_TEXTS);
  return [...new Set(texts.filter((text) => /[a-z]/i.test(text.replace(UNTRANSLATABLE, ""))))];
}
