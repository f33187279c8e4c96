import type { ReactNode } from "react";
import type { EntityView, FieldView } from "../../../protocol/app.ts";
import { useOpen } from "../../data/opening.ts";
import { refreshData } from "../../data/queries.ts";
import { createRecord } from "../../data/records.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { creationFields } from "./form-fields.ts";
import { LeaveGuard, RecordForm } from "./record-form.tsx";
import { useRecordForm } from "./use-record-form.ts";

interface AddRelatedDialogProps {
  readonly entity: EntityView;
  /** The new record's field that points to the page's record. It is set, and not shown. */
  readonly link: FieldView;
  readonly id: number;
  readonly onClose: () => void;
}

export default function AddRelatedDialog({ entity, link, id, onClose }: AddRelatedDialogProps): ReactNode {
  const { app, words } = useDisplay();
  const open = useOpen();
  const form = useRecordForm({
    subject: { entity, fields: creationFields(app, entity) },
    prefill: [[link.name, link.type.kind === "list" ? [id] : id]],
    async save(values, idempotencyKey) {
      const record = await createRecord(entity, values, { idempotencyKey });
      await refreshData();
      return record;
    },
    onSaved(record) {
      onClose();
      open(record);
    },
  });

  return (
    <>
      <Dialog
        title={words.common.newRecord({ entity: entity.label })}
        wide
        onClose={onClose}
        hasUnsavedWork={form.hasUnsavedWork}
      >
        <RecordForm form={form} omitted={link} submitLabel={words.form.create} />
      </Dialog>
      <LeaveGuard form={form} />
    </>
  );
}
