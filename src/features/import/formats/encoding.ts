import { isAscii } from "node:buffer";
import chardet from "chardet";
import iconv from "iconv-lite";
import { type Message, msg, orList } from "../../../messages/message.ts";
import { USUAL_ENCODINGS } from "../../../protocol/encodings.ts";
import { type ImportRefused, unreadable } from "../input/faults.ts";
import { shownText } from "./grid.ts";
import { firstPiece, piecesOf, type Source } from "./source.ts";

export interface TextFile {
  readonly encoding: string;
  /** Enough to tell the format by. */
  readonly start: string;
  /** Without a byte-order mark, each with the share of the file that has been read. */
  pieces(): AsyncIterable<{ readonly text: string; readonly share: number }>;
}

const BLOCK_BYTES = 64;
const SAMPLE_BYTES = 32 * 1024;

/**
 * chardet names the ISO code page unless a byte rules that out. The Windows one is the same with more signs, as in
 * browsers, or else has some letters in other places.
 */
const MEANINGS: ReadonlyMap<string, readonly string[]> = new Map([
  ["ISO-8859-1", ["windows-1252"]],
  ["ISO-8859-2", ["windows-1250", "ISO-8859-2"]],
  ["ISO-8859-7", ["windows-1253", "ISO-8859-7"]],
  ["ISO-8859-9", ["windows-1254"]],
]);

/** What gets this share of chardet's highest confidence is often the right one. Less will do for the commonest. */
const rivalShare = (name: string): number => (name === "windows-1252" ? 1 / 3 : 1 / 2);
const MOST_READINGS = 4;

/** What a decoder gives for bytes that its encoding does not have. */
const NO_TEXT = /[\u0080-\u009f\ufffd]/;

const askEncoding = (message: Message, first: readonly string[] = []): ImportRefused =>
  unreadable(message, { remedy: { option: "encoding", values: [...new Set([...first, ...USUAL_ENCODINGS])] } });

/** The languages for which Excel saves CSV in Windows-1252. */
const WESTERN = /^(?:af|ca|da|de|en|es|eu|fi|fr|ga|gl|id|is|it|ms|nb|nl|nn|no|pt|sv|sw)\b/;

/** Refuses if chardet has several in mind that give different texts, unless its first is what the locales lead one to expect. */
function encodingOf(sample: Buffer, locales: readonly string[]): string {
  const matches = chardet.analyse(sample);
  const highest = matches[0]?.confidence ?? 0;
  const names = matches.flatMap(({ name, confidence }) =>
    (MEANINGS.get(name) ?? [name]).filter((meant) => confidence >= highest * rivalShare(meant)),
  );
  const [best = ""] = names;
  const isExpected = best === "windows-1252" && locales.every((locale) => WESTERN.test(locale));
  if (isExpected || /^(?:utf|ascii)/i.test(best) || !iconv.encodingExists(best)) return best;
  const byText = new Map<string, string>();
  for (const name of names.filter((one) => iconv.encodingExists(one))) {
    const text = iconv.decode(sample, name);
    if (!byText.has(text) && (name === best || !NO_TEXT.test(text))) byText.set(text, name);
  }
  const candidates = [...byText.values()].slice(0, MOST_READINGS);
  if (candidates.length === 1) return best;
  throw askEncoding(msg("file.whichEncoding", { readings: orList(readingsOf(sample, candidates)) }), candidates);
}

/** Of the cell that tells most of the encodings apart. */
function readingsOf(sample: Buffer, encodings: readonly string[]): Message[] {
  const cells = new Set(sample.toString("latin1").split(/[",;\t\r\n]/));
  const readings = [...cells].map((cell) => encodings.map((name) => iconv.decode(Buffer.from(cell, "latin1"), name)));
  const [texts = []] = readings.toSorted((one, other) => new Set(other).size - new Set(one).size);
  return encodings.map((encoding, at) => msg("file.reading", { text: shownText(texts[at]), encoding }));
}

export async function openText(
  source: Source,
  given: string | undefined,
  locales: readonly string[],
): Promise<TextFile> {
  const meanings = MEANINGS.get(given ?? "") ?? [];
  const encoding = (meanings.length === 1 ? meanings[0] : given) ?? encodingOf(await sampleOf(source), locales);
  if (!iconv.encodingExists(encoding)) throw askEncoding(msg("file.noEncoding", { name: encoding }));
  return {
    encoding,
    start: iconv.decode(await firstPiece(source), encoding),
    async *pieces() {
      const decode = strictDecoder(encoding);
      let done = 0;
      for await (const piece of piecesOf(source)) {
        done += piece.length;
        const text = decode(piece, done === source.size);
        if (text === undefined) throw askEncoding(msg("file.wrongEncoding", { name: encoding }));
        yield { text, share: done / source.size };
      }
    },
  };
}

/**
 * The first block, which has any byte-order mark, and those that are not ASCII, since the first accent may be in the
 * last row. chardet is sure of UTF-8 only from its fourth such character on, so a short sample is given four times.
 */
async function sampleOf(source: Source): Promise<Buffer> {
  const blocks: Buffer[] = [];
  for await (const piece of piecesOf(source)) {
    if (blocks.length > 0 && isAscii(piece)) continue;
    for (let at = 0; at < piece.length; at += BLOCK_BYTES) {
      const block = piece.subarray(at, at + BLOCK_BYTES);
      if (blocks.length === 0 || !isAscii(block)) blocks.push(Buffer.from(block));
      if (blocks.length * BLOCK_BYTES >= SAMPLE_BYTES) return Buffer.concat(blocks);
    }
  }
  return Buffer.concat([blocks, blocks, blocks, blocks].flat());
}

/** Gives nothing for bytes that are no text in this encoding, where a decoder would put a stand-in. */
function strictDecoder(encoding: iconv.Encoding): (piece: Buffer, isLast: boolean) => string | undefined {
  if (/^utf-?8$/i.test(encoding)) {
    const decoder = new TextDecoder("utf-8", { fatal: true });
    return (piece, isLast) => {
      try {
        return decoder.decode(piece, { stream: !isLast });
      } catch {
        return undefined;
      }
    };
  }
  const decoder = iconv.getDecoder(encoding, { stripBOM: true });
  const isUnicode = /^utf/i.test(encoding);
  return (piece, isLast) => {
    const text = decoder.write(piece) + (isLast ? (decoder.end() ?? "") : "");
    return isUnicode || !NO_TEXT.test(text) ? text : undefined;
  };
}
