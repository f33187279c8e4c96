import { commaList, msg } from "../../../messages/message.ts";
import { tooLarge, unreadable } from "../input/faults.ts";
import { type FileLimits, inMegabytes, MOST_COLUMNS, MOST_ROW_BYTES } from "../input/options.ts";
import {
  type Batch,
  type Cell,
  type Grid,
  type MergedRange,
  OPENING_ROWS,
  type Reading,
  type Row,
  SheetDate,
  SheetError,
  SheetNumber,
} from "./grid.ts";
import { rejoined } from "./long-texts.ts";
import { GENERAL, shownNumber } from "./number-format.ts";
import { LONGEST_TIME_DAYS, sheetDateText, sheetTimeText } from "./sheet-days.ts";
import type { Source } from "./source.ts";
import { type Attributes, damaged, Package, type XmlReader } from "./xlsx-package.ts";
import { RichText, readWorkbook, type Sheet, type Style, type Workbook, withoutEscapes } from "./xlsx-workbook.ts";

const BATCH_ROWS = 256;
const MOST_MERGED = 100_000;

const PLAIN: Style = { ...GENERAL, verbatim: false };

export async function readXlsx(source: Source, limits: FileLimits, wanted: string | undefined): Promise<Reading> {
  const archive = await Package.open(source, limits);
  const workbook = await readWorkbook(archive, limits);
  const grids: Grid[] = [];
  for (const sheet of sheetsToRead(workbook.sheets, wanted)) {
    const merged = new Map<string, MergedRange>();
    const batches = (): AsyncGenerator<Batch> => batchesOf(archive, new SheetReader(workbook, limits, merged), sheet);
    let opening: readonly Row[] = [];
    for await (const { rows } of batches()) {
      opening = rows.slice(0, OPENING_ROWS);
      break;
    }
    grids.push({ sheet: sheet.name, opening, merged, batches });
  }
  const hidden = workbook.sheets.filter((sheet) => sheet.hidden && wanted === undefined);
  const sheets = commaList(hidden.map(({ name }) => msg("quoted", { text: name })));
  return { format: "xlsx", grids, notes: hidden.length > 0 ? [msg("file.hiddenSheets", { sheets })] : [] };
}

function sheetsToRead(sheets: readonly Sheet[], wanted: string | undefined): Sheet[] {
  if (wanted === undefined) return sheets.filter(({ hidden }) => !hidden);
  const sheet = sheets.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  if (sheet) return [sheet];
  const values = sheets.map(({ name }) => name);
  throw unreadable(msg("file.noSheet", { name: wanted }), { remedy: { option: "sheet", values } });
}

async function* batchesOf(archive: Package, reader: SheetReader, sheet: Sheet): AsyncGenerator<Batch> {
  for await (const share of archive.readInSteps(sheet.path, reader)) {
    if (reader.isFull) yield { rows: reader.take(), share };
  }
  yield { rows: reader.take(), share: 1 };
}

/** Gathers the rows that have any values. */
class SheetReader implements XmlReader {
  readonly #workbook: Workbook;
  readonly #inline = new RichText();
  readonly #merged: Map<string, MergedRange>;
  #rows: Row[] = [];
  #characters = 0;
  #number = 0;
  #cells: Cell[] = [];
  #column = -1;
  #attributes: Attributes = {};
  #value: string | undefined;
  #inValue = false;
  #hasFormula = false;
  /** A shared text unpacks once for each cell that uses it. */
  #sharedCharactersLeft: number;

  constructor(workbook: Workbook, limits: FileLimits, merged: Map<string, MergedRange>) {
    this.#merged = merged;
    this.#sharedCharactersLeft = limits.unpackedBytes;
    this.#workbook = workbook;
  }

  get isFull(): boolean {
    return this.#rows.length >= BATCH_ROWS || (this.#rows.length > 0 && this.#characters > MOST_ROW_BYTES / 8);
  }

  take(): Row[] {
    this.#characters = 0;
    return this.#rows.splice(0);
  }

  open(name: string, attributes: () => Attributes): void {
    if (name === "c") {
      this.#attributes = attributes();
      this.#column = columnIn(this.#attributes.r) ?? this.#column + 1;
      this.#value = undefined;
      this.#hasFormula = false;
    } else if (name === "v") this.#inValue = true;
    else if (name === "f") this.#hasFormula = true;
    else if (name === "mergeCell") this.#noteMerge(attributes().ref ?? "");
    else if (name === "row") {
      this.#number = Number(attributes().r) || this.#number + 1;
      this.#cells = [];
      this.#column = -1;
    } else this.#inline.open(name);
  }

  text(text: string): void {
    if (this.#inValue) this.#value = (this.#value ?? "") + text;
    else this.#inline.text(text);
    this.#characters += text.length;
    if (this.#characters > 2 * MOST_ROW_BYTES) {
      throw tooLarge(msg("file.row", { most: inMegabytes(MOST_ROW_BYTES) }), { row: this.#number });
    }
  }

  close(name: string): void {
    if (name === "v") this.#inValue = false;
    else if (name === "c") this.#place(this.#cell());
    else if (name !== "row") this.#inline.close(name);
    else if (this.#cells.length > 0) this.#rows.push({ number: this.#number, cells: rejoined(this.#cells) });
  }

  #noteMerge(range: string): void {
    const [, top, bottom] = /^[A-Z]{1,3}(\d{1,7}):[A-Z]{1,3}(\d{1,7})$/.exec(range) ?? [];
    if (top === bottom || this.#merged.size >= MOST_MERGED) return;
    this.#merged.set(range, { column: columnIn(range) ?? 0, top: Number(top), bottom: Number(bottom) });
  }

  #place(cell: Cell): void {
    if (cell === "") return;
    if (this.#column >= MOST_COLUMNS) {
      throw tooLarge(msg("file.sheetColumns", { most: MOST_COLUMNS }), { row: this.#number });
    }
    while (this.#cells.length < this.#column) this.#cells.push("");
    this.#cells[this.#column] = cell;
  }

  #cell(): Cell {
    const { t: type, s: styleIndex = 0 } = this.#attributes;
    const { texts, styles, from1904, awaitsCalculation } = this.#workbook;
    const style = styles[Number(styleIndex)] ?? PLAIN;
    const tidy = (text: string): string => (style.verbatim ? text : text.trim());
    const value = this.#value;
    if (type === "inlineStr") return tidy(this.#inline.take());
    const isStandIn = value === undefined ? type !== "str" || awaitsCalculation : awaitsCalculation && value === "0";
    if (this.#hasFormula && isStandIn) return new SheetError("=", msg("cell.uncalculated"));
    if (type === "str") return tidy(withoutEscapes(value ?? ""));
    if (value === undefined) return "";
    if (type === "b") return value === "1" || value === "true";
    if (type === "e") return new SheetError(value);
    if (type === "d") return new SheetDate(isoText(value, style));
    if (type !== "s") return numberCell(value.trim(), style, from1904);
    const text = texts[Number(value)];
    if (text === undefined) throw damaged();
    this.#sharedCharactersLeft -= text.length;
    if (this.#sharedCharactersLeft < 0) throw tooLarge(msg("file.sheetTexts"));
    return tidy(text);
  }
}

/** The strict standard writes dates out, and a time of day on day 0. */
function isoText(written: string, { shows }: Style): string {
  const text = written.replace(/(?:\.0+)?Z?$/, "");
  return shows === "time" ? text.replace(/^(?:1899-12-3[01])?T/, "") : text.replace(/T00:00:00$/, "");
}

/** The column of a reference such as `AB12`, from 0. */
function columnIn(reference = ""): number | undefined {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) column = column * 26 + reference.charCodeAt(at) - 64;
  return column === 0 ? undefined : column - 1;
}

function numberCell(written: string, style: Style, from1904: boolean): Cell {
  const { shows, before, after } = style;
  if (written === "") return "";
  if (shows !== "number") {
    const days = Number(written);
    const text = shows === "time" && days < LONGEST_TIME_DAYS ? sheetTimeText(days) : sheetDateText(days, from1904);
    return text === undefined ? new SheetError(written, msg("cell.noDay")) : new SheetDate(text);
  }
  const digits = shortestForm(written);
  return new SheetNumber(digits, shownNumber(digits, style), from1904, (before + after).trim() || undefined);
}

/** Spreadsheets write 89.9 as 89.900000000000006. Digits that are not just a float spelt out stay as they are. */
function shortestForm(written: string): string {
  if (/^-?\d+$/.test(written) || String(Number(written)) === written) return written;
  const significant = (numeral: string): string => numeral.replace(/e.*|\D/gi, "").replace(/^0+/, "");
  const digits = significant(written);
  const float = Number(written);
  if (digits.length === 0) return float === 0 ? "0" : written;
  const isFloat = digits.length <= 17 && significant(float.toPrecision(digits.length)) === digits;
  return isFloat ? String(float) : written;
}
