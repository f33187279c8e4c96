import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { submittedText } from "../../components/form-text.ts";
import { securityWords } from "../../words/security.ts";
import { useTranslated, useWords } from "../../words/use-words.ts";

interface DialogFormProps {
  readonly submitLabel: string;
  readonly pending: boolean;
  readonly onSubmit: (text: (name: string) => string) => void;
  readonly onCancel: () => void;
  readonly children: ReactNode;
}

export function DialogForm({ submitLabel, pending, onSubmit, onCancel, children }: DialogFormProps): ReactNode {
  const { common } = useWords();
  return (
    <form className="stack" onSubmit={(event) => onSubmit(submittedText(event))}>
      {children}
      <div className="dialog-buttons">
        <Button onClick={onCancel}>{common.cancel}</Button>
        <Button type="submit" variant="primary" disabled={pending}>
          {submitLabel}
        </Button>
      </div>
    </form>
  );
}

/** What a dialog shows in its form's place, once that has gone through. The focus moves here from the form. */
export function DialogResult({
  onDone,
  children,
}: {
  readonly onDone: () => void;
  readonly children: ReactNode;
}): ReactNode {
  const words = useTranslated(securityWords);
  return (
    <div className="stack">
      {children}
      <div className="dialog-buttons">
        <Button variant="primary" autoFocus onClick={onDone}>
          {words.done}
        </Button>
      </div>
    </div>
  );
}
