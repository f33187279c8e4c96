import { CircleCheck } from "lucide-react";
import { lazy, type ReactNode, useEffect, useRef, useState } from "react";
import { useNavigate } from "react-router";
import type { JsonObject } from "../../../expr/json.ts";
import type { RecordJson } from "../../../protocol/wire.ts";
import { useIsPublic } from "../../data/app-context.ts";
import { givenLink, openThroughLink, useOpen } from "../../data/opening.ts";
import { recordPath } from "../../data/paths.ts";
import { refreshData, rememberRecord } from "../../data/queries.ts";
import { isReadable, openingOf } from "../../data/record-json.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { titleOf } from "../../fields/values/value-text.ts";
import { Button } from "../../kit/button.tsx";
import { EmptyState } from "../../kit/feedback.tsx";
import { toast } from "../../kit/toasts.tsx";
import { useWords } from "../../words/use-words.ts";
import { type Creation, useCreation } from "./creation.ts";
import { keepNextSteps, nextSteps } from "./next-steps.ts";
import { LeaveGuard, RecordForm } from "./record-form.tsx";
import { useRecordForm } from "./use-record-form.ts";

const StepsForm = lazy(() => import("./steps-form.tsx"));

interface CreationFormProps extends Creation {
  readonly submitLabel: string;
  readonly onCancel?: () => void;
  /** For a form in steps: the name under which what is typed outlasts a reload. */
  readonly stepsAs?: string;
}

/** Leads to the new record's page or to what its row opens, or says thank you if the person may not read it. */
export function CreationForm(props: CreationFormProps): ReactNode {
  const { entity, within, onCancel, stepsAs } = props;
  const display = useDisplay();
  const { app, words } = display;
  const [navigate, open, isPublic, ownWords] = [useNavigate(), useOpen(), useIsPublic(), useWords().forms];
  const [told, setTold] = useState<readonly string[]>();
  const [round, setRound] = useState(0);
  const creation = useCreation(props);

  function onSaved(record: RecordJson, values: JsonObject): void {
    void refreshData();
    const sentences = nextSteps(app, ownWords, entity, values);
    const link = isReadable(record) && (!isPublic || within) ? undefined : givenLink(entity, record);
    if (link !== undefined || (isPublic && isReadable(record))) keepNextSteps(entity, record, sentences);
    if (link !== undefined) {
      openThroughLink(link, record);
      return;
    }
    if (isReadable(record)) rememberRecord(entity, record);
    if (isReadable(record) && !isPublic) toast(words.form.created({ title: titleOf(display, entity, record) }));
    const opening = openingOf(record);
    const opensRecord = opening !== undefined && opening.field === undefined && opening.document === undefined;
    if (!isReadable(record) || (within && isPublic)) setTold(sentences);
    else if (within || opensRecord) setRound(round + 1);
    else void navigate(recordPath(app, entity, record.id), { replace: onCancel !== undefined });
    open(record);
  }

  if (told) return <Thanks sentences={told} onAnother={() => setTold(undefined)} />;
  if (stepsAs !== undefined)
    return (
      <StepsForm
        key={round}
        options={{ ...creation, lastsAs: stepsAs, onSaved }}
        omitted={within?.link}
        submitLabel={props.submitLabel}
      />
    );
  return <WholeForm key={round} {...props} onSaved={onSaved} />;
}

type WholeFormProps = CreationFormProps & { readonly onSaved: (record: RecordJson, values: JsonObject) => void };

function WholeForm({ submitLabel, onCancel, onSaved, ...creation }: WholeFormProps): ReactNode {
  const form = useRecordForm({ ...useCreation(creation), onSaved });
  return (
    <>
      <RecordForm form={form} omitted={creation.within?.link} submitLabel={submitLabel} onCancel={onCancel} />
      <LeaveGuard form={form} />
    </>
  );
}

function Thanks(props: { readonly sentences: readonly string[]; readonly onAnother: () => void }): ReactNode {
  const { form } = useWords();
  const card = useRef<HTMLDivElement>(null);
  // Not on the button, where a second press of Enter would take the message away unread.
  useEffect(() => card.current?.focus(), []);
  return (
    <div ref={card} className="card" role="status" tabIndex={-1}>
      <EmptyState icon={CircleCheck} title={form.thankYou} hint={[form.received, ...props.sentences].join(" ")}>
        <Button onClick={props.onAnother}>{form.sendAnother}</Button>
      </EmptyState>
    </div>
  );
}
