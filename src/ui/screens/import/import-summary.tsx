import type { ReactNode } from "react";
import type { ImportOutcome } from "../../../protocol/transfer.ts";
import { useFormats } from "../../fields/values/display.ts";
import { Notice } from "../../kit/feedback.tsx";
import { useWords } from "../../words/use-words.ts";
import type { ReviewProps } from "./import-choices.tsx";

const SHOWN_FAULTS = 50;

export const rowsIn = ({ created, updated, unchanged }: Omit<ImportOutcome, "notes">): number =>
  created + updated + unchanged;

/** What the import would do, or what keeps it from going ahead. */
export function ImportSummary({ job, preview }: ReviewProps): ReactNode {
  const [words, { count }] = [useWords().transfer, useFormats()];
  const { created, updated, unchanged, faults, complete, notes, warning, columns } = preview;
  if (job.checking) return <Notice tone="grey">{words.checking}</Notice>;

  if (faults.length > 0) {
    return (
      <Notice>
        <strong>
          {complete ? words.faults({ count: faults.length }) : words.manyFaults({ shown: count(faults.length) })}
        </strong>
        <ul className="import-faults">
          {faults.slice(0, SHOWN_FAULTS).map(({ row, column, value, message }) => (
            <li key={JSON.stringify([row, column, message])}>
              <strong>{[row && words.row({ number: row }), column].filter(Boolean).join(", ")}</strong>
              {value && <code>{value}</code>}
              <span>{message}</span>
            </li>
          ))}
          {faults.length > SHOWN_FAULTS && <li>{words.moreFaults({ shown: count(faults.length - SHOWN_FAULTS) })}</li>}
        </ul>
      </Notice>
    );
  }

  if (rowsIn(preview) === 0) return <Notice tone="amber">{words.noRows}</Notice>;
  const leftOut = columns.filter(({ target, reason }) => target === null && reason !== "derived").length;
  return (
    <Notice tone={leftOut > 0 || warning ? "amber" : "green"}>
      <strong>{words.ready}</strong>{" "}
      {job.updateBy !== "" &&
        `${words.counts({ created: count(created), updated: count(updated), unchanged: count(unchanged) })} `}
      {leftOut > 0 && words.leftOut({ count: leftOut })}
      {warning && <p>{warning}</p>}
      {notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
    </Notice>
  );
}
