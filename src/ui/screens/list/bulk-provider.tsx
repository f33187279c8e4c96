import { type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { Link } from "react-router";
import { recordPath } from "../../data/paths.ts";
import { refreshData } from "../../data/queries.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { titleOf } from "../../fields/values/value-text.ts";
import { Button } from "../../kit/button.tsx";
import { Dialog } from "../../kit/dialog.tsx";
import { guardLastTap } from "../../kit/double-tap-guard.ts";
import { isOffline, messageOf } from "../../kit/failure.ts";
import { toast } from "../../kit/toasts.tsx";
import { useUnloadWarning } from "../../kit/use-unload-warning.ts";
import { BulkContext, type BulkFailure, type BulkJob, type BulkReport, runJob } from "./bulk-job.ts";

/** Runs bulk actions above the pages, so that the progress and the report outlast the list that began them. */
export function BulkProvider({ children }: { readonly children: ReactNode }): ReactNode {
  const { words } = useDisplay();
  const [progress, setProgress] = useState<{ job: BulkJob; done: number }>();
  const [report, setReport] = useState<BulkReport>();
  const running = useRef<AbortController>(undefined);
  const busy = progress !== undefined;

  // This is taken down when someone else signs in, in whose name the rest must not be sent.
  useEffect(() => () => running.current?.abort(), []);

  useUnloadWarning(() => busy);

  const run = useCallback(
    async (earlier: BulkReport): Promise<void> => {
      if (running.current) return;
      guardLastTap();
      const { job } = earlier;
      running.current = new AbortController();
      setReport(undefined);
      const result = await runJob(earlier, running.current.signal, (done) => setProgress({ job, done }));
      // With the server away, a refresh would hold the report back for as long as it keeps trying.
      const refreshed = refreshData();
      if (!result.failures.some(({ error }) => isOffline(error))) await refreshed;
      running.current = undefined;
      setProgress(undefined);
      job.onEnd(result);
      if (result.done.length < job.records.length) setReport(result);
      else toast(`${job.label}: ${words.list.bulkDone({ done: result.done.length, total: job.records.length })}`);
    },
    [words],
  );

  // Or the list would be drawn again for every record.
  const runner = useMemo(
    () => ({ busy, start: (job: BulkJob) => void run({ job, done: [], failures: [] }) }),
    [busy, run],
  );

  return (
    <BulkContext value={runner}>
      {children}
      {progress && (
        <div className="bulk-bar raised row">
          <strong role="status">
            {progress.job.label}: {words.list.bulkDone({ done: progress.done, total: progress.job.records.length })}
          </strong>
          <Button onClick={() => running.current?.abort()}>{words.list.bulkStop}</Button>
        </div>
      )}
      {report && (
        <BulkReportDialog report={report} onRetry={() => void run(report)} onClose={() => setReport(undefined)} />
      )}
    </BulkContext>
  );
}

interface BulkReportProps {
  readonly report: BulkReport;
  readonly onRetry: () => void;
  readonly onClose: () => void;
}

/** What a bulk action left undone, and why. */
function BulkReportDialog({ report: { job, done, failures }, onRetry, onClose }: BulkReportProps): ReactNode {
  const display = useDisplay();
  const { app, words } = display;
  const { entity, records } = job;
  const refused = failures.filter(({ error }) => !isOffline(error));
  const unanswered = failures.filter(({ error }) => isOffline(error));
  const notTried = records.length - done.length - failures.length;

  const group = (heading: string, members: readonly BulkFailure[]): ReactNode =>
    members.length > 0 && (
      <>
        <p className="muted">{heading}</p>
        <ul className="bulk-failures">
          {members.map(({ record, error }) => (
            <li key={record.id}>
              {/* In a tab of its own, so that the report is still there for the next one. */}
              <Link className="link" to={recordPath(app, entity, record.id)} target="_blank">
                {titleOf(display, entity, record)}
              </Link>
              {!isOffline(error) && <p>{messageOf(error, words)}</p>}
            </li>
          ))}
        </ul>
      </>
    );

  return (
    <Dialog
      title={`${job.label}: ${words.list.bulkDone({ done: done.length, total: records.length })}`}
      onClose={onClose}
    >
      {/* It may open while the person types elsewhere, so no button has the focus for a stray key to press. */}
      <div className="stack" tabIndex={-1} data-autofocus>
        {notTried > 0 && <p>{words.list.bulkNotTried({ count: notTried })}</p>}
        {group(words.list.bulkFailed({ count: refused.length }), refused)}
        {group(words.list.bulkUnanswered, unanswered)}
        <div className="button-row">
          <Button onClick={onRetry}>{words.common.tryAgain}</Button>
          <Button onClick={onClose}>{words.common.ok}</Button>
        </div>
      </div>
    </Dialog>
  );
}
