import { useWords } from "../../words/use-words.ts";
import "./calendar.css";
import { type ReactNode, useEffect, useState } from "react";
import { useApp } from "../../data/app-context.ts";
import { wallClockOf } from "../../fields/format/wall-clock.ts";
import { useFormats } from "../../fields/values/display.ts";
import { ErrorState, Notice } from "../../kit/feedback.tsx";
import type { PanelProps } from "../page/panel-props.ts";
import { CalendarContext, type CalendarState } from "./calendar-context.ts";
import { CalendarToolbar, ResourceFilter } from "./calendar-toolbar.tsx";
import { DateGrid, MonthGrid } from "./day-grids.tsx";
import { HourGrid } from "./hour-grid.tsx";
import { weeksAround } from "./range.ts";
import { type Schedule, scheduleOf } from "./schedule.ts";
import { dayAt, minuteOf } from "./span.ts";
import { MOST_ENTRIES, useEntries } from "./use-entries.ts";
import { useGestures } from "./use-gestures.ts";
import { usePosition } from "./use-position.ts";
import { useResources } from "./use-resources.ts";
import { useTimeText } from "./use-time-text.ts";

export default function CalendarPanel({ panel, shows, entity, alone }: PanelProps<"calendar">): ReactNode {
  const schedule = scheduleOf(useApp(), entity, panel, shows);
  return schedule && <Calendar key={panel.id} schedule={schedule} alone={alone} />;
}

function Calendar({ schedule, alone }: { readonly schedule: Schedule; readonly alone: boolean }): ReactNode {
  const [{ weekStarts }, words, formats, timeText] = [useApp(), useWords().calendar, useFormats(), useTimeText()];
  const now = useNow(schedule.timeZone);
  const [asked, setPosition] = usePosition(schedule, alone, dayAt(now));
  const { view, date } = asked;
  const weeks = weeksAround(date, view, weekStarts);
  const days = weeks.flat();
  const { entries, loading, more, error, retry, reschedule } = useEntries(schedule, days);
  const resources = useResources(schedule, entries);
  const only = resources.find(({ value }) => value === asked.only);
  const position = { view, date, only: only?.value };
  const gestures = useGestures(schedule, only?.value ?? "", (entry, span) => void reschedule(entry, span));
  const heading = timeText.heading(view, date, days);
  const state: CalendarState = {
    schedule,
    entries: only ? entries.filter(({ resource }) => resource === only.value) : entries,
    resources: only ? [only] : resources,
    loading,
    gestures,
    now,
    openDay: (day) => setPosition({ view: "day", date: day }),
  };
  const Grid = schedule.timed ? HourGrid : DateGrid;

  return (
    <div className="calendar stack" data-alone={alone || undefined}>
      <CalendarToolbar position={position} setPosition={setPosition} heading={heading} />
      {schedule.by && (
        <ResourceFilter position={position} setPosition={setPosition} by={schedule.by.field} resources={resources} />
      )}
      {more && <Notice tone="amber">{words.tooMany({ count: formats.count(MOST_ENTRIES) })}</Notice>}
      {error ? (
        <ErrorState error={error} onRetry={retry} />
      ) : (
        <section
          key={view}
          className="calendar-scroll scroller"
          aria-label={heading}
          aria-busy={loading}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll an empty day
          tabIndex={0}
          data-drag-scroll
        >
          <CalendarContext value={state}>
            {view === "month" ? <MonthGrid weeks={weeks} month={date.slice(0, 7)} /> : <Grid days={days} />}
          </CalendarContext>
        </section>
      )}
    </div>
  );
}

const TICK_MS = 60_000;

function useNow(timeZone: string): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return minuteOf(wallClockOf(now, timeZone));
}
