import {
  type CodeAction,
  CodeActionKind,
  type Connection,
  DiagnosticSeverity,
  type Diagnostic as EditorDiagnostic,
  LSPErrorCodes,
  MarkupKind,
  MessageType,
  type Range,
  ResponseError,
  ShowMessageNotification,
  type TextDocumentPositionParams,
  TextDocumentSyncKind,
  TextDocuments,
  type WorkspaceEdit,
} from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import manifest from "../../package.json" with { type: "json" };
import { formatted, keptAligned } from "../authoring/format.ts";
import type { Diagnostic } from "../compiler/compile.ts";
import { allDiagnostics } from "../compiler/markdown/suppressions.ts";
import { describeFault } from "../expr/own-function.ts";
import type { Problem } from "../expr/problem.ts";
import type { Span } from "../expr/tree.ts";
import type { Folder } from "../model/folder.ts";
import type { Model } from "../model/model.ts";
import { editsBetween } from "./changes/edits.ts";
import { type Fix, fixesFor } from "./changes/fixes.ts";
import { type Renameable, RenameRefused, renameableAt, renamed } from "./changes/rename.ts";
import { completionsAt, declarationOf, describe, termAt } from "./lookup.ts";
import { OpenDocument } from "./open-document.ts";
import type { Revision } from "./revision.ts";

/** Runs the solver apart from the server, so that completion never waits for it. */
export interface Checker {
  /** Takes the place of the document's earlier check, which then delivers nothing. */
  check(uri: string, source: string, deliver: (findings: readonly Diagnostic[]) => void): void;
  forget(uri: string): void;
}

/** In sentences, which files beside the specification at `uri` are left behind when it becomes `text`. */
export type OutdatedFiles = (uri: string, before: Model, text: string) => string[];

/** Keystrokes that come closer together than this, or while one is compiled, are compiled as one. */
const PAUSE_MS = 50;

/** Speaks the Language Server Protocol until the editor leaves. Only `node/` knows of streams and threads. */
export function serve(
  connection: Connection,
  checker: Checker,
  folderFor: (uri: string) => Folder | undefined,
  outdatedFiles?: OutdatedFiles,
): void {
  const documents = new TextDocuments(TextDocument);
  const opened = new Map<string, OpenDocument>();
  const pauses = new Map<string, ReturnType<typeof setTimeout>>();

  const publish = (document: TextDocument, diagnostics: readonly Diagnostic[], notices: readonly Problem[]): void => {
    const { uri, version } = document;
    const all = [...diagnostics, ...notices].map((one) => forEditor(document, one));
    void connection.sendDiagnostics({ uri, version, diagnostics: all });
  };

  const check = (document: TextDocument, open: OpenDocument): void => {
    const { compilation, isSpecification } = open.revision;
    publish(document, isSpecification ? compilation.diagnostics : [], open.notices);
    if (!isSpecification || !compilation.ok) return;
    checker.check(document.uri, document.getText(), (findings) =>
      publish(document, allDiagnostics(compilation, findings), open.notices),
    );
  };

  const forget = (uri: string): void => {
    clearTimeout(pauses.get(uri));
    pauses.delete(uri);
    checker.forget(uri);
  };

  documents.onDidChangeContent(({ document }) => {
    const { uri } = document;
    const open = opened.get(uri) ?? new OpenDocument(() => folderFor(uri));
    opened.set(uri, open);
    open.change(document.getText());
    forget(uri);
    pauses.set(uri, setTimeout(check, PAUSE_MS, document, open));
  });

  documents.onDidSave(({ document }) => opened.get(document.uri)?.saved());

  documents.onDidClose(({ document }) => {
    opened.delete(document.uri);
    forget(document.uri);
    publish(document, [], []);
  });

  const at =
    <Result, Params extends TextDocumentPositionParams>(
      answer: (revision: Revision, offset: number, document: TextDocument, params: Params) => Result | undefined,
    ) =>
    (params: Params): Result | null => {
      const { uri } = params.textDocument;
      const [document, revision] = [documents.get(uri), opened.get(uri)?.revision];
      try {
        return (document && revision && answer(revision, document.offsetAt(params.position), document, params)) ?? null;
      } catch (error) {
        throw error instanceof RenameRefused ? new ResponseError(LSPErrorCodes.RequestFailed, error.message) : error;
      }
    };

  connection.onInitialize(() => ({
    serverInfo: { name: "ninefold", version: manifest.version },
    capabilities: {
      textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
      completionProvider: { triggerCharacters: [".", "{", "("] },
      hoverProvider: true,
      definitionProvider: true,
      documentFormattingProvider: true,
      renameProvider: { prepareProvider: true },
      codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
    },
  }));
  connection.onCompletion(at(completionsAt));
  connection.onHover(
    at((revision, offset, document) => {
      const found = termAt(revision, offset);
      return (
        found && {
          contents: { kind: MarkupKind.Markdown, value: describe(found.term) },
          range: rangeOf(document, found.span),
        }
      );
    }),
  );
  connection.onDefinition(
    at((revision, offset, document) => {
      const span = declarationOf(revision, termAt(revision, offset)?.term);
      return span && { uri: document.uri, range: rangeOf(document, span) };
    }),
  );
  connection.onDocumentFormatting(({ textDocument: { uri } }) => {
    const revision = opened.get(uri)?.revision;
    return revision?.isSpecification ? editsBetween(revision.source.text, formatted(revision.source.text)) : [];
  });
  connection.onPrepareRename(
    at((revision, offset, document) => {
      const found = renameable(revision, offset);
      return found && { range: rangeOf(document, found.span), placeholder: found.declaration.name };
    }),
  );
  connection.onRenameRequest(
    at((revision, offset, document, { newName }) => {
      const found = renameable(revision, offset);
      if (found === undefined) return undefined;
      const text = renamed(found, newName);
      const message = found.folder && outdatedFiles?.(document.uri, found.model, text).join("\n");
      if (message)
        void connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Warning, message });
      return changeTo(document, text);
    }),
  );
  connection.onCodeAction(({ textDocument: { uri }, range }) => {
    const [document, open] = [documents.get(uri), opened.get(uri)];
    return document && open?.revision.isSpecification ? actionsIn(document, open, range) : [];
  });

  documents.listen(connection);
  connection.listen();
}

function renameable(revision: Revision, offset: number): Renameable | undefined {
  const { compilation, isSpecification, folder } = revision;
  if (!isSpecification) return undefined;
  if (!compilation.ok) throw new RenameRefused("Mend the errors first. Until then, not every use can be found.");
  return renameableAt(compilation.model, offset, folder, termAt(revision, offset)?.term.line);
}

function actionsIn(document: TextDocument, { revision, notices }: OpenDocument, range: Range): CodeAction[] {
  const { source, compilation, model, folder } = revision;
  const [start, end] = [document.offsetAt(range.start), document.offsetAt(range.end)];
  const isAsked = ({ span }: Problem): boolean => span.start <= end && start <= span.end;
  const actionsOf = (problem: Problem, fixes: readonly Fix[]): CodeAction[] =>
    fixes.map(({ title, text }, position) => ({
      title,
      kind: CodeActionKind.QuickFix,
      diagnostics: [forEditor(document, problem)],
      isPreferred: position === 0,
      edit: changeTo(document, keptAligned(source.text, text)),
    }));
  return [
    ...compilation.diagnostics
      .filter(isAsked)
      .flatMap((one) => actionsOf(one, fixesFor(source.text, one, model, folder))),
    ...notices.filter(isAsked).flatMap((one) => actionsOf(one, one.fixes())),
  ];
}

const changeTo = (document: TextDocument, text: string): WorkspaceEdit => ({
  changes: { [document.uri]: editsBetween(document.getText(), text) },
});

const rangeOf = (document: TextDocument, { start, end }: Span): Range => ({
  start: document.positionAt(start),
  end: document.positionAt(end),
});

const SEVERITIES = { error: DiagnosticSeverity.Error, warning: DiagnosticSeverity.Warning } as const;

const forEditor = (
  document: TextDocument,
  { severity, code, message, hint, span, place }: Problem & Partial<Diagnostic>,
): EditorDiagnostic => ({
  range: rangeOf(document, span),
  severity: severity ? SEVERITIES[severity] : DiagnosticSeverity.Information,
  code,
  source: "ninefold",
  message: [describeFault({ message, place }), hint].filter(Boolean).join("\n"),
});
