import fc from "fast-check";
import { expect, test } from "vitest";
import { caseTable, compareText, FINAL_SIGMA, fold, lower, trim, upper, WHITESPACE } from "../../src/expr/text.ts";

const texts = fc.string({ unit: fc.constantFrom(..."aZ ΣσςΑάßẞİıIǅŉﬃ𐐀😀\uff5e\u0301"), maxLength: 8 });
const SEEDED = { seed: 9, numRuns: 500 };

test("the tables reproduce the case mappings, one code point at a time", () => {
  const [lowers, uppers, folds] = [caseTable("lower"), caseTable("upper"), caseTable("fold")];
  const mapped = (text: string, table: Map<string, string>) =>
    [...text].map((each) => table.get(each) ?? each).join("");
  const agrees = fc.property(texts, (text) => {
    expect(mapped(text.replace(new RegExp(FINAL_SIGMA, "g"), "ς"), lowers)).toBe(lower(text));
    expect(mapped(text, uppers)).toBe(upper(text));
    expect(mapped(text, folds)).toBe(fold(text));
  });
  fc.assert(agrees, SEEDED);
});

test("folding forgets letter case", () => {
  const forgets = fc.property(texts, (text) => {
    expect([fold(upper(text)), fold(lower(text)), fold(fold(text))]).toEqual(Array(3).fill(fold(text)));
  });
  fc.assert(forgets, SEEDED);
});

test("text is ordered as its UTF-8 bytes are", () => {
  const agrees = fc.property(texts, texts, (left, right) => {
    expect(compareText(left, right)).toBe(Buffer.compare(Buffer.from(left), Buffer.from(right)));
  });
  fc.assert(agrees, SEEDED);
});

test("WHITESPACE is exactly what trim removes", () => {
  const characters = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code));
  expect(characters.filter((character) => trim(character) === "").join("")).toBe(WHITESPACE);
});
