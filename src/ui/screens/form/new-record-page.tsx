import type { ReactNode } from "react";
import type { EntityView } from "../../../protocol/app.ts";
import { Markdown } from "../../components/markdown.tsx";
import { Page } from "../../components/page.tsx";
import { overviewPath, PATHS } from "../../navigation/paths.ts";
import { useGoBack } from "../../navigation/use-go-back.ts";
import { useDisplay } from "../../values/value-text.ts";
import { CreationForm } from "./creation-form.tsx";

export default function NewRecordPage({ entity }: { readonly entity: EntityView }): ReactNode {
  const { app, words } = useDisplay();
  const goBack = useGoBack(entity.may.read ? overviewPath(app, entity) : PATHS.home);
  return (
    <Page title={words.common.newRecord(entity.label)} width="narrow">
      {entity.description && (
        <div className="page-description">
          <Markdown text={entity.description} />
        </div>
      )}
      <CreationForm entity={entity} submitLabel={words.form.create} onCancel={goBack} />
    </Page>
  );
}
