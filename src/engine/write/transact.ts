import type { Application } from "../context/application.ts";
import type { Caller } from "../context/caller.ts";
import type { Lock, Transaction } from "../context/ports.ts";
import { asRefusal } from "../context/refusal.ts";
import { requireCurrentModel } from "../storage/current-model.ts";
import { ReachesFar } from "../storage/kept-values.ts";
import { announceChanges } from "./changes.ts";
import { conclude } from "./conclusion.ts";
import { currentCaller, rolesLock } from "./current-caller.ts";
import { runEffects } from "./effects.ts";
import { WriteTransaction } from "./write-transaction.ts";

export interface TransactionOptions {
  readonly locks?: readonly Lock[] | "everything";
  readonly dryRun?: boolean;
  /** A dry run that is short, and can start again. It keeps the kept columns, unless it reaches very many. */
  readonly isPreview?: boolean;
}

/**
 * Does a transaction's changes, and then reads whatever it wants to answer with. `perform` concludes each of a caller's
 * commands by itself; any other change is followed by a call of `conclude`.
 */
export type Work<Result> = (tx: WriteTransaction, conclude: () => Promise<void>) => Promise<Result | LastRead<Result>>;

/** What work ends with if one more statement gives its result. The commit then shares that statement's round trip. */
export class LastRead<Result> {
  readonly read: () => Promise<Result>;

  constructor(read: () => Promise<Result>) {
    this.read = read;
  }
}

interface Done<Result> {
  readonly result: Result;
  readonly tx: WriteTransaction;
}

/** The one way to change records: for the API, examples, timers and replies alike. */
export async function transact<Result>(
  given: Application,
  admitted: Caller,
  options: TransactionOptions,
  work: Work<Result>,
): Promise<Result> {
  // Nothing of a dry run stays, so it need not refresh kept columns, of which one change can reach very many.
  const app = options.isPreview
    ? { ...given, refreshesFew: true }
    : options.dryRun
      ? { ...given, ignoresKept: true }
      : given;
  /** Roles that were read together with the count of changes are presumed to hold, which saves reading them again. */
  const presumed = admitted.roleChanges;

  async function requireSameTerms(transaction: Transaction): Promise<void> {
    const { roleChanges } = await requireCurrentModel(app, transaction);
    if (presumed !== undefined && roleChanges !== presumed) throw new RolesChanged();
  }

  async function begin(transaction: Transaction): Promise<Done<Result | LastRead<Result>>> {
    const caller = presumed === undefined ? await currentCaller(app, admitted, transaction) : admitted;
    const context = { app, caller, connection: transaction, now: app.clock.now() };
    const tx = new WriteTransaction(context, transaction, runEffects, options.dryRun);
    return { result: await work(tx, () => conclude(tx)), tx };
  }

  async function carryOut(transaction: Transaction): Promise<Done<Result>> {
    const { result: outcome, tx } = await provided(requireSameTerms(transaction), begin(transaction));
    if (options.dryRun) throw new DryRunResult(outcome instanceof LastRead ? await outcome.read() : outcome);
    if (tx.workspace.cache.touched.size > 0 && !tx.concluded) {
      throw new Error("Records were changed, but the rules were not checked");
    }
    if (tx.workspace.cache.kept?.isStale) throw new Error("Records were stored, but not their kept values");
    if (!(outcome instanceof LastRead)) return { result: outcome, tx };
    transaction.commitAfterNext?.();
    return { result: await outcome.read(), tx };
  }

  const { locks = [] } = options;
  const own = admitted.user === null ? [] : [rolesLock(admitted.user, false)];
  try {
    const { result, tx } = await app.database.transaction(
      carryOut,
      locks === "everything" ? locks : [...own, ...locks],
    );
    const changes = tx.changed.values();
    announceChanges(app, changes);
    app.observer?.committed?.(changes);
    for (const topic of tx.topics) app.database.announce(topic);
    return result;
  } catch (error) {
    if (error instanceof DryRunResult) return error.result as Result;
    if (error instanceof ReachesFar) return transact(app, admitted, { ...options, isPreview: false }, work);
    if (error instanceof RolesChanged) return transact(app, { ...admitted, roleChanges: undefined }, options, work);
    throw asRefusal(error) ?? error;
  }
}

/** For a check that travels with the first statements of some work. Its refusal wins over whatever the work comes to. */
export async function provided<Result>(check: Promise<void>, work: Promise<Result>): Promise<Result> {
  check.catch(() => {}); // It is awaited below, perhaps only after it has failed.
  try {
    return await work;
  } finally {
    await check;
  }
}

/** Someone's roles have changed since the caller's were read, so the write is run again. */
class RolesChanged extends Error {}

/** Carries a dry run's result out of the transaction, which it rolls back by being thrown. */
class DryRunResult {
  readonly result: unknown;

  constructor(result: unknown) {
    this.result = result;
  }
}
