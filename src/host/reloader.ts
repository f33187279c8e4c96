import type { OnFile } from "../adapters/files/folder.ts";
import { renderDiagnostic } from "../compiler/render.ts";
import { DatabaseUnusable, type Log } from "../engine/context/ports.ts";
import { asRefusal } from "../engine/context/refusal.ts";
import { requireCurrentModel, StaleInstance } from "../engine/storage/current-model.ts";
import { readMeta } from "../engine/storage/meta.ts";
import type { Server } from "../http/server.ts";
import type { Components } from "../model/component.ts";
import type { Model } from "../model/model.ts";
import { isFor, type MigrationOptions } from "../schema/migration/migrate.ts";
import type { Site } from "../service/site.ts";
import { CommandFailure } from "./failure.ts";
import type { Instance, Instances } from "./instance.ts";
import { compileFile, compileSpecification } from "./specification.ts";
import { printDiagnostics, readSpecification, unstartedFunctions } from "./specification-file.ts";
import { Watcher } from "./watcher.ts";

interface Parts {
  readonly path: string;
  readonly publicUrl: string;
  readonly server: Server;
  readonly instances: Instances;
  readonly instance: Instance;
  readonly log: Log;
  readonly hasEditor: boolean;
}

/** Serves the file as it is now, or else says why not in the site's `diagnostics`. */
export type Reload = (allowLoss?: MigrationOptions["allowLoss"]) => Promise<void>;

const MIGRATED_ELSEWHERE =
  "The stored data was migrated to another version of the specification, which is the one being served. " +
  "Save the file to go back to what it says.";

const MIGRATION_POLL_MS = 1000;

/** `--watch`: serves each saved version that works, and otherwise the last that did, with what is wrong. */
export class Reloader {
  readonly #parts: Parts;
  readonly #watcher: Watcher;
  /** The files that more than components need. A change to one of them takes a new instance. */
  readonly #programFiles = new Set<string>();
  #hasProgramChanged = false;
  #components: Components | undefined;
  #instance: Instance;
  #seen: string | undefined;
  #site: Site;
  readonly #migrationPoll: NodeJS.Timeout;
  /** Of the last version of the data that could not be followed. */
  #unfollowed: string | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#instance = parts.instance;
    this.#seen = parts.instance.site.app.model.source;
    this.#watcher = new Watcher((changed) => {
      if (changed !== parts.path) this.#seen = undefined;
      this.#hasProgramChanged ||= this.#programFiles.has(changed);
      return this.#reload().catch((error) => this.#report(error));
    });
    this.#site = this.#replaceSite([]);
    // Timers and open browsers follow a migration even while no request comes.
    this.#migrationPoll = setInterval(() => void this.#catchUp(), MIGRATION_POLL_MS).unref();
    // Only the compiler knows which files a specification needs.
    compileFile(this.#seen, parts.path, this.#follow);
    this.#watcher.add(parts.path);
    this.#watcher.notice(parts.path);
  }

  get path(): string {
    return this.#parts.path;
  }

  /** What is being served. */
  get site(): Site {
    return this.#site;
  }

  /** Runs `work` between two reloads. It may change the file, and `reload` then serves that at once. */
  alone<Result>(work: (reload: Reload) => Promise<Result>): Promise<Result> {
    return this.#watcher.inTurn(() =>
      work((allowLoss) => {
        this.#seen = undefined;
        return this.#reload(allowLoss).catch((error) => this.#report(error));
      }),
    );
  }

  /** Gives the instance that is still at work. */
  async stop(): Promise<Instance> {
    clearInterval(this.#migrationPoll);
    await this.#watcher.stop();
    return this.#instance;
  }

  readonly #follow: OnFile = (file, forComponent) => {
    this.#watcher.add(file);
    if (!forComponent) this.#programFiles.add(file);
  };

  readonly #catchUp = async (): Promise<void> => {
    if (!(await this.#isStale())) return;
    await this.#watcher.inTurn(() => this.#followMigration().catch((error) => this.#report(error))).catch(() => {});
  };

  #isStale(): Promise<boolean> {
    return requireCurrentModel(this.#instance.site.app).then(
      () => false,
      (error) => error instanceof StaleInstance,
    );
  }

  /** Another process has migrated the data. To migrate it back unasked would set two servers against each other. */
  async #followMigration(): Promise<void> {
    const { path } = this.#parts;
    if (!(await this.#isStale())) return;
    const meta = await readMeta(this.#instance.site.app.database);
    if (meta.get("generation") === this.#unfollowed) return;
    this.#unfollowed = meta.get("generation");
    const saved = await readSpecification(path).catch(() => "");
    for (const source of [saved, meta.get("source") ?? ""]) {
      const compilation = compileFile(source, path, this.#follow);
      if (!compilation.ok || !isFor(meta, compilation.model)) continue;
      await unstartedFunctions(compilation.model);
      this.#seen = source;
      return this.#start(compilation.model, source === saved ? [] : [MIGRATED_ELSEWHERE]);
    }
    throw new CommandFailure(
      "The stored data was migrated to a version that cannot run here. Save the file to go back.",
    );
  }

  async #reload(allowLoss?: MigrationOptions["allowLoss"]): Promise<void> {
    const { path } = this.#parts;
    const source = await readSpecification(path);
    // Some editors empty the file before they write it.
    if (source === this.#seen || source === "") return;
    this.#seen = source;

    const compiled = compileSpecification(source, path, this.#follow);
    const { specification } = compiled;
    const diagnostics = [
      ...compiled.diagnostics,
      ...(specification ? await unstartedFunctions(specification.model) : []),
    ];
    printDiagnostics(process.stderr, diagnostics, source, path);
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    if (!specification || errors.length > 0)
      return this.#serve(errors.map((error) => renderDiagnostic(error, source, path)));
    // A demo keeps what was typed into it while its author works on a component.
    if (source === this.#instance.site.app.model.source && !this.#hasProgramChanged && !(await this.#isStale())) {
      this.#components = specification.model.components;
      return this.#serve([]);
    }
    await this.#start(specification.model, [], allowLoss);
  }

  async #start(model: Model, diagnostics: readonly string[], allowLoss?: MigrationOptions["allowLoss"]): Promise<void> {
    const previous = this.#instance;
    await this.#parts.server.betweenWrites(async () => {
      this.#instance = await this.#parts.instances.start(model, previous, allowLoss);
      this.#hasProgramChanged = false;
      this.#components = undefined;
      this.#serve(diagnostics);
    });
    this.#instance.sendCalls(this.#parts.publicUrl);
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
    const { path } = this.#parts;
    this.#site = this.#replaceSite(diagnostics);
    process.stderr.write(diagnostics.length === 0 ? `Reloaded ${path}.\n` : "Still serving the last good version.\n");
  }

  #replaceSite(diagnostics: readonly string[]): Site {
    const { server, hasEditor } = this.#parts;
    const { site: own } = this.#instance;
    const site = { ...own, diagnostics, components: this.#components, hasEditor, catchUp: this.#catchUp };
    server.replace(site);
    return site;
  }
}
