import { commaList, type Message, msg } from "../../../messages/message.ts";
import { type Batch, cellText, type Grid, isBlank, type Reading, type Row, shownText } from "../formats/grid.ts";
import { tooLarge, unreadable } from "../input/faults.ts";
import { type ImportOptions, MOST_COLUMNS, NO_HEADER } from "../input/options.ts";
import { requireClearBeginning } from "./beginning.ts";
import { positionIn } from "./column-names.ts";
import { Ending } from "./ending.ts";
import { guessStart, type Start } from "./header.ts";
import { filled, firstText } from "./shapes.ts";
import { isSubtotal, mayBeGroupTotals } from "./totals.ts";

/** Whether a text could be a header. */
export type Recogniser = (text: string) => boolean;

interface Candidate extends Start {
  readonly grid: Grid;
  readonly recognised: number;
}

/** Takes the delimiter or sheet, and the row, in which most headers are recognised. */
export function findTable(
  reading: Reading,
  options: ImportOptions,
  recognises: Recogniser,
  isPreferredSheet: Recogniser = () => false,
): Table {
  const candidates = reading.grids.flatMap((grid) => candidateIn(grid, options, recognises) ?? []);
  const preferred = candidates.filter(({ grid }) => grid.sheet !== undefined && isPreferredSheet(grid.sheet));
  const [best, second] = (preferred.length > 0 ? preferred : candidates).toSorted(
    (one, other) => other.recognised - one.recognised || rowsSplit(other) - rowsSplit(one),
  );
  if (best === undefined) {
    throw unreadable(options.headerRow ? msg("file.noHeaders", { row: options.headerRow }) : msg("file.empty"));
  }
  const sheets = candidates.flatMap(({ grid }) => grid.sheet ?? []);
  if (second?.grid.sheet !== undefined && second.recognised === best.recognised) {
    throw unreadable(msg("file.whichSheet"), { remedy: { option: "sheet", values: sheets } });
  }
  const chosen = msg("file.sheetRead", { sheets: sheets.length, sheet: best.grid.sheet ?? "" });
  return new Table({ ...reading, notes: [...reading.notes, ...(sheets.length > 1 ? [chosen] : [])] }, best, options);
}

/** The right delimiter is in the header, and in most rows. Of two that are, the comma is the one in the values. */
function rowsSplit({ grid, row }: Candidate): number {
  if (row.cells.length === 1) return grid.delimiter === "," ? 0 : 0.5;
  const split = grid.opening.filter(({ number, cells }) => number >= row.number && cells.length > 1);
  return split.length - (grid.delimiter === "," ? 0.25 : 0);
}

function candidateIn(grid: Grid, options: ImportOptions, recognises: Recogniser): Candidate | undefined {
  const { headerRow: given, firstRow = 0 } = options;
  const wanted = grid.headerRow ?? given;
  const rows = grid.opening.filter((row) => filled(row) > 0 || row.number === wanted);
  if (grid.headerRow === undefined && given === NO_HEADER) {
    const row = rows.find(({ number }) => number >= firstRow) ?? rows[0];
    return row && { grid, row, isHeader: false, recognised: 0 };
  }
  const scored = rows
    .filter(({ number }) => number === (wanted ?? number))
    .map((row) => {
      const texts = row.cells.map(cellText).filter((text) => text !== "");
      return { grid, row, isHeader: true, recognised: texts.filter(recognises).length };
    });
  const most = Math.max(...scored.map(({ recognised }) => recognised));
  if (most > 0 || wanted !== undefined) return scored.find(({ recognised }) => recognised === most);
  const start = guessStart(rows);
  return start && { ...start, grid, recognised: 0 };
}

/** The rows of a grid that hold records, and their headers. */
export class Table {
  readonly format: Reading["format"];
  readonly encoding: string | undefined;
  readonly grid: Grid;
  /** `NO_HEADER` if there is none. */
  readonly headerRow: number;
  /** Nothing shows that the header is not the first record. */
  readonly isHeaderInDoubt: boolean;
  /** Ninefold wrote the file. */
  readonly isExport: boolean;
  /** Up to the last column that has a header or values. */
  readonly headers: readonly string[];
  /** The first records. */
  readonly opening: readonly Row[];
  /** How many cells a row may have. Beyond those of a CSV file's header, a delimiter has slipped into a value. */
  readonly mostCells: number;
  readonly #header: Row | undefined;
  readonly #firstRow: number;
  readonly #isFirstRowGiven: boolean;
  readonly #lastRow: number | undefined;
  /** By kind, since the rows may be read more than once. */
  readonly #notes = new Map<string, Message>();

  constructor({ format, encoding, notes }: Reading, start: Candidate, options: ImportOptions) {
    const { grid, row, isHeader, isInDoubt = false } = start;
    this.format = format;
    this.encoding = encoding;
    this.grid = grid;
    this.#header = isHeader ? row : undefined;
    this.headerRow = this.#header?.number ?? NO_HEADER;
    this.isHeaderInDoubt = isInDoubt;
    this.#isFirstRowGiven = options.firstRow !== undefined;
    this.#firstRow = Math.max(row.number + Number(isHeader), options.firstRow ?? 0);
    this.#lastRow = options.lastRow;
    this.opening = grid.opening.filter((one) => this.#isInRange(one) && filled(one) > 0);
    this.mostCells = format === "xlsx" ? MOST_COLUMNS : row.cells.length;

    const used = [row, ...this.opening].map(({ cells }) => cells.findLastIndex((cell) => !isBlank(cell)));
    const named = [...(options.mapping?.keys() ?? [])].flatMap((name) => positionIn(name) ?? []);
    const width = Math.min(this.mostCells, Math.max(...used, ...named) + 1);
    if (width > MOST_COLUMNS) throw tooLarge(msg("file.columns", { most: MOST_COLUMNS }));
    this.headers = Array.from({ length: width }, (_, at) => cellText(this.#header?.cells[at]));
    this.isExport = this.headers[0] === "id" && this.headers.includes("version");

    const above = grid.opening.filter((one) => one.number < row.number && filled(one) > 0);
    const texts = commaList(above.slice(0, 3).map((one) => msg("quoted", { text: shownText(firstText(one)) })));
    for (const note of notes) this.#note(note);
    if (!isHeader && options.headerRow === undefined) this.#note(msg("file.noHeaderRow", { row: row.number }));
    if (above.length > 0) this.#note(msg("file.notesAbove", { row: row.number, rows: above.length, texts }));
  }

  /** What was assumed or left out. They are complete once all rows have been read. */
  get notes(): Message[] {
    return [...this.#notes.values()];
  }

  /** The rows that hold records. */
  async *batches(): AsyncGenerator<Batch> {
    if (this.grid.headerRow === undefined && !this.#isFirstRowGiven && !this.isExport) {
      requireClearBeginning(this.opening.filter((row) => !this.#isFiller(row, this.#width)));
    }
    const isOpenEnded = this.grid.headerRow === undefined && this.#lastRow === undefined;
    const ending = isOpenEnded ? new Ending(this.#width, this.format === "csv", this.isExport) : undefined;
    for await (const batch of this.#rowsInRange()) {
      const rows = ending?.pass(batch.rows) ?? batch.rows;
      this.#noteTotalsAmong(rows);
      if (rows.length > 0) yield { rows, share: batch.share };
    }
    const { rows = [], note } = (await ending?.finish(() => this.#rowsInRange())) ?? {};
    this.#noteTotalsAmong(rows);
    if (note) this.#note(note);
    if (rows.length > 0) yield { rows, share: 1 };
  }

  /** Without those that are plainly no records. */
  async *#rowsInRange(): AsyncGenerator<Batch> {
    const { grid } = this;
    const [lastRow, width] = [this.#lastRow, this.#width];
    const isRecord = (row: Row): boolean =>
      this.#isInRange(row) && (grid.headerRow !== undefined || !this.#isFiller(row, width));
    for await (const { rows, share } of grid.batches()) {
      yield { rows: rows.filter(isRecord), share };
      // A sheet lists its merged cells after its rows.
      if (lastRow !== undefined && !grid.merged && (rows.at(-1)?.number ?? 0) >= lastRow) return;
    }
  }

  get #width(): number {
    return this.#header ? filled(this.#header) : this.headers.length;
  }

  #isInRange({ number }: Row): boolean {
    return number >= this.#firstRow && number <= (this.#lastRow ?? number);
  }

  #isFiller(row: Row, width: number): boolean {
    return row.cells.every(isBlank) || (width > 1 && (this.#repeatsHeader(row) || this.#isSubtotal(row)));
  }

  /** Files that were joined end to end have the header more than once. */
  #repeatsHeader({ number, cells }: Row): boolean {
    if (!this.#header?.cells.every((cell, at) => cells[at] === cell)) return false;
    this.#note(msg("file.headerAgain", { row: number }));
    return true;
  }

  #isSubtotal(row: Row): boolean {
    if (!isSubtotal(row)) return false;
    this.#note(msg("file.subtotal", { row: row.number }));
    return true;
  }

  #noteTotalsAmong(records: readonly Row[]): void {
    const row = this.grid.headerRow === undefined ? records.find(mayBeGroupTotals) : undefined;
    if (row) this.#note(msg("file.totalsAmong", { row: row.number, text: shownText(firstText(row)) }));
  }

  #note(note: Message): void {
    if (!this.#notes.has(note.id)) this.#notes.set(note.id, note);
  }
}
