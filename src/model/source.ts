import type { Span } from "../expr/tree.ts";

/** The specification's text, with its lines. Lines and columns count from 1. */
export class Source {
  readonly text: string;
  readonly #starts: number[];

  constructor(text: string) {
    this.text = text;
    this.#starts = [text.startsWith("\uFEFF") ? 1 : 0];
    for (const match of text.matchAll(/\r\n?|\n/g)) this.#starts.push(match.index + match[0].length);
  }

  get lineCount(): number {
    return this.#starts.length;
  }

  slice(span: Span): string {
    return this.text.slice(span.start, span.end);
  }

  /** Without its line ending. */
  lineSpan(line: number): Span {
    const start = this.#starts[line - 1] ?? this.text.length;
    let end = this.#starts[line] ?? this.text.length;
    while (end > start && "\r\n".includes(this.text.charAt(end - 1))) end--;
    return { start, end };
  }

  lineAt(offset: number): number {
    let [low, high] = [0, this.#starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.#starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return low + 1;
  }

  /** The column is in code points. */
  positionAt(offset: number): { line: number; column: number } {
    const line = this.lineAt(offset);
    const before = this.text.slice(this.lineSpan(line).start, offset);
    return { line, column: before.replace(/[\uD800-\uDBFF][\uDC00-\uDFFF]/g, " ").length + 1 };
  }

  trim(span: Span): Span {
    const text = this.slice(span);
    const start = span.end - text.trimStart().length;
    return { start, end: start + text.trim().length };
  }
}

export const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, "\n");
