import { Readable } from "node:stream";
import yazl from "yazl";
import { dayOfDate } from "../../expr/calendar.ts";
import { DAY_MINUTES, parseElapsed } from "../../expr/clock-text.ts";
import type { JsonObject } from "../../expr/json.ts";
import { itemType, type Kind, scaleOf } from "../../expr/type.ts";
import { DAY_MS, instantOfWallClock, wallClockOf } from "../../expr/zone.ts";
import { columnLetters, SHEET_DIGITS } from "../import/formats/grid.ts";
import { LONGEST_CELL, piecesOfText } from "../import/formats/long-texts.ts";
import { DAY_ZERO, FIRST_RELIABLE_DAY, LONGEST_TIME_DAYS } from "../import/formats/sheet-days.ts";
import { type ExportColumn, textOf } from "./columns.ts";
import { escaped, fixedParts, numberStyle, SHEET_END, SHEET_PATH, STYLE, sheetStart } from "./xlsx-parts.ts";

/** Below the header. */
export const MOST_SHEET_ROWS = 1_048_575;

const LAST_DAY = 2_958_465;

/** One sheet, with typed cells. A value that a spreadsheet's number or date cannot hold exactly is written as text. */
export async function* xlsxOf(
  sheetName: string,
  columns: readonly ExportColumn[],
  pages: AsyncIterable<readonly JsonObject[]>,
  timeZone: string,
): AsyncGenerator<Buffer> {
  const zip = new yazl.ZipFile();
  const output = zip.outputStream as Readable;
  const sheet = Readable.from(sheetOf(columns, pages, timeZone), { objectMode: false });
  for (const emitter of [sheet, zip]) emitter.on("error", (error: Error) => output.destroy(error));
  for (const [path, xml] of fixedParts(sheetName)) zip.addBuffer(Buffer.from(xml), path);
  zip.addReadStream(sheet, SHEET_PATH, { compressionLevel: 3 });
  zip.end();
  try {
    yield* output;
  } finally {
    sheet.destroy();
  }
}

async function* sheetOf(
  columns: readonly ExportColumn[],
  pages: AsyncIterable<readonly JsonObject[]>,
  timeZone: string,
): AsyncGenerator<string> {
  const letters = columns.map((_, at) => columnLetters(at));
  let number = 0;
  const rowOf = (contents: readonly string[]): string => {
    number += 1;
    const cells = contents.map(
      (content, at) => content && `<c r="${letters[at] ?? columnLetters(at)}${number}" ${content}</c>`,
    );
    return `<row r="${number}">${cells.join("")}</row>`;
  };
  const widths = columns.map(({ header, type }) => ({ header, width: SHEET_TYPES[itemType(type).kind].width }));
  const writers = columns.map((column) => cellWriter(column, timeZone));
  yield sheetStart(widths) + rowOf(columns.map(({ header }) => textCell(header, STYLE.header)));
  const cellsOf = (record: JsonObject): string[] => {
    const beyond: string[] = [];
    const split = (text: string): string => {
      const [first = "", ...others] = piecesOfText(text, columns.length + beyond.length);
      beyond.push(...others.map((piece) => textCell(piece)));
      return first;
    };
    const cells = writers.map((write) => write(record, split));
    return beyond.length === 0 ? cells : [...cells, ...beyond];
  };
  for await (const page of pages) yield page.map((record) => rowOf(cellsOf(record))).join("");
  yield SHEET_END;
}

interface SheetType {
  readonly width: number;
  /** A cell from its attributes on. Without one, the value is written as text. */
  cell?(text: string, column: ExportColumn, timeZone: string): string | undefined;
}

const SHEET_TYPES: Readonly<Record<Kind, SheetType>> = {
  text: { width: 28 },
  number: { width: 14, cell: numberCell },
  boolean: { width: 14, cell: (text) => `t="b"><v>${text === "true" ? 1 : 0}</v>` },
  date: { width: 14, cell: (text) => dayCell(dayOfDate(text) * DAY_MS, STYLE.date) },
  datetime: { width: 18, cell: (text, _, timeZone) => momentCell(Date.parse(text), timeZone) },
  time: { width: 10, cell: (text) => clockCell(text, STYLE.time) },
  elapsed: { width: 12, cell: (text) => clockCell(text, STYLE.elapsed) },
  duration: { width: 14 },
  choice: { width: 14 },
  record: { width: 14, cell: numberCell },
  file: { width: 28 },
  list: { width: 14 },
  row: { width: 14 },
  empty: { width: 14 },
  invalid: { width: 14 },
};

/** Gives nothing for an empty cell. `split` places the rest of a text that is too long, and gives its start. */
type CellWriter = (record: JsonObject, split: (text: string) => string) => string;

function cellWriter(column: ExportColumn, timeZone: string): CellWriter {
  const { type, valueIn } = column;
  const { cell } = SHEET_TYPES[type.kind];
  return (record, split) => {
    const text = textOf(type, valueIn(record));
    return text && (cell?.(text, column, timeZone) ?? textCell(text.length > LONGEST_CELL ? split(text) : text));
  };
}

function numberCell(text: string, { type, display }: ExportColumn): string | undefined {
  if (text.replace(/\D/g, "").replace(/^0+|0+$/g, "").length > SHEET_DIGITS) return undefined;
  return `s="${numberStyle(scaleOf(type), display)}"><v>${text}</v>`;
}

/** A text cell is never run. The verbatim style keeps it so when it is edited, and keeps its outer spaces on import. */
function textCell(
  text: string,
  style = /^[\s=+\-@']|\s$/.test(text) ? STYLE.verbatim : (STYLE.plain as number),
): string {
  return `s="${style}" t="inlineStr"><is><t xml:space="preserve">${escaped(text)}</t></is>`;
}

/** A fraction of a day. A spreadsheet cannot show one below zero. */
function clockCell(text: string, style: number): string | undefined {
  const days = (parseElapsed(text) ?? Number.NaN) / DAY_MINUTES;
  return days >= 0 && days < LONGEST_TIME_DAYS ? `s="${style}"><v>${days}</v>` : undefined;
}

function dayCell(wallClock: number, style: number): string | undefined {
  const days = (wallClock - DAY_ZERO) / DAY_MS;
  return days >= FIRST_RELIABLE_DAY && days < LAST_DAY + 1 ? `s="${style}"><v>${days}</v>` : undefined;
}

/** By the application's wall clock, which cannot tell the second 02:30 of a night from the first. */
function momentCell(instant: number, timeZone: string): string | undefined {
  const wallClock = wallClockOf(instant, timeZone);
  return instantOfWallClock(wallClock, timeZone) === instant ? dayCell(wallClock, STYLE.datetime) : undefined;
}
