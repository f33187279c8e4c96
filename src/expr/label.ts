/** A word is a run of capitals that no small letter follows (`VAT`), or anything up to the next capital. */
const WORD_BREAK = /[_\s]+|(?<=[\p{Ll}\p{N}\p{Lo}]\p{M}{0,4})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u;

const wordsOf = (name: string): string[] => name.split(WORD_BREAK).filter((word) => word !== "");

const isAcronym = (word: string): boolean => /^\p{Lu}[\p{Lu}\p{N}]+$/u.test(word);

/** `AwaitingFinance` and `awaiting_finance` give "Awaiting finance". A choice that has spaces is its own label. */
export function labelOf(name: string): string {
  if (/\s/.test(name)) return name;
  const words = wordsOf(name).map((word) => (isAcronym(word) ? word : word.toLowerCase()));
  return words.join(" ").replace(/^./u, (first) => first.toUpperCase());
}

/** `LeaveRequest` gives `leave-request`. */
export const slugOf = (name: string): string => wordsOf(name).join("-").toLowerCase();

/** As constants and errors are written. */
export const isInCapitals = (name: string): boolean => /^\p{Lu}\P{Ll}+$/u.test(name);
