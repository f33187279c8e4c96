import { useRef, useState } from "react";
import type { RecordJson } from "../../../protocol/wire.ts";
import { refreshData } from "../../data/queries.ts";
import { numberAt } from "../../data/record-json.ts";
import { updateRecord } from "../../data/records.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { stateOf, titleOf } from "../../fields/values/value-text.ts";
import { messageOf } from "../../kit/failure.ts";
import { toast } from "../../kit/toasts.tsx";
import { changesFor, type Entry, entryOf, type Schedule } from "./schedule.ts";
import type { Span } from "./span.ts";
import { useTimeText } from "./use-time-text.ts";

const versionOf = (record: RecordJson | undefined): number => numberAt(record, "version") ?? 0;

const lengthOf = ({ start, end }: Span): number => end - start;

/** `saving` are the entries whose change is on its way, in their new places. */
export function useReschedule(schedule: Schedule) {
  const { entity } = schedule;
  const [display, timeText] = [useDisplay(), useTimeText()];
  const { words } = display;
  const [saving, setSaving] = useState<readonly Entry[]>([]);
  // By id, the record as the last drag left it. The next drag waits for that and builds on it, or it would be stale.
  const written = useRef(new Map<number, Promise<RecordJson>>());

  /** What was stored, which a rule may have made other than what was dragged. */
  function announcement(before: RecordJson, after: RecordJson): string {
    const title = titleOf(display, entity, before);
    const stored = entryOf(schedule, after, []);
    const place = stored ? `${title}: ${timeText.whole(stored, schedule.timed)}` : words.form.saved;
    const state = stateOf(entity, after);
    const reached = entity.states.find(({ name }) => name === state && name !== stateOf(entity, before));
    return reached ? `${place} · ${words.record.movedTo({ title, state: reached.label })}` : place;
  }

  async function write(entry: Entry, span: Span): Promise<RecordJson> {
    const last = await written.current.get(entry.record.id);
    const record = last && versionOf(last) > versionOf(entry.record) ? last : entry.record;
    const gesture = lengthOf(span) === lengthOf(entry) ? "move" : "stretch";
    const changes = changesFor(schedule, entryOf(schedule, record, entry.locked) ?? entry, span, gesture);
    if (changes.length === 0) return record;
    try {
      const version = numberAt(record, "version");
      const answer = await updateRecord(entity, record.id, Object.fromEntries(changes), { version });
      await refreshData();
      toast(announcement(record, answer));
      return answer;
    } catch (refusal) {
      toast(messageOf(refusal, words), "failure");
      void refreshData();
      return record;
    }
  }

  /** Tells the person how it went, and never rejects. A refusal puts the entry back. */
  async function reschedule(entry: Entry, span: Span): Promise<void> {
    const hopedFor = { ...entry, ...span };
    setSaving((others) => [...others, hopedFor]);
    const writing = write(entry, span);
    written.current.set(entry.record.id, writing);
    await writing;
    setSaving((all) => all.filter((other) => other !== hopedFor));
  }

  return { saving, reschedule };
}
