import { InvalidValue } from "../../expr/value.ts";
import { type Lock, recordLock, type SqlValue, type Transaction } from "../../runtime/ports.ts";
import { isSelect, transactionEnded } from "../statement.ts";
import { brokeConstraint, Conflict } from "./errors.ts";
import type { Ids } from "./ids.ts";
import { type LockSet, type NumberedLock, tryLocks } from "./locks.ts";
import type { Session } from "./session.ts";

/** Abandons an attempt: a lock that it needs is taken, and waiting for it now could deadlock. */
export class LockTaken extends Error {}

/**
 * Abandons an attempt: the work caught an `InvalidValue` and went on. PostgreSQL allows that only under a savepoint,
 * which is too dear to set before every statement of every transaction.
 */
export class SavepointsNeeded extends Error {}

export const asksForRestart = (error: unknown): boolean =>
  error instanceof LockTaken ||
  error instanceof SavepointsNeeded ||
  error instanceof Conflict ||
  brokeConstraint(error);

/** Bounds the memory and the time of one round trip. */
const MOST_UNANSWERED = 32;

export interface Terms {
  readonly locks: LockSet;
  readonly ids: Ids;
  readonly savepoints?: boolean;
  /** For work that shares its transaction with other work, from which the server's locks cannot keep it. */
  readonly claim?: (locks: readonly NumberedLock[]) => boolean;
}

/** One run of a transaction's work, between `BEGIN` and its end. */
export class Attempt implements Transaction {
  /** It may have changed something. */
  wrote = false;
  /** One of its statements failed, after which the server takes no more in this transaction. */
  failedOnServer = false;
  readonly #session: Session;
  readonly #terms: Terms;
  /** By entity. */
  readonly #idsDrawn = new Map<string, number[]>();
  /** Settles when all that has been asked so far is answered. */
  #last: Promise<unknown> = Promise.resolve();
  #unanswered = 0;
  #locking = 0;
  #ended = false;
  /** Why the attempt cannot go on, whatever the work makes of the exception. */
  #spoiled: unknown;

  constructor(session: Session, terms: Terms) {
    this.#session = session;
    this.#terms = terms;
  }

  query(text: string, parameters?: readonly SqlValue[]): Promise<SqlValue[][]> {
    const writes = !isSelect(text);
    const run = (): Promise<SqlValue[][]> => {
      this.wrote ||= writes;
      return this.#session.query(text, parameters);
    };
    if (this.#terms.savepoints) return this.#inTurn(() => this.#underSavepoint(run));
    // A read that a failed lock overtakes is only wasted, but a write could wait for the lock's holder.
    return writes && this.#locking > 0 ? this.#inTurn(run) : this.#atOnce(run);
  }

  readonly send = async (text: string, parameters: readonly SqlValue[]): Promise<void> => {
    const waits = this.#terms.savepoints || this.#locking > 0 || this.#unanswered >= MOST_UNANSWERED;
    const answer = this.query(text, parameters);
    if (waits || this.#ended || this.#spoiled !== undefined) await answer;
  };

  readonly lock = async (locks: readonly Lock[] | "everything"): Promise<void> => {
    const missing = this.#terms.locks.add(locks);
    if (missing.length > 0) await this.take(missing);
  };

  readonly keepApart = (): void => {
    if (this.#terms.claim !== undefined) this.#restart();
  };

  take(locks: readonly NumberedLock[]): Promise<void> {
    const take = async (): Promise<void> => {
      if (this.#terms.claim?.(locks) === false || !(await tryLocks(this.#session, locks))) throw new LockTaken();
    };
    this.#locking++;
    const taken = this.#terms.savepoints ? this.#inTurn(take) : this.#atOnce(take);
    const settle = (): void => void this.#locking--;
    taken.then(settle, settle);
    return taken;
  }

  async nextId(entity: string): Promise<number> {
    const id = await this.#terms.ids.next(this, entity);
    const drawn = this.#idsDrawn.get(entity) ?? [];
    drawn.push(id);
    this.#idsDrawn.set(entity, drawn);
    // The server hides a new record from other transactions, but not from work that shares this one.
    const { claim, locks } = this.#terms;
    if (claim?.([locks.numbered(recordLock(entity, id, true))]) === false) this.#restart();
    return id;
  }

  /** Call it only when nothing of this attempt can have been stored. */
  giveIdsBack(): void {
    for (const [entity, ids] of this.#idsDrawn) this.#terms.ids.giveBack(entity, ids);
    this.#idsDrawn.clear();
  }

  /** Resolves, with no statement still running, only if the transaction is fit to commit. */
  async run<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    let result: Result;
    try {
      result = await work(this);
    } catch (error) {
      await this.#end();
      // The work may have replaced the exception that was meant to restart it, or not have met it yet.
      throw asksForRestart(this.#spoiled) ? this.#spoiled : error;
    }
    await this.#end();
    if (this.#spoiled !== undefined) throw this.#failure();
    return result;
  }

  /** From now on its statements fail, and ask for a restart. */
  abandon(): void {
    this.#spoiled = new LockTaken();
  }

  #restart(): never {
    this.#spoiled ??= new LockTaken();
    throw this.#failure();
  }

  async #end(): Promise<void> {
    while (this.#unanswered > 0) await this.#last;
    this.#ended = true;
  }

  #failure(): unknown {
    if (this.#spoiled instanceof InvalidValue) this.#spoiled = new SavepointsNeeded();
    return this.#spoiled;
  }

  #atOnce<Result>(step: () => Promise<Result>): Promise<Result> {
    return this.#follow(this.#guarded(step));
  }

  #inTurn<Result>(step: () => Promise<Result>): Promise<Result> {
    return this.#follow(this.#last.then(() => this.#guarded(step)));
  }

  #follow<Result>(result: Promise<Result>): Promise<Result> {
    const earlier = this.#last;
    const settle = (): Promise<unknown> => {
      this.#unanswered--;
      return earlier;
    };
    this.#unanswered++;
    this.#last = result.then(settle, settle);
    return result;
  }

  async #guarded<Result>(step: () => Promise<Result>): Promise<Result> {
    if (this.#ended) throw transactionEnded();
    if (this.#spoiled !== undefined) throw this.#failure();
    try {
      return await step();
    } catch (error) {
      this.failedOnServer ||= !(error instanceof LockTaken);
      if (!(this.#terms.savepoints && error instanceof InvalidValue)) this.#spoiled ??= error;
      // Behind one that failed, a statement fails only because the transaction has.
      throw this.#spoiled ?? error;
    }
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
