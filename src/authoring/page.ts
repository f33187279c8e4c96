import { blocksOf } from "../compiler/markdown/blocks.ts";
import { undecorated } from "../compiler/markdown/cells.ts";
import type { Span } from "../expr/tree.ts";
import { Source } from "../model/source.ts";

/** Finds names and cells in one text. */
export class Page {
  readonly source: Source;
  readonly #rows = new Map<number, { readonly columns: readonly string[]; readonly cells: readonly Span[] }>();

  constructor(text: string) {
    this.source = new Source(text);
    for (const block of blocksOf(this.source)) {
      if (block.kind !== "table") continue;
      const columns = (block.rows[0]?.cells ?? []).map((cell) => undecorated(this.source.slice(cell)).toLowerCase());
      for (const { line, cells } of block.rows) this.#rows.set(line, { columns, cells });
    }
  }

  cell(line: number, column: string): Span | undefined {
    const row = this.#rows.get(line);
    return row?.cells[row.columns.indexOf(column)];
  }

  /** Wherever the name stands as a whole word, whatever it means there. */
  mentions(name: string, within: Span = { start: 0, end: this.source.text.length }): Span[] {
    const spellings = [name, name.normalize("NFD")].map((text) =>
      text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll("_", "\\\\?_"),
    );
    const word = new RegExp(String.raw`(?<!\p{ID_Continue})(?:${spellings.join("|")})(?!\p{ID_Continue})`, "gu");
    return [...this.source.slice(within).matchAll(word)].map(({ index, 0: found }) => ({
      start: within.start + index,
      end: within.start + index + found.length,
    }));
  }
}
