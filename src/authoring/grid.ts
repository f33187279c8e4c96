import type { TableBlock } from "../compiler/markdown/blocks.ts";
import { undecorated } from "../compiler/markdown/cells.ts";
import type { Source } from "../model/source.ts";
import { formatted } from "./format.ts";

/** A table's cells as they are written, comments and escapes included. */
export interface Grid {
  readonly header: readonly string[];
  /** The cells of the line of dashes, whose colons align the columns. */
  readonly dashes: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

const PIPE = /(?<!\\)\|/;

function cellsOf(line: string): string[] {
  const cells = line.trim().replace(/^\|/, "").split(PIPE);
  return (cells.at(-1) === "" ? cells.slice(0, -1) : cells).map((cell) => cell.trim());
}

/** For a table without a flaw. */
export function gridOf(source: Source, table: TableBlock): Grid {
  const [header = [], dashes = [], ...rows] = source.slice(table.span).split("\n").map(cellsOf);
  return { header, dashes, rows };
}

/** Aligned as `ninefold fmt` would. */
export function tableText({ header, dashes, rows }: Grid): string {
  const line = (cells: readonly string[]): string => {
    const all = [...header.map((_, column) => cells[column] ?? ""), ...cells.slice(header.length)];
    // A comment after the last pipe is no cell.
    const tail = all.length === header.length + 1 && /^<!--.*-->$/.test(all.at(-1) ?? "") ? ` ${all.pop()}` : "";
    return `| ${all.join(" | ")} |${tail}`;
  };
  return formatted([header, header.map((_, column) => dashes[column] || "---"), ...rows].map(line).join("\n"));
}

/** What someone has typed, as a cell can hold it. */
export const asCell = (text: string): string =>
  text
    .trim()
    .replace(/\s*\n\s*/g, " ")
    .replace(new RegExp(PIPE, "g"), "\\|");

export const columnIn = ({ header }: Grid, name: string): number =>
  header.findIndex((written) => undecorated(written).toLowerCase() === name.toLowerCase());

export function withCell(grid: Grid, row: number, column: number, text: string): Grid {
  const cells = grid.rows[row] ?? [];
  const filled = Array.from({ length: Math.max(cells.length, column + 1) }, (_, at) => cells[at] ?? "");
  return { ...grid, rows: grid.rows.with(row, filled.with(column, text)) };
}

/** What stands after a row's last column, such as a comment, stays after it. */
export function withColumn(grid: Grid, name: string): Grid {
  if (columnIn(grid, name) >= 0) return grid;
  const { header, rows } = grid;
  return { ...grid, header: [...header, name], rows: rows.map((cells) => cells.toSpliced(header.length, 0, "")) };
}

/** Adds a row that is given by the names of its columns, and any of those that the table lacks. */
export function withRow(grid: Grid, cells: Readonly<Record<string, string | undefined>>): Grid {
  let result: Grid = { ...grid, rows: [...grid.rows, []] };
  for (const [name, text] of Object.entries(cells)) {
    if (!text) continue;
    result = withColumn(result, name);
    result = withCell(result, grid.rows.length, columnIn(result, name), text);
  }
  return result;
}

/** The column that has this place in a row's line. */
export const columnAt = (line: string, offset: number): number =>
  line.slice(0, offset).trimStart().replace(/^\|/, "").split(PIPE).length - 1;

/** Where a cell's text starts, in a line that `tableText` wrote. */
export function cellStart(line: string, column: number): number {
  const pieces = line.split(PIPE, column + 2);
  const cell = pieces.pop() ?? "";
  return `${pieces.join("|")}|`.length + Math.max(1, cell.search(/\S/));
}
