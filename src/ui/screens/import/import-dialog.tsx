import type { EntityView } from "../../../protocol/app.ts";
import { MOST_IMPORT_BYTES } from "../../../protocol/limits.ts";
import { randomKey } from "../../data/request.ts";
import { useFormats } from "../../fields/values/display.ts";
import { Button } from "../../kit/button.tsx";
import { CancelButton, Dialog, useDialog } from "../../kit/dialog.tsx";
import { ErrorNotice, Loading, Notice } from "../../kit/feedback.tsx";
import { toast } from "../../kit/toasts.tsx";
import { useWords } from "../../words/use-words.ts";
import { ColumnMatcher, ImportSettings } from "./import-choices.tsx";
import { ImportSummary, rowsIn } from "./import-summary.tsx";
import { type ChosenFile, type Import, useImport } from "./use-import.ts";
import { type ImportRun, useImportRun } from "./use-import-run.ts";
import "./import.css";
import { FileSpreadsheet } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";

interface ImportDialogProps {
  readonly entity: EntityView;
  readonly onClose: () => void;
}

interface ReviewProps {
  readonly entity: EntityView;
  readonly file: ChosenFile;
  readonly job: Import;
  readonly run: ImportRun;
}

const ACCEPTED = ".csv,.tsv,.txt,.xlsx,.xlsm,.json,.jsonl";

export default function ImportDialog({ entity, onClose }: ImportDialogProps): ReactNode {
  const words = useWords().transfer;
  const [file, setFile] = useState<ChosenFile>();
  const [tooLarge, setTooLarge] = useState(false);
  const input = useRef<HTMLInputElement>(null);
  const job = useImport(entity, file);
  const closeWith = (message: string): void => {
    toast(message);
    onClose();
  };
  const run = useImportRun(entity, {
    onImported(outcome) {
      // The preview has shown the notes on the file. Any other is about what has been stored.
      const unseen = outcome.notes.filter((note) => !job.preview?.notes.includes(note));
      closeWith([words.imported({ count: rowsIn(outcome) }), ...unseen].join(" "));
    },
    onCancelled: () => closeWith(words.cancelled),
  });
  const title = words.title({ records: entity.plural });

  async function take(chosen: File | undefined): Promise<void> {
    if (chosen === undefined) return;
    setTooLarge(chosen.size > MOST_IMPORT_BYTES);
    if (chosen.size > MOST_IMPORT_BYTES) return setFile(undefined);
    const bytes = new Blob([await chosen.arrayBuffer()], { type: "application/octet-stream" });
    setFile({ name: chosen.name, bytes, key: randomKey() });
  }

  const { phase } = run.state;
  if (phase !== "idle" && phase !== "refused") {
    // It stays open until it can say what became of the rows.
    const dismiss = phase === "running" ? run.cancel : phase === "cancelling" ? () => undefined : onClose;
    return (
      <Dialog key="status" title={title} onClose={dismiss}>
        <ImportStatus run={run} />
      </Dialog>
    );
  }

  return (
    <Dialog title={title} onClose={onClose} wide={file !== undefined}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: dropping is a shortcut for the button inside */}
      <div
        className="stack import"
        onDragOver={(event) => event.preventDefault()}
        onDrop={(event) => {
          event.preventDefault();
          void take(event.dataTransfer.files[0]);
        }}
      >
        <input
          ref={input}
          type="file"
          hidden
          accept={ACCEPTED}
          onChange={({ target }) => {
            void take(target.files?.[0]);
            // So that the same file can be chosen again once it is mended.
            target.value = "";
          }}
        />
        <div className={file ? "import-file" : "import-drop"}>
          <FileSpreadsheet className="muted" aria-hidden />
          {file && <strong className="truncate">{file.name}</strong>}
          <Button data-autofocus variant={file ? "quiet" : "primary"} onClick={() => input.current?.click()}>
            {file ? words.chooseAnother : words.choose}
          </Button>
          {!file && <p className="muted">{words.dropHint}</p>}
        </div>
        {tooLarge && <Notice>{words.tooLarge({ megabytes: MOST_IMPORT_BYTES / 2 ** 20 })}</Notice>}
        {file && <Review entity={entity} file={file} job={job} run={run} />}
      </div>
    </Dialog>
  );
}

function Review({ entity, file, job, run }: ReviewProps): ReactNode {
  const words = useWords().transfer;
  const { preview, checking } = job;
  const { state } = run;
  const isRefused = state.phase === "refused" && state.body === file.bytes && state.query === JSON.stringify(job.query);
  const error = job.error ?? (isRefused ? state.error : undefined);
  const rows = preview ? rowsIn(preview) : 0;
  return (
    <>
      {preview ? (
        <>
          <ColumnMatcher job={job} preview={preview} />
          <ImportSettings job={job} preview={preview} mayUpdate={entity.may.update} />
          {!error && <ImportSummary job={job} preview={preview} />}
        </>
      ) : (
        checking && <Loading />
      )}
      <ErrorNotice error={error} />
      <div className="button-row">
        <CancelButton />
        <Button variant="primary" disabled={rows === 0 || checking} onClick={() => run.start(file.bytes, job.query)}>
          {words.submit({ count: rows })}
        </Button>
      </div>
    </>
  );
}

/** An import that is under way, or what became of one that was cancelled. */
function ImportStatus({ run }: { readonly run: ImportRun }): ReactNode {
  const [words, { common }, { count }] = [useWords().transfer, useWords(), useFormats()];
  const dismiss = useDialog()?.dismiss;
  const { state, progress } = run;
  const isUnderWay = state.phase === "running" || state.phase === "cancelling";
  const { done = 0, rows = 0 } = (state.phase === "running" && progress) || {};
  const doing = state.phase === "cancelling" ? words.cancelling : words.importing;
  return (
    <div className="stack import">
      {isUnderWay && (
        <label className="field">
          <span className="field-label">
            {rows > 0 ? words.progress({ done: count(done), rows: count(rows) }) : doing}
          </span>
          <progress className="import-progress" max={rows || undefined} value={rows > 0 ? done : undefined} />
        </label>
      )}
      {state.phase === "stored" && (
        <Notice tone="amber">
          {words.tooLate} {words.imported({ count: rowsIn(state.stored) })}.
        </Notice>
      )}
      {state.phase === "unknown" && <Notice>{words.unknown}</Notice>}
      <div className="button-row">
        <Button aria-disabled={state.phase === "cancelling"} onClick={dismiss}>
          {isUnderWay ? common.cancel : words.close}
        </Button>
        {state.phase === "unknown" && (
          <Button variant="primary" onClick={run.cancel}>
            {words.askAgain}
          </Button>
        )}
      </div>
    </div>
  );
}
