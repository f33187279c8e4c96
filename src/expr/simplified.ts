import { characterClass, LETTERS } from "./letters.ts";
import { fold, normalize } from "./text.ts";

// What a search disregards. It goes one code point at a time, so that PostgreSQL can do the same from a table. Of the
// platform's Unicode data it uses only decompositions and case pairs, which never change for a character that exists.

/** Accents, and the points that Hebrew and Arabic mostly go without. In other scripts, marks make other letters. */
const ACCENTS = characterClass(`
  300-36f 483-489 591-5bd 5bf 5c1-5c2 5c4-5c5 5c7 610-61a 64b-65f 670 6d6-6dc 6df-6e4 6e7-6e8 6ea-6ed
  1ab0-1ace 1dc0-1dff 20d0-20f0 fe20-fe2f`);

/** Soft hyphens, Arabic's stretching stroke, joiners, marks of direction, and selectors of a glyph. */
const UNSEEN = characterClass("ad 61c 640 200c-200f 202a-202e 2060 2066-2069 fe00-fe0f e0100-e01ef");

/** Spaces of other widths, and the full-width forms of ASCII. */
const OTHER_WIDTHS = characterClass("a0 2000-200a 202f 3000 ff01-ff5e");

/** In their alphabets these are letters of their own, though Unicode takes them apart. */
const WHOLE_LETTERS = /[йЙїЇўЎѓЃќЌ\u04c1-\u04f9]/;

const STAND_INS: ReadonlyMap<string, string> = new Map(
  [
    "æ:ae œ:oe ø:o ł:l đ:d ð:d þ:th ħ:h ŧ:t ŋ:n ə:e ɓ:b ɗ:d ƙ:k",
    // Arabic letters that keyboards and writers swap.
    "\u0671:\u0627 \u0649:\u064a \u06cc:\u064a \u06a9:\u0643 \u0629:\u0647",
    // What numbers are grouped and signed with, and apostrophes that Unicode counts as letters.
    "\u066b:. \u066c:, \u2019:' \u02bb:' \u02bc:' \u2010:- \u2011:- \u2012:- \u2013:- \u2014:- \u2015:- \u2212:-",
  ].flatMap((pairs) => pairs.split(" ").map((pair) => [pair.charAt(0), pair.slice(2)] as const)),
);

/** Each is followed by its script's other nine digits. */
const ZEROS = [
  0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xe50, 0xed0, 0xf20, 0x1040,
  0x17e0, 0x1c50,
];

/** Half-width kana have their voicing marks apart, which only then can be joined to them. */
export const VOICING_MARKS = "\u3099\u309a";

/** The zero in `+49 (0)30` is no part of the number. */
export const TRUNK_PREFIX = "(0)";

const NOT_ASCII = /[^\0-\x7f]/gu;
const dropped = new RegExp(`[${ACCENTS}${UNSEEN}]`, "gu");
const decomposable = new RegExp(`[${LETTERS}${OTHER_WIDTHS}]`, "u");
const voiced = new RegExp(`[\u3041-\u30fe][${VOICING_MARKS}]`, "g");

function standIn(character: string): string {
  const code = character.charCodeAt(0);
  const zero = ZEROS.find((one) => code >= one && code <= one + 9);
  return zero === undefined ? (STAND_INS.get(character) ?? character) : String(code - zero);
}

function simplifiedCharacter(character: string): string {
  if (WHOLE_LETTERS.test(character)) return fold(character);
  if (!decomposable.test(character)) return standIn(character.replace(dropped, ""));
  const bare = fold(character.normalize("NFKD").replace(dropped, "")).normalize("NFC").replace(NOT_ASCII, standIn);
  // Otherwise 1½ would start with 11.
  return bare.includes("\u2044") ? ` ${bare}` : bare;
}

/** Han and Hangul, which have nothing to simplify, and are too many to remember. */
const PLAIN = characterClass("3400-9fff ac00-d7a3 20000-3fffd");
const mayChange = new RegExp(`[^\\0-\\x7f${PLAIN}]`, "gu");

const MOST_REMEMBERED = 10_000;
const remembered = new Map<string, string>();

function replacementOf(character: string): string {
  const known = remembered.get(character);
  if (known !== undefined) return known;
  const replacement = simplifiedCharacter(character);
  if (remembered.size < MOST_REMEMBERED) remembered.set(character, replacement);
  return replacement;
}

/** One spelling for all letter cases, accents and widths: `Straße`, `STRASSE` and `ｓｔｒａｓｓé` all give `strasse`. */
export function simplified(text: string): string {
  const simple =
    text.search(NOT_ASCII) === -1
      ? text.toLowerCase()
      : normalize(text)
          .replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase())
          .replace(mayChange, replacementOf)
          .replace(voiced, (pair) => pair.normalize("NFC"));
  return simple.replaceAll(TRUNK_PREFIX, " ");
}

const PLANES_WITH_CHANGES = [
  [0x80, 0x1ffff],
  [0xe0100, 0xe01ef],
] as const;

/** Every code point beyond ASCII that `simplified` changes in composed text, and what it becomes. */
export function simplifications(): Map<string, string> {
  const table = new Map<string, string>();
  for (const [first, last] of PLANES_WITH_CHANGES) {
    for (let code = first; code <= last; code++) {
      const character = String.fromCodePoint(code);
      const simple = character.replace(mayChange, simplifiedCharacter);
      if (simple !== character) table.set(character, simple);
    }
  }
  return table;
}

/** For the few names that are searched where they are shown. Each typed word is somewhere in the text. */
export function hasAllWords(text: string, typed: string): boolean {
  const simple = simplified(text);
  return simplified(typed)
    .split(/\s+/)
    .every((word) => simple.includes(word));
}
