import { useQuery } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import type { EntityView } from "../../../protocol/app.ts";
import type { RecordJson } from "../../../protocol/wire.ts";
import { recordPath } from "../../data/paths.ts";
import { refreshData, rememberRecord } from "../../data/queries.ts";
import { isReadable } from "../../data/record-json.ts";
import { readRecord, readWhy } from "../../data/records.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { titleOf } from "../../fields/values/value-text.ts";
import { ButtonLink } from "../../kit/button.tsx";
import { hasCode } from "../../kit/failure.ts";
import { EmptyState, LoadingOrError } from "../../kit/feedback.tsx";
import { toast } from "../../kit/toasts.tsx";
import { useGoBack } from "../../kit/use-go-back.ts";
import { EditForm } from "../form/editing.tsx";
import { editedLists, editFields } from "../form/form-fields.ts";
import { NotFound } from "../page/not-found.tsx";
import { Page } from "../page/page.tsx";
import { overviewPath } from "../panels/screen-kinds.tsx";

interface EditRecordPageProps {
  readonly entity: EntityView;
  readonly id: number;
}

export default function EditRecordPage({ entity, id }: EditRecordPageProps): ReactNode {
  const display = useDisplay();
  const { app, words } = display;
  // Read once and not kept live: saving must be refused if the record is no longer what the person saw.
  const { data, error, refetch } = useQuery({
    queryKey: ["editing", entity.name, id],
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
    queryFn: async () => {
      const { update } = (await readWhy(entity, id)).operations;
      const fields = editFields(app, entity, update.fields);
      return { update, fields, record: await readRecord(entity, id, editedLists(app, fields)) };
    },
  });

  const navigate = useNavigate();
  const goBack = useGoBack(recordPath(app, entity, id));

  function onSaved(saved: RecordJson): void {
    toast(words.form.saved);
    if (isReadable(saved)) {
      rememberRecord(entity, saved);
      goBack();
    } else void navigate(overviewPath(app, entity), { replace: true });
    void refreshData();
  }

  if (hasCode(error, "NOT_FOUND")) return <NotFound />;
  if (data === undefined) return <LoadingOrError error={error} onRetry={refetch} />;
  return (
    <Page title={words.form.editing({ title: titleOf(display, entity, data.record) })} width="narrow">
      {data.update.allowed ? (
        <EditForm
          entity={entity}
          record={data.record}
          fields={data.fields}
          submitLabel={entity.submitLabels.update ?? words.common.save}
          onCancel={goBack}
          onSaved={onSaved}
        />
      ) : (
        <EmptyState icon={Lock} title={words.form.cannotEdit} hint={data.update.message}>
          <ButtonLink to={recordPath(app, entity, id)}>{words.form.backToRecord}</ButtonLink>
        </EmptyState>
      )}
    </Page>
  );
}
