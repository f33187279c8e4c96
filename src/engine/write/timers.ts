import { shiftInstant } from "../../expr/time.ts";
import { nextMoment, recurs, type TimerPlan, timerPlans } from "../../plan/timers.ts";
import { recordLock, type SqlValue } from "../context/ports.ts";
import { TOPICS } from "../context/topics.ts";
import { execute, insertMany } from "../storage/insert-many.ts";
import { recordsAffected } from "../workspace/affected-records.ts";
import type { Change } from "../workspace/change.ts";
import type { Entry } from "../workspace/record-cache.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { startsFrom } from "./conditions.ts";
import type { WriteTransaction } from "./write-transaction.ts";

export const stayBegan = ({ entity, values }: Entry): number =>
  Number(values.get(entity.states.length > 0 ? "state_since" : "created_at"));

const COLUMNS = ["entity", "record_id", "timer", "due_at", "status"];

/** Starts the timers of each new stay, moves those whose moment has changed, and drops those of deleted records. */
export async function scheduleTimers(
  { workspace, newStays, topics }: WriteTransaction,
  changes: readonly Change[],
  timers: readonly TimerPlan[],
): Promise<void> {
  const { connection } = workspace.context;
  const additions: SqlValue[][] = [];
  const add = (entry: Entry, { key }: TimerPlan, moment: number | undefined): void => {
    if (moment !== undefined) additions.push([entry.entity.name, entry.id, key, moment, "waiting"]);
  };

  const gone = changes.map(({ entry }) => entry).filter(({ phase }) => phase === "deleted");
  for (const entry of new Set([...newStays, ...gone])) {
    const { entity, id } = entry;
    const own = timerPlans(workspace.model).get(entity);
    if (own && entry.before) {
      await workspace.lock([recordLock(entity.name, id, true)]);
      await execute(connection, "DELETE FROM _timers WHERE entity = $1 AND record_id = $2", [entity.name, id]);
    }
    for (const plan of own?.values() ?? []) add(entry, plan, await momentOf(workspace, entry, plan));
  }

  for (const plan of timers) {
    const affected = await recordsAffected(workspace, plan.reaches, changes);
    const ids = affected === "all" ? await workspace.records(plan.entity.name) : [...affected];
    for (const entry of await workspace.cache.load(plan.entity, ids)) {
      if (!newStays.has(entry) && isSet(entry, plan)) add(entry, plan, await moved(workspace, entry, plan));
    }
  }
  if (additions.length === 0) return;
  await insertMany(connection, "_timers", COLUMNS, additions);
  topics.add(TOPICS.timers);
}

export async function addTimer({ context }: Workspace, entry: Entry, plan: TimerPlan, moment: number): Promise<void> {
  await insertMany(context.connection, "_timers", COLUMNS, [
    [entry.entity.name, entry.id, plan.key, moment, "waiting"],
  ]);
}

const isSet = (entry: Entry, plan: TimerPlan): boolean =>
  entry.phase === "live" && plan.rows.some((row) => startsFrom(row, entry));

export async function momentOf(workspace: Workspace, entry: Entry, plan: TimerPlan): Promise<number | undefined> {
  if (!isSet(entry, plan)) return undefined;
  const { timer } = plan;
  if (recurs(timer)) return nextMoment(timer, stayBegan(entry), workspace.now, workspace.timeZone);
  const value = await workspace.valueFor(entry, timer.expr);
  if (typeof value === "number") return value;
  const isDuration = typeof value === "object" && value !== null && "months" in value;
  return isDuration ? shiftInstant(stayBegan(entry), value, workspace.timeZone) : undefined;
}

/** Withdraws a moment that is no longer the timer's, and returns the new one unless this stay already has it. */
async function moved(workspace: Workspace, entry: Entry, plan: TimerPlan): Promise<number | undefined> {
  const { connection } = workspace.context;
  const moment = await momentOf(workspace, entry, plan);
  await workspace.lock([recordLock(entry.entity.name, entry.id, true)]);
  const known = await connection.query(
    "SELECT id, due_at, status FROM _timers WHERE entity = $1 AND record_id = $2 AND timer = $3",
    [entry.entity.name, entry.id, plan.key],
  );
  for (const [id = null, dueAt, status] of known) {
    // A parked one too, or trying it again would fire the timer early, or twice.
    if (status !== "spent" && Number(dueAt) !== moment)
      await execute(connection, "DELETE FROM _timers WHERE id = $1", [id]);
  }
  return known.some(([, dueAt]) => Number(dueAt) === moment) ? undefined : moment;
}
