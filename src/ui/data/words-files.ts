import type { AppView } from "../../protocol/app.ts";
import type { WordsFile } from "../../protocol/words.ts";
import { exchange } from "./request.ts";

/** By URL, which changes with the words. */
const files = new Map<string, WordsFile>();

export async function loadWords({ words }: AppView): Promise<void> {
  if (!files.has(words)) files.set(words, await exchange("GET", words, {}, (response) => response.json()));
}

/** `readApp` loads it before it answers, so no screen is ever drawn without its words. */
export const wordsFileOf = (app: AppView | undefined): WordsFile | undefined => app && files.get(app.words);
