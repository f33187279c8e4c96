import { type Input, isInputList, NumberText } from "../../../expr/json.ts";
import { type Message, msg } from "../../../messages/message.ts";

/** A spreadsheet's date or time, which has no zone: `2026-01-01`, `2026-01-01T09:30:00` or `09:30:00`. */
export class SheetDate {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** A spreadsheet's number. Its format may give it leading zeros, as a postcode's does, or a unit. */
export class SheetNumber extends NumberText {
  readonly shown: string;
  /** The file counts days from 1904 instead of 1900. */
  readonly from1904: boolean;
  /** A currency, `%`, or any other word that the format shows beside the digits. */
  readonly unit: string | undefined;

  constructor(digits: string, shown: string, from1904: boolean, unit?: string) {
    super(digits);
    this.shown = shown;
    this.from1904 = from1904;
    this.unit = unit;
  }
}

/** What a spreadsheet shows in place of a value, such as `#DIV/0!`. */
export class SheetError {
  readonly text: string;
  /** The end of a sentence about its field. */
  readonly reason: Message;

  constructor(text: string, reason: Message = msg("cell.error")) {
    this.text = text;
    this.reason = reason;
  }
}

/** A blank cell is `""`. `null` is a value that is said to be empty, as JSON can. */
export type Cell = Input | SheetDate | SheetError;

export interface Row {
  readonly number: number;
  readonly cells: readonly Cell[];
}

export interface Batch {
  readonly rows: readonly Row[];
  /** How much of the file has been read with it, from 0 to 1. */
  readonly share: number;
}

/** Only its top left cell has a value. */
export interface MergedRange {
  readonly column: number;
  readonly top: number;
  readonly bottom: number;
}

/** One way to see a file as rows and columns: with one delimiter, or one of its sheets. */
export interface Grid {
  readonly sheet?: string;
  readonly delimiter?: string;
  /** Set where the format itself says which row is the header. */
  readonly headerRow?: number;
  /** The first rows, among which the header is looked for. */
  readonly opening: readonly Row[];
  /** The first ranges that are merged over several rows, by name, as `B4:B5`. Known once all rows have been read. */
  readonly merged?: ReadonlyMap<string, MergedRange>;
  batches(): AsyncIterable<Batch>;
}

export interface Reading {
  readonly format: "csv" | "xlsx" | "json";
  /** Of a text file. */
  readonly encoding?: string;
  readonly grids: readonly Grid[];
  /** What was assumed about the file. */
  readonly notes: readonly Message[];
}

export const OPENING_ROWS = 50;

/** A spreadsheet's numbers are floats, which hold no more digits than these. */
export const SHEET_DIGITS = 15;

export const isBlank = (cell: Cell | undefined): boolean => cell === "" || cell === null || cell === undefined;

const NO_VALUE = /^(?:n\/?a|n\.[ad]\.|k\. ?a\.|nan|null|nil|none|\\N|#[a-z/0]{2,9}[!?]?|[-–—.?]{1,3})$/i;

/** What programs and people write where a value is missing. */
export const meansNoValue = (cell: Cell | undefined): boolean => NO_VALUE.test(cellText(cell));

export function cellText(cell: Cell | undefined): string {
  if (typeof cell === "string") return cell;
  if (cell === null || cell === undefined) return "";
  if (cell instanceof SheetDate || cell instanceof SheetError) return cell.text;
  if (cell instanceof NumberText) return cell instanceof SheetNumber ? cell.shown : cell.digits;
  if (typeof cell !== "object") return String(cell);
  if (isInputList(cell)) return cell.map(cellText).join(", ");
  return Object.hasOwn(cell, "id") ? cellText(cell.id) : "{…}";
}

/** Whether it would look wrong in the wrong encoding. */
export const showsEncoding = ({ cells }: Row): boolean => cells.some((cell) => /\P{ASCII}/u.test(cellText(cell)));

const LONGEST_SHOWN = 80;

/** For a message: short, on one line, and with nothing that a terminal would act on. */
export function shownText(cell: Cell | undefined): string {
  const text = cellText(cell);
  const start = text.slice(0, LONGEST_SHOWN).toWellFormed();
  return start.replace(/[\r\n\t]+/g, " ").replace(/\p{Cc}/gu, "\ufffd") + (text.length > LONGEST_SHOWN ? "…" : "");
}

/** `A` for 0 and `AA` for 26. */
export function columnLetters(index: number): string {
  const last = String.fromCharCode(65 + (index % 26));
  return index < 26 ? last : columnLetters(Math.floor(index / 26) - 1) + last;
}
