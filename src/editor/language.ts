import { PassThrough } from "node:stream";
import { pathToFileURL } from "node:url";
import {
  createConnection,
  createProtocolConnection,
  type Diagnostic,
  type ProtocolConnection,
  type PublishDiagnosticsParams,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-languageserver/node";
import { outlineOf } from "../authoring/outline.ts";
import { headingOf, SECTIONS } from "../compiler/markdown/layouts.ts";
import type { Log } from "../engine/context/ports.ts";
import { ThreadedChecker } from "../lsp/node/checker.ts";
import { folderFor } from "../lsp/node/folder.ts";
import { type Checker, serve } from "../lsp/server.ts";
import type { PromiseView } from "../protocol/editor.ts";

/** A value that is yet to come, or that will not. */
class Awaited<Value> {
  settle: (value: Value | null) => void = () => undefined;
  readonly promise = new Promise<Value | null>((resolve) => {
    this.settle = resolve;
  });
}

/** One text of the document. What is asked about it is `null` once another has taken its place. */
interface Version {
  readonly number: number;
  readonly text: string;
  readonly compiled: Awaited<Diagnostic[]>;
  readonly checked: Awaited<{ diagnostics: Diagnostic[]; promises: readonly PromiseView[] }>;
  promises?: readonly PromiseView[];
}

/**
 * A client of the language server, which runs in this process because it reads the files beside the specification.
 * Each question comes with the whole text, so the page has no session to lose.
 */
export class LanguageClient {
  readonly #uri: string;
  readonly #client: ProtocolConnection;
  readonly #checker: ThreadedChecker;
  readonly #served: () => string;
  /** What was being served when the document was opened. The server tells a rename by comparing with it. */
  #opened: string | undefined;
  #version: Version | undefined;

  constructor(path: string, served: () => string, log: Log) {
    this.#uri = pathToFileURL(path).href;
    this.#served = served;
    this.#checker = new ThreadedChecker((error) => {
      log.error({ err: error }, "The checker failed");
      this.#version?.checked.settle(null);
    });
    const checker: Checker = {
      forget: (uri) => this.#checker.forget(uri),
      check: (uri, source, deliver) =>
        this.#checker.check(uri, source, (findings, promises) => {
          if (this.#version?.text === source) this.#version.promises = promises;
          deliver(findings);
        }),
    };
    const [up, down] = [new PassThrough(), new PassThrough()];
    serve(createConnection(new StreamMessageReader(up), new StreamMessageWriter(down)), checker, folderFor);
    this.#client = createProtocolConnection(new StreamMessageReader(down), new StreamMessageWriter(up));
    this.#client.onNotification("textDocument/publishDiagnostics", (published: PublishDiagnosticsParams) =>
      this.#receive(published),
    );
    this.#client.listen();
  }

  async start(): Promise<void> {
    const codeAction = { codeActionLiteralSupport: { codeActionKind: { valueSet: ["quickfix"] } } };
    const capabilities = { textDocument: { codeAction } };
    await this.#client.sendRequest("initialize", { processId: null, rootUri: null, capabilities });
  }

  /** The compiler's, which come at once. */
  diagnostics(text: string): Version["compiled"]["promise"] {
    return this.#show(text).compiled.promise;
  }

  /** With the solver's too. */
  check(text: string): Version["checked"]["promise"] {
    return this.#show(text).checked.promise;
  }

  request(text: string, method: `textDocument/${string}`, params: object): Promise<unknown> {
    this.#show(text);
    return this.#client.sendRequest(method, { ...params, textDocument: { uri: this.#uri } });
  }

  close(): Promise<void> {
    this.#retire();
    this.#client.dispose();
    return this.#checker.stop();
  }

  #show(text: string): Version {
    const [uri, served] = [this.#uri, this.#served()];
    if (this.#version?.text === text && this.#opened === served) return this.#version;
    this.#retire();
    const number = (this.#version?.number ?? 0) + 2;
    if (this.#opened !== served) {
      if (this.#opened !== undefined) this.#notify("didClose", { textDocument: { uri } });
      this.#notify("didOpen", {
        textDocument: { uri, languageId: "markdown", version: number - 1, text: recognisable(served) },
      });
      this.#opened = served;
    }
    this.#notify("didChange", { textDocument: { uri, version: number }, contentChanges: [{ text }] });
    this.#version = { number, text, compiled: new Awaited(), checked: new Awaited() };
    return this.#version;
  }

  #notify(method: string, params: object): void {
    void this.#client.sendNotification(`textDocument/${method}`, params);
  }

  #receive({ version: number, diagnostics }: PublishDiagnosticsParams): void {
    const version = this.#version;
    if (version === undefined || version.number !== number) return;
    version.compiled.settle(diagnostics);
    if (version.promises) version.checked.settle({ diagnostics, promises: version.promises });
  }

  #retire(): void {
    this.#version?.compiled.settle(null);
    this.#version?.checked.settle(null);
  }
}

/** The server passes over Markdown until it has once looked like a specification. An empty section changes nothing. */
function recognisable(text: string): string {
  const hasEntities = outlineOf(text).sections.some(({ name, heading }) => name === "entities" && heading);
  return hasEntities ? text : `${text}\n\n${headingOf(SECTIONS.entities)}\n`;
}
