import type { ReactNode } from "react";
import type { EntityView } from "../../../protocol/app.ts";
import { PATHS } from "../../data/paths.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { Markdown } from "../../kit/markdown.tsx";
import { useGoBack } from "../../kit/use-go-back.ts";
import { CreationForm } from "../form/creation-form.tsx";
import { creationFields } from "../form/form-fields.ts";
import { Page } from "../page/page.tsx";
import { overviewPath } from "../panels/screen-kinds.tsx";

export default function NewRecordPage({ entity }: { readonly entity: EntityView }): ReactNode {
  const { app, words } = useDisplay();
  const goBack = useGoBack(entity.may.read ? overviewPath(app, entity) : PATHS.home);
  return (
    <Page title={words.common.newRecord({ entity: entity.label })} width="narrow">
      {entity.description && (
        <div className="page-description">
          <Markdown text={entity.description} />
        </div>
      )}
      <CreationForm
        entity={entity}
        fields={creationFields(app, entity)}
        submitLabel={words.form.create}
        onCancel={goBack}
      />
    </Page>
  );
}
