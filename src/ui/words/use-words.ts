import { createContext, useContext } from "react";
import { FIRST_WORDS, type WordsFile } from "../../protocol/words.ts";
import { type Words, wordsOf } from "./words.ts";

export type { Words };

const first: WordsFile = JSON.parse(document.getElementById(FIRST_WORDS)?.textContent ?? "");

/** Outside a provider there are only the words that say that the application could not be loaded. */
export const WordsContext = createContext(wordsOf(first, first.language));

export const useWords = (): Words => useContext(WordsContext);
