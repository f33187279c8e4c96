import { type Lock, QueryTimeout, type Transaction } from "../../runtime/ports.ts";
import { type Limits, lockedTooLong, overloaded } from "../limits.ts";
import { Attempt, asksForRestart, SavepointsNeeded } from "./attempt.ts";
import { ConnectionLost } from "./errors.ts";
import { Gathering } from "./gathering.ts";
import { Group, type Member } from "./group.ts";
import { Ids } from "./ids.ts";
import { LockSet, lockNumber, waitForLocks } from "./locks.ts";
import { commit } from "./outcome.ts";
import type { Pool } from "./pool.ts";
import type { Session } from "./session.ts";
import { Turns } from "./turns.ts";

/** Work that keeps finding new locks taken is then run with the whole application to itself. */
const ATTEMPTS_BEFORE_EVERYTHING = 5;
const MAX_ATTEMPTS = 8;

type Work<Result> = (transaction: Transaction) => Promise<Result>;

interface Write<Result> {
  readonly work: Work<Result>;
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
  readonly #gathering: Gathering<Member>;
  readonly #maxWaiting: number;
  readonly #underWay = new Set<Promise<unknown>>();

  constructor(pool: Pool, schema: string, limits: Limits) {
    this.#pool = pool;
    this.#schema = schema;
    this.#applicationLock = lockNumber(schema, null);
    this.#turns = new Turns(limits.maxWaiting);
    this.#maxWaiting = limits.maxWaiting;
    this.#gathering = new Gathering((members) => new Group(members, pool, this.#ids).run(this.#applicationLock));
  }

  write<Result>(work: Work<Result>, known: readonly Lock[] | "everything" = [], joinable = false): Promise<Result> {
    const locks = new LockSet(this.#schema, this.#applicationLock);
    locks.add(known);
    const write = { work, locks, lengthy: known === "everything", savepoints: false };
    const joins = joinable && !locks.isEverything && !this.#turns.anyTaken(locks.exclusiveNumbers());
    return joins ? this.#inGroup(write) : this.#alone(write);
  }

  /** Resolves when the writes that have joined a group are answered. */
  async finish(): Promise<void> {
    await Promise.allSettled(this.#underWay);
  }

  #inGroup<Result>(write: Write<Result>): Promise<Result> {
    if (this.#underWay.size >= this.#maxWaiting) return Promise.reject(overloaded());
    const answer = new Promise<Result>((resolve, fail) => {
      const run = (transaction: Transaction): Promise<() => void> =>
        write.work(transaction).then((result) => () => resolve(result));
      const runAlone = (reason: unknown): void => {
        write.savepoints = reason instanceof SavepointsNeeded;
        resolve(this.#alone(write));
      };
      this.#gathering.add({ run, locks: write.locks, fail, runAlone });
    });
    this.#underWay.add(answer);
    return answer.finally(() => this.#underWay.delete(answer));
  }

  async #alone<Result>(write: Write<Result>): Promise<Result> {
    for (let attempts = 1; ; attempts++) {
      try {
        return await this.#turns.during(write.locks.exclusiveNumbers(), () => this.#attempt(write));
      } catch (error) {
        if (!asksForRestart(error) || attempts === MAX_ATTEMPTS) throw error;
        if (error instanceof SavepointsNeeded) write.savepoints = true;
        if (attempts === ATTEMPTS_BEFORE_EVERYTHING) write.locks.add("everything");
      }
    }
  }

  async #attempt<Result>({ work, locks, lengthy, savepoints }: Write<Result>): Promise<Result> {
    const session = await this.#pool.session();
    if (lengthy) session.waitIndefinitely();
    const attempt = new Attempt(session, { locks, ids: this.#ids, savepoints });
    let done: { transactionId: string; result: Result };
    try {
      done = { transactionId: await begin(session, locks), result: await attempt.run(work) };
    } catch (error) {
      await session.rollBack();
      session.release();
      if (!(error instanceof ConnectionLost)) attempt.giveIdsBack();
      throw error;
    }
    await commit(session, done.transactionId, this.#pool);
    return done.result;
  }
}

/** Returns the transaction's id. */
async function begin(session: Session, locks: LockSet): Promise<string> {
  try {
    const [, , [[transactionId] = []]] = await Promise.all([
      session.query("BEGIN ISOLATION LEVEL READ COMMITTED"),
      waitForLocks(session, locks.inOrder()),
      session.query("SELECT pg_current_xact_id()"),
    ]);
    return String(transactionId);
  } catch (error) {
    throw error instanceof QueryTimeout ? lockedTooLong() : error;
  }
}
