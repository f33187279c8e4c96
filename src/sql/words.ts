import { fold } from "../expr/text.ts";

// What a word is, for the index and for searches alike. Neither database's own tokeniser has a say.

const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;

/** The scripts that are written without spaces, and the marks that kana share. */
const UNSPACED =
  String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}` +
  String.raw`\u3006\u3099\u309a\u30fc\uff70\uff9e\uff9f]`;

const SPACED_LETTER = `(?!${UNSPACED})${LETTER}`;
const PIECES = new RegExp(`((?:${SPACED_LETTER})+)|(?:(?=${UNSPACED})${LETTER})+`, "gu");
const spacedLetter = new RegExp(`^${SPACED_LETTER}$`, "u");

const NOT_ASCII = /[^\0-\x7f]/;
const ASCII_WORDS = /[a-z0-9]+/g;

/** Longer words are cut, in the index and in a search. */
const WORD_CHARACTERS = 64;

export interface Piece {
  /** Folded. */
  readonly text: string;
  /** Part of a script without spaces, where a word may start at any character. */
  readonly run: boolean;
}

const cut = (word: string): string =>
  word.length <= WORD_CHARACTERS ? word : [...word.slice(0, 2 * WORD_CHARACTERS)].slice(0, WORD_CHARACTERS).join("");

const asciiWords = (text: string): string[] => (text.toLowerCase().match(ASCII_WORDS) ?? []).map(cut);

export function piecesOf(text: string): Piece[] {
  if (!NOT_ASCII.test(text)) return asciiWords(text).map((word) => ({ text: word, run: false }));
  return Array.from(fold(text).matchAll(PIECES), ([piece, word]) =>
    word === undefined ? { text: piece, run: true } : { text: cut(word), run: false },
  );
}

/** A word is one token. A run gives each character with the next one, and the last alone. */
export function tokensOf({ text, run }: Piece): string[] {
  if (!run) return [text];
  const characters = [...text];
  return characters.map((character, index) => character + (characters[index + 1] ?? ""));
}

export const tokensIn = (text: string): string[] =>
  NOT_ASCII.test(text) ? piecesOf(text).flatMap(tokensOf) : asciiWords(text);

export const isSpacedLetter = (character: string): boolean => spacedLetter.test(character);

/** Whether some word of the folded text starts with this one. */
export const startsWord = (folded: string, word: string): boolean =>
  piecesOf(folded).some((piece) => !piece.run && piece.text.startsWith(word));
