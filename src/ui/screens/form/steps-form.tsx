import { useWords } from "../../words/use-words.ts";
import "./steps.css";
import { Check } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { useSearchParams } from "react-router";
import type { FieldView } from "../../../protocol/app.ts";
import type { RecordJson } from "../../../protocol/wire.ts";
import { guardLastTap } from "../../kit/double-tap-guard.ts";
import { Loading } from "../../kit/feedback.tsx";
import type { Draft } from "./draft.ts";
import { LeaveGuard, RecordForm } from "./record-form.tsx";
import { isDueAt, type Step, stepAtFault, stepsOf } from "./steps.ts";
import type { PlacedError } from "./submission.ts";
import { Summary } from "./summary.tsx";
import { type FormOptions, useRecordForm } from "./use-record-form.ts";

interface StepsFormProps {
  readonly options: FormOptions<RecordJson>;
  /** A field that is set already. */
  readonly omitted?: FieldView;
  readonly submitLabel: string;
  readonly conflict?: (draft: Draft) => ReactNode;
}

/** No field's name starts so. */
const PARAMETER = "_step";

/** The step is in the page's address, so that the browser's Back and reload stay within the form. */
function usePosition(): [number, (position: number | undefined) => void] {
  const [query, setQuery] = useSearchParams();
  function goTo(position: number | undefined): void {
    const next = new URLSearchParams(query);
    if (position === undefined) next.delete(PARAMETER);
    else next.set(PARAMETER, String(position));
    guardLastTap();
    setQuery(next, { replace: position === undefined });
  }
  return [Number(query.get(PARAMETER)) || 1, goTo];
}

export default function StepsForm({ options, omitted, submitLabel, conflict }: StepsFormProps): ReactNode {
  const words = useWords().forms;
  const [position, goTo] = usePosition();
  const form = useRecordForm({
    ...options,
    onSaved(record, values) {
      goTo(undefined);
      options.onSaved(record, values);
    },
    onRefused(errors) {
      const first = steps.find((one) => errors.some((error) => stepAtFault(form, steps, error) === one));
      if (first && step === undefined) goTo(first.position);
    },
  });
  const steps: Step[] = stepsOf(form, omitted);
  /** Absent at the summary. */
  const step = steps.find((one) => one.position >= position);
  const done = step ? steps.slice(0, steps.indexOf(step)) : steps;
  const previous = done.at(-1);
  const titleOf = (one: Step | undefined): string => (one ? (one.group ?? words.firstStep) : words.summary);

  const heading = useRef<HTMLHeadingElement>(null);
  const section = useRef<HTMLDivElement>(null);
  const shown = useRef(position);
  useEffect(() => {
    if (shown.current === position) return;
    shown.current = position;
    (section.current?.querySelector<HTMLElement>("[aria-invalid=true]") ?? heading.current)?.focus();
  }, [position]);

  async function advance(): Promise<void> {
    if (step === undefined) return form.submit();
    const isRight = await form.check((error) => isDueAt(form, steps, step, error));
    // Meanwhile a second press may have got there first, or the person may have gone back.
    if (isRight && shown.current === position) goTo(step.position + 1);
  }

  const isTimely = (error: PlacedError): boolean =>
    step === undefined || form.refused.includes(error) || isDueAt(form, steps, step, error);

  // Until the first preview, nobody knows which steps there are.
  if (form.pending && options.subject.fields.some(({ conditional }) => conditional)) return <Loading />;
  return (
    <div
      ref={section}
      className="steps-form stack"
      data-one-list={step?.fields.every(({ label }) => label === step.group) || undefined}
    >
      <ol className="steps" aria-label={words.steps}>
        {[...steps, undefined].map((one, at) => (
          <li
            key={one?.position ?? 0}
            aria-current={one === step ? "step" : undefined}
            data-done={at < done.length || undefined}
          >
            <span className="step-mark" aria-hidden>
              {at < done.length ? <Check /> : at + 1}
            </span>
            <span className="step-name">{titleOf(one)}</span>
          </li>
        ))}
      </ol>
      <h2 ref={heading} tabIndex={-1}>
        <span className="caption">{words.stepOf({ step: done.length + 1, steps: steps.length + 1 })}</span>{" "}
        {titleOf(step)}
      </h2>
      <RecordForm
        form={{ ...form, errors: form.errors.filter(isTimely) }}
        omitted={omitted}
        conflict={conflict?.(form.draft)}
        step={{ fields: step?.fields ?? [], onSubmit: () => void advance() }}
        submitLabel={step ? words.next : submitLabel}
        cancelLabel={words.back}
        onCancel={previous && (() => goTo(previous.position))}
      >
        {step === undefined && <Summary form={form} steps={steps} titleOf={titleOf} onChange={goTo} />}
      </RecordForm>
      {options.lastsAs === undefined && <LeaveGuard form={form} />}
    </div>
  );
}
