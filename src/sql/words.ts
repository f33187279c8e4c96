import { LETTERS, UNSPACED } from "../expr/letters.ts";
import { simplified } from "../expr/simplified.ts";
import { textFormatOf } from "../expr/text-format.ts";
import { LruCache } from "../model/lru-cache.ts";

// What a text is found by. It is said twice: as tokens for the index, and as a pattern for text that is at hand.
// Neither database's own tokeniser has a say. Other tokens for the same text need a new format, which drops the indexes.

export interface Sought {
  /**
   * - `word`: it starts a word, or a number inside one. Apostrophes and leading zeros may be left out.
   * - `run`: of a script without spaces, where a word may start at any character.
   * - `digits`: they are anywhere in a number, however that is grouped.
   * - `code`: a word, a hyphen, and the start of the number that follows that word, as in `r2027-2`.
   */
  readonly kind: "word" | "run" | "digits" | "code";
  /** Simplified. */
  readonly text: string;
}

export interface Segment extends Sought {
  readonly start: number;
}

const SEGMENTS = new RegExp(`((?:(?![${UNSPACED}])[${LETTERS}])+)|(?:(?=[${UNSPACED}])[${LETTERS}])+`, "gu");
const IS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
const ASCII_WORDS = /([a-z0-9]+)/g;
const NOT_ASCII = /[^\0-\x7f]/;

/** Longer words are cut, in the index and in a search. */
const WORD_CHARACTERS = 64;

/** Fewer would be met by chance inside other numbers. More are cut: no telephone number has them. */
export const [FEWEST_DIGITS, MOST_DIGITS] = [5, 15];

/** What may stand between two digits of one number. */
export const DIGIT_GAP = "[ ()./-]{0,3}";

/** What may stand between the parts of a code. */
const CODE_GAP = "[ ./_#:-]";

/** Starts the tokens for `digits`. It is no letter, so no word finds them. */
const DIGITS_MARK = "\u00b7";

/** The index only narrows down where a run may be, and a few of its pairs do that well enough. */
const PAIRS_LOOKED_UP = 4;

// Most text is short ASCII with no word to cut, which one replacement turns into tokens.
const SHORT_TEXT = 2_000;
const NEEDS_CARE = new RegExp(String.raw`[^\0-\x7f]|\b\w{${WORD_CHARACTERS + 1}}`);
const ASCII_GAPS = /[^a-z0-9]+/g;
const ASCII_END = /[a-z0-9]$/;

/** A number that no word starts with. */
const HIDES_NUMBER = /[^\d\s]\d|(?<!\d)0\d/;

const NUMBER_START = /(?<!\d)0*\d/g;

export const cut = (word: string): string =>
  word.length <= WORD_CHARACTERS ? word : [...word.slice(0, 2 * WORD_CHARACTERS)].slice(0, WORD_CHARACTERS).join("");

/** The words and runs of a simplified text. */
export function segmentsOf(simple: string): Segment[] {
  const pattern = NOT_ASCII.test(simple) ? SEGMENTS : ASCII_WORDS;
  const segments: Segment[] = [];
  // Not `matchAll`, which copies the pattern each time.
  for (let match = pattern.exec(simple); match; match = pattern.exec(simple))
    segments.push({ kind: match[1] === undefined ? "run" : "word", text: match[0], start: match.index });
  return segments;
}

/** A word is one token. A run gives each character with the next one, and the last alone. */
function tokensOf({ kind, text }: Sought): string[] {
  if (kind !== "run") return [cut(text)];
  const characters = [...text];
  return characters.map((character, index) => character + (characters[index + 1] ?? ""));
}

/** `inv007` is also `inv7`, `007`, `07` and `7`. */
function numberTokens({ text }: Sought): string[] {
  if (/^(?:\D*|[1-9]\d*)$/.test(text)) return [];
  const tokens = [text.replace(/^(\D+)0+(?=[1-9])/, "$1")];
  for (let start = NUMBER_START.exec(text); start; start = NUMBER_START.exec(text)) {
    for (let skipped = 0; skipped < start[0].length; skipped++) tokens.push(text.slice(start.index + skipped));
  }
  return tokens.filter((token) => token !== text).map(cut);
}

/** Words that apostrophes join, each with those after it: `o'brien` is also `obrien`. */
function joinedWords(simple: string): Sought[] {
  const joined: Sought[] = [];
  let next: Segment | undefined;
  for (const segment of segmentsOf(simple).toReversed()) {
    const goesOn = next !== undefined && areJoined(simple, segment, next);
    next = goesOn ? { ...segment, text: segment.text + cut(next?.text ?? "") } : segment;
    if (goesOn) joined.push(next);
  }
  return joined;
}

/** Between digits, an apostrophe groups a number. */
function areJoined(simple: string, { kind, start, text }: Segment, next: Segment): boolean {
  const end = start + text.length;
  const areWords = kind === "word" && next.kind === "word";
  return areWords && next.start === end + 1 && /^\D'\D$/.test(simple.slice(end - 1, end + 2));
}

/** So that a search finds a name with its apostrophes or without them, however it is typed. */
export const withoutApostrophes = (simple: string): string =>
  simple.replace(/(?<=\p{L}\p{M}{0,3})'(?=\p{L})/gu, (sign, at: number) =>
    IS_UNSPACED.test(simple.slice(at - 1, at + 2)) ? sign : "",
  );

function digitTokens(simple: string): string[] {
  const tokens: string[] = [];
  for (const stretch of simple.match(/\d[\d ()./-]{4,}/g) ?? []) {
    for (const number of stretch.split(/\D{4,}/)) {
      const digits = number.replace(/\D/g, "");
      for (let start = 0; start + FEWEST_DIGITS <= digits.length; start++)
        tokens.push(DIGITS_MARK + digits.slice(start, start + MOST_DIGITS));
    }
  }
  return tokens;
}

const tagged = (tag: string, tokens: readonly string[]): string =>
  tokens.length === 0 ? "" : ` ${tag}${[...new Set(tokens)].join(` ${tag}`)}`;

function taggedWords(tag: string, simple: string): string {
  if (simple.length > SHORT_TEXT || NEEDS_CARE.test(simple)) return tagged(tag, segmentsOf(simple).flatMap(tokensOf));
  const words = ` ${simple}`.replace(ASCII_GAPS, ` ${tag}`);
  return ASCII_END.test(simple) ? words : words.slice(0, words.lastIndexOf(" "));
}

const formatWords = (text: string, format: string | undefined): readonly string[] =>
  textFormatOf({ format }).searchWords?.(text) ?? [];

/** Each of the text's tokens behind a space and the tag, which is letters and digits. Some may come more than once. */
export function taggedTokens(tag: string, text: string, format?: string): string {
  const simple = simplified(text);
  const withNumbers = HIDES_NUMBER.test(simple) ? simple.split(" ").filter((part) => HIDES_NUMBER.test(part)) : [];
  const inWords = withNumbers.flatMap((part) => segmentsOf(part).flatMap(numberTokens));
  const joined = simple.includes("'")
    ? joinedWords(simple).flatMap((one) => [cut(one.text), ...numberTokens(one)])
    : [];
  const others = [...inWords, ...joined, ...digitTokens(simple), ...formatWords(text, format)];
  return taggedWords(tag, simple) + tagged(tag, others);
}

function partsOf({ text }: Sought): [word: Sought, number: Sought] {
  const [word = "", number = ""] = text.split("-");
  return [
    { kind: "word", text: word },
    { kind: "word", text: number },
  ];
}

/** What an index is asked for. The start of a code is often the same for all records. */
export const indexedPart = (sought: Sought): Sought => (sought.kind === "code" ? partsOf(sought)[1] : sought);

/** A text that has what is sought has, for each of these, a token that starts with it. */
export function prefixesOf(sought: Sought): string[] {
  if (sought.kind === "digits") return [DIGITS_MARK + sought.text];
  const tokens = tokensOf(indexedPart(sought));
  return tokens.length === 1 ? tokens : tokens.slice(0, Math.min(PAIRS_LOOKED_UP, tokens.length - 1));
}

/** Whether the reverse holds too. Pairs of characters, and the parts of a code, may also lie apart. */
export const isSettledByIndex = (sought: Sought): boolean => sought.kind !== "code" && prefixesOf(sought).length === 1;

/** The pieces that ASCII text without apostrophes must have in this order, perhaps with something between them. */
export function piecesOf(sought: Sought): string[] {
  if (sought.kind === "code") return partsOf(sought).flatMap(piecesOf);
  return sought.kind === "digits" ? [...sought.text] : sought.text.split(/(?<=^\D+)(?=[1-9])/);
}

const withApostrophes = (letters: string): string => letters.replace(/\D(?=\D)/gu, "$&'?");

/** For simplified text. JavaScript and PostgreSQL read it alike, and no letter has a meaning of its own in it. */
export function patternOf(sought: Sought): string {
  const { kind, text } = sought;
  if (kind === "run") return text;
  if (kind === "digits") return piecesOf(sought).join(DIGIT_GAP);
  if (kind === "code") {
    const [word, number] = partsOf(sought);
    return `${patternOf(word)}${CODE_GAP}{${/\d$/.test(word.text) ? 1 : 0},3}0*${withApostrophes(number.text)}`;
  }
  if (/^\d/.test(text)) return `(?:^|[^0-9])0*${withApostrophes(text)}`;
  return `(?:^|[^${LETTERS}]|[${UNSPACED}])${piecesOf(sought).map(withApostrophes).join("0*")}`;
}

const patterns = new LruCache<RegExp>(200);

export function hasSought(text: string, sought: Sought, format?: string): boolean {
  const simple = simplified(text);
  const bare = simple.replaceAll("'", "");
  const isInText =
    piecesOf(sought).every((piece) => bare.includes(piece)) &&
    patterns.get(`${sought.kind} ${sought.text}`, () => new RegExp(patternOf(sought), "u")).test(simple);
  return isInText || (sought.kind === "word" && formatWords(text, format).some((word) => word.startsWith(sought.text)));
}
