import { type Compilation, compile } from "../compiler/compile.ts";
import { type Block, blocksOf } from "../compiler/markdown/blocks.ts";
import { sectionNamed } from "../compiler/markdown/headings.ts";
import { SECTIONS } from "../compiler/markdown/layouts.ts";
import type { Folder } from "../model/folder.ts";
import type { Model } from "../model/model.ts";
import { Source } from "../model/source.ts";

/** One version of an open document, with all that is known of it without the solver. */
export class Revision {
  readonly source: Source;
  readonly compilation: Compilation;
  readonly blocks: readonly Block[];
  /** For looking up names. While the document has errors it has gaps, or comes from an earlier version. */
  readonly model: Model | undefined;
  /** Editors send every Markdown file, and most are no specification. */
  readonly isSpecification: boolean;
  readonly folder: Folder | undefined;

  constructor(text: string, previous: Revision | undefined, folder?: Folder) {
    this.source = new Source(text);
    this.folder = folder;
    this.compilation = compile(text, folder);
    this.blocks = blocksOf(this.source);
    this.model = this.compilation.ok ? this.compilation.model : (this.compilation.draft ?? previous?.model);
    const sections = new Set(
      this.blocks.flatMap((block) => (block.kind === "heading" && sectionNamed(block.title)) || []),
    );
    sections.delete(SECTIONS.examples);
    this.isSpecification =
      sections.has(SECTIONS.entities) || sections.size >= 3 || (previous?.isSpecification ?? false);
  }
}
