import type { Application } from "../../engine/context/application.ts";
import { FOR_ADMINS } from "../../engine/context/caller.ts";
import { recordLock } from "../../engine/context/ports.ts";
import type { Refused } from "../../engine/context/refusal.ts";
import { chooseRow } from "../../engine/write/actions.ts";
import { timedApplicationEntry } from "../../engine/write/application-entry.ts";
import { takeChoice } from "../../engine/write/execute.ts";
import { addTimer, stayBegan } from "../../engine/write/timers.ts";
import { transact } from "../../engine/write/transact.ts";
import type { WriteTransaction } from "../../engine/write/write-transaction.ts";
import type { Message } from "../../messages/message.ts";
import { storedMessage } from "../../messages/stored.ts";
import { isApplication } from "../../model/application.ts";
import { ownerNamed } from "../../model/lookup.ts";
import { nextMoment, recurs, timerPlans } from "../../plan/timers.ts";
import { isLasting } from "../delivery/outcome.ts";

export interface WaitingTimer {
  readonly id: number;
  readonly entity: string;
  readonly recordId: number;
  readonly key: string;
  readonly dueAt: number;
}

const SOONEST = `
  SELECT id, entity, record_id, timer, due_at FROM _timers WHERE status = 'waiting' ORDER BY due_at, id LIMIT $1`;

/** Soonest first, whether due or not. */
export async function waitingTimers({ database }: Application, limit: number): Promise<WaitingTimer[]> {
  return (await database.query(SOONEST, [limit])).map(([id, entity, recordId, key, dueAt]) => ({
    id: Number(id),
    entity: String(entity),
    recordId: Number(recordId),
    key: String(key),
    dueAt: Number(dueAt),
  }));
}

/**
 * Fires a timer, unless another instance has or its record has moved on. If its effects are refused, it is parked
 * and the refusal is returned.
 */
export async function fireTimer(app: Application, waiting: WaitingTimer): Promise<Refused | undefined> {
  const locks = [recordLock(waiting.entity, waiting.recordId, true)];
  try {
    await transact(app, FOR_ADMINS, { locks }, async (tx, conclude) => {
      const fired = await spend(tx, waiting, undefined);
      if (fired === undefined) return;
      const choice = await chooseRow(tx.workspace, fired.entry, fired.plan.rows, new Map());
      if ("row" in choice) await takeChoice(tx, fired.entry, choice);
      await conclude();
    });
    return undefined;
  } catch (error) {
    if (!isLasting(error)) throw error;
    await parkTimer(app, waiting, error.reason);
    return error;
  }
}

export async function parkTimer(app: Application, waiting: WaitingTimer, reason: Message): Promise<void> {
  const locks = [recordLock(waiting.entity, waiting.recordId, true)];
  await transact(app, FOR_ADMINS, { locks }, (tx) => spend(tx, waiting, storedMessage(reason)));
}

/** A recurring timer gets its next moment after now, so that all the moments it missed fire as one. */
async function spend({ workspace, transaction }: WriteTransaction, waiting: WaitingTimer, error: string | undefined) {
  const entity = ownerNamed(workspace.model, waiting.entity);
  const plan = timerPlans(workspace.model).get(entity)?.get(waiting.key);
  const mine = await transaction.query(
    "UPDATE _timers SET status = $2, error = $3 WHERE id = $1 AND status = 'waiting' RETURNING id",
    [waiting.id, error === undefined ? "spent" : "parked", error ?? null],
  );
  if (mine.length === 0) return undefined;
  const entry = await (isApplication(entity)
    ? timedApplicationEntry(workspace)
    : workspace.cache.find(entity, waiting.recordId));
  if (entry === undefined || plan === undefined) return undefined;
  if (recurs(plan.timer)) {
    // Its moments never come round again, so only the latest one needs to be remembered.
    await transaction.query("DELETE FROM _timers WHERE entity = $1 AND record_id = $2 AND timer = $3 AND id <> $4", [
      entity.name,
      entry.id,
      plan.key,
      waiting.id,
    ]);
    const after = Math.max(workspace.now, waiting.dueAt);
    await addTimer(workspace, entry, plan, nextMoment(plan.timer, stayBegan(entry), after, workspace.timeZone));
  }
  return { entry, plan };
}
