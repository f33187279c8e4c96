import { expect, test } from "vitest";
import { cataloguePaths, readCatalogue } from "../../scripts/catalogues.mjs";
import { isShipped } from "../../src/messages/language.ts";
import { PRODUCT_CONTEXT, SOURCE } from "../../src/messages/product-words.ts";

test.each(cataloguePaths().map(readCatalogue))("$language has every sentence", ({ language, entries }) => {
  expect(isShipped(language), "Name it in src/messages/language.ts").toBe(true);
  const done = new Set(
    entries
      .filter(({ id, source, text, isFuzzy }) => text && !isFuzzy && SOURCE.get(id) === source)
      .map(({ id }) => id),
  );
  const missing = [...SOURCE]
    .filter(([id]) => !done.has(id))
    .map(([id, source]) => `msgctxt "${PRODUCT_CONTEXT}${id}"\nmsgid ${JSON.stringify(source)}\nmsgstr ""`);
  const advice = `Run \`npm run catalogues\`. Then translate these in src/messages/catalogues/${language}.po, and remove any fuzzy flag:`;
  expect(missing.length, [advice, ...missing, ""].join("\n\n")).toBe(0);
});
