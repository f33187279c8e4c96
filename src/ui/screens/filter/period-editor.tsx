import { type FormEvent, type ReactNode, useState } from "react";
import type { Filter } from "../../data/filters.ts";
import { isCalendarDay } from "../../fields/format/wall-clock.ts";
import type { Column } from "../../fields/values/column.ts";
import { Button } from "../../kit/button.tsx";
import { TextField } from "../../kit/inputs.tsx";
import { useWords } from "../../words/use-words.ts";
import { type Choice, PERIOD_NAMES } from "./choices.ts";

const BOUNDS = ["from", "until"] as const;
const LAST_DAY = "9999-12-30";

interface PeriodEditorProps {
  readonly column: Column;
  readonly choice: Choice;
  readonly onChoose: (choice: Choice) => void;
}

/** A period by its name, or a range of days, which may be open at either end. */
export function PeriodEditor({ column: { path }, choice, onChoose }: PeriodEditorProps): ReactNode {
  const [{ list }, words] = [useWords(), useWords().filter];
  const dayAt = (bound: Filter["operator"]): string =>
    choice.filters.find(({ operator }) => operator === bound)?.values.find(isCalendarDay) ?? "";
  const [days, setDays] = useState({ from: dayAt("from"), until: dayAt("until") });
  const isBackwards = days.until !== "" && days.from > days.until;

  function apply(event: FormEvent): void {
    event.preventDefault();
    const bounds = BOUNDS.filter((bound) => isCalendarDay(days[bound]));
    if (!isBackwards) onChoose({ filters: bounds.map((operator) => ({ path, operator, values: [days[operator]] })) });
  }

  return (
    <form className="popover-form period-editor stack" onSubmit={apply}>
      <div className="period-names">
        {PERIOD_NAMES.map((period) => (
          <Button
            key={period}
            variant="quiet"
            aria-pressed={period === choice.period}
            onClick={() => onChoose({ period, filters: [] })}
          >
            {words.periods[period]}
          </Button>
        ))}
      </div>
      <div className="period-range">
        {BOUNDS.map((bound) => (
          <TextField
            key={bound}
            type="date"
            max={LAST_DAY}
            label={words[bound]}
            value={days[bound]}
            error={bound === "until" && isBackwards ? words.backwards : undefined}
            onChange={({ target }) => setDays({ ...days, [bound]: target.value })}
          />
        ))}
      </div>
      <Button type="submit" variant="primary">
        {list.apply}
      </Button>
    </form>
  );
}
