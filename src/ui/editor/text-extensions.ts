import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import type { Extension, Range } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  highlightActiveLineGutter,
  hoverTooltip,
  keymap,
  lineNumbers,
  ViewPlugin,
} from "@codemirror/view";
import { completionsAt, descriptionAt, WORD_BEFORE } from "./language.ts";

const IN_ROW =
  /(?<rule>(?<!\\)\||:?-{3,}:?)|(?<text>"[^"|]*")|(?<code>\b\p{Lu}[\p{Lu}\d_]+\b)|(?<number>\b\d+(?:\.\d+)?\b)/gu;

/** Tables are the program, so it is their parts that get colours. */
function colours({ state: { doc }, viewport }: EditorView): DecorationSet {
  const marks: Range<Decoration>[] = [];
  for (let number = doc.lineAt(viewport.from).number; number <= doc.lineAt(viewport.to).number; number++) {
    const { from, text } = doc.line(number);
    const level = /^#{1,3}(?= )/.exec(text)?.[0].length;
    if (level) marks.push(Decoration.line({ class: `md-heading-${level}` }).range(from));
    if (!text.startsWith("|")) continue;
    const isHeader = number < doc.lines && /^\|[ :]*-{3}/.test(doc.line(number + 1).text);
    marks.push(Decoration.line({ class: isHeader ? "md-row md-header" : "md-row" }).range(from));
    for (const { 0: found, index, groups = {} } of text.matchAll(IN_ROW)) {
      const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
      marks.push(Decoration.mark({ class: `md-${kind}` }).range(from + index, from + index + found.length));
    }
  }
  return Decoration.set(marks, true);
}

const colouring = ViewPlugin.define(
  (view) => ({
    decorations: colours(view),
    update(update) {
      if (update.docChanged || update.viewportChanged) this.decorations = colours(update.view);
    },
  }),
  { decorations: ({ decorations }) => decorations },
);

async function complete({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> {
  const before = state.sliceDoc(Math.max(0, pos - 100), pos);
  const word = WORD_BEFORE.exec(before)?.[0] ?? "";
  if (!explicit && word === "" && !/[.{(]$/.test(before)) return null;
  const options = (await completionsAt(state.doc, pos)).map(({ label, detail }) => ({ label, detail }));
  return { from: pos - word.length, options, validFor: /^[\p{L}\p{N}\p{M}_]*$/u };
}

const descriptions = hoverTooltip(async ({ state }, pos) => {
  const markdown = await descriptionAt(state.doc, pos);
  if (markdown === undefined) return null;
  const dom = Object.assign(document.createElement("div"), { className: "description" });
  dom.textContent = markdown.replace(/^```.*\n?|\*\*|`/gm, "").trim();
  return { pos, create: () => ({ dom }) };
});

/** For any view of the text. `label` names it. */
export const showing = (label: string): Extension => [
  EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>("meta[name=nonce]")?.content ?? ""),
  EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  EditorView.lineWrapping,
  lineNumbers(),
  colouring,
];

export const editing: Extension = [
  history(),
  highlightActiveLineGutter(),
  autocompletion({ override: [complete], icons: false }),
  descriptions,
  keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
];
