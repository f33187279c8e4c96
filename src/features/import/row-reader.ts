import type { Caller } from "../../engine/context/caller.ts";
import type { Fault } from "../../engine/context/refusal.ts";
import { invalidValue } from "../../engine/storage/field-values.ts";
import { skeletonOf } from "../../expr/cell-words.ts";
import { entityOf, scaleOf } from "../../expr/type.ts";
import { emptyValue, InvalidValue, type Value } from "../../expr/value.ts";
import { commaList, followedBy, type Message, msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import type { Model } from "../../model/model.ts";
import type { ImportCounts } from "../../protocol/transfer.ts";
import { ColumnReader } from "./cells/column-reader.ts";
import { decimalMarkOf } from "./cells/numbers.ts";
import { ANY_FIELD, type Column, canBeKey, isMapped, matchColumns, type Target, Targets } from "./columns.ts";
import { readFile } from "./formats/file.ts";
import { type Cell, columnLetters, isBlank, type Row, SheetError, shownText } from "./formats/grid.ts";
import type { Source } from "./formats/source.ts";
import { Ambiguous, type ImportFault, ImportRefused, importFault, lacksColumn, unreadable } from "./input/faults.ts";
import {
  type DateOrder,
  type DecimalMark,
  type FileLimits,
  type ImportOptions,
  LEAVE_OUT,
  NO_HEADER,
} from "./input/options.ts";
import { refuseMergedCells } from "./merged-cells.ts";
import { columnName } from "./table/column-names.ts";
import { findTable, type Table } from "./table/table.ts";

/** A row on its way to becoming a record. */
export interface Submission extends Row {
  /** By field, for the cells that say something. References are added once they have been looked up. */
  readonly values: Map<string, Value>;
  readonly faults: ImportFault[];
}

export type MatchedColumn = Column & { readonly target: Target };

export interface ImportRequest {
  readonly model: Model;
  readonly entity: Entity;
  readonly caller: Caller;
  readonly source: Source;
  readonly options: ImportOptions;
  readonly limits: FileLimits;
}

/** Finds the table in a file, and matches its columns. It touches no stored data. */
export async function openRowReader(request: ImportRequest): Promise<RowReader> {
  const { model, entity, caller, source, options, limits } = request;
  const targets = new Targets(model, entity, caller);
  const recognises = (text: string): boolean => isMapped(options, text) || targets.find(text) !== undefined;
  const namesEntity = (sheet: string): boolean =>
    skeletonOf(sheet).replace(/s$/, "") === skeletonOf(entity.name).replace(/s$/, "");
  const table = findTable(await readFile(source, options, limits), options, recognises, namesEntity);
  return new RowReader(request, table, targets);
}

/** A file's rows, read as the values of one entity. */
export class RowReader {
  readonly entity: Entity;
  readonly options: ImportOptions;
  readonly table: Table;
  readonly targets: Targets;
  readonly columns: readonly Column[];
  readonly matched: readonly MatchedColumn[];
  /** Ninefold wrote the file. Its references are then ids, and a blank is no default. */
  readonly isExport: boolean;
  readonly #readers = new Map<MatchedColumn, ColumnReader>();
  readonly #assumptions: Message[] = [];
  readonly #usualMark: DecimalMark | undefined;
  #surveyed = false;

  constructor({ model, entity, options }: ImportRequest, table: Table, targets: Targets) {
    this.entity = entity;
    this.options = options;
    this.table = table;
    this.targets = targets;
    this.#usualMark = usualMarkIn(table, model.options.locale);
    this.columns = matchColumns(entity, targets, table, options);
    this.matched = this.columns.filter((column): column is MatchedColumn => column.target !== undefined);
    this.isExport = table.isExport;
    for (const column of this.matched) {
      const { field } = column.target;
      if (entityOf(field.type) === undefined)
        this.#readers.set(column, new ColumnReader(model, entity, field, column.header, options));
    }
  }

  /** What was assumed or left out on the way. */
  get notes(): Message[] {
    const derived = this.columns
      .filter(({ reason }) => reason === "derived")
      .map(({ header }) => msg("quoted", { text: header }));
    const leftOut = derived.length > 0 ? [msg("import.derived", { fields: commaList(derived) })] : [];
    return [...this.table.notes, ...leftOut, ...this.#assumptions];
  }

  /** The order of day and month that some column has shown so far. */
  get dateOrder(): DateOrder | undefined {
    return [...this.#readers.values()].find(({ dates }) => dates.convention.way)?.dates.convention.way;
  }

  /** The column whose values find the records to update. */
  get key(): MatchedColumn | undefined {
    const { updateBy } = this.options;
    if (updateBy === undefined) return undefined;
    const field = this.targets.find(updateBy)?.field;
    if (field === undefined)
      throw unreadable(msg("write.unknownField", { entity: this.entity, name: shownText(updateBy) }));
    if (!canBeKey(field)) throw unreadable(msg("import.keyType", { field }));
    const column = this.columnOf(field.name);
    if (column === undefined) throw unreadable(msg("import.noKeyColumn", { field }));
    return column;
  }

  /** The references for which records are to be created. */
  get createsMissing(): Field[] {
    return (this.options.createMissing ?? []).map((name) => {
      const target = this.columnOf(this.targets.find(name)?.field.name)?.target;
      if (target === undefined) throw unreadable(msg("import.noColumn", { name: shownText(name) }));
      if (this.targets.creationKey(target)) return target.field;
      throw unreadable(msg("import.cannotCreate", { field: target.field }));
    });
  }

  columnOf(field: string | undefined): MatchedColumn | undefined {
    return this.matched.find(({ target }) => target.field.name === field);
  }

  requireMatchedColumns(): void {
    const faults = this.columns.flatMap(({ fault }) => fault ?? []);
    if (faults.length > 0) throw new ImportRefused([...this.#headerDoubts(), ...faults]);
  }

  /** Columns that are given their fields by position would otherwise lose their first row without a word. */
  #headerDoubts(): ImportFault[] {
    const { isHeaderInDoubt, headerRow: row, headers } = this.table;
    if (!isHeaderInDoubt) return [];
    const remedy = { option: "headerRow", values: [NO_HEADER, row].map(String) } as const;
    const message = msg("file.mayBeRecord", { entity: this.entity });
    return [importFault("BAD_REQUEST", message, { row, value: shownText(headers[0]), remedy })];
  }

  /** A fault of the write path, with the place in the file that it is about. */
  locate(fault: Fault, { number, cells }: Row): ImportFault {
    const column = this.columnOf(fault.field);
    const located = { ...fault, row: number, column: column?.header, value: column && shownText(cells[column.index]) };
    return lacksColumn(located)
      ? { ...located, message: msg("import.noColumnForIt", { fault: fault.message }) }
      : located;
  }

  /** Runs what reads one cell, and turns its refusal into a fault of the row. */
  attempt(submission: Submission, field: Field, read: () => Value): void {
    try {
      submission.values.set(field.name, read());
    } catch (error) {
      if (!(error instanceof InvalidValue)) throw error;
      const remedy = error instanceof Ambiguous ? error.remedy : undefined;
      submission.faults.push({ ...this.locate(invalidValue(field, error.reason), submission), remedy });
    }
  }

  async *batches(): AsyncGenerator<{ submissions: Submission[]; share: number }> {
    const { grid } = this.table;
    const sheetRows: number[] = [];
    for await (const { rows, share } of this.table.batches()) {
      if (grid.merged) sheetRows.push(...rows.map(({ number }) => number));
      let submissions = rows.map((row) => this.#read(row));
      if (submissions.some(({ faults }) => faults.some(({ remedy }) => remedy !== undefined))) {
        // A later row, in this batch or another, may show how an earlier one is meant.
        if (!this.#surveyed && this.#isInDoubt()) await this.#survey();
        submissions = rows.map((row) => this.#read(row));
      }
      yield { submissions, share };
    }
    refuseMergedCells(grid, this.matched, sheetRows);
    // Last, so that a preview has rows to show beside the question.
    if (this.table.isHeaderInDoubt) throw new ImportRefused(this.#headerDoubts());
  }

  #read(row: Row): Submission {
    const submission: Submission = { number: row.number, cells: row.cells, values: new Map(), faults: [] };
    const misfit = this.#misfit(row);
    if (misfit) return { ...submission, cells: [], faults: [misfit] };
    for (const column of this.matched) {
      const { field } = column.target;
      const cell = row.cells[column.index] ?? (row.cells[column.index] === null ? null : "");
      const reader = this.#readers.get(column);
      if (isBlank(cell) && !this.#meansEmpty(field, cell)) continue;
      if (reader) this.attempt(submission, field, () => reader.read(cell, row.number));
      else if (isBlank(cell)) submission.values.set(field.name, emptyValue(field.type));
      else if (cell instanceof SheetError) {
        submission.faults.push(this.locate(invalidValue(field, cell.reason), row));
      }
    }
    return submission;
  }

  /** Otherwise a blank cell says nothing, and a new record gets the field's default. */
  #meansEmpty({ origin }: Field, cell: Cell): boolean {
    return origin.kind === "input" && (cell === null || (this.isExport && this.table.format !== "json"));
  }

  /** A delimiter too many or too few would put values into the wrong fields. */
  #misfit({ number, cells }: Row): ImportFault | undefined {
    const { headers, format, mostCells } = this.table;
    if (format === "csv" && cells.length < headers.length && this.options.shortRows === undefined) {
      const message = msg("import.shortRow", { cells: cells.length, columns: headers.length });
      const remedy = { option: "shortRows", values: ["fill"] } as const;
      return importFault("BAD_REQUEST", message, { row: number, value: shownText(cells.at(-1)), remedy });
    }
    const stray = cells.findIndex(
      (cell, at) => (at >= headers.length || this.columns[at]?.mustBeBlank) && !isBlank(cell),
    );
    if (stray === -1) return undefined;
    const place = { row: number, value: shownText(cells[stray]) };
    const message = msg("import.noHeader", { column: columnLetters(stray) });
    if (stray >= mostCells) return importFault("BAD_REQUEST", followedBy(message, msg("import.quoteDelimiter")), place);
    const remedy = { option: "mapping", values: [ANY_FIELD, LEAVE_OUT] } as const;
    return importFault("BAD_REQUEST", message, { ...place, column: columnName(headers, stray), remedy });
  }

  #isInDoubt(): boolean {
    return [...this.#readers.values()].some(({ isInDoubt }) => isInDoubt);
  }

  /** Reads ahead until each column in doubt has shown how it is written, or the file ends. */
  async #survey(): Promise<void> {
    const isMachineMade = (this.isExport && this.table.grid.delimiter !== ";") || this.table.format === "json";
    if (isMachineMade) for (const { numbers } of this.#readers.values()) numbers.convention.assume("point");
    for await (const { rows } of this.table.batches()) {
      for (const row of rows) this.#read(row);
      if (!this.#isInDoubt()) return;
    }
    this.#surveyed = true;
    this.#settleDecimalMarks();
  }

  /** One file has one decimal mark. Where no column shows it, the delimiter may speak for one. */
  #settleDecimalMarks(): void {
    const readers = [...this.#readers];
    const [shown, other] = new Set(readers.flatMap(([, { numbers }]) => numbers.convention.way ?? []));
    const usual = this.#usualMark;
    for (const [{ header }, { field, numbers }] of readers) {
      if (!numbers.convention.isInDoubt || other !== undefined) continue;
      const way = shown ?? (usual && numbers.fitsWith(usual, scaleOf(field.type)) ? usual : undefined);
      if (way === undefined) continue;
      numbers.convention.assume(way);
      this.#assumptions.push(msg(shown ? "import.decimalAsOthers" : "import.decimalByDelimiter", { header, way }));
    }
  }
}

function usualMarkIn({ grid, headers }: Table, locale: string): DecimalMark | undefined {
  if (grid.delimiter === ",") return headers.length > 1 ? "point" : undefined;
  return grid.delimiter === ";" && decimalMarkOf(locale) === "comma" ? "comma" : undefined;
}

export interface ImportSummary extends ImportCounts {
  /** What was assumed or left out. */
  readonly notes: readonly Message[];
}
