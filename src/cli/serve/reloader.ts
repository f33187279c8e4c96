import { compile } from "../../compiler/compile.ts";
import { renderDiagnostic } from "../../compiler/render.ts";
import type { Server } from "../../http/server.ts";
import { DatabaseUnusable, type Log } from "../../runtime/ports.ts";
import { asRefusal } from "../../runtime/refusal.ts";
import { CommandFailure } from "../failure.ts";
import { printDiagnostics, readSpecification } from "../specification-file.ts";
import type { Edition, Editions } from "./edition.ts";
import { watchPath } from "./watch.ts";

interface Parts {
  readonly path: string;
  readonly publicUrl: string;
  readonly server: Server;
  readonly editions: Editions;
  readonly edition: Edition;
  readonly log: Log;
}

/** `--watch`: serves each saved version that works, and otherwise the last that did, with what is wrong. */
export class Reloader {
  readonly #parts: Parts;
  readonly #watcher: { stop(): Promise<void> };
  #edition: Edition;
  #seen: string | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#edition = parts.edition;
    this.#seen = parts.edition.site.app.model.source;
    this.#watcher = watchPath(parts.path, () => this.#reload().catch((error) => this.#report(error)));
  }

  /** Gives the edition that is still at work. */
  async stop(): Promise<Edition> {
    await this.#watcher.stop();
    return this.#edition;
  }

  async #reload(): Promise<void> {
    const { path, editions } = this.#parts;
    const source = await readSpecification(path);
    // Some editors empty the file before they write it.
    if (source === this.#seen || source === "") return;
    this.#seen = source;

    const compilation = compile(source);
    printDiagnostics(process.stderr, compilation.diagnostics, source, path);
    if (!compilation.ok) {
      const errors = compilation.diagnostics.filter(({ severity }) => severity === "error");
      return this.#serve(errors.map((error) => renderDiagnostic(error, source, path, { colour: false })));
    }
    const previous = this.#edition;
    this.#edition = await editions.start(compilation.model, previous);
    this.#serve([]);
    this.#edition.sendCalls(this.#parts.publicUrl);
    await previous.stop();
  }

  #report(error: unknown): void {
    const mendable = error instanceof CommandFailure || error instanceof DatabaseUnusable ? error : asRefusal(error);
    if (mendable) process.stderr.write(`${mendable.message}\n`);
    else this.#parts.log.error({ err: error }, "Could not reload");
    // The cause may lie outside the text, so saving the same text tries again.
    this.#seen = undefined;
    this.#serve([mendable?.message ?? "Ninefold failed while loading this version. Its log has the cause."]);
  }

  #serve(diagnostics: readonly string[]): void {
    const { path, server } = this.#parts;
    server.replace({ ...this.#edition.site, diagnostics });
    process.stderr.write(diagnostics.length === 0 ? `Reloaded ${path}.\n` : "Still serving the last good version.\n");
  }
}
