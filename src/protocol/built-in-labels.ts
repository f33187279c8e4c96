import { USER } from "../expr/tree.ts";
import type { Language } from "../model/language.ts";
import { builtInLabel, userLabels } from "../model/shown-labels.ts";
import type { EntityView } from "./app.ts";

/** With what is built in labelled in the reader's language, as it is in exported files. */
export function withBuiltInLabels(entity: EntityView, language: Language): EntityView {
  const fields = entity.fields.map((field) => ({
    ...field,
    label: builtInLabel(language, entity.name, field.name, field.origin === "builtIn") ?? field.label,
  }));
  return { ...entity, ...(entity.name === USER && userLabels(language, entity.plural)), fields };
}
