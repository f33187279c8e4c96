import type { Token } from "markdown-it";
import { spanOver } from "../../expr/syntax/syntax.ts";
import type { Span } from "../../expr/tree.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Source } from "../../model/source.ts";
import { CompilationAborted, Diagnostics } from "../reading/diagnostics.ts";
import { type RawRow, splitRow, undecorated, withoutComments } from "./cells.ts";
import { blockTokens, isDelimiterRow, MAX_NESTING } from "./tokens.ts";

export interface Heading {
  readonly kind: "heading";
  readonly level: number;
  readonly title: string;
  readonly titleSpan: Span;
  readonly span: Span;
  /** Written as `##Title`, which Markdown takes for a paragraph. */
  readonly cramped?: boolean;
}

/** Why Markdown would not show some rows as a table of the document. */
export type Flaw = "nested" | "indented" | "noDelimiter" | "delimiter" | "html" | "insideHtml";

export interface TableBlock {
  readonly kind: "table";
  /** The header first. */
  readonly rows: readonly RawRow[];
  readonly flaw?: Flaw;
  readonly span: Span;
}

export interface Fence {
  readonly kind: "fence";
  /** What follows the opening marks. */
  readonly info: Span;
  readonly body: Span;
  readonly span: Span;
}

export const holdsEffects = (source: Source, { info }: Fence): boolean => /^effects(?:\s|$)/.test(source.slice(info));

export type Block = Heading | TableBlock | Fence | { readonly kind: "prose"; readonly span: Span };

/** The document as a flat list of blocks. Text that only looks like a table is a table with a flaw. */
export function readBlocks(source: Source, diagnostics: Diagnostics): Block[] {
  const reader = new BlockReader(source, diagnostics);
  const tokens = blockTokens(source.text);
  for (const [index, token] of tokens.entries()) reader.read(token, tokens[index + 1]);
  return reader.blocks;
}

/** None where the compiler gives up too. */
export function blocksOf(source: Source): Block[] {
  try {
    return source.text.length > LIMITS.specificationBytes ? [] : readBlocks(source, new Diagnostics(source));
  } catch (error) {
    if (error instanceof CompilationAborted) return [];
    throw error;
  }
}

const range = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);

class BlockReader {
  readonly blocks: Block[] = [];
  readonly #source: Source;
  readonly #diagnostics: Diagnostics;
  #lastHeader: RawRow | undefined;

  constructor(source: Source, diagnostics: Diagnostics) {
    this.#source = source;
    this.#diagnostics = diagnostics;
  }

  read(token: Token, next: Token | undefined): void {
    if (token.map === null) return;
    const [first, last] = [token.map[0] + 1, token.map[1]];
    const span = spanOver(this.#source.lineSpan(first), this.#source.lineSpan(last));
    if (token.level >= MAX_NESTING - 1) this.#tooDeep(first);
    else if (token.type === "heading_open") this.#heading(token, next?.content ?? "", span);
    else if (token.type === "table") this.#table(range(first, last), token.level > 0 ? "nested" : undefined);
    else if (token.type === "fence") this.#fence(token, first, last, span);
    else if (token.type === "html_block") this.#html(first, span);
    else if (token.type === "code_block") this.#prose(first, span, "indented");
    else if (token.type === "paragraph_open") this.#paragraph(first, span);
    else if (token.type === "quote") this.blocks.push({ kind: "prose", span });
  }

  #tooDeep(line: number): void {
    this.#diagnostics.unreadable({
      code: "nested-too-deeply",
      message: "These lists are nested too deeply to read",
      hint: "Flatten the list.",
      span: this.#source.lineSpan(line),
    });
  }

  #heading(token: Token, content: string, span: Span): void {
    // A row above a line of dashes would otherwise pass for an underlined heading.
    if (token.markup === "-" && content.includes("|")) this.#paragraph(this.#source.lineAt(span.start), span);
    else this.#addHeading(Number(token.tag.slice(1)), content, span, false);
  }

  #addHeading(level: number, content: string, span: Span, cramped: boolean): void {
    const start = span.start + Math.max(0, this.#source.slice(span).indexOf(content));
    const titleSpan = { start, end: Math.min(span.end, start + content.length) };
    const title = undecorated(content).replace(/ ?\{#[\w-]{1,100}\}$/, "");
    this.blocks.push({ kind: "heading", level, title, titleSpan, span, cramped });
    this.#lastHeader = undefined;
  }

  #paragraph(first: number, span: Span): void {
    const [, marks, title] = /^(#{2,3})([\p{L}\p{N}].*)$/u.exec(this.#source.slice(span)) ?? [];
    if (marks !== undefined && title !== undefined) this.#addHeading(marks.length, title, span, true);
    else this.#prose(first, span, "noDelimiter");
  }

  #table(lines: readonly number[], flaw: Flaw | undefined): void {
    const rows = lines.map((line) => splitRow(this.#source, line));
    const [header, second] = rows;
    if (header === undefined) return;
    const delimited = second !== undefined && /^[\s|:=+\p{Pd}]+$/u.test(this.#source.slice(second.span));
    const misaligned = delimited && (flaw === "noDelimiter" || second.cells.length !== header.cells.length);
    this.blocks.push({
      kind: "table",
      rows: delimited ? rows.toSpliced(1, 1) : rows,
      flaw: misaligned && flaw !== "nested" ? "delimiter" : flaw,
      span: spanOver(header.span, (rows.at(-1) ?? header).span),
    });
    this.#lastHeader = header;
  }

  #fence(token: Token, first: number, last: number, span: Span): void {
    const closing = this.#source.slice(this.#source.lineSpan(last)).trim();
    const closed = last > first && closing.startsWith(token.markup) && /^(`+|~+)$/.test(closing);
    if (!closed) this.#unclosed("fence", token.markup, first);
    const start = this.#source.lineSpan(first + 1).start;
    const end = Math.max(start, this.#source.lineSpan(closed ? last - 1 : last).end);
    const opening = this.#source.lineSpan(first);
    const info = this.#source.trim({ start: opening.end - token.info.length, end: opening.end });
    this.blocks.push({ kind: "fence", info, body: { start, end }, span });
  }

  #html(first: number, span: Span): void {
    const text = withoutComments(this.#source.slice(span));
    if (text.trimStart().startsWith("<!--")) this.#unclosed("comment", "-->", first);
    else if (text.trim() !== "") this.#prose(first, span, "insideHtml");
  }

  #unclosed(what: string, closer: string, line: number): void {
    this.#diagnostics.unreadable({
      code: "unclosed-block",
      message: `This ${what} is never closed, so it hides all that follows`,
      hint: `End it with a line that holds ${closer}.`,
      span: this.#source.lineSpan(line),
    });
  }

  #prose(first: number, span: Span, flaw: Flaw): void {
    const text = withoutComments(this.#source.slice(span));
    if (/<table[\s>]/i.test(text.replace(/`[^`\n]{0,200}`/g, ""))) {
      this.blocks.push({ kind: "table", rows: [], flaw: "html", span });
      return;
    }
    const lines = text.split(/\r\n?|\n/);
    const rows = lines.flatMap((line, index) => (this.#looksLikeRow(line, lines[index + 1]) ? [first + index] : []));
    if (rows.length < lines.length) this.blocks.push({ kind: "prose", span });
    this.#table(rows, flaw);
  }

  #looksLikeRow(text: string, next: string | undefined): boolean {
    const line = text.trim();
    if (/^([-*+] +|\d+[.)] +)?[|｜│]/.test(line) || isDelimiterRow(line)) return true;
    const pipes = countPipes(line);
    if (pipes === 0) return false;
    if (line.endsWith("|") || pipes === countPipes(next ?? "")) return true;
    const header = this.#lastHeader;
    // A single pipe is common enough in prose, unless the table above is written that way.
    return pipes + 1 === header?.cells.length && (pipes > 1 || !this.#source.slice(header.span).startsWith("|"));
  }
}

const countPipes = (line: string): number => line.replace(/`[^`]*`|\\\|/g, "").split("|").length - 1;
