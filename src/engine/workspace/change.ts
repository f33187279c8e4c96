import type { Reach } from "../../model/reach.ts";
import type { RecordValues } from "../storage/record-values.ts";
import { changedFields, type Entry, liveValues } from "./record-cache.ts";

/** One record going from one moment to another. `from` is absent if it is created, and `to` if it is deleted. */
export interface Change {
  readonly entry: Entry;
  readonly from: RecordValues | undefined;
  readonly to: RecordValues | undefined;
  readonly fields: readonly string[];
}

export const changeOf = (entry: Entry, from: RecordValues | undefined, to: RecordValues | undefined): Change => ({
  entry,
  from,
  to,
  fields: changedFields(from, to),
});

/** What the transaction has done to the record so far. */
export const netChange = (entry: Entry): Change => changeOf(entry, entry.before, liveValues(entry));

/** Nothing points to a record before it is created or after it is deleted, so a reference does not notice either. */
export const disturbs = ({ entry, from, to, fields }: Change, reach: Reach): boolean =>
  entry.entity.name === reach.entity &&
  (reach.steps.at(-1)?.kind !== "forward" || (from !== undefined && to !== undefined)) &&
  fields.some((field) => reach.fields.has(field));

export function momentsOf(changes: readonly Change[]): RecordValues[] {
  const moments: RecordValues[] = [];
  for (const { from, to } of changes) {
    if (from) moments.push(from);
    if (to) moments.push(to);
  }
  return moments;
}
