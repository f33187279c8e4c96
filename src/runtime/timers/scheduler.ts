import type { Application } from "../application.ts";
import { asRefusal } from "../refusal.ts";
import { fireTimer, parkTimer, type WaitingTimer, waitingTimers } from "./fire.ts";
import { alarmsOf } from "./schedule.ts";

/** Fired side by side, so that they can share a commit. */
const AT_ONCE = 8;
/** A commit may have set a timer. Many commits in a row cause one look. */
const AFTER_COMMIT_MS = 200;
/** Word of another instance's commit can be lost, so the longest sleep is short. */
const LONGEST_SLEEP_MS = 30_000;
const AFTER_FAILURE_MS = 2_000;

/** Fires timers on the application's clock, and sleeps until the next one is due. */
export function startTimers(app: Application): { stop(): Promise<void> } {
  if (alarmsOf(app.model).size === 0) return { stop: () => Promise.resolve() };
  let stopped = false;
  let round = Promise.resolve();
  let alarm: { readonly at: number; readonly handle: NodeJS.Timeout } | undefined;

  const wakeIn = (delay: number): void => {
    const at = performance.now() + delay;
    if (stopped || (alarm && alarm.at <= at)) return;
    clearTimeout(alarm?.handle);
    const wake = (): void => {
      alarm = undefined;
      round = round.then(async () => wakeIn(stopped ? 0 : await fireDue(app)));
    };
    alarm = { at, handle: setTimeout(wake, delay).unref() };
  };

  const stopListening = app.database.listen(() => wakeIn(AFTER_COMMIT_MS));
  wakeIn(0);
  return {
    stop() {
      stopped = true;
      stopListening();
      clearTimeout(alarm?.handle);
      return round;
    },
  };
}

/** Returns how long to sleep. */
async function fireDue(app: Application): Promise<number> {
  try {
    const waiting = await waitingTimers(app, AT_ONCE);
    const now = app.clock.now();
    const due = waiting.filter(({ dueAt }) => dueAt <= now);
    if (due.length === 0) return Math.min(LONGEST_SLEEP_MS, (waiting[0]?.dueAt ?? Infinity) - now);
    // Of one record's timers only the earliest goes now, since it may end the stay that the others belong to.
    const earliest = new Map(due.toReversed().map((timer) => [`${timer.entity}#${timer.recordId}`, timer]));
    const results = await Promise.allSettled([...earliest.values()].reverse().map((timer) => fireOrPark(app, timer)));
    for (const result of results) if (result.status === "rejected") throw result.reason;
    return 0;
  } catch (error) {
    app.log.warn({ reason: error instanceof Error ? error.message : error }, "Timers are waiting for the database");
    return AFTER_FAILURE_MS;
  }
}

async function fireOrPark(app: Application, timer: WaitingTimer): Promise<void> {
  const facts = { entity: timer.entity, id: timer.recordId, timer: timer.key };
  try {
    const refusal = await fireTimer(app, timer);
    if (refusal)
      app.log.warn({ ...facts, code: refusal.faults[0]?.code }, "A timer's effects were refused, so it is parked");
  } catch (error) {
    if (asRefusal(error)) throw error;
    // Left waiting, it would stay at the head of the queue and hold up all the others.
    app.log.error({ ...facts, err: error }, "A timer failed, so it is parked");
    await parkTimer(app, timer, "Ninefold failed while running it. The log has the details.");
  }
}
