import { type Message, msg } from "../../../messages/message.ts";
import { cellText, isBlank, OPENING_ROWS, type Row, shownText } from "../formats/grid.ts";
import { unreadable } from "../input/faults.ts";
import { columnShapes, filled, firstText, shapeOf, startsAsNote } from "./shapes.ts";

const TOTAL =
  /^(?:(?:grand |sub)?totals?|total (?:général|general|geral)|totale|totaal|sum|summe?a?|(?:ins)?gesamt(?:summe)?|ergebnis|razem|celkem|итого|合計|合计|总计):?$/i;

/** A row of totals may well pass for a record, and would then double every sum. */
function isTotals(row: Row): boolean {
  if (!TOTAL.test(firstText(row))) return false;
  const [, ...others] = row.cells.filter((cell) => !isBlank(cell)).map(cellText);
  return others.length > 0 && others.every((text) => /^\D{0,4}\d[\d.,'\s]*\D{0,4}$/.test(text));
}

/** Holds back the rows that may be totals or notes below a table, until it is known whether records follow them. */
export class Ending {
  readonly #width: number;
  readonly #isCsv: boolean;
  #held: Row[] = [];
  /** The last rows that were passed on as records. */
  #records: readonly Row[] = [];

  /** `width` is the number of columns. */
  constructor(width: number, isCsv: boolean) {
    this.#width = width;
    this.#isCsv = isCsv;
  }

  /** Gives the rows that are now known to be records. */
  pass(rows: readonly Row[]): Row[] {
    const all = [...this.#held, ...rows];
    const end = all.findLastIndex((row) => !this.#isSparse(row) && !isTotals(row) && !startsAsNote(row)) + 1;
    this.#held = all.splice(Math.max(end, all.length - OPENING_ROWS));
    this.#records = [...this.#records, ...all.slice(-OPENING_ROWS)].slice(-OPENING_ROWS);
    return all;
  }

  /** The last records, and what was left out below them. It refuses where rows could be either. */
  finish(): { rows: Row[]; note?: Message } {
    const held = this.#held;
    const rowBefore = (at: number): Row | undefined => held[at - 1] ?? this.#records.at(-1);
    const isSetOff = (row: Row, at: number): boolean => row.number > (rowBefore(at)?.number ?? row.number) + 1;
    const misfits = this.#misfitTest();
    const isNote = (row: Row, at: number): boolean =>
      startsAsNote(row) && (this.#isSparse(row) || this.#isShort(row) || isSetOff(row, at));
    const at = held.findIndex(
      (row, index) =>
        rowBefore(index) &&
        (isTotals(row) || isNote(row, index) || (this.#isSparse(row) && misfits(row, isSetOff(row, index)))),
    );
    const [before, first, last] = [rowBefore(at), held[at], held.at(-1)];
    if (!before || !first || !last) return { rows: held };

    const place = { row: first.number, value: shownText(firstText(first)) };
    const isApart = this.#isShort(first) || (isSetOff(first, at) && this.#isSparse(first));
    if (isApart && startsAsNote(first)) {
      return { rows: held.slice(0, at), note: msg("file.notesBelow", { row: place.row, text: place.value }) };
    }
    const message = msg(isTotals(first) ? "file.totalsRow" : "file.noteRow", { row: before.number });
    const values = [before, last].map(({ number }) => String(number));
    throw unreadable(message, { ...place, remedy: { option: "lastRow", values } });
  }

  #isShort({ cells }: Row): boolean {
    return this.#isCsv && cells.length < this.#width;
  }

  #isSparse(row: Row): boolean {
    return this.#width > 1 && filled(row) <= Math.max(1, this.#width / 3);
  }

  /** Whether a row with few cells departs from the records above it in other ways too. */
  #misfitTest(): (row: Row, isSetOff: boolean) => boolean {
    const records = this.#records;
    if (this.#held.length === 0) return () => false;
    const shapes = [...columnShapes(records)];
    const span = (records.at(-1)?.number ?? 0) - (records[0]?.number ?? 0);
    const hasGaps = span > 1.25 * (records.length - 1);
    const areFull = records.length > 2 && !records.some((row) => this.#isSparse(row));
    return (row, isSetOff) =>
      (isSetOff && !hasGaps) ||
      (this.#isCsv && row.cells.length === 1 && /\s/.test(firstText(row))) ||
      (areFull && filled(row) === 1 && firstText(row).split(" ", 6).length > 5) ||
      (areFull && this.#held.some(({ cells }) => shapes.some(([at]) => shapeOf(cells[at]) === "words")));
  }
}
