import { Upload, X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { uploadFile } from "../../data/forms.ts";
import { fileOf } from "../../data/record-json.ts";
import { Button } from "../../kit/button.tsx";
import { messageOf } from "../../kit/failure.ts";
import { useDisplay } from "../values/display.ts";
import { type ControlProps, usePendingInput } from "./control-props.ts";

/** A file that was chosen and is not the value: it is on its way, or has failed and waits to be replaced or removed. */
interface Transfer {
  readonly name: string;
  readonly controller: AbortController;
  /** Why it failed, if it did. */
  readonly outcome: Promise<string | undefined>;
}

/** Uploads at once, so that saving only sends the file's id. The real input lies unseen over it and takes drops too. */
export function FileControl(props: ControlProps): ReactNode {
  const { field, value, onChange, onEdit, input } = props;
  const { app, words, formats } = useDisplay();
  const transfer = useRef<Transfer>(undefined);
  const [shown, setShown] = useState<{ readonly name: string; readonly error?: string }>();
  const name = shown?.name ?? fileOf(value)?.name;

  usePendingInput(props, { isPending: () => transfer.current !== undefined, finish: () => transfer.current?.outcome });
  useEffect(() => () => transfer.current?.controller.abort(), []);

  function replace(next: Transfer | undefined): void {
    transfer.current?.controller.abort();
    transfer.current = next;
    setShown(next && { name: next.name });
    onEdit();
  }

  async function upload(file: File, signal: AbortSignal): Promise<string | undefined> {
    if (file.size > app.maxUploadBytes) return words.form.fileTooLarge({ limit: formats.bytes(app.maxUploadBytes) });
    try {
      onChange({ ...(await uploadFile(file, signal)) });
      replace(undefined);
      return undefined;
    } catch (error) {
      return signal.aborted ? undefined : words.form.uploadFailed({ reason: messageOf(error, words) });
    }
  }

  function take(file: File): void {
    const controller = new AbortController();
    const outcome = upload(file, controller.signal);
    replace({ name: file.name, controller, outcome });
    void outcome.then((error) => error && setShown({ name: file.name, error }));
  }

  return (
    <>
      <div className="file-control">
        <div className="input" data-filled={(name && !shown) || undefined}>
          <Upload aria-hidden />
          <span className="truncate" role="status">
            {shown && !shown.error ? words.form.uploading : (name ?? words.form.chooseFile)}
          </span>
          <input
            {...input}
            type="file"
            accept={field.format === "image" ? "image/*" : undefined}
            onChange={({ target }) => {
              if (target.files?.[0]) take(target.files[0]);
              // Otherwise choosing the same file again, after removing it, would be no change.
              target.value = "";
            }}
          />
        </div>
        {name !== undefined && (
          <Button
            variant="quiet"
            icon={X}
            aria-label={words.form.remove({ name })}
            onClick={() => (shown ? replace(undefined) : onChange(null))}
          />
        )}
      </div>
      {shown?.error && !input["aria-invalid"] && (
        <p className="field-error" role="alert">
          {shown.error}
        </p>
      )}
    </>
  );
}
