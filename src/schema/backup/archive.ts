import { createHash } from "node:crypto";
import { pipeline, type Readable, type Writable } from "node:stream";
import { pipeline as piped } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import type { Json } from "../../expr/json.ts";
import type { SystemTable } from "../../sql/system-table.ts";

// An archive is JSON Lines in gzip: a header, then each table as a heading and its rows, then a checksum of all that.
// docs/migrations.md describes it for other programs.

export interface Header {
  readonly archive: "ninefold";
  readonly created_at: string;
  /** The rows of `_meta`, with the format version, the specification and its shape. */
  readonly meta: Readonly<Record<string, string>>;
}

/** `last_id` is the highest id ever given, which may be that of a deleted row. */
export type Heading =
  | { readonly entity: string; readonly columns: readonly string[]; readonly last_id: number }
  | { readonly table: SystemTable; readonly last_id: number };

export type Row = readonly Json[];

export type Line = Header | Heading | Row;

/** The message finishes a sentence that starts with the file's name. */
export class BadArchive extends Error {}

const SIGNATURE = '{"archive":"ninefold"';
const NEWLINE = 0x0a;

/** Each chunk is a turn of another thread. */
const CHUNK_BYTES = 128 * 1024;

const notAnArchive = (): BadArchive => new BadArchive("is not a Ninefold backup.");

export const damaged = (): BadArchive => new BadArchive("is damaged or incomplete.");

export const isRow = (line: Line): line is Row => Array.isArray(line);

const checksumLine = (sha256: string): string => `${JSON.stringify({ sha256 })}\n`;

/** The lines come in groups, each of which is written in one piece. */
export async function writeArchive(groups: AsyncIterable<readonly Line[]>, output: Writable): Promise<void> {
  async function* text(): AsyncGenerator<string> {
    const hash = createHash("sha256");
    for await (const lines of groups) {
      const piece = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
      hash.update(piece);
      yield piece;
    }
    yield checksumLine(hash.digest("hex"));
  }
  await piped(text, createGzip(), output);
}

/** The lines in groups. Only when it has ended without throwing `BadArchive` are they known to be sound. */
export async function* readArchive(input: Readable): AsyncGenerator<Line[]> {
  for await (const piece of checked(input))
    yield piece
      .toString("utf8", 0, piece.length - 1)
      .split("\n")
      .map(parsed);
}

/** Reads it to the end. */
export async function verifyArchive(input: Readable): Promise<void> {
  for await (const _ of checked(input));
}

/** All but the checksum, which is compared last. */
async function* checked(input: Readable): AsyncGenerator<Buffer> {
  const hash = createHash("sha256");
  let held: Buffer | undefined;
  for await (const piece of wholeLines(unpacked(input))) {
    const lastLine = piece.subarray(0, -1).lastIndexOf(NEWLINE) + 1;
    for (const lines of [held, piece.subarray(0, lastLine)]) {
      if (!lines?.length) continue;
      hash.update(lines);
      yield lines;
    }
    held = piece.subarray(lastLine);
  }
  if (held === undefined) throw notAnArchive();
  if (held.toString() !== checksumLine(hash.digest("hex"))) throw damaged();
}

function parsed(line: string): Line {
  try {
    return JSON.parse(line);
  } catch {
    throw damaged();
  }
}

async function* unpacked(input: Readable): AsyncGenerator<Buffer> {
  let isStart = true;
  try {
    // An error of either stream reaches the loop, so the callback has nothing to do.
    for await (const chunk of pipeline(input, createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined)) {
      if (isStart && !SIGNATURE.startsWith(chunk.toString("utf8", 0, SIGNATURE.length))) throw notAnArchive();
      isStart = false;
      yield chunk;
    }
  } catch (error) {
    if (!(error instanceof Error && "code" in error && String(error.code).startsWith("Z_"))) throw error;
    throw error.message === "incorrect header check" && isStart ? notAnArchive() : damaged();
  }
}

/** Pieces that end in a line break. */
async function* wholeLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let begun: Buffer[] = [];
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      yield Buffer.concat([...begun, chunk.subarray(0, end)]);
      begun = [];
    }
    if (end < chunk.length) begun.push(chunk.subarray(end));
  }
  if (begun.length > 0) throw damaged();
}
