import { type Input, type InputObject, NumberText } from "../../../expr/json.ts";
import { parseExactJson } from "../../../expr/json-text.ts";
import { msg } from "../../../messages/message.ts";
import { tooLarge, unreadable } from "../input/faults.ts";
import { inMegabytes, MOST_COLUMNS, MOST_ROW_BYTES } from "../input/options.ts";
import type { TextFile } from "./encoding.ts";
import { type Batch, OPENING_ROWS, type Reading, type Row, shownText } from "./grid.ts";

// A list of records, a page as the API gives it, or one record to a line. Records are parsed one at a time.

const PAGE_KEYS = "(?:items|records|rows|data|results)";
const SCALAR_MEMBER = String.raw`"[^"\\]*"\s*:\s*(?:"[^"\\]*"|[\w.+-]+)\s*,\s*`;

/** Under any key but the usual ones, only a list of records is taken for the table: it could be a record's own list. */
const PAGE_START = new RegExp(
  String.raw`^\s*\{\s*(?:"(${PAGE_KEYS})"\s*:\s*\[|(?:"([^"\\]*)"|(?:${SCALAR_MEMBER}){1,20}"(${PAGE_KEYS})")\s*:\s*\[(?=\s*\{))`,
);

/** A record fills the first line, and another follows. */
const LINES = /^\s*\{.*\}[ \t]*[\r\n]\s*\{/;

/** Not so a header such as `[1] Name` or `["a"],["b"]`, which goes on after its bracket. */
export const looksLikeJson = (start: string): boolean =>
  /^\s*(?:\[\s*(?:[{[\]]|$)|\["[^\]]*(?:\]\s*(?:\[|$)|$)|\[[\d\s.,-]+\]?\s*$|\{\s*["}])/.test(start);

/** What comes before the first record, and in a page the key of its list. */
function openingOf(start: string): { opening: string; key?: string } {
  const [opening, usualKey, ...otherKeys] = PAGE_START.exec(start) ?? [];
  if (opening === undefined || (usualKey === undefined && LINES.test(start))) {
    return { opening: /^\s*\[/.exec(start)?.[0] ?? "" };
  }
  return { opening, key: usualKey ?? otherKeys.find((key) => key !== undefined) };
}

/** What the API adds to a record besides its fields. */
const ANNOTATIONS = new Set(["_title", "_titles", "_actions", "_editable"]);

const DEEPEST = 64;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

export async function readJson(file: TextFile): Promise<Reading> {
  const keys = new Set<string>();
  const firstTexts: string[] = [];
  for await (const { records, first } of recordTexts(file)) {
    if (first === 1) firstTexts.push(...records.slice(0, OPENING_ROWS));
    for (const [index, text] of records.entries()) {
      for (const key of Object.keys(parsed(text, first + index, JSON.parse))) if (!ANNOTATIONS.has(key)) keys.add(key);
      if (keys.size > MOST_COLUMNS) throw tooLarge(msg("file.keys", { most: MOST_COLUMNS }));
    }
  }
  const headers = [...keys];
  const rowOf = (text: string, number: number): Row => {
    const record = parsed(text, number, parseExactJson);
    return { number, cells: headers.map((key) => (Object.hasOwn(record, key) ? cellOf(record[key]) : "")) };
  };
  async function* batches(): AsyncGenerator<Batch> {
    for await (const { records, first, share } of recordTexts(file)) {
      yield { rows: records.map((text, index) => rowOf(text, first + index)), share };
    }
  }
  const opening = [{ number: 0, cells: headers }, ...firstTexts.map((text, index) => rowOf(text, index + 1))];
  const grid = { headerRow: 0, opening, batches };
  const { key } = openingOf(file.start);
  const notes = key === undefined ? [] : [msg("file.jsonList", { key: shownText(key) })];
  return { format: "json", encoding: file.encoding, grids: [grid], notes };
}

/** As in the API, `""` is said to be empty, and only a key that is left out gets its default. */
function cellOf(value: Input | undefined): Input {
  if (Array.isArray(value)) return value.map((item) => (item === "" ? item : cellOf(item)));
  if (typeof value === "number") return new NumberText(String(value));
  return value === "" || value === undefined ? null : value;
}

function parsed(text: string, row: number, parse: (json: string) => unknown): InputObject {
  try {
    return parse(text) as InputObject;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw unreadable(msg("file.notJson", { cause: error.message.replace(/\s+/g, " ") }), { row });
  }
}

async function* recordTexts(file: TextFile): AsyncGenerator<{ records: string[]; first: number; share: number }> {
  let splitter: Splitter | undefined;
  for await (const { text, share } of file.pieces()) {
    const opening = splitter === undefined ? openingOf(text).opening : "";
    splitter ??= new Splitter(opening);
    const first = splitter.count + 1;
    yield { records: splitter.take(text.slice(opening.length)), first, share };
  }
  splitter?.finish();
}

/** Whether the text closes the page, with no further records in it. */
function endsPage(rest: string): boolean {
  try {
    const members: unknown[] = Object.values(JSON.parse(`{"":0${rest}`));
    return !members.some((member) => Array.isArray(member) && member.some((item) => typeof item === "object"));
  } catch {
    return false;
  }
}

/** The place of the next quote or backslash, or else of the last character. */
function endOfPlainText(text: string, from: number): number {
  let at = from;
  while (at < text.length - 1 && text.charCodeAt(at) !== QUOTE && text.charCodeAt(at) !== BACKSLASH) at++;
  return at;
}

/** Finds where each record starts and ends, and leaves what is between to a real parser. */
class Splitter {
  count = 0;
  readonly #inList: boolean;
  readonly #inPage: boolean;
  #closed = false;
  #depth = 0;
  #inString = false;
  #escaped = false;
  #begun = "";
  /** What follows the list of a page. */
  #rest = "";

  constructor(opening: string) {
    this.#inList = opening !== "";
    this.#inPage = opening.includes("{");
  }

  take(text: string): string[] {
    const records: string[] = [];
    let start = 0;
    for (let at = 0; at < text.length; at++) {
      if (this.#closed && this.#inPage) {
        this.#rest += text.slice(at);
        break;
      }
      if (this.#inString && !this.#escaped) at = endOfPlainText(text, at);
      const character = text.charAt(at);
      if (this.#depth === 0) {
        start = at;
        this.#passBetween(character);
      } else if (this.#ends(character)) {
        records.push(this.#begun + text.slice(start, at + 1));
        this.#begun = "";
        this.count += 1;
      }
    }
    if (this.#depth > 0) this.#begun += text.slice(start);
    if (this.#begun.length + this.#rest.length > MOST_ROW_BYTES) {
      throw tooLarge(msg("file.record", { most: inMegabytes(MOST_ROW_BYTES) }), { row: this.count + 1 });
    }
    return records;
  }

  finish(): void {
    const row = this.count + 1;
    if (this.#depth > 0 || this.#closed !== this.#inList) throw unreadable(msg("file.jsonBreaksOff"), { row });
    if (this.#inPage && !endsPage(this.#rest)) throw unreadable(msg("file.jsonTrailing"), { row });
  }

  #passBetween(character: string): void {
    if (character.trim() === "") return;
    if (character === "{" && !this.#closed) this.#depth = 1;
    else if (character === "]" && this.#inList && !this.#closed) this.#closed = true;
    else if (character !== ",") {
      throw unreadable(msg("file.notRecords", { example: '[{"name": "Ada"}]' }), { row: this.count + 1 });
    }
  }

  #ends(character: string): boolean {
    if (this.#escaped) this.#escaped = false;
    else if (character === '"') this.#inString = !this.#inString;
    else if (this.#inString) this.#escaped = character === "\\";
    else if (character === "}" || character === "]") this.#depth -= 1;
    else if ((character === "{" || character === "[") && ++this.#depth > DEEPEST) {
      throw tooLarge(msg("file.nested", { most: DEEPEST }), { row: this.count + 1 });
    }
    return this.#depth === 0;
  }
}
