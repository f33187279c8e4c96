import { useWords } from "../../words/use-words.ts";
import "./filter.css";
import { ChevronDown, X } from "lucide-react";
import { Fragment, type ReactNode, useRef } from "react";
import { useSearchParams } from "react-router";
import type { Filter } from "../../data/filters.ts";
import { type Column, columnsAt } from "../../fields/values/column.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { Button } from "../../kit/button.tsx";
import { Notice } from "../../kit/feedback.tsx";
import { Popover } from "../../kit/popover.tsx";
import { FilterEditor, FilterValues, operatorLabel } from "../list/filter-editor.tsx";
import type { PanelProps } from "../page/panel-props.ts";
import { type Choice, choiceIn, offersPeriods, withChoice } from "./choices.ts";
import { PeriodEditor } from "./period-editor.tsx";

const NO_CHOICE: Choice = { filters: [] };

/** Each change is a step in the browser's history. */
export default function FilterPanel({ panel, shows, entity }: PanelProps<"filter">): ReactNode {
  const { app, words } = useDisplay();
  const [query, setQuery] = useSearchParams();
  const controls = columnsAt(app, entity, shows.paths).map((column) => ({
    column,
    choice: choiceIn(query, app, entity, column),
  }));
  function choose(column: Column, choice: Choice): void {
    // The router's own copy lags behind a change that was made a moment ago.
    setQuery(withChoice(new URLSearchParams(location.search), entity, column, choice));
  }
  return (
    <>
      <fieldset className="page-filters" aria-label={panel.title || words.list.filter}>
        {controls.map(({ column, choice }) => (
          <Control key={column.path} column={column} choice={choice} onChoose={(chosen) => choose(column, chosen)} />
        ))}
      </fieldset>
      {controls.some(({ choice }) => choice.dropped) && <Notice tone="amber">{words.list.filterDropped}</Notice>}
    </>
  );
}

interface ControlProps {
  readonly column: Column;
  readonly choice: Choice;
  readonly onChoose: (choice: Choice) => void;
}

function Control({ column, choice, onChoose }: ControlProps): ReactNode {
  const words = useWords();
  const button = useRef<HTMLButtonElement>(null);
  const isSet = choice.filters.length > 0;
  const face = (
    <>
      <span className="truncate">
        {column.label}
        {isSet && <ChoiceText column={column} choice={choice} />}
      </span>
      {!isSet && <ChevronDown aria-hidden />}
    </>
  );
  function clear(): void {
    button.current?.focus();
    onChoose(NO_CHOICE);
  }
  return (
    <div className="page-filter" data-set={isSet || undefined}>
      <Popover label={column.label} button={{ ref: button, variant: "quiet", children: face }}>
        {(close) => {
          const choose = (chosen: Choice): void => {
            close();
            onChoose(chosen);
          };
          if (offersPeriods(column)) return <PeriodEditor column={column} choice={choice} onChoose={choose} />;
          const apply = (filter: Filter): void => choose({ filters: [...otherBound(choice, filter), filter] });
          return <FilterEditor column={column} initial={choice.filters.at(-1)} onApply={apply} />;
        }}
      </Popover>
      {isSet && (
        <Button
          variant="quiet"
          icon={X}
          aria-label={words.list.removeFilter({ label: column.label })}
          onClick={clear}
        />
      )}
    </div>
  );
}

/** "At least" and "at most" stand together. Any other condition takes the place of what was there. */
function otherBound({ filters }: Choice, { operator }: Filter): Filter[] {
  const other = operator === "from" ? "until" : operator === "until" ? "from" : undefined;
  return filters.filter((filter) => filter.operator === other);
}

function ChoiceText({ column, choice }: Omit<ControlProps, "onChoose">): ReactNode {
  const [words, { periods }] = [useWords(), useWords().filter];
  if (choice.period)
    return (
      <>
        : <strong>{periods[choice.period]}</strong>
      </>
    );
  return choice.filters.map((filter, index) => (
    <Fragment key={JSON.stringify(filter)}>
      {index > 0 ? ", " : filter.operator === "is" ? ": " : " "}
      {filter.operator !== "is" && `${operatorLabel(words, column, filter.operator)} `}
      <strong>
        <FilterValues column={column} filter={filter} />
      </strong>
    </Fragment>
  ));
}
