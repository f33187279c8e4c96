import { type GetTextTranslation, po } from "gettext-parser";
import type { ModuleFault, ModulePlace } from "../../expr/own-function.ts";
import { phraseKey } from "../../messages/language.ts";

export interface PoEntry {
  readonly context?: string;
  readonly original: string;
  readonly translation: string;
  readonly obsolete?: boolean;
  readonly comments?: GetTextTranslation["comments"];
}

export interface PoFile<Entry extends PoEntry = PoEntry> {
  readonly headers: Readonly<Record<string, string>>;
  /** The comment above the headers. */
  readonly comments?: PoEntry["comments"];
  readonly entries: readonly Entry[];
  readonly lineEnd: string;
}

export const isFuzzy = ({ comments }: PoEntry): boolean => /(?:^|[,\s])fuzzy(?:$|[,\s])/.test(comments?.flag ?? "");

export const keyOf = ({ original, context }: PoEntry): string => phraseKey(original, context);

type PlacedEntry = PoEntry & { readonly place: ModulePlace };

/** `file` is its path as the terminal should show it. */
export function readPo(bytes: Uint8Array, file: string): PoFile<PlacedEntry> | ModuleFault {
  const text = decoded(Buffer.from(bytes));
  const lines = text.split(/\r\n?|\n/);
  const at = (index: number): ModulePlace => ({ file, line: index + 1, column: 1, lineText: lines[index] ?? "" });
  const garbled = lines.findIndex((line) => /[\0\uFFFD]/.test(line));
  if (garbled >= 0) {
    return { message: "This line is not in the file's encoding", hint: "Save the file as UTF-8.", place: at(garbled) };
  }

  let head: Pick<PoFile, "headers" | "comments"> = { headers: {} };
  const entries: PlacedEntry[] = [];
  const seen = new Map<string, ModulePlace>();
  // The parser knows no lines and keeps no order, so it gets one entry at a time.
  for (const { start, end, msgstr = start } of blocksIn(lines)) {
    let table: ReturnType<typeof po.parse>;
    try {
      table = po.parse(`${lines.slice(start, end).join("\n")}\n`, { validation: true });
    } catch (error) {
      const hint =
        'An entry is `msgid "…"` and then `msgstr "…"`. In them a quote is written `\\"`, and a line break `\\n`.';
      return { message: "This entry cannot be read", hint, place: at(faultyLine(error, start) ?? msgstr) };
    }
    for (const entry of [...entriesIn(table.translations, false), ...entriesIn(table.obsolete, true)]) {
      const [place, earlier] = [at(msgstr), entry.obsolete ? undefined : seen.get(keyOf(entry))];
      if (earlier)
        return { message: `This text has an entry already, on line ${earlier.line}`, hint: "Keep one of them.", place };
      if (!entry.obsolete) seen.set(keyOf(entry), place);
      if (keyOf(entry) === "") head = { headers: table.headers ?? {}, comments: entry.comments };
      else entries.push({ ...entry, place });
    }
  }
  return { ...head, entries, lineEnd: text.includes("\r\n") ? "\r\n" : "\n" };
}

/** A byte-order mark decides, and else the header. Editors that change the encoding leave the header as it was. */
function decoded(bytes: Buffer): string {
  const start = bytes.subarray(0, 4096).toString("latin1");
  // Without `stream`, some versions of Node read Windows-1252 as Latin-1.
  const decodedAs = (encoding: string): string => new TextDecoder(encoding).decode(bytes, { stream: true });
  if (start.startsWith("\xff\xfe")) return decodedAs("utf-16le");
  if (start.startsWith("\xfe\xff")) return decodedAs("utf-16be");
  const asUtf8 = new TextDecoder().decode(bytes);
  try {
    return asUtf8.includes("\uFFFD") ? decodedAs(/charset=([\w-]+)/i.exec(start)?.[1] ?? "utf-8") : asUtf8;
  } catch (error) {
    if (error instanceof RangeError) return asUtf8;
    throw error;
  }
}

/** An entry ends with the strings of its `msgstr`. The numbers are indexes of lines. */
function blocksIn(lines: readonly string[]): { start: number; end: number; msgstr?: number }[] {
  const blocks: ReturnType<typeof blocksIn> = [];
  for (const [index, line] of lines.entries()) {
    const bare = line.replace(/^\s*(?:#~(?!\|))?\s*/, "");
    if (bare === "") continue;
    let block = blocks.at(-1);
    if (block === undefined || (block.msgstr !== undefined && /^(?:#|msgid\b|msgctxt)/.test(bare))) {
      block = { start: index, end: index };
      blocks.push(block);
    }
    block.end = index + 1;
    if (bare.startsWith("msgstr")) block.msgstr ??= index;
  }
  return blocks;
}

/** The parser has counted the end of the line by the time that it misses a closing quote. */
function faultyLine(error: unknown, start: number): number | undefined {
  if (!(error instanceof Error && "lineNumber" in error)) return undefined;
  return start + Number(error.lineNumber) - (error.message.includes("within string") ? 2 : 1);
}

type Section = Record<string, Record<string, GetTextTranslation>>;

const entriesIn = (section: Section | undefined, obsolete: boolean): PoEntry[] =>
  Object.values(section ?? {})
    .flatMap((context) => Object.values(context))
    .map(({ msgctxt: context, msgid, msgstr, comments }) => ({
      context,
      original: msgid.normalize("NFC"),
      translation: msgstr?.[0]?.normalize("NFC") ?? "",
      obsolete,
      comments,
    }));

/** In UTF-8, with the entries in their order and the obsolete ones last. */
export function writePo({ headers, comments, entries, lineEnd }: PoFile): Buffer {
  // The writer goes by the members of an entry, and follows the order of keys that are no numbers.
  const section = (some: readonly PoEntry[]): Section[string] =>
    Object.fromEntries(
      some.map(({ context, original, translation, comments }, at) => [
        `entry ${at}`,
        { msgctxt: context, msgid: original, msgstr: [translation], comments },
      ]),
    );
  const table = {
    charset: "utf-8",
    headers: { ...headers, "Content-Type": "text/plain; charset=UTF-8" },
    translations: {
      "": { "": { msgid: "", msgstr: [], comments }, ...section(entries.filter((one) => !one.obsolete)) },
    },
    obsolete: { "": section(entries.filter((one) => one.obsolete)) },
  };
  return Buffer.from(po.compile(table).toString().replaceAll("\n", lineEnd));
}
