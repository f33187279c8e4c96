import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import {
  type CompletionItem,
  createMessageConnection,
  type Hover,
  type Location,
  type MessageConnection,
  type PublishDiagnosticsParams,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** Stands for the cursor in a document's text. */
export const CURSOR = "‸";

/** An editor's side of the protocol, joined to the built `ninefold lsp`. */
export class Editor {
  readonly published: PublishDiagnosticsParams[] = [];
  readonly #server = spawn(process.execPath, [CLI, "lsp", "--stdio"], { stdio: ["pipe", "pipe", "inherit"] });
  readonly #ended = new Promise<number | null>((resolve) => this.#server.once("exit", resolve));
  readonly #versions = new Map<string, number>();
  readonly #connection: MessageConnection = createMessageConnection(
    new StreamMessageReader(this.#server.stdout),
    new StreamMessageWriter(this.#server.stdin),
  );

  async start(): Promise<void> {
    this.#connection.onNotification("textDocument/publishDiagnostics", (params) => void this.published.push(params));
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
    return this.#connection.sendNotification("textDocument/didClose", { textDocument: { uri } });
  }

  completion = (marked: string) => this.#ask<CompletionItem[]>("completion", marked);
  hover = (marked: string) => this.#ask<Hover | null>("hover", marked);
  definition = (marked: string) => this.#ask<Location | null>("definition", marked);

  async #ask<Answer>(method: string, marked: string): Promise<Answer> {
    const [uri, text] = ["file:///asked.md", marked.replace(CURSOR, "")];
    await this.write(uri, text);
    const position = TextDocument.create(uri, "markdown", 0, text).positionAt(marked.indexOf(CURSOR));
    return this.#connection.sendRequest(`textDocument/${method}`, { textDocument: { uri }, position });
  }
}
