import type { Problem } from "../../expr/problem.ts";
import { spanOver } from "../../expr/syntax/syntax.ts";
import type { Span } from "../../expr/tree.ts";
import type { Reader } from "../reading/reader.ts";
import { quoted } from "../reading/wording.ts";
import type { Block, Fence, Flaw, Heading, TableBlock } from "./blocks.ts";
import { undecorated } from "./cells.ts";
import { headingOf, type SectionKind } from "./layouts.ts";
import { readTable, recognise, type Table, unreadableReporter } from "./tables.ts";

export interface Section {
  readonly open: boolean;
  /** In a section with groups, these are the groups' tables. */
  readonly tables: readonly Table[];
  readonly groups: readonly Group[];
  /** In a section without groups. */
  readonly fences: readonly Fence[];
}

/** A `###` heading and what stands under it. */
export interface Group {
  readonly heading: Heading;
  /** None where there is only prose, or a table that cannot be read. */
  readonly tables: readonly Table[];
  readonly hasTable: boolean;
  readonly fences: readonly Fence[];
  /** Markdown. */
  readonly description: string;
}

export const OPEN_SECTION: Section = { open: true, tables: [], groups: [], fences: [] };

export const isTable = (block: Block): block is TableBlock => block.kind === "table";

/** Whether the blocks say anything more than "not shown". */
export const saysSomething = (reader: Pick<Reader, "source">, blocks: readonly Block[]): boolean =>
  blocks.some((block) => !/^\(?not shown\.?\)?$/i.test(undecorated(reader.source.slice(block.span))));

/** Reads any section but the first. */
export function readSection(reader: Reader, kind: SectionKind, heading: Heading, content: readonly Block[]): Section {
  const blocks = rejoinRows(reader, content);
  if (!blocks.some(isTable)) {
    if (saysSomething(reader, blocks)) reader.diagnostics.warning(proseOnly(heading));
    return OPEN_SECTION;
  }
  if (kind.groupedBy === undefined) {
    const tables = blocks.filter(isTable).flatMap((block) => tableIn(reader, block, kind));
    return { open: false, tables, groups: [], fences: blocks.filter((block) => block.kind === "fence") };
  }
  const groups = splitIntoGroups(reader, kind, blocks).map((group) => readGroup(reader, kind, ...group));
  return { open: false, tables: groups.flatMap((group) => group.tables), groups, fences: [] };
}

/** Gives rows back to the table that a blank line or a comment cut them off from. */
function rejoinRows(reader: Reader, content: readonly Block[]): Block[] {
  const blocks: Block[] = [];
  let above: TableBlock["rows"][number][] | undefined;
  for (const block of content) {
    if (block.kind === "heading") above = undefined;
    if (block.kind !== "table") blocks.push(block);
    else if (above !== undefined && continues(reader, block, above)) {
      for (const row of block.rows) above.push(row);
      reader.report({
        code: "detached-row",
        message: "This row is cut off from its table",
        hint: "Remove the blank line, comment or text above it.",
        span: block.rows[0]?.span ?? block.span,
      });
    } else {
      above = [...block.rows];
      blocks.push({ ...block, rows: above });
    }
  }
  return blocks;
}

const continues = (reader: Reader, block: TableBlock, above: TableBlock["rows"]): boolean =>
  (block.flaw === "noDelimiter" || block.flaw === "indented") &&
  block.rows[0]?.cells.length === above[0]?.cells.length &&
  recognise(reader, block, false) === undefined;

function splitIntoGroups(reader: Reader, kind: SectionKind, blocks: readonly Block[]): [Heading, Block[]][] {
  const groups: [Heading, Block[]][] = [];
  let subheading: Heading | undefined;
  for (const block of blocks) {
    const current = groups.at(-1)?.[1];
    if (block.kind === "heading" && block.level === 3) {
      groups.push([block, []]);
      subheading = undefined;
    } else if (block.kind === "table" && (current === undefined || current.some(isTable))) {
      if (!isMisplaced(reader, block, kind)) reportUngrouped(reader, block, kind, groups.at(-1)?.[0], subheading);
    } else {
      if (block.kind === "heading") subheading = block;
      current?.push(block);
    }
  }
  return groups;
}

function reportUngrouped(reader: Reader, block: TableBlock, kind: SectionKind, group?: Heading, subheading?: Heading) {
  const span = block.rows[0]?.span ?? block.span;
  const promote = subheading && `Write its heading as ${quoted(`### ${subheading.title}`)}.`;
  const report = unreadableReporter(reader, kind);
  if (group === undefined) {
    const hint = promote ?? `Put a \`###\` heading with the ${kind.groupedBy}'s name above it.`;
    report({ code: "table-without-heading", message: `This table belongs to no ${kind.groupedBy}`, hint, span });
  } else {
    const hint = promote ?? "Move these rows into the first one, or give them a `###` heading of their own.";
    report({ code: "second-table", message: `${quoted(group.title)} already has a table`, hint, span });
  }
}

function readGroup(reader: Reader, kind: SectionKind, heading: Heading, blocks: readonly Block[]): Group {
  const prose = blocks.filter((block) => block.kind === "prose");
  return {
    heading,
    tables: blocks.filter(isTable).flatMap((block) => tableIn(reader, block, kind)),
    hasTable: blocks.some(isTable),
    fences: blocks.filter((block) => block.kind === "fence"),
    description: markdownOf(reader, prose),
  };
}

/** The blocks as they were written. Those on neighbouring lines, such as a list's items, stay together. */
function markdownOf(reader: Reader, blocks: readonly Block[]): string {
  const { source } = reader;
  const runs: Span[] = [];
  for (const { span } of blocks) {
    const last = runs.at(-1);
    if (last === undefined || source.lineAt(span.start) > source.lineAt(last.end) + 1) runs.push(span);
    else runs[runs.length - 1] = spanOver(last, span);
  }
  return runs
    .map((run) => source.slice(run).replace(/\r\n?/g, "\n").trimEnd())
    .join("\n\n")
    .normalize("NFC");
}

function tableIn(reader: Reader, block: TableBlock, kind: SectionKind): Table[] {
  if (isMisplaced(reader, block, kind)) return [];
  if (block.flaw !== undefined) {
    const readable = recognise(reader, block, false) !== undefined;
    (readable ? reader.report : unreadableReporter(reader, kind))(malformed(reader, block, block.flaw));
    if (!readable) return [];
  }
  const table = readTable(reader, block, kind);
  return table === undefined ? [] : [table];
}

function isMisplaced(reader: Reader, block: TableBlock, kind: SectionKind): boolean {
  const home = recognise(reader, block, true)?.section;
  if (home === undefined || home === kind) return false;
  unreadableReporter(reader, home)(misplacedTable(block, home));
  return true;
}

export const misplacedTable = (block: TableBlock, home: SectionKind): Problem => ({
  code: "misplaced-table",
  message: `This table has the columns of ${quoted(home.title)}, but stands under another heading`,
  hint: `Move it under ${quoted(headingOf(home))}. If it is only prose, put it in a block quote.`,
  span: block.rows[0]?.span ?? block.span,
});

const FLAWS: Record<Flaw, readonly [message: string, hint: string]> = {
  nested: ["This table stands inside a list", "Move it out of the list, and remove its indentation."],
  indented: ["This table is indented, which makes it a block of code", "Remove the indentation."],
  noDelimiter: [
    "This looks like a table, but is not one",
    "A table starts with a row of column names and a row such as `|---|---|`.",
  ],
  delimiter: ["The row of dashes does not fit this table's columns", "Give it one `---` for each column."],
  html: ["Tables written in HTML are not read", "Write it as a Markdown table."],
  insideHtml: ["This table is part of the HTML above it", "Put a blank line before it."],
};

function malformed(reader: Reader, block: TableBlock, flaw: Flaw): Problem {
  const [message, hint] = FLAWS[flaw];
  const line = reader.source.lineAt(block.span.start) + (flaw === "delimiter" ? 1 : 0);
  return { code: "malformed-table", message, hint, span: reader.source.trim(reader.source.lineSpan(line)) };
}

const proseOnly = (heading: Heading): Problem => ({
  code: "prose-only",
  message: "This section has prose but no table, so nothing in it is enforced",
  hint: "Say it in a table, or write `not shown` to leave the section open.",
  span: heading.titleSpan,
});

/** The groups that have a table. Any other declares nothing, which its author may not expect. */
export function groupsWithTables(reader: Reader, groups: readonly Group[]): Group[] {
  for (const { heading } of groups.filter((group) => !group.hasTable)) {
    reader.diagnostics.warning({
      code: "heading-without-table",
      message: `${quoted(heading.title)} has no table, so it is only prose`,
      hint: "Add its table, or make it a `####` heading.",
      span: heading.titleSpan,
    });
  }
  return groups.filter((group) => group.hasTable);
}
