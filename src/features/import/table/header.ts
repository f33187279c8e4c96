import { cellText, isBlank, type Row } from "../formats/grid.ts";
import { isPlainFact } from "./facts.ts";
import { columnShapes, filled, labelsIn, type Shape, shapeOf, startsAsNote, valuesIn } from "./shapes.ts";

/** Where a table begins. */
export interface Start {
  readonly row: Row;
  /** Otherwise the row is the first record. */
  readonly isHeader: boolean;
  /** It is taken for the header only because it comes first, in a table of words alone. */
  readonly isInDoubt?: boolean;
}

const isYear = (text: string): boolean => /^(?:1[89]|20)\d\d$/.test(text);

/** Finds the header by its looks, for a file in which none is recognised. `rows` are the first that are not blank. */
export function guessStart(rows: readonly Row[]): Start | undefined {
  const widest = Math.max(...rows.map(filled));
  // Titles have far fewer cells than the table.
  const full = rows.filter((row) => filled(row) > 0.6 * widest);
  const [first, ...others] = full;
  if (first === undefined) return undefined;
  const shapes = columnShapes(others.slice(others.length >> 1));
  const row = belowNotes(first, others, shapes);
  const below = full.filter(({ number }) => number > row.number);
  if (!isRecord(row, below, shapes)) return { row, isHeader: true, isInDoubt: shapes.size === 0 };

  // The first records may have few cells, and so may a header.
  const above = rows.findLast((one) => one.number < row.number && valuesIn(one, shapes) === 0);
  const next = rows.find(({ number }) => number > (above?.number ?? 0)) ?? row;
  return above && headsSparsely(above, next) ? { row: above, isHeader: true } : { row: next, isHeader: false };
}

/** A title has only its first cell. So has the header of one column of numbers with decimal commas. */
const headsSparsely = (above: Row, next: Row): boolean =>
  next.number === above.number + 1 &&
  !startsAsNote(above) &&
  (above.cells.slice(1).some((cell) => !isBlank(cell)) ||
    (above.cells.length === 1 && /^-?[\d.]+,\d+$/.test(next.cells.map(cellText).join())));

/** Notes may fill a row nearly as well as the header does. It is then the fuller row of labels that follows them. */
function belowNotes(first: Row, others: readonly Row[], shapes: ReadonlyMap<number, Shape>): Row {
  let best = first;
  for (const [at, row] of others.slice(0, -1).entries()) {
    const previous = others[at - 1] ?? first;
    if (valuesIn(previous, shapes) > 0 && filled(previous) >= filled(row)) break;
    const isSetOff = row.number > previous.number + 1 && others[at + 1]?.number === row.number + 1;
    const isFuller = filled(row) > filled(best) || startsAsNote(best);
    const isAsFull = filled(row) === filled(best) && (isSetOff || isPlainFact(best));
    if (shapes.size === 0) {
      if (at === 0 && isFuller && (isSetOff || startsAsNote(best))) best = row;
    } else if (labelsIn(row, shapes) === shapes.size && (isFuller || isAsFull)) {
      best = row;
    }
  }
  return best;
}

function isRecord(row: Row, below: readonly Row[], shapes: ReadonlyMap<number, Shape>): boolean {
  const texts = row.cells.map(cellText);
  if (labelsIn(row, shapes) > 0 || countsUp(texts)) return false;
  const valuesBelow = (at: number): string[] => below.map(({ cells }) => cellText(cells[at]));
  const fitting = [...shapes.keys()].filter((at) => shapeOf(row.cells[at]) !== undefined);
  // A year may head a column of figures.
  if (fitting.some((at) => !isYear(texts[at] ?? "") || valuesBelow(at).every(isYear))) return true;
  // Among words alone, a header does not turn up again in its column, except where files were joined.
  const recurring = texts.filter((text, at) => text !== "" && valuesBelow(at).filter((one) => one === text).length > 1);
  return shapes.size === 0 && recurring.length > 0 && recurring.length < filled(row);
}

/** As years, ages or weeks do across the top of a table. */
function countsUp(texts: readonly string[]): boolean {
  const numbers = texts.filter((text) => shapeOf(text) === "number").map(Number);
  const [first = 0, second = 0] = numbers;
  const step = second - first;
  return numbers.length > 2 && step > 0 && numbers.every((number, at) => number === first + at * step);
}
