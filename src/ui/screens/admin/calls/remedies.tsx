import { RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { callLabel } from "../../../../protocol/labels.ts";
import type { LoggedCall } from "../../../../protocol/logged-call.ts";
import { useApp } from "../../../data/app-context.ts";
import { requestChange } from "../../../data/queries.ts";
import { Button } from "../../../kit/button.tsx";
import { TextField } from "../../../kit/inputs.tsx";
import { FormDialog, type FormText } from "../../../kit/simple-form.tsx";
import { useToastedWrite } from "../../../kit/toasts.tsx";
import { useWords } from "../../../words/use-words.ts";

type Ending = Exclude<LoggedCall["remedies"][number], "retry">;

/** What an Admin can do about a call. Whatever ends it for good asks first. */
export function Remedies({ call }: { readonly call: LoggedCall }): ReactNode {
  const [{ isAdmin }, words] = [useApp(), useWords().admin.calls.endings];
  const [asking, setAsking] = useState<Ending>();
  if (!isAdmin || call.remedies.length === 0) return null;
  return (
    <div className="row">
      {call.remedies.map((remedy) =>
        remedy === "retry" ? (
          <RetryButton key={remedy} path={`/calls/${call.id}/retry`} />
        ) : (
          <Button key={remedy} onClick={() => setAsking(remedy)}>
            {words[remedy].action}
          </Button>
        ),
      )}
      {asking && <EndingDialog call={call} ending={asking} onClose={() => setAsking(undefined)} />}
    </div>
  );
}

interface EndingDialogProps {
  readonly call: LoggedCall;
  readonly ending: Ending;
  readonly onClose: () => void;
}

function EndingDialog({ call, ending, onClose }: EndingDialogProps): ReactNode {
  const words = useWords().admin.calls.endings[ending];
  const fields = ending === "succeeded" ? call.reply_fields : [];

  function submit(text: FormText): Promise<void> {
    if (ending === "dismiss") return requestChange("POST", `/calls/${call.id}/dismiss`, {});
    const reply = Object.fromEntries(fields.filter(text).map((name) => [name, text(name)]));
    return requestChange("POST", `/calls/${call.id}/settle`, { outcome: ending, reply });
  }

  return (
    <FormDialog
      title={words.action}
      submitLabel={words.action}
      submit={submit}
      successMessage={words.done}
      onClose={onClose}
    >
      <p>{words.effect}</p>
      {fields.map((name) => (
        <TextField key={name} name={name} label={callLabel(name)} autoComplete="off" />
      ))}
    </FormDialog>
  );
}

export function RetryButton({ path }: { readonly path: string }): ReactNode {
  const [{ isAdmin }, words] = [useApp(), useWords().admin.calls];
  const { mutate, isPending } = useToastedWrite(() => requestChange("POST", path, {}), words.retried);
  if (!isAdmin) return null;
  return (
    <div>
      <Button icon={RotateCw} disabled={isPending} onClick={() => mutate()}>
        {words.retry}
      </Button>
    </div>
  );
}
