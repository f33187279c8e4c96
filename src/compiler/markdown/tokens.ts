import MarkdownIt, { type StateBlock, type Token } from "markdown-it";

/** Lists nest no deeper than this; the library skips what lies beyond. */
export const MAX_NESTING = 40;

export function isDelimiterRow(line: string): boolean {
  if (!line.includes("|") || !/^[\s|:-]+$/.test(line)) return false;
  const cells = line.trim().replace(/^\|/, "").replace(/\|$/, "").split("|");
  return cells.every((cell) => /^:?-+:?$/.test(cell.trim()));
}

const lineText = (state: StateBlock, line: number): string =>
  state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]);

const indentOf = (state: StateBlock, line: number): number => (state.sCount[line] ?? 0) - state.blkIndent;

function emit(state: StateBlock, type: string, from: number, to: number): true {
  state.push(type, "", 0).map = [from, to];
  state.line = to;
  return true;
}

/** Finds only where a table starts and ends. The library's own rule pads and cuts ragged rows, which must be errors. */
function table(state: StateBlock, from: number, limit: number, silent: boolean): boolean {
  if (from + 1 >= limit || indentOf(state, from) >= 4 || indentOf(state, from + 1) < 0) return false;
  if (!isDelimiterRow(lineText(state, from + 1)) || !lineText(state, from).includes("|")) return false;
  if (silent) return true;
  const terminators = state.md.block.ruler.getRules("blockquote");
  const endsAt = (line: number): boolean =>
    state.isEmpty(line) || indentOf(state, line) < 0 || terminators.some((rule) => rule(state, line, limit, true));
  let to = from + 2;
  while (to < limit && !endsAt(to)) to++;
  return emit(state, "table", from, to);
}

/** A quote is prose, so its inside is not parsed. Only lines with `>` belong to it: it cannot swallow a table row. */
function quote(state: StateBlock, from: number, limit: number, silent: boolean): boolean {
  const isQuoted = (line: number): boolean => lineText(state, line).startsWith(">");
  if (indentOf(state, from) >= 4 || !isQuoted(from)) return false;
  if (silent) return true;
  let to = from + 1;
  while (to < limit && isQuoted(to)) to++;
  return emit(state, "quote", from, to);
}

// Cells are cut from the source as they were written, so nothing inline is parsed.
const parser = new MarkdownIt("commonmark", { maxNesting: MAX_NESTING });
parser.disable(["inline", "text_join", "reference"]).enable("table");
parser.block.ruler.at("table", table, { alt: ["paragraph"] });
parser.block.ruler.at("blockquote", quote, { alt: ["paragraph", "blockquote", "list"] });

/** The blocks of a document, with the lines that each covers. No-break spaces count as spaces. */
export const blockTokens = (text: string): Token[] =>
  parser.parse(text.replace(/^\uFEFF/, "").replace(/[\u00A0\u2007\u202F\u3000]/g, " "), {});
