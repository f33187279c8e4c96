import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LETTERS } from "../../src/expr/letters.ts";
import { simplifications, simplified } from "../../src/expr/simplified.ts";
import { searchTermsOf } from "../../src/sql/search-terms.ts";
import { hasSought, isSettledByIndex, prefixesOf, taggedTokens } from "../../src/sql/words.ts";
import { startApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";

const SETTINGS = { locale: "en-US", timeZone: "UTC", currency: "USD" };

const PIECES = [..."aZ00717_ \n-.(+é語京'’a", "$&", "(0)", "x".repeat(40), "5550", "ｶ", "ﾞ"];

const texts = (maxLength: number, seed: number, pieces: readonly string[] = PIECES): string[] =>
  fc.sample(fc.array(fc.constantFrom(...pieces), { maxLength }), { seed, numRuns: 400 }).map((parts) => parts.join(""));

test("a text's tokens find what its pattern finds", () => {
  const sought = [...texts(4, 1), "a-7", "7-1", "az", "7az"].flatMap((q) =>
    searchTermsOf(q, [SETTINGS]).flatMap(({ word, digits }) => [word, ...digits]),
  );
  const found = new Set<string>();
  const wrong: unknown[] = [];
  for (const [index, text] of texts(12, 2).entries()) {
    const format = index % 4 === 0 ? "phone" : "text";
    const tokens = taggedTokens("tag", text, format).split(" tag").slice(1);
    for (const one of sought) {
      const isListed = prefixesOf(one).every((prefix) => tokens.some((token) => token.startsWith(prefix)));
      const isThere = hasSought(text, one, format);
      if (isThere) found.add(one.kind);
      if (isListed !== isThere && (isThere || isSettledByIndex(one))) wrong.push({ text, one, isListed });
    }
  }
  expect(wrong).toEqual([]);
  expect([...found].sort()).toEqual(["code", "digits", "run", "word"]);
});

test("every version of Node makes the tokens that stored indexes hold", () => {
  const hash = createHash("sha256").update(LETTERS + JSON.stringify([...simplifications()]));
  expect(hash.digest("hex").slice(0, 16), "Other tokens need a new format, which drops the indexes").toBe(
    "ee3311197e9a51c4",
  );
  // Letters of Unicode 15 and 16: one of Kawi, and a capital that came later than its small letter.
  expect(taggedTokens("t", "a\u{11f04}b \ua7cbc")).toBe(" ta tb tc");
});

test("simplifying twice changes no more than once", () => {
  expect([...simplifications().values()].filter((simple) => simplified(simple) !== simple)).toEqual([]);
});

test.runIf(engines.includes("postgres"))("PostgreSQL simplifies as the server does", async () => {
  const { database } = (await startApplication("# Empty\n", "postgres")).app;
  const samples = [[...simplifications().keys()].join("|"), ...texts(10, 3, [...PIECES, ..."ßİΣﾊﾟ\u0301йか\u3099'\\"])];
  const composed = samples.map((text) => text.normalize("NFC"));
  const rows = await database.query("SELECT nf_simplified(t) FROM json_array_elements_text($1::json) AS t", [
    JSON.stringify(composed),
  ]);
  expect(rows.flat()).toEqual(composed.map(simplified));
});
