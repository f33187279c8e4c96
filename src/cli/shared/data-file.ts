import { open } from "node:fs/promises";
import type { Readable } from "node:stream";
import { type Cell, shownText, showsEncoding } from "../../features/import/formats/grid.ts";
import { type Source, sourceOf } from "../../features/import/formats/source.ts";
import {
  type ImportFault,
  type ImportRefused,
  type OptionHint,
  placeOf,
  tooLarge,
} from "../../features/import/input/faults.ts";
import { COMMAND_LINE_LIMITS, inMegabytes, LEAVE_OUT } from "../../features/import/input/options.ts";
import type { Table } from "../../features/import/table/table.ts";
import { CommandFailure } from "../../host/failure.ts";
import { reasonOf } from "../../host/specification-file.ts";
import { formatMessage } from "../../messages/format.ts";
import { msg } from "../../messages/message.ts";

/** `-` is standard input. That and any other pipe can be read only once, and so is kept in memory. */
export async function withDataFile<Result>(path: string, work: (source: Source) => Promise<Result>): Promise<Result> {
  if (path === "-") return work(await drained(process.stdin));
  const cannotRead = (error: unknown): never => {
    throw new CommandFailure(`Cannot read ${path}: ${reasonOf(error)}.`);
  };
  const file = await open(path).catch(cannotRead);
  try {
    const facts = await file.stat();
    if (facts.isDirectory()) throw new CommandFailure(`Cannot read ${path}: it is a folder.`);
    if (!facts.isFile()) return await work(await drained(file.createReadStream({ autoClose: false })));
    return await work({
      size: facts.size,
      async read(start, end) {
        const { buffer, bytesRead } = await file
          .read(Buffer.allocUnsafe(end - start), 0, end - start, start)
          .catch(cannotRead);
        return bytesRead === buffer.length ? buffer : cannotRead("it changed while it was being read");
      },
    });
  } finally {
    await file.close();
  }
}

async function drained(stream: Readable): Promise<Source> {
  const most = COMMAND_LINE_LIMITS.bytes;
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of stream as AsyncIterable<Buffer>) {
    size += piece.length;
    if (size > most) throw tooLarge(msg("file.tooLarge", { most: inMegabytes(most) }));
    pieces.push(piece);
  }
  return sourceOf(Buffer.concat(pieces));
}

/** In quotes where a shell would take it apart. */
export const asArgument = (text: string): string =>
  /^[\p{L}\p{N}_./=:\\-]+$/u.test(text) ? text : `"${text.replace(/["$`]/g, "\\$&")}"`;

export const flagOf = (option: string): string =>
  `--${option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;

function flagFor({ option }: OptionHint, value: string, column = ""): string {
  if (option !== "mapping") return `${flagOf(option)} ${asArgument(value)}`;
  return value === LEAVE_OUT ? `--ignore ${asArgument(column)}` : `--map ${asArgument(`${column}=${value}`)}`;
}

/** The options that would settle the fault, as a sentence. */
export function hintFor({ remedy, column }: ImportFault): string | undefined {
  if (remedy === undefined) return undefined;
  const flags = remedy.values.map((value) => flagFor(remedy, value, column));
  if (flags.length <= 3) return `Add ${flags.join(" or ")}.`;
  return `Add ${flags[0]}, or the same with ${remedy.values.slice(1).map(asArgument).join(", ")}.`;
}

const LONGEST_LINE = 110;

/** The encoding, the header and the first rows, among them the first two in which a wrong encoding would show. */
export function describeTable(path: string, { encoding, grid, headers, headerRow, opening }: Table): string {
  const telling = opening.filter(showsEncoding).slice(0, 2);
  const rows = opening.filter((row, at) => at < 3 || telling.includes(row));
  const lineOf = (start: string, cells: readonly Cell[]): string => {
    const line = `${start.padStart(8)}  ${cells.map(shownText).join(" | ")}`;
    return line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE).toWellFormed()}…` : line;
  };
  const names = headers.map((header, at) => header || `#${at + 1}`);
  const how = encoding === undefined ? `sheet “${shownText(grid.sheet)}”` : `read as ${encoding}`;
  const advice = encoding && !/^(?:ascii|utf)/i.test(encoding) ? " (if letters look wrong, add --encoding)" : "";
  const lines = rows.map(({ number, cells }) => lineOf(String(number), cells));
  return [`${path}, ${how}${advice}:`, lineOf(headerRow > 0 ? "header" : "columns", names), ...lines].join("\n");
}

/** A line for each fault. */
export function describeRefusal(path: string, { faults }: ImportRefused): string {
  const lines = faults.map((fault) => {
    const place = [path, ...placeOf(fault).map((part) => formatMessage(part))].join(", ");
    return [`${place}:`, formatMessage(fault.message), hintFor(fault), `(${fault.code})`].filter(Boolean).join(" ");
  });
  return lines.join("\n");
}
