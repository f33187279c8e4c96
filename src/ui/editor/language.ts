import type { Text } from "@codemirror/state";
import type {
  CodeAction,
  CompletionItem,
  Diagnostic,
  Hover,
  Position,
  Range,
  TextEdit,
  WorkspaceEdit,
} from "vscode-languageserver";
import type { PromiseView } from "../../protocol/editor.ts";
import { ask } from "./api.ts";
import type { Change } from "./changes.ts";

// Standard requests to the language server, in terms of offsets.

export interface Fix {
  readonly title: string;
  readonly changes: readonly Change[];
}

/** As the protocol numbers them, from 1. `info` is for a name that may have been renamed. */
const SEVERITIES = ["error", "warning", "info"] as const;

export interface Problem {
  readonly from: number;
  readonly to: number;
  readonly line: number;
  readonly severity: (typeof SEVERITIES)[number];
  readonly message: string;
  readonly fixes: readonly Fix[];
}

/** What is known of one text. */
export interface Findings {
  readonly doc: Text;
  readonly problems: readonly Problem[];
  /** Absent until the solver has answered. */
  readonly promises?: readonly PromiseView[];
}

function positionAt(doc: Text, offset: number): Position {
  const line = doc.lineAt(offset);
  return { line: line.number - 1, character: offset - line.from };
}

function offsetAt(doc: Text, { line, character }: Position): number {
  if (line >= doc.lines) return doc.length;
  const { from, to } = doc.line(line + 1);
  return Math.min(from + character, to);
}

const spanOf = (doc: Text, { start, end }: Range) => ({ from: offsetAt(doc, start), to: offsetAt(doc, end) });

const changesOf = (doc: Text, edits: readonly TextEdit[]): Change[] =>
  edits.map(({ range, newText }) => ({ ...spanOf(doc, range), insert: newText }));

const editsIn = (edit: WorkspaceEdit | null | undefined): TextEdit[] => Object.values(edit?.changes ?? {}).flat();

const request = <Result>(doc: Text, method: string, params: object): Promise<Result | null> =>
  ask("language", { text: doc.toString(), method, params });

/** Working out a fix may take several compilations. */
const MOST_FIXED = 10;

/** The compiler's findings, or with `thoroughly` the solver's too. Nothing if another text was asked about meanwhile. */
export async function findingsFor(doc: Text, thoroughly: boolean): Promise<Findings | undefined> {
  const body = { text: doc.toString() };
  const answer = thoroughly
    ? await ask<{ diagnostics: Diagnostic[]; promises: PromiseView[] } | null>("check", body)
    : { diagnostics: await ask<Diagnostic[] | null>("diagnostics", body), promises: undefined };
  if (!answer?.diagnostics) return undefined;
  const { diagnostics, promises } = answer;
  const last = diagnostics
    .toSorted((one, other) => one.range.start.line - other.range.start.line)
    .slice(0, MOST_FIXED)
    .at(-1);
  const range = { start: positionAt(doc, 0), end: { line: (last?.range.end.line ?? 0) + 1, character: 0 } };
  const context = { diagnostics, only: ["quickfix"] };
  const actions =
    (last && (await request<CodeAction[]>(doc, "codeAction", { range, context }).catch(() => null))) ?? [];
  const fixOf = ({ title, edit }: CodeAction): Fix => ({ title, changes: changesOf(doc, editsIn(edit)) });
  const keyOf = ({ code, range: { start } }: Diagnostic): string => `${code} ${start.line} ${start.character}`;
  const problems = diagnostics.map(
    (diagnostic): Problem => ({
      ...spanOf(doc, diagnostic.range),
      line: diagnostic.range.start.line + 1,
      severity: SEVERITIES[(diagnostic.severity ?? 1) - 1] ?? "info",
      message: typeof diagnostic.message === "string" ? diagnostic.message : diagnostic.message.value,
      fixes: actions.filter((action) => action.diagnostics?.map(keyOf).includes(keyOf(diagnostic))).map(fixOf),
    }),
  );
  return { doc, problems, promises };
}

export const completionsAt = async (doc: Text, offset: number): Promise<CompletionItem[]> =>
  (await request<CompletionItem[]>(doc, "completion", { position: positionAt(doc, offset) }).catch(() => null)) ?? [];

/** In Markdown. */
export async function descriptionAt(doc: Text, offset: number): Promise<string | undefined> {
  const hover = await request<Hover>(doc, "hover", { position: positionAt(doc, offset) }).catch(() => null);
  return typeof hover?.contents === "object" && "value" in hover.contents ? hover.contents.value : undefined;
}

export const formatting = async (doc: Text): Promise<Change[]> =>
  changesOf(doc, (await request<TextEdit[]>(doc, "formatting", { options: { tabSize: 2, insertSpaces: true } })) ?? []);

export const renaming = async (doc: Text, offset: number, newName: string): Promise<Change[]> =>
  changesOf(doc, editsIn(await request<WorkspaceEdit>(doc, "rename", { position: positionAt(doc, offset), newName })));

export const WORD_BEFORE = /[\p{L}\p{N}\p{M}_]*$/u;
