import { InvalidValue } from "../../expr/value.ts";
import type { Lock, SqlValue, Transaction } from "../../runtime/ports.ts";
import { transactionEnded } from "../statement.ts";
import { Conflict } from "./errors.ts";
import type { Ids } from "./ids.ts";
import { type LockSet, trying } from "./locks.ts";
import type { Session } from "./pool.ts";

/** Abandons an attempt: a lock that it needs is taken, and waiting for it now could deadlock. */
export class LockTaken extends Error {}

/**
 * Abandons an attempt: the work caught an `InvalidValue` and went on. PostgreSQL allows that only under a savepoint,
 * which is too dear to set before every statement of every transaction.
 */
export class SavepointsNeeded extends Error {}

export const asksForRestart = (error: unknown): boolean =>
  error instanceof LockTaken || error instanceof SavepointsNeeded || error instanceof Conflict;

/** One run of a transaction's work, between `BEGIN` and its end. */
export class Attempt implements Transaction {
  /** By entity. */
  readonly idsDrawn = new Map<string, number[]>();
  readonly #session: Session;
  readonly #locks: LockSet;
  readonly #ids: Ids;
  readonly #savepoints: boolean;
  #last: Promise<unknown> = Promise.resolve();
  #ended = false;
  /** Why the attempt cannot go on, whatever the work makes of the exception. */
  #spoiled: unknown;

  constructor(session: Session, locks: LockSet, ids: Ids, savepoints: boolean) {
    this.#session = session;
    this.#locks = locks;
    this.#ids = ids;
    this.#savepoints = savepoints;
  }

  query(text: string, parameters?: readonly SqlValue[]): Promise<SqlValue[][]> {
    const run = () => this.#session.query(text, parameters);
    return this.#inTurn(this.#savepoints ? () => this.#underSavepoint(run) : run);
  }

  readonly lock = (locks: readonly Lock[] | "everything"): Promise<void> =>
    this.#inTurn(async () => {
      const missing = this.#locks.add(locks);
      if (missing.length === 0) return;
      const [[allFree] = []] = await this.#session.script(trying(missing));
      if (allFree !== true) throw new LockTaken();
    });

  async nextId(entity: string): Promise<number> {
    const id = await this.#ids.next(this, entity);
    const drawn = this.idsDrawn.get(entity) ?? [];
    drawn.push(id);
    this.idsDrawn.set(entity, drawn);
    return id;
  }

  /** Resolves, with no statement still running, only if the transaction is fit to commit. */
  async run<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    try {
      const result = await work(this);
      await this.#inTurn(async () => {});
      return result;
    } catch (error) {
      // The work may have replaced the exception that was meant to restart it.
      throw asksForRestart(this.#spoiled) ? this.#spoiled : error;
    } finally {
      this.#ended = true;
      await this.#last;
    }
  }

  /** The work may ask for several things at once, but a connection does one at a time. */
  #inTurn<Result>(step: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(async () => {
      if (this.#ended) throw transactionEnded();
      if (this.#spoiled instanceof InvalidValue) this.#spoiled = new SavepointsNeeded();
      if (this.#spoiled !== undefined) throw this.#spoiled;
      try {
        return await step();
      } catch (error) {
        if (!(this.#savepoints && error instanceof InvalidValue)) this.#spoiled = error;
        throw error;
      }
    });
    this.#last = result.catch(() => {});
    return result;
  }

  async #underSavepoint(run: () => Promise<SqlValue[][]>): Promise<SqlValue[][]> {
    await this.#session.script("SAVEPOINT statement");
    try {
      const rows = await run();
      await this.#session.script("RELEASE statement");
      return rows;
    } catch (error) {
      if (error instanceof InvalidValue) await this.#session.script("ROLLBACK TO statement", "RELEASE statement");
      throw error;
    }
  }
}
