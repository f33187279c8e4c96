import { isAscii } from "node:buffer";
import chardet from "chardet";
import iconv from "iconv-lite";
import { type Message, msg } from "../../../messages/message.ts";
import { USUAL_ENCODINGS } from "../../../protocol/encodings.ts";
import { type ImportRefused, unreadable } from "../input/faults.ts";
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

/** chardet gives these names for the Windows code pages, which spreadsheets save, unless a byte rules them out. */
const CODE_PAGES: Readonly<Record<string, string>> = {
  "ISO-8859-1": "windows-1252",
  "ISO-8859-2": "windows-1250",
  "ISO-8859-7": "windows-1253",
  "ISO-8859-9": "windows-1254",
};

const askEncoding = (message: Message): ImportRefused =>
  unreadable(message, { remedy: { option: "encoding", values: USUAL_ENCODINGS } });

export async function openText(source: Source, given: string | undefined): Promise<TextFile> {
  const name = given ?? chardet.detect(await sampleOf(source)) ?? "";
  const encoding = given ?? CODE_PAGES[name] ?? name;
  if (!iconv.encodingExists(encoding)) throw askEncoding(msg("file.noEncoding", { name }));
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
  if (encoding === "ASCII") return (piece) => (isAscii(piece) ? piece.toString("latin1") : undefined);
  const decoder = iconv.getDecoder(encoding, { stripBOM: true });
  const isUnicode = /^utf/i.test(encoding);
  return (piece, isLast) => {
    const text = decoder.write(piece) + (isLast ? (decoder.end() ?? "") : "");
    return isUnicode || !/[\u0080-\u009f\ufffd]/.test(text) ? text : undefined;
  };
}
