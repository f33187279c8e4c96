import { type Message, msg } from "../../../messages/message.ts";
import { type Batch, OPENING_ROWS, type Row, shownText } from "../formats/grid.ts";
import { type ImportRefused, unreadable } from "../input/faults.ts";
import { isFact, isPair } from "./facts.ts";
import { columnShapes, filled, firstText, shapeOf, startsAsNote } from "./shapes.ts";
import { addsUp, isBalance, isTotals, mayBeTotals } from "./totals.ts";

/** Holds back the rows that may be totals or notes below a table, until it is known whether records follow them. */
export class Ending {
  readonly #width: number;
  readonly #isCsv: boolean;
  readonly #isExport: boolean;
  #held: Row[] = [];
  /** The last rows that were passed on as records. */
  #records: readonly Row[] = [];
  /** The header of another table, and the last record above it. */
  #nextTable: { readonly header: Row; readonly before: Row } | undefined;

  /** `width` is the number of columns. */
  constructor(width: number, isCsv: boolean, isExport: boolean) {
    this.#isExport = isExport;
    this.#width = width;
    this.#isCsv = isCsv;
  }

  /** Gives the rows that are now known to be records. */
  pass(rows: readonly Row[]): Row[] {
    const all = [...this.#held, ...rows];
    const before = (at: number): Row[] => [...this.#records, ...all.slice(0, at)].slice(-OPENING_ROWS);
    const isRecord = (row: Row, at: number): boolean =>
      !this.#isSparse(row) && !isTotals(row) && !startsAsNote(row) && !(isPair(row) && isFact(row, before(at)));
    const end = all.findLastIndex(isRecord) + 1;
    this.#held = all.splice(Math.max(end, all.length - OPENING_ROWS));
    const known = [...this.#records, ...all];
    this.#nextTable ??= this.#nextTableIn(known, this.#records.length);
    this.#records = known.slice(-OPENING_ROWS);
    return all;
  }

  /**
   * The last records, and what was left out below them. It refuses where rows could be either.
   * `again` reads all rows once more, which is needed only to check what may be totals.
   */
  async finish(again: () => AsyncIterable<Batch>): Promise<{ rows: Row[]; note?: Message }> {
    const held = this.#held;
    if (this.#nextTable) throw this.#question("file.nextTable", this.#nextTable.header, this.#nextTable.before);
    const end = this.#endOfRecords();
    const [rows, first] = [held.slice(0, end), held[end]];
    const records = [...this.#records, ...rows];
    const lastPayment = records.findLastIndex((row) => this.#isExport || !isBalance(row));
    const [payment, balance] = [records[lastPayment], records[lastPayment + 1]];
    if (payment && balance) throw this.#question("file.closingBalance", balance, payment);
    const [last, before] = records.toReversed();
    if (last && before && mayBeTotals(last, before) && (await addsUp(last, again()))) {
      throw this.#question("file.totalsRow", last, before);
    }
    if (!first || !last) return { rows };

    const isApart = this.#isShort(first) || (first.number > last.number + 1 && this.#isSparse(first));
    if (isApart && startsAsNote(first)) {
      return { rows, note: msg("file.notesBelow", { row: first.number, text: shownText(firstText(first)) }) };
    }
    throw this.#question(isTotals(first) ? "file.totalsRow" : "file.noteRow", first, last);
  }

  /** Asks whether the data ends before this row, or goes on to the end of the file. */
  #question(
    id: "file.totalsRow" | "file.closingBalance" | "file.noteRow" | "file.nextTable",
    row: Row,
    before: Row,
  ): ImportRefused {
    const last = this.#held.at(-1) ?? this.#records.at(-1) ?? row;
    const remedy = { option: "lastRow", values: [before, last].map(({ number }) => String(number)) } as const;
    return unreadable(msg(id, { row: before.number }), { row: row.number, value: shownText(firstText(row)), remedy });
  }

  /** How many of the held rows are records. */
  #endOfRecords(): number {
    const held = this.#held;
    const rowBefore = (at: number): Row | undefined => held[at - 1] ?? this.#records.at(-1);
    const isSetOff = (row: Row, at: number): boolean => row.number > (rowBefore(at)?.number ?? row.number) + 1;
    const misfits = this.#misfitTest();
    const isNote = (row: Row, at: number): boolean =>
      startsAsNote(row) && (this.#isSparse(row) || this.#isShort(row) || isSetOff(row, at));
    const at = held.findIndex(
      (row, index) =>
        rowBefore(index) &&
        (isTotals(row) ||
          isNote(row, index) ||
          isFact(row, this.#records) ||
          (this.#isSparse(row) && misfits(row, isSetOff(row, index)))),
    );
    return at < 0 ? held.length : at;
  }

  /** After a blank row, it has words in each column that had numbers, dates or addresses. */
  #nextTableIn(rows: readonly Row[], from: number): { header: Row; before: Row } | undefined {
    for (let at = Math.max(from, 2); at < rows.length; at++) {
      const [earlier, before, header] = [rows[at - 2], rows[at - 1], rows[at]];
      if (!earlier || !before || !header) continue;
      if (header.number === before.number + 1 || before.number > earlier.number + 1) continue;
      const typed = [...columnShapes([earlier, before]).keys()];
      const shapes = typed.flatMap((column) => shapeOf(header.cells[column]) ?? []);
      if (shapes.length > 0 && shapes.every((shape) => shape === "words")) return { header, before };
    }
    return undefined;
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
