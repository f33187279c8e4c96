import type { TextEdit } from "vscode-languageserver";

const ENDING = /\r\n?|\n/;

/** Edits of only the lines that differ, so that the cursor and marks stay. They keep the document's line endings. */
export function editsBetween(before: string, after: string): TextEdit[] {
  const [old, next] = [before.split(ENDING), after.split(ENDING)];
  const endOf = (line: number) => ({ line, character: old[line]?.length ?? 0 });
  const edit = (first: number, last: number, lines: readonly string[]): TextEdit => ({
    range: { start: { line: first, character: 0 }, end: endOf(last) },
    newText: lines.join(ENDING.exec(before)?.[0] ?? "\n"),
  });
  if (old.length === next.length)
    return next.flatMap((text, line) => (text === old[line] ? [] : [edit(line, line, [text])]));

  // A line of each is left to replace, which spares telling an insertion from a removal.
  const most = Math.min(old.length, next.length) - 1;
  let [head, tail] = [0, 0];
  while (head < most && old[head] === next[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  return [edit(head, old.length - 1 - tail, next.slice(head, next.length - tail))];
}
