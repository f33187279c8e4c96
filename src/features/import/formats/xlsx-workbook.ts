import { posix } from "node:path";
import { msg } from "../../../messages/message.ts";
import { tooLarge, unreadable } from "../input/faults.ts";
import { type FileLimits, inMegabytes } from "../input/options.ts";
import { builtInCode, type NumberFormat, parseNumberFormat } from "./number-format.ts";
import { type Attributes, damaged, type Package, plainText, type XmlReader } from "./xlsx-package.ts";

export interface Sheet {
  readonly name: string;
  readonly path: string;
  readonly hidden: boolean;
}

export interface Style extends NumberFormat {
  /** The text was typed after an apostrophe, to be taken exactly as it is. */
  readonly verbatim: boolean;
}

export interface Workbook {
  readonly sheets: readonly Sheet[];
  readonly texts: readonly string[];
  readonly styles: readonly Style[];
  readonly from1904: boolean;
  /** The program that wrote it could not work formulas out, and may have put 0 for their values. */
  readonly awaitsCalculation: boolean;
}

const MOST_SHEETS = 255;

export async function readWorkbook(archive: Package, limits: FileLimits): Promise<Workbook> {
  const readWhole = (path: string, reader: XmlReader): Promise<void> => {
    if ((archive.sizeOf(path) ?? 0) <= limits.sharedTextBytes) return archive.read(path, reader);
    throw tooLarge(msg("file.texts", { most: inMegabytes(limits.sharedTextBytes) }));
  };
  /** Of a part, or with `""` of the package. */
  const relationsOf = async (part: string): Promise<Map<string | undefined, Relation>> => {
    const found = new Map<string | undefined, Relation>();
    const path = posix.join(posix.dirname(part), "_rels", `${posix.basename(part)}.rels`);
    if (archive.sizeOf(path) !== undefined) await readWhole(path, relationReader(posix.dirname(part), found));
    return found;
  };
  const main = [...(await relationsOf("")).values()].find(({ kind }) => kind === "officeDocument")?.path;
  if (main === undefined) {
    throw unreadable(msg(archive.sizeOf("mimetype") === undefined ? "file.notWorkbook" : "file.openDocument"));
  }
  if (main.endsWith(".bin")) throw unreadable(msg("file.binaryWorkbook"));
  const relations = await relationsOf(main);
  const workbook = {
    sheets: [] as Sheet[],
    texts: [] as string[],
    styles: [] as Style[],
    from1904: false,
    awaitsCalculation: false,
  };
  let root: string | undefined;
  await readWhole(main, {
    open(name, attributes) {
      root ??= name;
      if (root !== "workbook") throw unreadable(msg("file.notWorkbook"));
      if (name === "workbookPr") workbook.from1904 = isTrue(attributeCalled("date1904", attributes()));
      if (name === "calcPr") workbook.awaitsCalculation = isTrue(attributeCalled("fullCalcOnLoad", attributes()));
      if (name !== "sheet") return;
      const { name: title, state = "visible", ...others } = attributes();
      const { kind, path = "" } = relations.get(attributeCalled("id", others)) ?? {};
      if (kind === undefined && state === "visible") throw damaged();
      if (kind !== "worksheet") return;
      if (workbook.sheets.some((sheet) => sheet.path === path)) throw damaged();
      if (workbook.sheets.push({ name: plainText(title), path, hidden: state !== "visible" }) > MOST_SHEETS) {
        throw tooLarge(msg("file.sheets", { most: MOST_SHEETS }));
      }
    },
  });
  const paths = new Map([...relations.values()].map(({ kind, path }) => [kind, path]));
  const [texts, styles] = [paths.get("sharedStrings"), paths.get("styles")];
  if (texts !== undefined) await readWhole(texts, textReader(workbook.texts));
  if (styles !== undefined) await readWhole(styles, styleReader(workbook.styles));
  return workbook;
}

const isTrue = (flag: string | undefined): boolean => /^\s*(?:1|true|on)\s*$/i.test(plainText(flag));

/** With any prefix, or none. */
const attributeCalled = (name: string, attributes: Attributes): string | undefined =>
  Object.entries(attributes).find(([key]) => key === name || key.endsWith(`:${name}`))?.[1];

interface Relation {
  readonly kind: string;
  readonly path: string;
}

const relationReader = (folder: string, relations: Map<string | undefined, Relation>): XmlReader => ({
  open(name, attributes) {
    if (name !== "Relationship") return;
    const { Id: id, Type: type = "", Target: target } = attributes();
    const path = posix.resolve("/", folder, plainText(target).replaceAll("\\", "/")).slice(1);
    // The strict and the transitional standard differ in all but the last word of a type.
    relations.set(id, { kind: posix.basename(type), path });
  },
});

/** Gathers the runs of a formatted text, without the reading aids that Japanese text may carry. */
export class RichText implements XmlReader {
  #text = "";
  #inRun = false;
  #inReadingAid = false;

  open(name: string): void {
    if (name === "rPh") this.#inReadingAid = true;
    this.#inRun = name === "t" && !this.#inReadingAid;
  }

  text(text: string): void {
    if (this.#inRun) this.#text += text;
  }

  close(name: string): void {
    if (name === "rPh") this.#inReadingAid = false;
    this.#inRun = false;
  }

  take(): string {
    const text = this.#text;
    this.#text = "";
    return withoutEscapes(text);
  }
}

/** `_x000D_` stands for a character that XML cannot hold. */
export const withoutEscapes = (text: string): string =>
  text.replace(/_x([\da-fA-F]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));

function textReader(texts: string[]): XmlReader {
  const runs = new RichText();
  return {
    open: (name) => runs.open(name),
    text: (text) => runs.text(text),
    close: (name) => (name === "si" ? texts.push(runs.take()) : runs.close(name)),
  };
}

function styleReader(styles: Style[]): XmlReader {
  const codes = new Map<number, string>();
  let within = "";
  return {
    open(name, attributes) {
      if (name === "numFmts" || name === "cellXfs") within = name;
      if (within === "numFmts" && name === "numFmt") {
        codes.set(Number(attributes().numFmtId), plainText(attributes().formatCode));
      } else if (within === "cellXfs" && name === "xf") {
        const { numFmtId, quotePrefix } = attributes();
        const code = codes.get(Number(numFmtId)) ?? builtInCode(Number(numFmtId));
        styles.push({ ...parseNumberFormat(code), verbatim: isTrue(quotePrefix) });
      }
    },
    close(name) {
      if (name === within) within = "";
    },
  };
}
