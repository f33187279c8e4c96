import type { Application } from "../../engine/context/application.ts";
import { asRefusal } from "../../engine/context/refusal.ts";
import { TOPICS } from "../../engine/context/topics.ts";
import { startLoop } from "../../engine/outbox/background-loop.ts";
import { msg } from "../../messages/message.ts";
import { timerPlans } from "../../plan/timers.ts";
import { fireTimer, parkTimer, type WaitingTimer, waitingTimers } from "./fire.ts";

/** Fired side by side, so that they can share a commit. */
const AT_ONCE = 8;

/** Fires timers on the application's clock, and sleeps until the next one is due. */
export function startTimers(app: Application): { stop(): Promise<void> } {
  if (timerPlans(app.model).size === 0) return { stop: () => Promise.resolve() };
  return startLoop(app, TOPICS.timers, () => fireDue(app));
}

/** Returns how long to sleep. */
async function fireDue(app: Application): Promise<number> {
  const waiting = await waitingTimers(app, AT_ONCE);
  const now = app.clock.now();
  const due = waiting.filter(({ dueAt }) => dueAt <= now);
  if (due.length === 0) return (waiting[0]?.dueAt ?? Infinity) - now;
  // Of one record's timers only the earliest goes now, since it may end the stay that the others belong to.
  const earliest = due.filter(
    (timer) => timer === due.find((one) => one.entity === timer.entity && one.recordId === timer.recordId),
  );
  for (const result of await Promise.allSettled(earliest.map((timer) => fireOrPark(app, timer)))) {
    if (result.status === "rejected") throw result.reason;
  }
  return 0;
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
    await parkTimer(app, timer, msg("timer.bug"));
  }
}
