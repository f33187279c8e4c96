import { blocksOf, type TableBlock } from "../compiler/markdown/blocks.ts";
import { splitRow } from "../compiler/markdown/cells.ts";
import { sectionNamed } from "../compiler/markdown/headings.ts";
import { SECTIONS } from "../compiler/markdown/layouts.ts";
import { graphemesOf, widthOf } from "../compiler/text-width.ts";
import { isTooLarge } from "../model/limits.ts";
import { Source } from "../model/source.ts";
import { type Replacement, replaced } from "./replacements.ts";

/** A wider cell sticks out of its column, rather than push every row apart. */
const WIDEST = 60;
const NARROWEST = 3;

/** In a table of many columns, cells stick out sooner. */
const WIDEST_TABLE = 160;

/** Padding alone takes no row past this. */
const WIDEST_ROW = 200;

/** Segmenting is slow, and a cell this long is past all the columns after it anyway. */
const LONGEST_MEASURED = 2000;

/** A line of a table as it is written. `tail` is a comment after its last pipe. */
interface Line {
  readonly number: number;
  readonly cells: readonly string[];
  readonly tail: string;
}

/** The text with its tables aligned. It need not compile. */
export function formatted(text: string): string {
  const source = new Source(text);
  const result = replaced(
    text,
    tablesToAlign(source).flatMap((table) => aligned(source, table)),
  );
  return isTooLarge(result) ? text : result;
}

/** A changed text, aligned if the one before it was. */
export const keptAligned = (before: string, after: string): string =>
  formatted(before) === before ? formatted(after) : after;

/** Section 1 is shown and translated as it is written. A table with a flaw is none to Markdown. */
function tablesToAlign(source: Source): TableBlock[] {
  let isPurpose = false;
  return blocksOf(source).filter((block, index, blocks): block is TableBlock => {
    if (block.kind === "heading" && block.level <= 2) isPurpose = sectionNamed(block.title) === SECTIONS.purpose;
    // Right under another table, a header that gained its first pipe would become a row of that one.
    const above = blocks[index - 1];
    const isJoined = above?.kind === "table" && source.lineAt(above.span.end) + 1 === source.lineAt(block.span.start);
    return block.kind === "table" && block.flaw === undefined && !isPurpose && !isJoined;
  });
}

function aligned(source: Source, table: TableBlock): Replacement[] {
  const first = source.lineAt(table.span.start);
  const [header, dashes] = [lineOf(source, first), lineOf(source, first + 1)];
  // In a row with too few or too many cells, a pipe may be part of a text, whose spaces must stay.
  const rows = table.rows
    .filter(({ cells, span }) => cells.length === header.cells.length && /(?<!\\)\|/.test(source.slice(span)))
    .map(({ line }) => lineOf(source, line));
  if (rows[0]?.number !== first) return [];

  const sizes = rows.map(({ cells }) => cells.map(displayWidth));
  const columns = columnWidths(sizes).map((width, column): Column => {
    const rule = dashes.cells[column] ?? "";
    return { width, left: rule.startsWith(":"), right: rule.endsWith(":") };
  });
  const rules = columns.map(
    ({ width, left, right }) => `${left ? ":" : "-"}${"-".repeat(width - 2)}${right ? ":" : "-"}`,
  );
  const lines = rows.map((row, index) => ({ ...row, cells: padded(row.cells, sizes[index] ?? [], columns) }));
  return [...lines, { ...dashes, cells: rules }].map(({ number, cells, tail }) => ({
    span: source.lineSpan(number),
    text: `| ${cells.join(" | ")} |${tail && ` ${tail}`}`,
  }));
}

interface Column {
  readonly width: number;
  /** Where its dashes have a colon. */
  readonly left: boolean;
  readonly right: boolean;
}

/** With the pipes, and a space on either side of each cell. */
const rowWidth = (widths: readonly number[]): number => widths.reduce((sum, width) => sum + width + 3, 1);

/** `sizes` has the width of each cell, row by row. The header's cells never stick out for the table's sake. */
function columnWidths(sizes: readonly (readonly number[])[]): number[] {
  const upTo = (limit: number): number[] =>
    (sizes[0] ?? []).map((header, column) =>
      sizes
        .map((row) => row[column] ?? 0)
        .reduce(
          (most, size) => (size <= limit ? Math.max(most, size) : most),
          Math.max(NARROWEST, Math.min(header, WIDEST)),
        ),
    );
  for (let limit = WIDEST; ; limit--) {
    const widths = upTo(limit);
    if (rowWidth(widths) <= WIDEST_TABLE || limit === NARROWEST) return widths;
  }
}

/** The cells after one that sticks out give up their padding, until the row is in line again. */
function padded(cells: readonly string[], sizes: readonly number[], columns: readonly Column[]): string[] {
  let spare = rowWidth(sizes) <= WIDEST_ROW ? WIDEST_ROW - rowWidth(sizes) : Number.POSITIVE_INFINITY;
  let excess = 0;
  return columns.map(({ width, left, right }, column) => {
    const room = width - (sizes[column] ?? 0) - excess;
    const spaces = Math.max(0, Math.min(room, spare));
    const before = right ? Math.floor(left ? spaces / 2 : spaces) : 0;
    [excess, spare] = [spaces - room, spare - spaces];
    return `${" ".repeat(before)}${cells[column]}${" ".repeat(spaces - before)}`;
  });
}

function lineOf(source: Source, number: number): Line {
  const { cells, span } = splitRow(source, number);
  const pieces = source
    .slice(span)
    .replace(/^\|/, "")
    .split(/(?<!\\)\|/)
    .map((piece) => piece.trim());
  return { number, cells: pieces.slice(0, cells.length), tail: pieces[cells.length] ?? "" };
}

const displayWidth = (text: string): number =>
  text.length > LONGEST_MEASURED || /^[ -~]*$/.test(text) ? text.length : widthOf(graphemesOf(text));
