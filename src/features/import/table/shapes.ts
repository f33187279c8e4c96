import { parseNumeral } from "../cells/numbers.ts";
import { type Cell, cellText, isBlank, meansNoValue, type Row, SheetDate } from "../formats/grid.ts";

// Headers and notes are told from records by what their cells look like.

export type Shape = "number" | "moment" | "address" | "words";

const MOMENT = /^(?:\d{1,4}([-/.])\d\d?\1\d{1,4}(?!\S*\p{L}{2})|\d\d?:\d\d(?::\d\d)?$|\d\d?[- ]\p{L}{3}[- ]\d{2,4}$)/u;
const ADDRESS = /^(?:[^\s@]{1,64}@[^\s@]+|https?:\/\/\S+)$/;

/** Nothing for a cell without a value. */
export function shapeOf(cell: Cell | undefined): Shape | undefined {
  if (isBlank(cell) || meansNoValue(cell)) return undefined;
  const text = cellText(cell).slice(0, 200);
  if (cell instanceof SheetDate || MOMENT.test(text)) return "moment";
  if (parseNumeral(text.replace(/%$/, "")).readings.size > 0) return "number";
  return ADDRESS.test(text) ? "address" : "words";
}

/** By column, the shape that nearly all of its values have, unless that is `words`. */
export function columnShapes(rows: readonly Row[]): Map<number, Shape> {
  const shapes = new Map<number, Shape>();
  const width = Math.max(0, ...rows.map(({ cells }) => cells.length));
  for (let at = 0; at < width; at++) {
    const found = rows.flatMap(({ cells }) => shapeOf(cells[at]) ?? []);
    const usual = found.toSorted()[found.length >> 1];
    if (usual === undefined || usual === "words") continue;
    if (found.filter((shape) => shape === usual).length >= 0.75 * found.length) shapes.set(at, usual);
  }
  return shapes;
}

/** How many of its cells have the shape that their column has. */
export const valuesIn = ({ cells }: Row, shapes: ReadonlyMap<number, Shape>): number =>
  [...shapes].filter(([at, shape]) => shapeOf(cells[at]) === shape).length;

/** How many of its cells stand over a column of another shape. */
export const labelsIn = ({ cells }: Row, shapes: ReadonlyMap<number, Shape>): number =>
  [...shapes].filter(([at, shape]) => (shapeOf(cells[at]) ?? shape) !== shape).length;

export const filled = ({ cells }: Row): number => cells.reduce<number>((sum, cell) => sum + Number(!isBlank(cell)), 0);

export const firstText = ({ cells }: Row): string => cellText(cells.find((cell) => !isBlank(cell)));

const NOTE_SIGN = /[*†‡©¹²³※]|[-_=]{5,}$|#+ |\/\/ |\(\d\) |\d\) /u.source;
const NOTE_LABELS = [
  ...["sources?", "(?:foot)?not[ae]s?", "quellen?", "hinweise?", "anmerkung(?:en)?", "stand"],
  ...["fuente", "fonte", "remarques?", "bron", "источник", "注", "出典"],
].join("|");
const NOTE_VERB = /(?:generated|exported|printed|downloaded|last updated)\b/u.source;
const NOTE = new RegExp(`^(?:${NOTE_SIGN}|(?:data )?(?:${NOTE_LABELS}) ?[:：]|${NOTE_VERB})`, "iu");

/** It starts as a comment, a footnote, a credit or a ruled line does. */
export const startsAsNote = (row: Row): boolean => NOTE.test(firstText(row));
