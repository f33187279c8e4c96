import { msg } from "../../../messages/message.ts";
import { cellText, type Row, shownText } from "../formats/grid.ts";
import { unreadable } from "../input/faults.ts";
import { isFact } from "./facts.ts";
import { columnShapes, filled, firstText, labelsIn, type Shape, shapeOf, startsAsNote, valuesIn } from "./shapes.ts";
import { isBalance } from "./totals.ts";

/** So many records must agree on what their columns hold. */
const WITNESSES = 10;

const UNIT = /^(?:\(.*\)|\[.*\])$/;

/** Refuses where the rows right below the header may be units, facts about the table or a balance, and not records. */
export function requireClearBeginning(rows: readonly Row[]): void {
  const notes = countNotes(rows) || countFacts(rows);
  const [first, record] = [rows[0], rows.slice(notes).find((row) => !isBalance(row))];
  if (!first || !record || record === first) return;
  const id = notes > 0 ? "file.notesUnderHeader" : "file.openingBalance";
  const remedy = { option: "firstRow", values: [record, first].map(({ number }) => String(number)) } as const;
  throw unreadable(msg(id, { row: record.number }), { row: first.number, value: shownText(firstText(first)), remedy });
}

function countFacts(rows: readonly Row[]): number {
  const firstRecord = rows.findIndex((row, at) => !isFact(row, rows.slice(at + 1, at + 1 + WITNESSES)));
  return Math.max(0, firstRecord);
}

/** How many of the first rows have words where the records have none. */
function countNotes(rows: readonly Row[]): number {
  const shapes = columnShapes(rows.slice(rows.length >> 1));
  const start = rows.findIndex((row) => !mayBeNote(row, shapes));
  if (start < 1 || shapes.size === 0) return 0;
  const [notes, records] = [rows.slice(0, start), rows.slice(start, start + WITNESSES)];
  // The last may be a note below the table.
  if (records.some((row) => row !== rows.at(-1) && labelsIn(row, shapes) > 0)) return 0;
  // One word among figures may be a record's `unknown`, and what starts with a digit a mistyped figure.
  const words = notes.flatMap(({ cells }) => [...shapes.keys()].filter((at) => isWord(cells[at])));
  return words.length > 1 || notes.some((row) => isMarked(row, shapes)) ? start : 0;
}

const isWord = (cell: Row["cells"][number] | undefined): boolean =>
  shapeOf(cell) === "words" && !/^\d/.test(cellText(cell));

/** A fact such as `Updated,2026` may have a value that fits its column. */
function mayBeNote(row: Row, shapes: ReadonlyMap<number, Shape>): boolean {
  if (valuesIn(row, shapes) > 0) return filled(row) === 2 && shapes.has(0) && isWord(row.cells[0]);
  return labelsIn(row, shapes) > 0 || startsAsNote(row);
}

/** It starts as a note or a label does, or has only units. */
const isMarked = (row: Row, shapes: ReadonlyMap<number, Shape>): boolean =>
  startsAsNote(row) ||
  firstText(row).endsWith(":") ||
  (row.cells.length > 1 &&
    row.cells.every((cell, at) => !shapeOf(cell) || UNIT.test(cellText(cell)) || (shapes.has(at) && isWord(cell))));
