import { diff } from "@codemirror/merge";

export interface Change {
  readonly from: number;
  readonly to: number;
  readonly insert: string;
}

/** Without a limit, two long texts that have little in common take minutes. */
const LIMITS = { scanLimit: 5000 };

/** What makes one text the other, so that the cursor keeps its place. */
export const changesBetween = (before: string, after: string): Change[] =>
  diff(before, after, LIMITS).map(({ fromA, toA, fromB, toB }) => ({
    from: fromA,
    to: toA,
    insert: after.slice(fromB, toB),
  }));

/** Lines `from` up to `to`, counted from 0, give way to these. */
export interface LineChange {
  readonly from: number;
  readonly to: number;
  readonly lines: readonly string[];
}

/** One longer cell pads every row of its table, which changes none of the others. */
const unpadded = (line: string): string =>
  line.startsWith("|") ? line.replace(/ *(?<!\\)\| */g, "|").replace(/(?<=\|:?)-+(?=:?\|)/g, "-") : line;

/** Each distinct line stands for one character, so that they are compared as wholes. */
export function lineChanges(before: string, after: string, keyOf = (line: string): string => line): LineChange[] {
  const codes = new Map<string, string>();
  const codeOf = (line: string): string => {
    const key = keyOf(line);
    const code = codes.get(key) ?? String.fromCharCode(codes.size < 0xd800 ? codes.size : codes.size + 0x800);
    codes.set(key, code);
    return code;
  };
  const lines = after.split("\n");
  const changes = diff(before.split("\n").map(codeOf).join(""), lines.map(codeOf).join(""), LIMITS);
  return changes.map(({ fromA, toA, fromB, toB }) => ({ from: fromA, to: toA, lines: lines.slice(fromB, toB) }));
}

/** Has the changes of both. Where both changed a line, it has both results. */
export function combined(base: string, theirs: string, ours: string): string {
  const lines = base.split("\n");
  const both = [...lineChanges(base, theirs, unpadded), ...lineChanges(base, ours, unpadded)];
  const distinct = new Map(
    both.map((change) => [JSON.stringify({ ...change, lines: change.lines.map(unpadded) }), change]),
  );
  const parts: (readonly string[])[] = [];
  let at = 0;
  for (const change of [...distinct.values()].sort((one, other) => one.from - other.from)) {
    parts.push(lines.slice(at, change.from), change.lines);
    at = Math.max(at, change.to);
  }
  return [...parts, lines.slice(at)].flat().join("\n");
}
