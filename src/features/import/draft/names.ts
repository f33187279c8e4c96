import { slugOf } from "../../../expr/label.ts";
import { normalize } from "../../../expr/text.ts";

const LONGEST_NAME = 60;

export const wordsIn = (text: string): string[] =>
  slugOf(
    normalize(text, "NFKC")
      .slice(0, LONGEST_NAME)
      .replace(/[^\p{L}\p{N}\p{M}]+/gu, " "),
  )
    .split("-")
    .filter((word) => word !== "");

export function entityName(title: string): string {
  const name = wordsIn(title)
    .map((word) => word.replace(/^./u, (first) => first.toUpperCase()))
    .join("")
    .replace(/^\P{L}+/u, "");
  const singular = name
    .replace(/ies$/, "y")
    .replace(/(ss|x|ch|sh)es$/, "$1")
    .replace(/(?<=..[^sui])s$/, "");
  return singular === "People" ? "Person" : singular || "Item";
}

export function unusedName(wanted: string, taken: Set<string>, joint: string): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}${joint}${number}`;
  taken.add(name);
  return name;
}
