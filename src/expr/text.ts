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

/** The last two are letters that NFKC turns into marks. */
const MARKS = String.raw`\p{M}\uff9e\uff9f`;

/** Unicode's stream-safe format holds that no language needs more than 30 combining marks in a row. */
const overlongMarks = new RegExp(`[${MARKS}](?<![${MARKS}]{2})[${MARKS}]{30}`, "gu");
/** Finds the end of a run. One pattern for a whole run would overflow the matcher's stack. */
const notMark = new RegExp(`[^${MARKS}]`, "gu");

export const BEYOND_ASCII = /[^\0-\x7f]/;

/** No character of NFC is composed from more UTF-16 units than this. */
export const MOST_UNITS_COMPOSED = 8;

function indexOf(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? text.length;
}

/**
 * For any text that a caller sends. `String.prototype.normalize` takes the square of a run of marks' length to put
 * them in order, so a run that is longer than any language needs is kept as it came.
 */
export function normalize(text: string, form: "NFC" | "NFD" | "NFKC" | "NFKD" = "NFC"): string {
  if (!BEYOND_ASCII.test(text)) return text;
  let normal = "";
  for (let at = 0; at < text.length; ) {
    const start = indexOf(overlongMarks, text, at);
    const end = indexOf(notMark, text, start);
    normal += text.slice(at, start).normalize(form) + text.slice(start, end);
    at = end;
  }
  return normal;
}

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
  let length = text.length;
  for (let at = 0; at < text.length; at++) if ((text.codePointAt(at) ?? 0) > 0xffff) length -= 1;
  return length;
}

/** The first so many code points. */
export const startOf = (text: string, length: number): string =>
  text.length <= length ? text : [...text.slice(0, 2 * length)].slice(0, length).join("");

/** By code point, as UTF-8 bytes compare. JavaScript's `<` goes by UTF-16 unit, and so puts emoji before U+E000. */
export function compareText(left: string, right: string): number {
  const shared = Math.min(left.length, right.length);
  for (let at = 0; at < shared; at++) {
    if (left.charCodeAt(at) === right.charCodeAt(at)) continue;
    return Math.sign((left.codePointAt(at) ?? 0) - (right.codePointAt(at) ?? 0));
  }
  return Math.sign(left.length - right.length);
}
