import type { Application } from "../../engine/context/application.ts";
import { autocommit } from "../../engine/context/ports.ts";
import { refused } from "../../engine/context/refusal.ts";
import { TOPICS } from "../../engine/context/topics.ts";
import { formatInstant } from "../../expr/time.ts";
import { formatMessage } from "../../messages/format.ts";
import type { Language } from "../../messages/language.ts";
import { msg } from "../../messages/message.ts";
import { messageFrom } from "../../messages/stored.ts";
import { THE_APPLICATION } from "../../model/application.ts";
import { workflowOwners } from "../../model/lookup.ts";
import { timerPlans } from "../../plan/timers.ts";
import type { LoggedTimer } from "../../protocol/logged-call.ts";

export type TimerStatus = LoggedTimer["status"];

/** In the order in which they are listed. */
const TIMER_STATUSES: readonly TimerStatus[] = ["parked", "waiting"];

const BY_STATUS =
  "SELECT id, entity, record_id, timer, due_at, error FROM _timers WHERE status = $1 ORDER BY due_at, id LIMIT $2";

/** The parked ones first, and then the soonest. */
export async function listTimers(
  app: Application,
  wanted: { limit: number; status?: TimerStatus; language?: Language },
): Promise<LoggedTimer[]> {
  const timers: LoggedTimer[] = [];
  for (const status of wanted.status ? [wanted.status] : TIMER_STATUSES) {
    for (const [id, name, record, key, dueAt, error] of await app.database.query(BY_STATUS, [
      status,
      wanted.limit - timers.length,
    ])) {
      const entity = workflowOwners(app.model).find((owner) => owner.name === name);
      const timerPlan = entity && timerPlans(app.model).get(entity)?.get(String(key));
      timers.push({
        id: Number(id),
        entity: name === THE_APPLICATION ? null : String(name),
        record: name === THE_APPLICATION ? null : Number(record),
        action: timerPlan?.rows[0]?.action ?? String(key),
        due_at: formatInstant(Number(dueAt)),
        status,
        error: typeof error === "string" ? formatMessage(messageFrom(error), wanted.language) : null,
      });
    }
  }
  return timers;
}

/** Lets a parked timer fire again, at once. */
export async function retryTimer({ database }: Application, id: number): Promise<void> {
  const statement =
    "UPDATE _timers SET status = 'waiting', error = NULL WHERE id = $1 AND status = 'parked' RETURNING id";
  if ((await autocommit(database).query(statement, [id])).length === 0)
    throw refused("NOT_FOUND", msg("timer.notFound"));
  database.announce(TOPICS.timers);
}
