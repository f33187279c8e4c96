import type { JsonObject } from "../../expr/json.ts";
import { isPercentage } from "../../expr/type.ts";
import { decimalMarkOf } from "../import/cells/numbers.ts";
import { guarded } from "../import/formats/formula-guard.ts";
import type { DecimalMark } from "../import/input/options.ts";
import { type ExportColumn, textOf } from "./columns.ts";

/** Semicolons and tabs too, since a spreadsheet that splits at them would find a new cell, and a formula, after one. */
const NEEDS_QUOTES = /[",;\t\r\n]|^\s|\s$/;

const quoted = (text: string): string => (NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

export interface CsvStyle {
  /** Excel takes a file for UTF-8 only if it has one, and scripts trip over it. */
  readonly byteOrderMark: boolean;
  /** Where numbers have a decimal comma, Excel expects semicolons between the cells. */
  readonly decimal: DecimalMark;
}

/** A file with a byte-order mark is meant for Excel, and so has the locale's decimal mark unless one is given. */
export const csvStyle = (locale: string, byteOrderMark: boolean, decimal?: DecimalMark): CsvStyle => ({
  byteOrderMark,
  decimal: decimal ?? (byteOrderMark ? decimalMarkOf(locale) : "point"),
});

function cellOf({ type, display, valueIn }: ExportColumn, record: JsonObject, decimal: DecimalMark): string {
  const text = textOf(type, valueIn(record));
  if (type.kind !== "number") return quoted(guarded(text));
  const number = decimal === "comma" ? text.replace(".", ",") : text;
  return text !== "" && isPercentage(display) ? `${number}%` : number;
}

/** RFC 4180. */
export async function* csvOf(
  columns: readonly ExportColumn[],
  pages: AsyncIterable<readonly JsonObject[]>,
  { byteOrderMark, decimal }: CsvStyle,
): AsyncGenerator<string> {
  const lineOf = (cells: readonly string[]): string => `${cells.join(decimal === "comma" ? ";" : ",")}\r\n`;
  yield (byteOrderMark ? "\ufeff" : "") + lineOf(columns.map(({ header }) => quoted(guarded(header))));
  for await (const page of pages) {
    yield page.map((record) => lineOf(columns.map((column) => cellOf(column, record, decimal)))).join("");
  }
}
