import type { ReactNode } from "react";
import type { FieldView } from "../../../protocol/app.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { fieldText } from "../../fields/values/value-text.ts";
import { Button } from "../../kit/button.tsx";
import { useWords } from "../../words/use-words.ts";
import { type Draft, ROOT } from "./draft.ts";
import { FieldErrors } from "./form-field.tsx";
import { partEntity, partFields } from "./form-fields.ts";
import { type Step, stepAtFault } from "./steps.ts";
import type { Form } from "./use-record-form.ts";

interface SummaryProps {
  readonly form: Form;
  readonly steps: readonly Step[];
  readonly titleOf: (step: Step) => string;
  readonly onChange: (position: number) => void;
}

/** What has been filled in, step by step. */
export function Summary({ form, steps, titleOf, onChange }: SummaryProps): ReactNode {
  const words = useWords().forms;
  return (
    <div className="card divided">
      {steps.map((step) => (
        <section key={step.position} className="summary-step stack">
          <header className="row">
            <h3>{titleOf(step)}</h3>
            <Button aria-label={words.changeStep({ step: titleOf(step) })} onClick={() => onChange(step.position)}>
              {words.change}
            </Button>
          </header>
          <Answers form={form} draft={form.draft} fields={step.fields} />
          <FieldErrors errors={form.errors.filter((error) => stepAtFault(form, steps, error) === step)} />
        </section>
      ))}
    </div>
  );
}

interface AnswersProps {
  readonly form: Form;
  readonly draft: Draft;
  readonly fields: readonly FieldView[];
}

function Answers({ form, draft, fields }: AnswersProps): ReactNode {
  const display = useDisplay();
  const { app } = display;
  const shown = fields.filter((field) => !form.isConcealed(draft.key, field));
  const values = shown
    .filter((field) => !field.via)
    .map((field) => ({ field, text: fieldText(display, field, { [field.name]: form.shownValue(draft, field) }) }))
    .filter(({ text }) => text !== "");
  return (
    <>
      {values.length > 0 && (
        <dl className="summary-values">
          {values.map(({ field, text }) => (
            <div key={field.name}>
              <dt>{field.label}</dt>
              <dd>{text}</dd>
            </div>
          ))}
        </dl>
      )}
      {shown.flatMap((list) =>
        draft.parts
          .filter(({ field }) => field === list.name)
          .map((part, at) => (
            <div key={part.key} className="summary-part stack">
              <strong>
                {partEntity(app, list)?.label} {at + 1}
              </strong>
              <Answers form={form} draft={part} fields={partFields(app, part, list, draft.key !== ROOT)} />
            </div>
          )),
      )}
    </>
  );
}
