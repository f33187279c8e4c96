import { msg } from "../../../messages/message.ts";
import { tooLarge, unreadable } from "../input/faults.ts";
import { type FileLimits, type FileOptions, inMegabytes } from "../input/options.ts";
import { readCsv } from "./csv.ts";
import { openText } from "./encoding.ts";
import type { Reading } from "./grid.ts";
import { looksLikeJson, readJson } from "./json.ts";
import { firstPiece, type Source } from "./source.ts";

const OTHER_FORMATS = [
  ["d0cf11e0", msg("file.oldExcel")],
  ["25504446", msg("file.pdf")],
  ["1f8b", msg("file.compressed")],
  ["425a68393141", msg("file.compressed")],
  ["fd377a585a", msg("file.compressed")],
  ["377abcaf", msg("file.compressed")],
  ["28b52ffd", msg("file.compressed")],
] as const;

/** Headers may stand in angle brackets, as in `<DATE>,<OPEN>`, or in square ones. */
const OTHER_TEXTS = [
  [/^\s*<(?:[?!]|(?:html|head|title|style|table)[\s>]|[\w:.-]+(?:\s[^<>]*)?> *(?:[\r\n]\s*)?<)/i, msg("file.markup")],
  // A report may put its title before the table, with few tags or none.
  [/^(?:\s*<[\s\S]*|[^\r\n"]*)<table[\s>]/i, msg("file.markup")],
  [/^MIME-Version:/i, msg("file.markup")],
  [/^\s*%PDF-/, msg("file.pdf")],
  [/^\s*```/, msg("file.codeFence")],
  [/^(?:\{\\rtf|ID;P\w*[;\r\n][\s\S]*\nC;[XY]\d|BEGIN:V(?:CARD|CALENDAR))/, msg("file.unknown")],
  // biome-ignore lint/suspicious/noControlCharactersInRegex: no text has several of these at its start
  [/^(?:[^\0-\x08]{0,200}[\0-\x08]){3}/, msg("file.unknown")],
] as const;

/** The content decides the format, since names mislead: many a `.xls` or `.txt` is CSV. */
export async function readFile(source: Source, options: FileOptions, limits: FileLimits): Promise<Reading> {
  if (source.size > limits.bytes) throw tooLarge(msg("file.tooLarge", { most: inMegabytes(limits.bytes) }));
  if (source.size === 0) throw unreadable(msg("file.empty"));
  const signature = (await firstPiece(source)).toString("hex", 0, 8);
  if (signature.startsWith("504b0304")) return (await import("./xlsx.ts")).readXlsx(source, limits, options.sheet);
  const other = OTHER_FORMATS.find(([start]) => signature.startsWith(start));
  if (other) throw unreadable(other[1]);

  const file = await openText(source, options.encoding);
  const otherText = OTHER_TEXTS.find(([pattern]) => pattern.test(file.start));
  if (otherText) throw unreadable(otherText[1]);
  return looksLikeJson(file.start) ? readJson(file) : readCsv(file, options.delimiter);
}
