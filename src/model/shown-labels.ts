import { labelOf } from "../expr/label.ts";
import { USER } from "../expr/tree.ts";
import { itemType } from "../expr/type.ts";
import { formatMessage } from "../messages/format.ts";
import { msg } from "../messages/message.ts";
import type { Entity } from "./entity.ts";
import type { Field } from "./field.ts";
import type { Language } from "./language.ts";
import type { Model } from "./model.ts";
import { ADMIN, ANYONE, MEMBER } from "./permissions.ts";

const EVERYWHERE = ["id", "version", "created_at", "created_by", "updated_at", "state", "state_since"] as const;
const OF_USER = ["name", "email", "roles", "active"] as const;

const isGerman = (locale: string): boolean => /^de\b/i.test(locale);

/** The Model's own labels are English, and an author cannot relabel what the specification does not declare. */
export function builtInLabel(language: Language, entity: string, name: string, isBuiltIn: boolean): string | undefined {
  const known = (isBuiltIn ? EVERYWHERE : entity === USER ? OF_USER : []).find((one) => one === name);
  return known && formatMessage(msg(`label.field.${known}`), language);
}

export function builtInRoleLabel(language: Language, name: string): string | undefined {
  const known = ([ADMIN, ANYONE, MEMBER] as const).find((one) => one === name);
  return known && formatMessage(msg(`label.role.${known}`), language);
}

export const userLabels = (language: Language, plural: string): { label: string; plural: string } => ({
  label: formatMessage(msg("label.user"), language),
  plural: [USER, "Users"].includes(plural) ? formatMessage(msg("label.users"), language) : plural,
});

/** As the screens have it. */
export const shownLabel = ({ languages }: Model, entity: Entity, { name, label, origin }: Field): string =>
  builtInLabel(languages[0], entity.name, name, origin.kind === "builtIn") ?? label;

/** The declared one, or else the regular English one. German has no regular plural, so there the label stands. */
export function pluralOf({ languages }: Model, { label, plural }: Entity): string {
  if (plural !== undefined) return plural;
  if (isGerman(languages[0].tag) || !/[a-z]$/i.test(label) || /[^su]s$/.test(label)) return label;
  if (/[^aeiou]y$/.test(label)) return `${label.slice(0, -1)}ies`;
  return /(?:s|x|z|ch|sh)$/.test(label) ? `${label}es` : `${label}s`;
}

/** By name, the label of each choice, state or role that the field can hold. */
export function choiceLabels(model: Model, entity: Entity, field: Field): Map<string, string> {
  const type = itemType(field.type);
  const declaredLabel = (name: string): string | undefined => {
    if (entity.name === USER && field.name === "roles")
      return builtInRoleLabel(model.languages[0], name) ?? model.roles.get(name)?.label;
    return field.name === "state"
      ? entity.states.find((state) => state.name === name)?.label
      : field.choiceLabels?.get(name);
  };
  return new Map(
    type.kind === "choice" ? type.options.map((name) => [name, declaredLabel(name) ?? labelOf(name)]) : [],
  );
}
