import { matchesPattern } from "./pattern.ts";

const TOKEN =
  /\[\^?\]?(?:\\.|\[:\w+:\]|[^\]])*\]|\\[pP]\{\w+\}|\\.|\(\?[a-zA-Z]*\)|\((?:\?(?:[a-zA-Z]*:|P?<\w+>))?|\{\d+(?:,\d*)?\}\??|[*+?]\??|./gsu;
const CHARACTERS = [..."aA1bB2xX0zZ9-_. /+@"];

/**
 * A short text that the pattern is likely to match: the first alternative of each group, repeated as little as
 * allowed. It is only ever used as a sample, on which the real pattern is then run.
 */
export function textMatching(pattern: string): string {
  const groups = [{ pieces: [] as string[], done: false }];
  for (const [token] of pattern.matchAll(TOKEN)) {
    if (token.startsWith("(")) {
      if (!token.endsWith(")")) groups.push({ pieces: [], done: false });
      continue;
    }
    const closed = token === ")" && groups.length > 1 ? groups.pop() : undefined;
    const group = groups.at(-1);
    if (group === undefined || group.done) continue;
    const repeats = repeatsOf(token);
    if (token === "|") group.done = true;
    else if (repeats !== undefined) group.pieces.push((group.pieces.pop() ?? "").repeat(repeats).slice(0, 2000));
    else group.pieces.push(closed ? closed.pieces.join("") : characterFor(token));
  }
  return groups[0]?.pieces.join("") || "a";
}

function repeatsOf(token: string): number | undefined {
  if (/^\{\d/.test(token)) return Number.parseInt(token.slice(1), 10);
  if (!/^[*+?]/.test(token)) return undefined;
  return token.startsWith("+") ? 1 : 0;
}

function characterFor(token: string): string {
  if (/^(\^|\$|\\[AzbB])$/.test(token)) return "";
  if (/^\\\W$/.test(token)) return token.slice(1);
  if (token !== "." && !/^[[\\]/.test(token)) return token;
  return [...CHARACTERS, ...token].find((character) => matchesPattern(character, token)) ?? "a";
}
