import { useMutation } from "@tanstack/react-query";
import { Upload, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { messageOf } from "../../../api/failure.ts";
import { uploadFile } from "../../../api/forms.ts";
import { Button } from "../../../components/button.tsx";
import { fileOf } from "../../../values/record-json.ts";
import { useDisplay } from "../../../values/value-text.ts";
import type { ControlProps } from "./control-props.ts";

/** Uploads at once, so that saving only sends the file's id. The real input lies unseen over it and takes drops too. */
export function FileControl({ field, value, onChange, waitFor, input }: ControlProps): ReactNode {
  const { app, words, formats } = useDisplay();
  const [tooLarge, setTooLarge] = useState(false);
  const upload = useMutation({ mutationFn: uploadFile, onSuccess: (uploaded) => onChange({ ...uploaded }) });
  const file = fileOf(value);
  const uploadError = upload.error && messageOf(upload.error, words);
  const error = tooLarge ? words.form.fileTooLarge(formats.bytes(app.maxUploadBytes)) : uploadError;

  function take(chosen: File | undefined): void {
    if (chosen === undefined) return;
    const fits = chosen.size <= app.maxUploadBytes;
    setTooLarge(!fits);
    if (fits) waitFor(upload.mutateAsync(chosen));
  }

  return (
    <>
      <div className="file-control">
        <div className="input" data-filled={file ? true : undefined}>
          <Upload aria-hidden />
          <span className="truncate" role="status">
            {upload.isPending ? words.form.uploading : (file?.name ?? words.form.chooseFile)}
          </span>
          <input
            {...input}
            type="file"
            accept={field.format === "image" ? "image/*" : undefined}
            onChange={({ target }) => {
              take(target.files?.[0]);
              // Otherwise choosing the same file again, after removing it, would be no change.
              target.value = "";
            }}
          />
        </div>
        {file && (
          <Button variant="quiet" icon={X} aria-label={words.form.remove(file.name)} onClick={() => onChange(null)} />
        )}
      </div>
      {error && (
        <p className="field-error" role="alert">
          {error}
        </p>
      )}
    </>
  );
}
