import { DatabaseBusy, type Lock, QueryTimeout, type Transaction } from "../../runtime/ports.ts";
import { type Limits, lockedTooLong } from "../limits.ts";
import { Attempt, asksForRestart, SavepointsNeeded } from "./attempt.ts";
import { brokeConstraint, ConnectionLost } from "./errors.ts";
import { Ids } from "./ids.ts";
import { LockSet, lockNumber, waitingFor } from "./locks.ts";
import { outcomeOf } from "./outcome.ts";
import type { Pool, Session } from "./pool.ts";
import { Turns } from "./turns.ts";

/** Work that keeps finding new locks taken is then run with the whole application to itself. */
const ATTEMPTS_BEFORE_EVERYTHING = 5;
const MAX_ATTEMPTS = 8;

interface Write<Result> {
  readonly work: (transaction: Transaction) => Promise<Result>;
  readonly locks: LockSet;
  /** It asked for everything from the start, as set-up does, and may take long. */
  readonly lengthy: boolean;
  savepoints: boolean;
}

/**
 * Runs transactions under advisory locks. A transaction waits for locks only at its start, and in a fixed order.
 * Later ones are only tried: if one is taken, the work starts again and waits for that one too.
 */
export class Writer {
  readonly #pool: Pool;
  readonly #schema: string;
  readonly #applicationLock: bigint;
  readonly #turns: Turns;
  readonly #ids = new Ids();

  constructor(pool: Pool, schema: string, limits: Limits) {
    this.#pool = pool;
    this.#schema = schema;
    this.#applicationLock = lockNumber(schema, null);
    this.#turns = new Turns(limits.maxWaiting);
  }

  async write<Result>(work: Write<Result>["work"], known: readonly Lock[] | "everything" = []): Promise<Result> {
    const locks = new LockSet(this.#schema, this.#applicationLock);
    locks.add(known);
    const write = { work, locks, lengthy: known === "everything", savepoints: false };
    for (let attempts = 1; ; attempts++) {
      const exclusive = locks.inOrder().flatMap((lock) => (lock.exclusive ? [lock.number] : []));
      try {
        return await this.#turns.during(exclusive, () => this.#attempt(write));
      } catch (error) {
        if (!(asksForRestart(error) || brokeConstraint(error)) || attempts === MAX_ATTEMPTS) throw error;
        if (error instanceof SavepointsNeeded) write.savepoints = true;
        if (attempts === ATTEMPTS_BEFORE_EVERYTHING) locks.add("everything");
      }
    }
  }

  async #attempt<Result>({ work, locks, lengthy, savepoints }: Write<Result>): Promise<Result> {
    const session = await this.#pool.session();
    if (lengthy) session.waitIndefinitely();
    const attempt = new Attempt(session, locks, this.#ids, savepoints);
    let done: { transactionId: string; result: Result } | undefined;
    try {
      done = { transactionId: await begin(session, locks), result: await attempt.run(work) };
      await session.script("COMMIT");
      return done.result;
    } catch (error) {
      await session.rollBack();
      if (!(error instanceof ConnectionLost)) {
        for (const [entity, ids] of attempt.idsDrawn) this.#ids.giveBack(entity, ids);
      }
      if (!(error instanceof ConnectionLost) || done === undefined) throw error;
    } finally {
      session.release();
    }
    await this.#requireCommitted(done.transactionId);
    return done.result;
  }

  /** The connection broke during the commit, which may have happened all the same. */
  async #requireCommitted(transactionId: string): Promise<void> {
    const outcome = await outcomeOf(this.#pool, transactionId);
    if (outcome === "committed") return;
    throw new DatabaseBusy(
      outcome === "aborted"
        ? "The connection to the database broke. Nothing was stored; try again."
        : "The connection to the database broke while the write was being stored, so it may or may not have been. " +
            "Look before you repeat it, or repeat it with the same Idempotency-Key.",
    );
  }
}

/** Returns the transaction's id. */
async function begin(session: Session, locks: LockSet): Promise<string> {
  try {
    const [[transactionId] = []] = await session.script(
      "BEGIN ISOLATION LEVEL READ COMMITTED",
      waitingFor(locks.inOrder()),
      "SELECT pg_current_xact_id()",
    );
    return String(transactionId);
  } catch (error) {
    throw error instanceof QueryTimeout ? lockedTooLong() : error;
  }
}
