import { suggest } from "../../expr/suggest.ts";
import type { Span } from "../../expr/tree.ts";
import type { Template } from "../../model/template.ts";
import type { Context, EntityOutline } from "../checking/context.ts";
import { declaredName, isFirst } from "../checking/names.ts";
import { declareProse, type Prose } from "../checking/prose.ts";
import { scopeFor } from "../checking/scopes.ts";
import type { Fence } from "../markdown/blocks.ts";
import { quoted } from "../reading/wording.ts";
import { recordRowHint } from "./routes.ts";

const LANGUAGE = "markdown";

interface TextBlock {
  readonly nameSpan: Span;
  readonly line: number;
  readonly prose: Prose;
  shown: boolean;
}

export type TextBlocks = ReadonlyMap<string, TextBlock>;

/** The blocks such as `markdown welcome`. Any other fence in section 2 is prose. */
export function declareTexts(context: Context, fences: readonly Fence[]): TextBlocks {
  const blocks = new Map<string, TextBlock>();
  for (const { info, body, span } of fences) {
    const [language, ...rest] = context.source.slice(info).trim().split(/\s+/);
    if (language !== LANGUAGE || rest.length === 0) continue;
    const nameSpan = context.source.trim({ start: info.start + LANGUAGE.length, end: info.end });
    const name = declaredName(context, nameSpan, "block");
    if (!isFirst(context, name, "The block", blocks.get(name.text))) continue;
    const prose = declareProse(context, body, "fence", `The text ${name.text}, in Markdown`);
    blocks.set(name.text, { nameSpan, line: context.lineOf(span), prose, shown: false });
  }
  return blocks;
}

interface TextRow {
  readonly name: string;
  /** Its `Shows` cell. */
  readonly span: Span;
  readonly route: string;
  readonly pageEntity: EntityOutline | undefined;
}

/** A block is checked for each row that shows it, since their pages may have different records. */
export function compileText(
  context: Context,
  blocks: TextBlocks,
  { name, span, route, pageEntity }: TextRow,
): Template {
  const block = blocks.get(name);
  if (block === undefined) {
    const hint = suggest(name, blocks.keys()) ?? `Add a fenced block ${quoted(`${LANGUAGE} ${name}`)} to this section.`;
    context.report({ code: "unknown-block", message: `There is no block called ${quoted(name)}`, hint, span });
    return [];
  }
  block.shown = true;
  if (pageEntity === undefined && block.prose.syntax.some(({ kind }) => kind !== "text")) {
    context.report({
      code: "text-needs-record",
      message: `The block ${quoted(name)} on line ${block.line} has holes, but this page has no record to fill them from`,
      hint: route.includes(":id") ? recordRowHint() : "Show it on a route with `:id`, or write `\\{` for a brace.",
      span,
    });
    return [];
  }
  const scope = scopeFor(context.schema, "a screen's text", pageEntity?.name);
  return block.prose.check({ scope, report: context.report, forPeople: true });
}

/** After an error, the row may be one that could not be read. */
export function warnOfUnusedTexts({ diagnostics }: Context, blocks: TextBlocks): void {
  for (const [name, { nameSpan, shown }] of diagnostics.errorCount > 0 ? [] : blocks) {
    if (shown) continue;
    diagnostics.warning({
      code: "unused-block",
      message: `No row shows the block ${quoted(name)}`,
      hint: `Write ${quoted(`text ${name}`)} under \`Shows\`, or remove it.`,
      span: nameSpan,
    });
  }
}
