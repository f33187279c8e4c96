import type { ReactNode } from "react";
import { useFormats } from "../../fields/values/display.ts";
import { useWords } from "../../words/use-words.ts";
import { useCalendar } from "./calendar-context.ts";
import { DragPreviewChip, EntryChip } from "./entry-chip.tsx";
import { barsAcross, laneCount } from "./layout.ts";
import type { Entry } from "./schedule.ts";
import { type Cell, DAY, dayAt, minuteOf } from "./span.ts";

/** A day of a month has room for these. Where it has more, the last one says how many. */
const LANES_IN_A_MONTH = 4;

interface DayRowProps {
  readonly cells: readonly Cell[];
  readonly entries: readonly Entry[];
  /** `2027-03`, where the row is a week of that month. */
  readonly month?: string;
}

/** Days side by side, with entries as bars across them. */
export function DayRow({ cells, entries, month }: DayRowProps): ReactNode {
  const calendar = useCalendar();
  const [words, formats] = [useWords().calendar, useFormats()];
  const { dragPreview, cellProps } = calendar.gestures;
  const bars = barsAcross(cells, entries);
  const lanes = month === undefined ? laneCount(bars) + 1 : Math.min(laneCount(bars) || 1, LANES_IN_A_MONTH);
  const barsOn = (index: number) => bars.filter(({ from, to }) => from <= index && index < to);
  const overflows = cells.map((_, index) => barsOn(index).some(({ lane }) => lane >= lanes));
  const shown = bars.filter(
    ({ from, to, lane }) => lane < lanes - 1 || (lane === lanes - 1 && !overflows.slice(from, to).includes(true)),
  );
  const firstLane = month === undefined ? 1 : 2;
  const place = (from: number, to: number, lane: number) => ({
    gridColumn: `${from + 1} / ${to + 1}`,
    gridRow: firstLane + lane,
  });

  return (
    <div
      className="calendar-row"
      style={{ gridTemplateRows: `repeat(${firstLane - 1 + lanes}, 26px) minmax(4px, 1fr)` }}
    >
      {cells.map((cell, index) => (
        <div
          key={`${cell.day} ${cell.resource}`}
          className="calendar-cell"
          style={{ gridColumn: index + 1 }}
          data-outside={(month !== undefined && !cell.day.startsWith(month)) || undefined}
          {...cellProps(cell, true)}
        />
      ))}
      {month !== undefined &&
        cells.map(({ day }, index) => (
          <div key={day} className="calendar-date" style={place(index, index + 1, -1)}>
            <DayButton day={day} />
          </div>
        ))}
      {shown.map(({ item, from, to, lane }) => (
        <EntryChip
          key={item.record.id}
          entry={item}
          shape="bar"
          endsHere={item.end <= minuteOf(cells[to - 1]?.day ?? "") + DAY}
          style={place(from, to, lane)}
        />
      ))}
      {cells.map(({ day }, index) => {
        const hidden = barsOn(index).filter((bar) => !shown.includes(bar)).length;
        return hidden === 0 ? null : (
          <button
            key={day}
            type="button"
            className="calendar-more truncate hoverable"
            style={place(index, index + 1, lanes - 1)}
            onClick={() => calendar.openDay(day)}
          >
            {words.more({ count: formats.count(hidden) })}
          </button>
        );
      })}
      {dragPreview?.wholeDays &&
        barsAcross(cells, [dragPreview]).map(({ from, to }) => (
          <DragPreviewChip key={from} dragPreview={dragPreview} shape="bar" style={place(from, to, 0)} />
        ))}
    </div>
  );
}

interface DayButtonProps {
  readonly day: string;
  readonly withWeekday?: boolean;
}

/** A day's number, which opens that day. */
export function DayButton({ day, withWeekday }: DayButtonProps): ReactNode {
  const calendar = useCalendar();
  const formats = useFormats();
  return (
    <button
      type="button"
      className="calendar-day"
      aria-label={formats.date(day, { dateStyle: "full" })}
      aria-current={day === dayAt(calendar.now) ? "date" : undefined}
      onClick={() => calendar.openDay(day)}
    >
      {withWeekday && <span className="muted">{formats.date(day, { weekday: "short" })}</span>}
      <span className="calendar-day-number">{Number(day.slice(8))}</span>
    </button>
  );
}
