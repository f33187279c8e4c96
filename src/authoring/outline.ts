import { type Block, blocksOf, type Heading, type TableBlock } from "../compiler/markdown/blocks.ts";
import { undecorated } from "../compiler/markdown/cells.ts";
import { sectionNamed } from "../compiler/markdown/headings.ts";
import { LAYOUTS, type Layout, SECTIONS, type SectionKind } from "../compiler/markdown/layouts.ts";
import { isTable, saysSomething } from "../compiler/markdown/section.ts";
import { Source } from "../model/source.ts";

export type SectionName = keyof typeof SECTIONS;

/** One section as it stands in the text, whether or not that compiles. */
export interface OutlineSection {
  readonly name: SectionName;
  readonly kind: SectionKind;
  /** Absent where the text lacks the section. */
  readonly heading?: Heading;
  readonly blocks: readonly Block[];
  readonly isOpen: boolean;
}

export interface Outline {
  readonly source: Source;
  /** The nine, and `Examples`. */
  readonly sections: readonly OutlineSection[];
}

export function outlineOf(text: string): Outline {
  const source = new Source(text);
  const found = new Map<SectionKind, { heading: Heading; blocks: Block[] }>();
  let blocks: Block[] = [];
  for (const block of blocksOf(source)) {
    if (block.kind !== "heading" || block.level > 2) {
      blocks.push(block);
      continue;
    }
    blocks = [];
    const kind = block.level === 2 ? sectionNamed(block.title) : undefined;
    if (kind && !found.has(kind)) found.set(kind, { heading: block, blocks });
  }
  const sections = (Object.keys(SECTIONS) as SectionName[]).map((name) => {
    const kind: SectionKind = SECTIONS[name];
    const { heading, blocks = [] } = found.get(kind) ?? {};
    const isWritten = kind === SECTIONS.purpose ? saysSomething({ source }, blocks) : blocks.some(isTable);
    return { name, kind, heading, blocks, isOpen: !isWritten };
  });
  return { source, sections };
}

/** The kind of table in this section whose required columns it has. */
export function layoutOf(source: Source, { rows: [header] }: TableBlock, section: SectionKind): Layout | undefined {
  const names = header?.cells.map((cell) => undecorated(source.slice(cell)).toLowerCase()) ?? [];
  return LAYOUTS.filter((layout) => layout.section === section)
    .filter((layout) => layout.required.every((column) => names.includes(column.toLowerCase())))
    .sort((one, other) => other.required.length - one.required.length)[0];
}

/** The name in a `###` heading, which may go on after it, as in `Claim (was Expense)`. */
export const groupNameOf = (block: Block): string | undefined =>
  block.kind === "heading" && block.level === 3 ? block.title.split(/[\s(]/, 1)[0] : undefined;
