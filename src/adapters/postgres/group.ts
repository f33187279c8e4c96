import { DatabaseBusy, type Transaction } from "../../runtime/ports.ts";
import { Attempt, asksForRestart } from "./attempt.ts";
import { ConnectionLost } from "./errors.ts";
import type { Ids } from "./ids.ts";
import type { LockSet, NumberedLock } from "./locks.ts";
import { commit } from "./outcome.ts";
import type { Pool } from "./pool.ts";
import type { Session } from "./session.ts";

/** How long one write can hold up the others of its group: by a slow statement, or by going on after them. */
const PATIENCE_MS = 500;

const OPENING = "SELECT pg_advisory_xact_lock_shared($1), pg_current_xact_id()";
const HURRY = `SET LOCAL statement_timeout = ${PATIENCE_MS}`;

/** A write that has not been tried yet. It ends by its answer, by `fail` or by `runAlone`. */
export interface Member {
  /** Resolves to the function that gives the caller the result. */
  readonly run: (transaction: Transaction) => Promise<() => void>;
  readonly locks: LockSet;
  readonly fail: (error: unknown) => void;
  /** Nothing of it is stored, and it is to run by itself. */
  readonly runAlone: (reason: unknown) => void;
}

type Ending = { readonly answer: () => void } | { readonly error: unknown };

interface Run {
  readonly member: Member;
  readonly attempt: Attempt;
  readonly ending: Promise<Ending>;
}

/**
 * Runs writes side by side in one transaction, so that they share their round trips and their commit. They lock as
 * they would apart, but never wait for a lock. One that fails before it has changed anything only drops out. If it
 * has, or anything else goes wrong, all are rolled back and each runs alone. Nobody is answered before the commit.
 */
export class Group {
  readonly #members: readonly Member[];
  readonly #pool: Pool;
  readonly #ids: Ids;
  /** The server sees one holder of all the group's locks, so the members are kept apart here. */
  readonly #claims = new Map<bigint, Map<Member, boolean>>();

  constructor(members: readonly Member[], pool: Pool, ids: Ids) {
    this.#members = members;
    this.#pool = pool;
    this.#ids = ids;
  }

  /** Tells whether sharing did no harm. It never throws. */
  async run(applicationLock: bigint): Promise<boolean> {
    const session = await this.#pool.session().catch((error) => {
      for (const member of this.#members) member.fail(error);
    });
    if (session === undefined) return true;
    const opening = this.#open(session, applicationLock);
    const runs = this.#members.map((member) => this.#start(session, member));
    const [transactionId, fit] = await Promise.all([opening, this.#allFit(runs)]);
    if (!fit || transactionId === undefined) {
      for (const { attempt } of runs) attempt.abandon();
      await session.rollBack();
      session.release();
      for (const run of runs) void this.#afterRollback(run);
      return runs.length === 1;
    }
    try {
      await commit(session, transactionId, this.#pool);
    } catch (error) {
      const mayBeStored = error instanceof DatabaseBusy && !asksForRestart(error);
      for (const { member } of runs) (mayBeStored ? member.fail : member.runAlone)(error);
      return false;
    }
    for (const run of runs) settle(run, await run.ending);
    return true;
  }

  /** Gives the transaction's id. If this fails, so do the statements that travel behind it. */
  async #open(session: Session, applicationLock: bigint): Promise<string | undefined> {
    const begun = session.script("BEGIN ISOLATION LEVEL READ COMMITTED", ...(this.#members.length > 1 ? [HURRY] : []));
    const answers = await Promise.all([begun, session.query(OPENING, [applicationLock])]).catch(() => undefined);
    return answers && String(answers[1][0]?.[1]);
  }

  #start(session: Session, member: Member): Run {
    const { locks } = member;
    const claim = (wanted: readonly NumberedLock[]): boolean => this.#claim(member, wanted);
    const attempt = new Attempt(session, { locks, ids: this.#ids, ...(this.#members.length > 1 && { claim }) });
    const [, ...known] = locks.inOrder();
    // The work does not wait for them: its first reads travel behind them, and a failure spoils the attempt.
    if (known.length > 0) attempt.take(known).catch(() => {});
    const ending = attempt.run(member.run).then(
      (answer) => ({ answer }),
      (error: unknown) => ({ error }),
    );
    return { member, attempt, ending };
  }

  #claim(member: Member, locks: readonly NumberedLock[]): boolean {
    if (member.locks.isEverything) return false;
    const isFree = ({ number, exclusive }: NumberedLock): boolean =>
      [...(this.#claims.get(number) ?? [])].every(([holder, held]) => holder === member || !(exclusive || held));
    if (!locks.every(isFree)) return false;
    for (const { number, exclusive } of locks) {
      this.#claims.set(number, (this.#claims.get(number) ?? new Map<Member, boolean>()).set(member, exclusive));
    }
    return true;
  }

  /** Whether there is something to commit, and nothing that must not be. */
  #allFit(runs: readonly Run[]): Promise<boolean> {
    let patience: NodeJS.Timeout | undefined;
    let running = runs.length;
    return new Promise<boolean>((resolve) => {
      for (const { attempt, ending } of runs) {
        void ending.then((ended) => {
          if ("error" in ended && (attempt.wrote || attempt.failedOnServer || runs.length === 1)) resolve(false);
          else if (--running === 0) resolve(true);
          else patience ??= setTimeout(resolve, PATIENCE_MS, false);
        });
      }
    }).finally(() => clearTimeout(patience));
  }

  /** Among others, even a refusal may rest on what has now been rolled back. */
  async #afterRollback(run: Run): Promise<void> {
    const ending = await run.ending;
    const error = "error" in ending ? ending.error : undefined;
    if (!(error instanceof ConnectionLost)) run.attempt.giveIdsBack();
    if (this.#members.length === 1 && error !== undefined) settle(run, ending);
    else run.member.runAlone(undefined);
  }
}

function settle({ member, attempt }: Run, ending: Ending): void {
  if ("answer" in ending) {
    ending.answer();
    return;
  }
  const { error } = ending;
  if (!(error instanceof ConnectionLost)) attempt.giveIdsBack();
  (asksForRestart(error) ? member.runAlone : member.fail)(error);
}
