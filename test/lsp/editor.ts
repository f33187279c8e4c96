import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import {
  type CodeAction,
  type CompletionItem,
  createMessageConnection,
  type Hover,
  type Location,
  type MessageConnection,
  type PublishDiagnosticsParams,
  StreamMessageReader,
  StreamMessageWriter,
  type TextEdit,
  type WorkspaceEdit,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** Stands for the cursor in a document's text. */
export const CURSOR = "‸";

const ASKED = "file:///asked.md";

const edited = (text: string, edits: TextEdit[] = []): string =>
  TextDocument.applyEdits(TextDocument.create(ASKED, "markdown", 0, text), edits);

/** An editor's side of the protocol, joined to the built `ninefold lsp`. */
export class Editor {
  readonly published: PublishDiagnosticsParams[] = [];
  readonly shown: string[] = [];
  readonly #server = spawn(process.execPath, [CLI, "lsp", "--stdio"], { stdio: ["pipe", "pipe", "inherit"] });
  readonly #ended = new Promise<number | null>((resolve) => this.#server.once("exit", resolve));
  readonly #versions = new Map<string, number>();
  readonly #connection: MessageConnection = createMessageConnection(
    new StreamMessageReader(this.#server.stdout),
    new StreamMessageWriter(this.#server.stdin),
  );

  async start(): Promise<void> {
    this.#connection.onNotification("textDocument/publishDiagnostics", (params) => void this.published.push(params));
    this.#connection.onNotification("window/showMessage", ({ message }) => void this.shown.push(message));
    this.#connection.listen();
    await this.#connection.sendRequest("initialize", { processId: process.pid, rootUri: null, capabilities: {} });
    await this.#connection.sendNotification("initialized", {});
  }

  /** Gives the server's exit status. */
  async stop(): Promise<number | null> {
    await this.#connection.sendRequest("shutdown");
    await this.#connection.sendNotification("exit");
    return this.#ended.finally(() => this.#connection.dispose());
  }

  /** Opens or changes a document, and gives its new version. */
  async write(uri: string, text: string): Promise<number> {
    const version = (this.#versions.get(uri) ?? 0) + 1;
    this.#versions.set(uri, version);
    await (version === 1
      ? this.#connection.sendNotification("textDocument/didOpen", {
          textDocument: { uri, version, text, languageId: "markdown" },
        })
      : this.#connection.sendNotification("textDocument/didChange", {
          textDocument: { uri, version },
          contentChanges: [{ text }],
        }));
    return version;
  }

  close(uri: string): Promise<void> {
    this.#versions.delete(uri);
    return this.#connection.sendNotification("textDocument/didClose", { textDocument: { uri } });
  }

  save(uri: string): Promise<void> {
    return this.#connection.sendNotification("textDocument/didSave", { textDocument: { uri } });
  }

  async format(text: string): Promise<string> {
    await this.write(ASKED, text);
    const params = { textDocument: { uri: ASKED }, options: { tabSize: 2, insertSpaces: true } };
    return edited(text, await this.#connection.sendRequest("textDocument/formatting", params));
  }

  async rename(marked: string, newName: string, uri = ASKED): Promise<string> {
    const { changes } = await this.#ask<WorkspaceEdit>("rename", marked, { newName }, uri);
    return edited(marked.replace(CURSOR, ""), changes?.[uri]);
  }

  /** By title, the text that each quick fix leaves. */
  async fixes(uri: string, text: string): Promise<Map<string, string>> {
    await this.write(uri, text);
    const range = { start: { line: 0, character: 0 }, end: { line: text.length, character: 0 } };
    const params = { textDocument: { uri }, range, context: { diagnostics: [] } };
    const actions: CodeAction[] = await this.#connection.sendRequest("textDocument/codeAction", params);
    return new Map(actions.map(({ title, edit }) => [title, edited(text, edit?.changes?.[uri])]));
  }

  prepareRename = (marked: string) => this.#ask<unknown>("prepareRename", marked);
  completion = (marked: string) => this.#ask<CompletionItem[]>("completion", marked);
  hover = (marked: string) => this.#ask<Hover | null>("hover", marked);
  definition = (marked: string) => this.#ask<Location | null>("definition", marked);

  async #ask<Answer>(method: string, marked: string, more = {}, uri = ASKED): Promise<Answer> {
    const text = marked.replace(CURSOR, "");
    await this.write(uri, text);
    const position = TextDocument.create(uri, "markdown", 0, text).positionAt(marked.indexOf(CURSOR));
    return this.#connection.sendRequest(`textDocument/${method}`, { textDocument: { uri }, position, ...more });
  }
}
