import { USER } from "../../expr/tree.ts";
import type { AppView, EntityView, FieldView } from "../../protocol/app.ts";
import { languageOf, type Translations } from "./use-words.ts";

interface BuiltInLabels {
  readonly user?: string;
  /** By name, of the fields that every record has. */
  readonly fields: ReadonlyMap<string, string>;
  readonly userFields: ReadonlyMap<string, string>;
}

/** The server's labels are English, and an author cannot relabel what the specification does not declare. */
const builtInLabels: Translations<BuiltInLabels> = {
  en: { fields: new Map(), userFields: new Map() },
  de: {
    user: "Person",
    fields: new Map([
      ["created_at", "Angelegt am"],
      ["created_by", "Angelegt von"],
      ["updated_at", "Geändert am"],
      ["state", "Status"],
      ["state_since", "Status seit"],
    ]),
    userFields: new Map([
      ["email", "E-Mail"],
      ["roles", "Rollen"],
      ["active", "Aktiv"],
    ]),
  },
};

/** The application with what is built in labelled in its own language. */
export function withTranslatedLabels(app: AppView): AppView {
  const { user, fields, userFields } = builtInLabels[languageOf(app.locale)];
  function labelOf(entity: EntityView, { name, label, origin }: FieldView): string {
    if (origin === "builtIn") return fields.get(name) ?? label;
    return entity.name === USER ? (userFields.get(name) ?? label) : label;
  }
  const entities = app.entities.map((entity) => ({
    ...entity,
    label: entity.name === USER ? (user ?? entity.label) : entity.label,
    fields: entity.fields.map((field) => ({ ...field, label: labelOf(entity, field) })),
  }));
  return { ...app, entities };
}
