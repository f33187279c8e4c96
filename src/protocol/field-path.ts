import { entityOf } from "../expr/type.ts";
import type { EntityView, FieldView } from "./app.ts";

export const entityNamedIn = (entities: readonly EntityView[], name: string | undefined): EntityView | undefined =>
  entities.find((entity) => entity.name === name);

export const fieldOf = (entity: EntityView, name: string | undefined): FieldView | undefined =>
  entity.fields.find((field) => field.name === name);

/** The fields along a dotted path such as `claim.owner.name`. Nothing, unless each of them is readable. */
export function fieldsAlong(entities: readonly EntityView[], start: EntityView, path: string): FieldView[] | undefined {
  const fields: FieldView[] = [];
  let entity: EntityView | undefined = start;
  for (const name of path.split(".")) {
    const field: FieldView | undefined = entity && fieldOf(entity, name);
    if (!field?.readable) return undefined;
    fields.push(field);
    entity = entityNamedIn(entities, entityOf(field.type));
  }
  return fields;
}
