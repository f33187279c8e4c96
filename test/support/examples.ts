import { readFileSync } from "node:fs";

/** A shipped example without the padding of its tables, so that a test can replace pieces of it however it is aligned. */
export const example = (name: string): string =>
  readFileSync(new URL(`../../examples/${name}.md`, import.meta.url), "utf8")
    .replace(/^\|[ |:-]*-[ |:-]*$/gm, (dashes) => dashes.replace(/[^|]+/g, "---"))
    .replace(/ +\|/g, " |");
