import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import type { Model } from "../../model/model.ts";
import { type EntityPanel, hasEntity, sortKeysOn } from "../../model/screen.ts";
import { isSearchedValue } from "../../model/searched.ts";
import { storageOf } from "../../model/storage.ts";
import { orderColumnsOf } from "../order-column.ts";
import { indexableFields } from "./tables.ts";

// A choice sorts in the order of its declaration, which no index has. So such a list is read one option after another.

/** Each takes a statement, even if no record has it. */
const MOST_OPTIONS = 20;

/** The options in their order, if the field is a choice that has an index and few enough of them. */
export function walkedOptions(model: Model, field: Field | undefined): readonly string[] | undefined {
  if (field?.type.kind !== "choice" || storageOf(model, field) !== "column" || !isSearchedValue(field))
    return undefined;
  return field.type.options.length <= MOST_OPTIONS ? field.type.options : undefined;
}

/** The choice that a screen sorts or groups by first, and any key after it, if one index can give both. */
export function choiceOrderOf(model: Model, entity: Entity, panel: EntityPanel): Field[] | undefined {
  const [choice, next] = sortKeysOn(panel).map((name) => entity.fields.get(name) ?? name);
  if (typeof choice !== "object" || walkedOptions(model, choice) === undefined) return undefined;
  if (next === undefined || next === entity.fields.get("id")) return [choice];
  return typeof next === "object" && hasIndexOrder(model, entity, next) ? [choice, next] : undefined;
}

/** Whether some screen has these as its first keys, and so an index on them behind what it picks by. */
export const isScreenOrder = (model: Model, entity: Entity, keys: readonly (Field | undefined)[]): boolean =>
  model.panels
    .filter(hasEntity)
    .map((panel) => (panel.entity === entity.name ? choiceOrderOf(model, entity, panel) : undefined))
    .some((order) => order?.length === keys.length && order.every((field, at) => field === keys[at]));

/** Screens sort a reference by its title. */
function hasIndexOrder(model: Model, entity: Entity, field: Field): boolean {
  if (!indexableFields(model, entity).includes(field)) return false;
  const { kind } = field.type;
  return kind === "text" ? orderColumnsOf(model, entity).has(field) : kind !== "choice" && kind !== "record";
}
