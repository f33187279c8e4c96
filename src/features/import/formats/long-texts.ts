import { type Cell, columnLetters } from "./grid.ts";

// Excel refuses a cell of more than 32,767 characters. A longer text goes on in cells to the right of its row, and
// each piece ends by naming the column of the next.

export const LONGEST_CELL = 32_767;

const PIECE = 32_000;

const pointerTo = (column: number): string => `[→ ${columnLetters(column)}]`;

/** The pieces of a long text, of which all but the first belong in the columns from `next` on. */
export function piecesOfText(text: string, next: number): string[] {
  const pieces: string[] = [];
  let rest = text;
  // No last piece is so long that it could be taken for one that goes on.
  while (rest.length > (pieces.length === 0 ? LONGEST_CELL : PIECE)) {
    const end = rest.slice(0, PIECE).isWellFormed() ? PIECE : PIECE - 1;
    pieces.push(rest.slice(0, end) + pointerTo(next + pieces.length));
    rest = rest.slice(end);
  }
  return [...pieces, rest];
}

/** Puts the pieces of a row's long texts together again. */
export function rejoined(cells: Cell[]): Cell[] {
  // From the right, so that each piece already has those after it.
  for (let at = cells.length - 2; at >= 0; at--) {
    const cell = cells[at];
    if (typeof cell !== "string" || cell.length <= PIECE || cell.length > PIECE + 10) continue;
    const next = cells.findIndex((_, column) => column > at && cell.endsWith(pointerTo(column)));
    const rest = cells[next];
    if (typeof rest !== "string") continue;
    cells[at] = cell.slice(0, -pointerTo(next).length) + rest;
    cells[next] = "";
  }
  return cells;
}
