import type { Block, TableBlock } from "../compiler/markdown/blocks.ts";
import { headingOf, type Layout, type SectionKind } from "../compiler/markdown/layouts.ts";
import { isTable, saysSomething } from "../compiler/markdown/section.ts";
import type { Span } from "../expr/tree.ts";
import { type Grid, gridOf, tableText, withRow } from "./grid.ts";
import { groupNameOf, layoutOf, type OutlineSection, outlineOf } from "./outline.ts";

export type Cells<Column extends string> = Partial<Record<Column, string>>;

/** Adds to a specification's text, each thing in its place, and leaves the rest as it was written. */
export class Amendment {
  text: string;

  constructor(text: string) {
    this.text = text;
  }

  /** At the end of a section, in place of its "not shown". */
  append(kind: SectionKind, markdown: string): void {
    const { source, sections } = outlineOf(this.text);
    const { heading, blocks = [] } = sections.find((section) => section.kind === kind) ?? {};
    const [first, last] = [blocks[0], blocks.at(-1)];
    if (heading === undefined) this.#addSection(sections, kind, markdown);
    else if (first && last && !saysSomething({ source }, blocks)) {
      this.#replace({ start: first.span.start, end: last.span.end }, markdown);
    } else this.#insertAfter((last ?? heading).span.end, markdown);
  }

  /** To the table of this layout, which is made if need be. `group` is the name in its `###` heading. */
  addRows<Column extends string>(
    layout: Layout<Column>,
    rows: readonly Cells<NoInfer<Column>>[],
    group?: string,
  ): void {
    const { source, sections } = outlineOf(this.text);
    const all = sections.find(({ kind }) => kind === layout.section)?.blocks ?? [];
    const blocks = group === undefined ? all : groupIn(all, group);
    const isOurs = (table: TableBlock): boolean => layoutOf(source, table, layout.section) === layout;
    const table = blocks.filter(isTable).findLast(isOurs);
    const header = layout.columns.filter(
      (column) => layout.required.includes(column) || rows.some((row) => row[column]),
    );
    const markdown = tableText(
      rows.reduce<Grid>(withRow, table ? gridOf(source, table) : { header, dashes: [], rows: [] }),
    );
    const last = blocks.at(-1);
    if (table) this.#replace(table.span, markdown);
    else if (group === undefined) this.append(layout.section, markdown);
    else if (last) this.#insertAfter(last.span.end, markdown);
    else this.append(layout.section, `### ${group}\n\n${markdown}`);
  }

  #addSection(sections: readonly OutlineSection[], kind: SectionKind, markdown: string): void {
    const next = sections.find((other) => other.kind.number > kind.number && other.heading)?.heading;
    const end = this.text.slice(0, next?.span.start).trimEnd().length;
    this.#insertAfter(end, `${headingOf(kind)}\n\n${markdown}`);
  }

  #insertAfter(offset: number, markdown: string): void {
    this.#replace({ start: offset, end: offset }, offset === 0 ? markdown : `\n\n${markdown}`);
  }

  /** A table would take in a line that follows it directly. */
  #replace({ start, end }: Span, markdown: string): void {
    const rest = this.text.slice(end).replace(/^[ \t]*\n?(?:[ \t]*\n)?/, "");
    this.text = `${this.text.slice(0, start)}${markdown}\n${rest && `\n${rest}`}`;
  }
}

/** With its heading. */
function groupIn(blocks: readonly Block[], name: string): readonly Block[] {
  const start = blocks.findIndex((block) => groupNameOf(block) === name);
  const end = blocks.findIndex((block, at) => at > start && groupNameOf(block) !== undefined);
  return start < 0 ? [] : blocks.slice(start, end < 0 ? undefined : end);
}
