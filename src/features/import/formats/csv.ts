import { Readable } from "node:stream";
import { CsvError, type Options, parse } from "csv-parse";
import { parse as parseAtOnce } from "csv-parse/sync";
import { msg } from "../../../messages/message.ts";
import { tooLarge, unreadable } from "../input/faults.ts";
import { inMegabytes, MOST_ROW_BYTES } from "../input/options.ts";
import type { TextFile } from "./encoding.ts";
import { unguarded } from "./formula-guard.ts";
import { type Batch, type Grid, isBlank, OPENING_ROWS, type Reading, type Row } from "./grid.ts";

const DELIMITERS = [",", ";", "\t", "|"];

/** Excel's way for a file to name its delimiter. */
const DECLARATION = /^"?sep=(.)"?[\r\n]/i;

/** Excel's way to keep leading zeros. */
const QUOTED_FORMULA = /^="([^"]*)"$/;

const BATCH_ROWS = 256;

/** Beyond one for each other row. They cost the parser far more than their size suggests. */
const MOST_EMPTY_LINES = 20_000;

/** Spaces around a cell are dropped, and those inside its quotes are kept. */
const optionsFor = (delimiter: string, relaxed: boolean): Options => ({
  delimiter,
  record_delimiter: ["\r\n", "\n", "\r"],
  trim: true,
  relax_column_count: true,
  relax_quotes: relaxed,
  max_record_size: MOST_ROW_BYTES,
});

export function readCsv(file: TextFile, given: string | undefined): Reading {
  const { start, encoding } = file;
  if (given !== undefined && !/^[^"\r\n]$/u.test(given)) throw unreadable(msg("file.delimiter"));
  const declared = DECLARATION.exec(start)?.[1];
  const known = given ?? declared;
  const grids = (known === undefined ? DELIMITERS : [known]).map((delimiter): Grid => {
    const first = declared === undefined ? 1 : 2;
    const lenient = { ...optionsFor(delimiter, true), skip_records_with_error: true, to: OPENING_ROWS };
    const opening = parseAtOnce(start, lenient).map((cells, index) => rowOf(index + 1, cells));
    const widths = opening.filter(({ cells }) => !cells.every(isBlank)).map(({ cells }) => cells.length);
    const width = widths[Math.floor(widths.length / 2)] ?? 1;
    return { delimiter, opening: opening.slice(first - 1), batches: () => batchesOf(file, delimiter, width) };
  });
  return { format: "csv", encoding, grids, notes: [] };
}

function rowOf(number: number, cells: string[]): Row {
  return { number, cells: cells.map((cell) => (cell.startsWith('="') ? unwrapped(cell) : unguarded(cell))) };
}

const unwrapped = (cell: string): string => QUOTED_FORMULA.exec(cell)?.[1] ?? cell;

/**
 * Quotes are read strictly, since one that is never closed would swallow the rows after it. If a quote turns up in
 * the middle of a cell, as in `5" disk`, the rest of the file is read with leniency for that.
 */
async function* batchesOf(file: TextFile, delimiter: string, width: number): AsyncGenerator<Batch> {
  let given = 0;
  for (const relaxed of [false, true]) {
    try {
      for await (const { rows, share } of parsed(file, delimiter, width, relaxed)) {
        const fresh = relaxed ? rows.filter(({ number }) => number > given) : rows;
        if (relaxed) fresh.forEach(requireClosedQuotes);
        given = fresh.at(-1)?.number ?? given;
        yield { rows: fresh, share };
      }
      return;
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      if (relaxed || error.code !== "INVALID_OPENING_QUOTE") throw refusalFor(error);
    }
  }
}

async function* parsed(file: TextFile, delimiter: string, width: number, relaxed: boolean): AsyncGenerator<Batch> {
  let share = 0;
  async function* input(): AsyncGenerator<string> {
    // The parser spends an Error on each row that is not as wide as the first, so row 0 is one of the usual width.
    yield `${delimiter.repeat(width - 1)}\n`;
    for await (const piece of file.pieces()) {
      share = piece.share;
      yield piece.text;
    }
  }
  const parser = parse(optionsFor(delimiter, relaxed));
  const reading = Readable.from(input(), { highWaterMark: 1 }).on("error", (error) => parser.destroy(error));
  let rows: Row[] = [];
  let [number, characters, emptyLines] = [0, 0, 0];
  try {
    for await (const cells of reading.pipe(parser) as AsyncIterable<string[]>) {
      if (number > 0) rows.push(rowOf(number, cells));
      number += 1;
      emptyLines += cells.length !== width && cells.every(isBlank) ? 1 : -1;
      if (emptyLines > MOST_EMPTY_LINES) throw tooLarge(msg("file.emptyLines"), { row: number });
      for (const cell of cells) characters += cell.length;
      if (rows.length < BATCH_ROWS && characters < MOST_ROW_BYTES / 8) continue;
      yield { rows, share };
      [rows, characters] = [[], 0];
    }
    yield { rows, share };
  } finally {
    reading.destroy();
  }
}

const UNCLOSED = msg("file.openQuote");

/** The lenient parser leaves the opening quote on a cell whose closing one is amiss. */
function requireClosedQuotes({ number, cells }: Row): void {
  const swallows = cells.some((cell) => typeof cell === "string" && /^"[^"]*[\r\n]/.test(cell));
  if (swallows) throw unreadable(UNCLOSED, { row: number });
}

function refusalFor(error: CsvError): Error {
  const row = Number(error.records);
  if (error.code !== "CSV_MAX_RECORD_SIZE") return unreadable(UNCLOSED, { row });
  return tooLarge(msg("file.csvRow", { most: inMegabytes(MOST_ROW_BYTES) }), { row });
}
