import { useState } from "react";
import type { RecordJson } from "../../../protocol/wire.ts";
import { refreshData } from "../../api/queries.ts";
import { useToast } from "../../components/toasts.tsx";
import { useWords } from "../../words/use-words.ts";
import type { Selection } from "./use-selection.ts";

export interface BulkReport {
  readonly label: string;
  readonly total: number;
  readonly failures: readonly { readonly record: RecordJson; readonly error: unknown }[];
}

export interface Bulk {
  /** How many are done, while it runs. */
  readonly progress?: number;
  /** Set once a run has ended with failures. */
  readonly report?: BulkReport;
  run(label: string, write: (record: RecordJson) => Promise<unknown>): Promise<void>;
  dismiss(): void;
}

/** Writes each selected record by itself, so that one refusal holds up no other. Those refused stay selected. */
export function useBulk(selection: Selection): Bulk {
  const words = useWords();
  const toast = useToast();
  const [progress, setProgress] = useState<number>();
  const [report, setReport] = useState<BulkReport>();

  async function run(label: string, write: (record: RecordJson) => Promise<unknown>): Promise<void> {
    const { records } = selection;
    const failures: { record: RecordJson; error: unknown }[] = [];
    for (const [done, record] of records.entries()) {
      setProgress(done);
      await write(record).catch((error: unknown) => failures.push({ record, error }));
    }
    await refreshData();
    setProgress(undefined);
    selection.set(
      records.filter((record) => !failures.some((failure) => failure.record === record)),
      false,
    );
    if (failures.length > 0) setReport({ label, total: records.length, failures });
    else toast(`${label}: ${words.list.bulkDone(records.length, records.length)}`);
  }

  return { progress, report, run, dismiss: () => setReport(undefined) };
}
