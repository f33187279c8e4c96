import { type ReactNode, type Ref, useId, useImperativeHandle, useRef, useState } from "react";
import type { JsonObject } from "../../../expr/json.ts";
import type { EntityView, FieldView } from "../../../protocol/app.ts";
import type { RecordJson } from "../../../protocol/wire.ts";
import { isEmpty, valueAt } from "../../data/record-json.ts";
import { readRecord, updateRecord } from "../../data/records.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { fieldText } from "../../fields/values/value-text.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { hasCode, Refused } from "../../kit/failure.ts";
import { Select } from "../../kit/inputs.tsx";
import { useWords } from "../../words/use-words.ts";
import { RecordForm } from "../form/record-form.tsx";
import { type Form, useRecordForm } from "../form/use-record-form.ts";
import { storedIn, versionOf } from "./cell.ts";
import { emptyValue } from "./cell-text.ts";
import { changeNotice } from "./change-notice.ts";

interface BulkEditProps {
  readonly entity: EntityView;
  readonly fields: readonly FieldView[];
  readonly records: readonly RecordJson[];
  /** Ends once one record has taken the write, and fails if none does. */
  readonly run: (
    label: string,
    write: (record: RecordJson, idempotencyKey: string) => Promise<unknown>,
  ) => Promise<void>;
  readonly onClose: () => void;
}

/** Sets one field on every selected record. */
export default function BulkEditDialog(props: BulkEditProps): ReactNode {
  const { fields, records, onClose } = props;
  const { words: common } = useDisplay();
  const words = useWords().editing;
  const [name, setName] = useState(fields.length === 1 ? fields[0]?.name : undefined);
  const id = useId();
  const form = useRef<Form>(null);
  const field = fields.find((one) => one.name === name);
  return (
    <Dialog
      title={words.editSelected({ count: records.length })}
      onClose={onClose}
      hasUnsavedWork={() => form.current?.hasUnsavedWork() ?? false}
    >
      <div className="stack">
        <div className="field">
          <label className="field-label" htmlFor={id}>
            {words.fieldToSet}
          </label>
          <Select
            id={id}
            emptyLabel={field ? undefined : common.form.choose}
            options={fields.map(({ name, label }) => ({ value: name, label }))}
            value={name ?? ""}
            onChange={setName}
          />
        </div>
        {field && <ValueForm key={field.name} {...props} field={field} ref={form} />}
      </div>
    </Dialog>
  );
}

interface ValueFormProps extends BulkEditProps {
  readonly field: FieldView;
  readonly ref: Ref<Form>;
}

function ValueForm({ entity, field, records, run, onClose, ref }: ValueFormProps): ReactNode {
  const display = useDisplay();
  const words = useWords().editing;
  // The selection follows live updates, which the person cannot see behind this dialog.
  const [seen] = useState(() => new Map(records.map((record) => [record.id, record])));

  /** A record that has changed is still written, unless this field may be what changed. Trying again then replaces it. */
  async function write(selected: RecordJson, values: JsonObject, idempotencyKey: string): Promise<unknown> {
    const record = seen.get(selected.id) ?? selected;
    try {
      return await updateRecord(entity, record.id, values, { version: versionOf(record), idempotencyKey });
    } catch (error) {
      if (!hasCode(error, "STALE")) throw error;
      const current = await readRecord(entity, record.id);
      if (versionOf(current) === versionOf(record)) throw error;
      seen.set(record.id, current);
      const before = valueAt(record, field.name);
      if (before !== undefined && storedIn(record, field) === storedIn(current, field))
        return write(selected, values, idempotencyKey);
      const text = fieldText(display, field, current);
      const detail = changeNotice(words, text, before === undefined ? field : undefined);
      throw new Refused({ status: 412, code: "STALE", title: "", detail, errors: [] });
    }
  }

  const form = useRecordForm({
    // What a reference may point to can depend on the record. The first stands for all, and each write checks its own.
    subject: { entity, fields: [field], id: records[0]?.id },
    prefill: [[field.name, emptyValue(field)]],
    previewed: false,
    save: (values) => run(field.label, (record, key) => write(record, values, key)),
    onSaved: onClose,
  });
  useImperativeHandle(ref, () => form);
  const clears = isEmpty(form.shownValue(form.draft, field)) && !field.required;
  return (
    <RecordForm
      form={form}
      submitLabel={clears ? words.clearField({ field: field.label }) : display.words.common.save}
    />
  );
}
