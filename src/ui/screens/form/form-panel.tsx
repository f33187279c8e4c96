import type { ReactNode } from "react";
import type { EntityView, PanelView } from "../../../protocol/app.ts";
import { useWords } from "../../words/use-words.ts";
import { CreationForm } from "./creation-form.tsx";

export default function FormPanel({
  entity,
  panel,
}: {
  readonly entity: EntityView;
  readonly panel: PanelView;
}): ReactNode {
  return <CreationForm entity={entity} named={panel.fields} submitLabel={useWords().form.submit} />;
}
