import { unescape as unescapePercents } from "node:querystring";
import { Readable } from "node:stream";
import { TextDecoder } from "node:util";
import { crc32 } from "node:zlib";
import { Parser } from "saxen";
import yauzl from "yauzl";
import { msg } from "../../../messages/message.ts";
import { ImportRefused, tooLarge, unreadable } from "../input/faults.ts";
import { type FileLimits, inMegabytes, MOST_ROW_BYTES } from "../input/options.ts";
import { piecesOf, type Source } from "./source.ts";

// A workbook is a ZIP archive of XML parts. They are read as streams, because a sheet may be far larger than memory.

/** As the file has them: `plainText` undoes their escapes. */
export type Attributes = Readonly<Record<string, string | undefined>>;

/** Elements come by their names without a prefix. */
export interface XmlReader {
  open?(name: string, attributes: () => Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

const MOST_PARTS = 10_000;

/** A part is in UTF-8, or else in UTF-16 with a byte-order mark. */
const WIDE_MARKS = new Map(Object.entries({ fffe: "utf-16le", feff: "utf-16be" }));

/** Names are equal whatever their letter case and percent signs. */
const keyOf = (path: string): string => unescapePercents(path).toLowerCase();

export const damaged = (): ImportRefused => unreadable(msg("file.damaged"));

class SourceReader extends yauzl.RandomAccessReader {
  readonly #source: Source;

  constructor(source: Source) {
    super();
    this.#source = source;
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return Readable.from(piecesOf(this.#source, start, Math.min(end, this.#source.size)), { objectMode: false });
  }
}

export class Package {
  readonly #zip: yauzl.ZipFile;
  readonly #parts: ReadonlyMap<string, yauzl.Entry>;

  private constructor(zip: yauzl.ZipFile, parts: ReadonlyMap<string, yauzl.Entry>) {
    this.#zip = zip;
    this.#parts = parts;
  }

  /** The sizes that the archive states can be relied on, since a part is refused as soon as it passes its own. */
  static async open(source: Source, limits: FileLimits): Promise<Package> {
    try {
      const options = { lazyEntries: true, autoClose: false, validateEntrySizes: true };
      const zip = await yauzl.fromRandomAccessReaderPromise(new SourceReader(source), source.size, options);
      if (zip.entryCount > MOST_PARTS) throw tooLarge(msg("file.parts", { most: MOST_PARTS }));
      const parts = new Map<string, yauzl.Entry>();
      let unpacked = 0;
      for await (const entry of zip.eachEntry()) {
        parts.set(keyOf(entry.fileName), entry);
        unpacked += entry.uncompressedSize;
      }
      if (unpacked <= limits.unpackedBytes) return new Package(zip, parts);
      throw tooLarge(msg("file.unpacked", { most: inMegabytes(limits.unpackedBytes) }));
    } catch (error) {
      throw error instanceof ImportRefused ? error : damaged();
    }
  }

  /** Nothing if there is no such part. */
  sizeOf(path: string): number | undefined {
    return this.#parts.get(keyOf(path))?.uncompressedSize;
  }

  async read(path: string, reader: XmlReader): Promise<void> {
    for await (const _ of this.readInSteps(path, reader));
  }

  /** After each piece, gives the share of the part that has been read. */
  async *readInSteps(path: string, reader: XmlReader): AsyncGenerator<number> {
    const entry = this.#parts.get(keyOf(path));
    if (entry === undefined) throw damaged();
    let decoder: TextDecoder | undefined;
    let [done, checksum, lastTag] = [0, 0, 0];
    const parser = parserFor(reader, () => {
      lastTag = done;
    });
    try {
      for await (const piece of (await this.#zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
        done += piece.length;
        checksum = crc32(piece, checksum);
        decoder ??= new TextDecoder(WIDE_MARKS.get(piece.toString("hex", 0, 2)) ?? "utf-8", { fatal: true });
        parser.write(decoder.decode(piece, { stream: true }));
        // The parser holds on to everything since the last tag.
        if (done - lastTag > MOST_ROW_BYTES) throw tooLarge(msg("file.cell", { most: inMegabytes(MOST_ROW_BYTES) }));
        yield done / entry.uncompressedSize;
      }
      parser.end();
    } catch (error) {
      throw error instanceof ImportRefused ? error : damaged();
    }
    if (checksum !== entry.crc32) throw damaged();
  }
}

/** Additions of later versions and other programs. Their elements may have the same names as the standard's. */
const EXTENSIONS = new Set(["extLst", "Choice"]);

/** These only wrap what the standard has in place of such an addition. */
const WRAPPERS = new Set(["AlternateContent", "Fallback"]);

/** Passes on the elements that are in the namespace of the part's root, whichever prefixes stand for it. */
function parserFor(reader: XmlReader, onTag: () => void): Parser {
  const local = (name: string): string => name.slice(name.indexOf(":") + 1);
  const declarationOf = (name: string): string => (name.includes(":") ? `xmlns:${name.split(":")[0]}` : "xmlns");
  let root: { prefix: string; namespace: string | undefined; declarations: Attributes } | undefined;
  /** The depth inside an element that is passed over. */
  let skipped = 0;

  const isForeign = (name: string, attributes: () => Attributes): boolean => {
    const prefix = name.slice(0, name.indexOf(":") + 1);
    root ??= { prefix, namespace: attributes()[declarationOf(name)], declarations: attributes() };
    if (EXTENSIONS.has(local(name))) return true;
    if (prefix === root.prefix || WRAPPERS.has(local(name))) return false;
    const declaration = declarationOf(name);
    const namespace = attributes()[declaration] ?? root.declarations[declaration];
    if (namespace === undefined || namespace !== root.namespace) return true;
    root.declarations = { ...root.declarations, [declaration]: namespace };
    return false;
  };
  return new Parser()
    .on("openTag", (name, attributes) => {
      onTag();
      if (skipped > 0 || isForeign(name, attributes)) skipped += 1;
      else reader.open?.(local(name), attributes);
    })
    .on("closeTag", (name) => {
      if (skipped > 0) skipped -= 1;
      else reader.close?.(local(name));
    })
    .on("text", (text) => skipped === 0 && reader.text?.(plainText(text)))
    .on("cdata", (text) => skipped === 0 && reader.text?.(text))
    .on("error", () => {
      throw damaged();
    });
}

const ENTITIES = new Map(Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" }));

/** The parser's own decoder cuts code points to 16 bits. XML reads every line end as a line feed. */
export function plainText(xml = ""): string {
  if (!/[&\r]/.test(xml)) return xml;
  return xml
    .replace(/\r\n?/g, "\n")
    .replace(/&(?:#(x[\da-f]+|\d+)|(\w+));/gi, (whole, code?: string, name?: string) => {
      return code === undefined ? (ENTITIES.get(name ?? "") ?? whole) : String.fromCodePoint(Number(`0${code}`));
    });
}
