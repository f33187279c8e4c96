import { useWords } from "../../words/use-words.ts";
import "./security.css";
import { Copy } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Button } from "../../kit/button.tsx";
import { useDialog } from "../../kit/dialog.tsx";
import { LabelledField } from "../../kit/inputs.tsx";

interface CopyFieldProps {
  readonly label: string;
  readonly hint?: string;
  readonly value: string;
  readonly rows?: number;
}

export function CopyField({ label, hint, value, rows = 2 }: CopyFieldProps): ReactNode {
  const words = useWords().security;
  const area = useRef<HTMLTextAreaElement>(null);
  const [copied, setCopied] = useState(false);

  async function copy(): Promise<void> {
    area.current?.select();
    // Browsers have no `navigator.clipboard` on plain HTTP.
    const written = await navigator.clipboard?.writeText(value).then(
      () => true,
      () => false,
    );
    setCopied(written || document.execCommand("copy"));
  }

  return (
    <LabelledField label={label} hint={hint}>
      {(input) => (
        <div className="copy-field">
          <textarea {...input} ref={area} className="input" value={value} rows={rows} readOnly />
          <Button icon={Copy} aria-live="polite" onClick={copy}>
            {copied ? words.copied : words.copy}
          </Button>
        </div>
      )}
    </LabelledField>
  );
}

/** What a dialog shows in its form's place, once that has gone through. The focus moves here from the form. */
export const DialogResult = ({ children }: { readonly children: ReactNode }): ReactNode => (
  <div className="stack">
    {children}
    <div className="button-row">
      <Button variant="primary" autoFocus onClick={useDialog()?.dismiss}>
        {useWords().security.done}
      </Button>
    </div>
  </div>
);
