import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { FieldView } from "../../../protocol/app.ts";
import { Button } from "../../kit/button.tsx";
import { Select } from "../../kit/inputs.tsx";
import { Segments } from "../../kit/segments.tsx";
import { useWords } from "../../words/use-words.ts";
import { ResourceName } from "./day-grids.tsx";
import { stepView, VIEWS } from "./range.ts";
import type { Position } from "./use-position.ts";
import type { Resource } from "./use-resources.ts";

/** Beyond these, the resources are picked from a list. */
const MOST_CHIPS = 8;

interface PositionProps {
  readonly position: Position;
  readonly setPosition: (change: Partial<Position>) => void;
}

export function CalendarToolbar({
  position,
  setPosition,
  heading,
}: PositionProps & { readonly heading: string }): ReactNode {
  const words = useWords().calendar;
  const step = (steps: number): void => setPosition({ date: stepView(position.date, position.view, steps) });
  return (
    <div className="calendar-toolbar row">
      <Button onClick={() => setPosition({ date: undefined })}>{words.today}</Button>
      <div className="calendar-steps">
        <Button variant="quiet" icon={ChevronLeft} aria-label={words.previous} onClick={() => step(-1)} />
        <Button variant="quiet" icon={ChevronRight} aria-label={words.next} onClick={() => step(1)} />
      </div>
      <h2 aria-live="polite">{heading}</h2>
      <Segments
        label={words.view}
        options={VIEWS.map((value) => ({ value, label: words.views[value] }))}
        value={position.view}
        onChange={(view) => setPosition({ view })}
      />
    </div>
  );
}

/** The key to the colours, which also narrows the calendar to one resource. */
export function ResourceFilter(
  props: PositionProps & { readonly by: FieldView; readonly resources: readonly Resource[] },
): ReactNode {
  const { position, setPosition, by, resources } = props;
  const words = useWords().calendar;
  if (resources.length > MOST_CHIPS) {
    // `""` is a resource too, so each has a prefix that sets it apart from all of them.
    return (
      <Select
        className="input calendar-filter-list"
        aria-label={words.showOnly({ field: by.label })}
        emptyLabel={words.all}
        options={resources.map(({ value, label }) => ({ value: `=${value}`, label }))}
        value={position.only === undefined ? "" : `=${position.only}`}
        onChange={(choice) => setPosition({ only: choice === "" ? undefined : choice.slice(1) })}
      />
    );
  }
  return (
    <fieldset className="calendar-filter" aria-label={words.showOnly({ field: by.label })}>
      <button type="button" aria-pressed={position.only === undefined} onClick={() => setPosition({ only: undefined })}>
        {words.all}
      </button>
      {resources.map((resource) => (
        <button
          key={resource.value}
          type="button"
          aria-pressed={position.only === resource.value}
          onClick={() => setPosition({ only: resource.value })}
        >
          <ResourceName resource={resource} />
        </button>
      ))}
    </fieldset>
  );
}
