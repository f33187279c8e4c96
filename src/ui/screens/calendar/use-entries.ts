import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { messageOf } from "../../api/failure.ts";
import { listLeading } from "../../api/pages.ts";
import { DATA, refreshData } from "../../api/queries.ts";
import { updateRecord } from "../../api/records.ts";
import { useToast } from "../../components/toasts.tsx";
import { numberAt } from "../../values/record-json.ts";
import { titleOf, useDisplay } from "../../values/value-text.ts";
import { changesFor, type Entry, entryOf, queryFor, type Schedule } from "./schedule.ts";
import type { Span } from "./span.ts";
import { useTimeText } from "./use-time-text.ts";

export const MOST_ENTRIES = 1500;

interface Entries {
  /** One that is being saved is already in its new place. */
  readonly entries: readonly Entry[];
  readonly loading: boolean;
  /** There are more than these. */
  readonly more: boolean;
  /** Set where there is nothing to show for these days. */
  readonly error: Error | null;
  readonly retry: () => void;
  /** Tells the person how it went, and never rejects. A refusal puts the entry back. */
  readonly reschedule: (entry: Entry, span: Span) => Promise<void>;
}

export function useEntries(schedule: Schedule, first: string, last: string): Entries {
  const { entity } = schedule;
  const [display, toast, timeText] = [useDisplay(), useToast(), useTimeText()];
  const { app, words } = display;
  const [saving, setSaving] = useState<readonly Entry[]>([]);
  const query = queryFor(schedule, first, last);
  const { data, error, refetch, isPending, isPlaceholderData } = useQuery({
    queryKey: [DATA, entity.name, "calendar", query],
    queryFn: ({ signal }) => listLeading(app, entity, query, MOST_ENTRIES, signal),
    placeholderData: keepPreviousData,
  });

  async function reschedule(entry: Entry, span: Span): Promise<void> {
    const { record } = entry;
    const changes = changesFor(schedule, entry, span);
    if (changes.length === 0) return;
    const hopedFor = { ...span, record };
    setSaving((others) => [...others, hopedFor]);
    try {
      await updateRecord(entity, record.id, Object.fromEntries(changes), { version: numberAt(record, "version") });
      await refreshData();
      toast(`${titleOf(display, entity, record)}: ${timeText.whole(span, schedule.timed)}`);
    } catch (refusal) {
      toast(messageOf(refusal, words), "failure");
      void refreshData();
    }
    setSaving((all) => all.filter((other) => other !== hopedFor));
  }

  const entries = (data?.items ?? []).flatMap(
    (record) => saving.findLast((entry) => entry.record.id === record.id) ?? entryOf(schedule, record) ?? [],
  );
  return {
    entries,
    loading: isPending || isPlaceholderData,
    more: data?.more ?? false,
    error: data ? null : error,
    retry: () => void refetch(),
    reschedule,
  };
}
