import { USER } from "../../expr/tree.ts";
import type { AppView, EntityView, FieldView } from "../../protocol/app.ts";
import { translatedLabel } from "../../protocol/labels.ts";
import { languageOf, type Translations } from "./use-words.ts";

const userLabels: Translations<Pick<EntityView, "label" | "plural"> | undefined> = {
  en: undefined,
  de: { label: "Person", plural: "Personen" },
};

/** The application with what is built in labelled in its own language, as it is in exported files. */
export function withTranslatedLabels(app: AppView): AppView {
  const labelOf = (entity: EntityView, { name, label, origin }: FieldView): string =>
    translatedLabel(app.language, entity.name, name, origin === "builtIn") ?? label;
  const user = userLabels[languageOf(app.language)];
  const entities = app.entities.map((entity) => ({
    ...entity,
    ...(entity.name === USER &&
      user && { label: user.label, plural: entity.plural === USER ? user.plural : entity.plural }),
    fields: entity.fields.map((field) => ({ ...field, label: labelOf(entity, field) })),
  }));
  return { ...app, entities };
}
