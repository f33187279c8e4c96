import { Fragment, type ReactNode, useEffect, useRef, useState } from "react";
import { type Filter, type Operator, takesValues } from "../../data/filters.ts";
import { fieldTypeOf } from "../../fields/field-types.tsx";
import { filterExpression, operatorsFor } from "../../fields/filter-expression.ts";
import type { Column } from "../../fields/values/column.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { Button } from "../../kit/button.tsx";
import { Select } from "../../kit/inputs.tsx";
import { useWords, type Words } from "../../words/use-words.ts";

export function operatorLabel(words: Words, { field }: Column, operator: Operator): string {
  const isTime = fieldTypeOf(field).filter?.isTime;
  if (isTime && (operator === "from" || operator === "until")) return words.list.timeOperators[operator];
  return words.list.operators[operator];
}

export function FilterValues({
  column: { field },
  filter,
}: {
  readonly column: Column;
  readonly filter: Filter;
}): ReactNode {
  const display = useDisplay();
  const type = fieldTypeOf(field);
  return filter.values.map((value, index) => (
    <Fragment key={value}>
      {index > 0 && ", "}
      {type.filter?.label?.(value, field, display) ?? display.itemText(field, type.parse(value))}
    </Fragment>
  ));
}

interface FilterEditorProps {
  readonly column: Column;
  readonly initial?: Filter;
  readonly onApply: (filter: Filter) => void;
}

export function FilterEditor({ column, initial, onApply }: FilterEditorProps): ReactNode {
  const words = useWords();
  const operators = operatorsFor(column.field);
  const [operator, setOperator] = useState(initial?.operator ?? operators[0] ?? "set");
  const [values, setValues] = useState(initial?.values ?? []);
  const filter = { path: column.path, operator, values };
  const Input = fieldTypeOf(column.field).filter?.Input;
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => (form.current?.querySelector("input") ?? form.current?.querySelector("select"))?.focus(), []);

  return (
    <form
      ref={form}
      className="popover-form stack"
      onSubmit={(event) => {
        event.preventDefault();
        onApply(filter);
      }}
    >
      <strong className="field-label">{column.label}</strong>
      <Select
        aria-label={words.list.condition}
        value={operator}
        options={operators.map((value) => ({ value, label: operatorLabel(words, column, value) }))}
        onChange={(value) => setOperator(operators.find((offered) => offered === value) ?? operator)}
      />
      {Input && takesValues(operator) && <Input field={column.field} values={values} onChange={setValues} />}
      <Button type="submit" variant="primary" disabled={filterExpression(filter, column.field) === undefined}>
        {words.list.apply}
      </Button>
    </form>
  );
}
