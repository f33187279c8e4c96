import { unwatchFile, watchFile } from "node:fs";
import { CommandFailure } from "./failure.ts";

const POLL_MS = 200;

/**
 * Calls `reload` after every change to a file, never twice at a time. It polls the paths, since change notifications
 * are lost when an editor replaces the file, and across network and container mounts.
 */
export class Watcher {
  readonly #reload: (changed: string) => Promise<void>;
  readonly #listeners = new Map<string, () => void>();
  #last = Promise.resolve();
  #isStopped = false;

  constructor(reload: (changed: string) => Promise<void>) {
    this.#reload = reload;
  }

  add(path: string): void {
    if (this.#isStopped || this.#listeners.has(path)) return;
    const listener = (): void => this.notice(path);
    this.#listeners.set(path, listener);
    watchFile(path, { interval: POLL_MS }, listener);
  }

  notice(path: string): void {
    this.#last = this.#last.then(() => this.#reload(path));
  }

  /** After the reloads that are due, and before any other. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#isStopped) return Promise.reject(new CommandFailure("The server is stopping."));
    const result = this.#last.then(work);
    this.#last = Promise.allSettled([result]).then(() => undefined);
    return result;
  }

  stop(): Promise<void> {
    this.#isStopped = true;
    for (const [path, listener] of this.#listeners) unwatchFile(path, listener);
    return this.#last;
  }
}
