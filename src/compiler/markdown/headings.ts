import { closest } from "../../expr/suggest.ts";
import { ALL_SECTIONS, type SectionKind } from "./layouts.ts";

/** Only the words count: no numbering, letter case, punctuation, emoji or leading "the". */
function wordsOf(title: string): string {
  const unnumbered = title.toLowerCase().replace(/^(?:section \d+|[ivx]{1,4}[.)]|[a-j][.)])/, "");
  const words = unnumbered.replaceAll("&", " and ").match(/\p{L}+/gu) ?? [];
  return words
    .join(" ")
    .replace(/^the /, "")
    .replace(/catalog$/, "catalogue");
}

const BY_WORDS = new Map(
  ALL_SECTIONS.flatMap((kind) => [kind.title, kind.shortName].map((name) => [wordsOf(name), kind] as const)),
);

export const sectionNamed = (title: string): SectionKind | undefined => BY_WORDS.get(wordsOf(title));

/** The section whose heading this is a misspelling of. */
export const sectionResembling = (title: string): SectionKind | undefined =>
  BY_WORDS.get(closest(wordsOf(title), BY_WORDS.keys()) ?? "");
