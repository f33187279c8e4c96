import type { ReactNode } from "react";
import type { ImportPreview, ImportTarget } from "../../../protocol/transfer.ts";
import { Checkbox, Select, SelectField } from "../../kit/inputs.tsx";
import { useWords, type Words } from "../../words/use-words.ts";
import { type Import, LEAVE_OUT, type Offer, type Setting } from "./use-import.ts";

export interface ReviewProps {
  readonly job: Import;
  readonly preview: ImportPreview;
}

/** A line for each of the file's columns: its header, its first values as they were understood, and its field. */
export function ColumnMatcher({ job, preview }: ReviewProps): ReactNode {
  const words = useWords().transfer;
  const labelOf = ({ label, keyLabel }: ImportTarget): string =>
    keyLabel ? words.by({ field: label, key: keyLabel }) : label;
  const offered = preview.targets
    .filter(({ path, writable }) => writable || path === job.updateBy)
    .toSorted((one, other) => Number(one.keyLabel !== undefined) - Number(other.keyLabel !== undefined));
  const options = [
    { value: LEAVE_OUT, label: words.leaveOut },
    ...offered.map((target) => ({ value: target.path, label: labelOf(target) })),
  ];
  if (preview.columns.length === 0) return null;
  return (
    <ul className="import-columns divided scroller" aria-label={words.columns}>
      {preview.columns.map(({ header, reason }, at) => {
        const chosen = offered.find(({ path }) => path === job.targets[at])?.path ?? LEAVE_OUT;
        const values = preview.rows.map(({ cells }) => cells[at]).filter(Boolean);
        return (
          <li key={at} data-left-out={chosen === LEAVE_OUT || undefined}>
            <strong className="truncate">{header}</strong>
            <span className="muted truncate">{values.join(" · ")}</span>
            <Select
              aria-label={words.fieldFor({ header })}
              options={options}
              value={chosen}
              onChange={(path) => job.match(at, path)}
            />
            {reason && (
              <span className="import-reason" data-tone={reason === "derived" ? "grey" : "amber"}>
                {words.reasons[reason]}
              </span>
            )}
          </li>
        );
      })}
    </ul>
  );
}

export function ImportSettings({ job, preview, mayUpdate }: ReviewProps & { readonly mayUpdate: boolean }): ReactNode {
  const words = useWords().transfer;
  const inFile = new Set([job.updateBy, ...job.targets, ...preview.columns.map(({ suggested }) => suggested)]);
  const keys = mayUpdate ? preview.targets.filter(({ path, finds }) => finds && inFile.has(path)) : [];
  if (keys.length + job.questions.length + job.offers.length === 0) return null;
  return (
    <div className="import-settings">
      {keys.length > 0 && (
        <SelectField
          label={words.existing}
          emptyLabel={words.addAll}
          options={keys.map(({ path, label }) => ({ value: path, label: words.updateBy({ field: label }) }))}
          value={job.updateBy}
          onChange={job.setUpdateBy}
        />
      )}
      {job.questions.map((question) => (
        <SelectField
          key={question.setting}
          label={words.settings[question.setting]}
          aria-invalid={question.answer === undefined}
          emptyLabel={question.answer === undefined ? words.pleaseChoose : undefined}
          options={question.values.map((value) => ({ value, label: answerLabel(words, question.setting, value) }))}
          value={question.answer ?? ""}
          onChange={(value) => job.answer(question, value)}
        />
      ))}
      {job.offers.map((offer) => (
        <Checkbox key={`${offer.parameter} ${offer.value}`} checked={offer.isTaken} onChange={() => job.toggle(offer)}>
          {offerLabel(words, offer, preview)}
        </Checkbox>
      ))}
    </div>
  );
}

function offerLabel(words: Words["transfer"], { parameter, value }: Offer, { targets }: ImportPreview): string {
  if (parameter === "short_rows") return words.shortRows;
  if (parameter === "empty") return words.asEmpty({ text: value });
  return words.createMissing({ field: targets.find(({ path }) => path === value)?.label ?? value });
}

function answerLabel(words: Words["transfer"], setting: Setting, value: string): string {
  if (setting === "date_order") return value === "dmy" ? words.dmy : words.mdy;
  if (setting === "decimal") return value === "point" ? words.point : words.comma;
  if (setting === "header_row" && value === "0") return words.noHeader;
  if (setting.endsWith("_row")) return words.row({ number: Number(value) });
  return setting === "years_from" ? words.years({ first: value, last: Number(value) + 99 }) : value;
}
