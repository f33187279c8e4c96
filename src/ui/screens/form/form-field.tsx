import { lazy, memo, type ReactNode, Suspense, useId } from "react";
import type { Json } from "../../../expr/json.ts";
import type { FieldView } from "../../../protocol/app.ts";
import { CONTROLS } from "../../fields/controls/control.tsx";
import type { ControlProps } from "../../fields/controls/control-props.ts";
import { fieldTypeOf } from "../../fields/field-types.tsx";
import { isLongText } from "../../fields/values/column.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { fieldText } from "../../fields/values/value-text.ts";
import { ProgressBar } from "../../fields/values/value-views.tsx";
import { type Draft, ROOT } from "./draft.ts";
import type { PlacedError } from "./submission.ts";
import type { Form } from "./use-record-form.ts";

const OwnControl = lazy(() => import("../../own/own-control.tsx"));

interface FormFieldProps {
  readonly form: Form;
  /** The record or part that has the field. */
  readonly draft: Draft;
  readonly field: FieldView;
  readonly readOnly?: boolean;
}

/** Longer labels get more room, since one that wraps pushes its control out of line with its neighbours. */
const LONG_LABEL = { form: 48, part: 22 };

export const messagesOf = (errors: readonly PlacedError[]): string[] => [
  ...new Set(errors.map(({ message }) => message)),
];

export function FieldErrors({
  id,
  errors,
}: {
  readonly id?: string;
  readonly errors: readonly PlacedError[];
}): ReactNode {
  if (errors.length === 0) return null;
  return (
    <p id={id} className="field-error" role="alert">
      {messagesOf(errors).join(" ")}
    </p>
  );
}

export function FieldControl({ error, ...props }: ControlProps & { readonly error: string | undefined }): ReactNode {
  const Control = CONTROLS[fieldTypeOf(props.field).control];
  const builtIn = <Control {...props} />;
  if (props.field.control === undefined) return builtIn;
  return (
    <Suspense>
      <OwnControl {...props} path={props.field.control} error={error}>
        {builtIn}
      </OwnControl>
    </Suspense>
  );
}

/** A label, the control for the field's type, its note and its errors. */
export function FormField(props: FormFieldProps): ReactNode {
  const { form, draft, field } = props;
  const value = form.shownValue(draft, field);
  const errors = form.errors.filter((error) => error.key === draft.key && error.field === field.name);
  const { id, action, fields } = form.subject;
  const look = JSON.stringify([draft.key, value, errors, id, action, fields.map(({ name }) => name)]);
  return <SteadyField {...props} value={value} errors={errors} look={look} />;
}

interface FieldProps extends FormFieldProps {
  readonly value: Json;
  readonly errors: readonly PlacedError[];
  readonly look: string;
}

/** A key draws only its own field again. The others keep an earlier `form`, whose methods act on the current draft. */
const SteadyField = memo(Field, (before, after) =>
  (["look", "field", "readOnly"] as const).every((prop) => before[prop] === after[prop]),
);

function Field({ form, draft, field, readOnly, value, errors }: FieldProps): ReactNode {
  const display = useDisplay();
  const id = useId();
  const isResult = readOnly || field.origin === "computed";
  const isChoiceSet = field.type.kind === "list" && field.type.item.kind === "choice" && !field.control;
  const isBox = field.type.kind === "boolean" && !isResult && !field.control;
  const isTitle = draft.key === ROOT && field.name === form.subject.entity?.titleField;
  const isWide = !isResult && (isLongText(field) || isChoiceSet || isTitle || field.label.length > LONG_LABEL.form);
  const isRequired = field.required && !isResult && !isBox;
  const notes = [field.notes && `${id}-hint`, errors.length > 0 && `${id}-error`].filter(Boolean).join(" ");

  const result = isResult && fieldText(display, field, { [field.name]: value });
  const control = isResult ? (
    <output id={id} className="numeric" aria-live="off">
      {result && field.display === "progress" ? (
        <ProgressBar label={field.label} value={Number(value)} text={result} />
      ) : (
        result || "–"
      )}
    </output>
  ) : (
    <FieldControl
      error={messagesOf(errors).join(" ") || undefined}
      field={field}
      value={value}
      onChange={(changed) => form.setValue(draft.key, field, changed)}
      findChoices={form.choicesFor(draft.key, field)}
      onEdit={() => form.markEdited(draft.key, field)}
      register={(pending) => form.register(draft.key, field, pending)}
      input={{
        id,
        "aria-invalid": errors.length > 0,
        // ARIA has no `required` for a file input.
        "aria-required": (isRequired && field.type.kind !== "file") || undefined,
        "aria-describedby": notes || undefined,
      }}
    />
  );

  const [Frame, Label] = isChoiceSet && !isResult ? (["fieldset", "legend"] as const) : (["div", "label"] as const);
  return (
    <Frame
      className="field"
      data-field={field.name}
      data-kind={isBox ? "box" : field.type.kind}
      data-wide={isWide || undefined}
      data-long-label={field.label.length > LONG_LABEL.part || undefined}
    >
      {isBox && control}
      <Label
        className="field-label"
        htmlFor={Label === "label" ? id : undefined}
        data-required={isRequired || undefined}
      >
        {field.label}
      </Label>
      {!isBox && control}
      {field.notes && (
        <p id={`${id}-hint`} className="caption">
          {field.notes}
        </p>
      )}
      <FieldErrors id={`${id}-error`} errors={errors} />
    </Frame>
  );
}
