// Letter case is mapped one code point at a time, so that a database without Unicode's rules can do the same from
// `caseTable`. JavaScript's own mapping looks at a letter's neighbours only for a capital sigma.

const GREEK_LETTER = "[\u0386\u0388-\u03ff\u1f00-\u1fff]";

/** A capital sigma that ends a word, which `lower` makes `ς`. JavaScript and PostgreSQL read this pattern alike. */
export const FINAL_SIGMA = `(?<=${GREEK_LETTER})Σ(?!${GREEK_LETTER})`;
const finalSigmas = new RegExp(FINAL_SIGMA, "g");

/** The characters that `trim` removes. */
export const WHITESPACE =
  "\t\n\v\f\r \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000\ufeff";

const lowerEach = (text: string): string => text.replaceAll("Σ", "σ").toLowerCase();

export const lower = (text: string): string => lowerEach(text.replace(finalSigmas, "ς"));

export const upper = (text: string): string => text.toUpperCase();

/** One spelling for all letter cases: `ß`, `ẞ` and `SS` all give `ss`. */
export const fold = (text: string): string => lowerEach(text.toLowerCase().toUpperCase());

export const trim = (text: string): string => text.trim();

/** No plane above the first two has letter case. */
const LAST_CASED = 0x1ffff;

/** Every code point that the mapping changes, and what it becomes, which may be several. */
export function caseTable(mapping: "lower" | "upper" | "fold"): Map<string, string> {
  const map = { lower: lowerEach, upper, fold }[mapping];
  const table = new Map<string, string>();
  for (let code = 1; code <= LAST_CASED; code++) {
    const character = String.fromCodePoint(code);
    const mapped = map(character);
    if (mapped !== character) table.set(character, mapped);
  }
  return table;
}

export function codePointLength(text: string): number {
  let length = 0;
  for (const _ of text) length += 1;
  return length;
}

/** By code point, as UTF-8 bytes compare. JavaScript's `<` goes by UTF-16 unit, and so puts emoji before U+E000. */
export function compareText(left: string, right: string): number {
  const shared = Math.min(left.length, right.length);
  for (let at = 0; at < shared; at++) {
    if (left.charCodeAt(at) === right.charCodeAt(at)) continue;
    return Math.sign((left.codePointAt(at) ?? 0) - (right.codePointAt(at) ?? 0));
  }
  return Math.sign(left.length - right.length);
}
