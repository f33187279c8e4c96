import { LIMITS } from "../model/limits.ts";

/** An upload may take minutes to arrive, and must not hold up every other write for that long. */
const PATIENCE_MS = LIMITS.queryMs;

/**
 * Keeps writes apart from a change of version. A write that a migration overtakes is refused, and unlike a read it
 * cannot simply be made again: its body has been used, and not every write stores in one transaction.
 */
export class WriteGate {
  readonly #underWay = new Set<Promise<unknown>>();
  #closed: Promise<unknown> | undefined;

  async pass<Result>(write: () => Promise<Result>): Promise<Result> {
    while (this.#closed) await this.#closed;
    const result = write();
    this.#underWay.add(result);
    return result.finally(() => this.#underWay.delete(result));
  }

  /** Runs `change` after the writes that are under way, and before those that come meanwhile. One at a time. */
  async closeFor(change: () => Promise<void>): Promise<void> {
    const changed = this.#drained().then(change);
    this.#closed = Promise.allSettled([changed]).then(() => {
      this.#closed = undefined;
    });
    await this.#closed;
    return changed;
  }

  #drained(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, PATIENCE_MS);
      void Promise.allSettled(this.#underWay).then(() => {
        clearTimeout(timer);
        resolve();
      });
    });
  }
}
