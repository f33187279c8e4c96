import { itemType } from "../../expr/type.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { EntityView, FieldView } from "../../protocol/app.ts";
import { historyEntrySchema } from "../../protocol/wire.ts";
import { identifier } from "./names.ts";
import {
  anyOf,
  choiceOf,
  closed,
  described,
  ID,
  INTEGER,
  listOf,
  type NamedSchema,
  named,
  objectOf,
  orNull,
  paragraphs,
  type Schema,
  TEXT,
} from "./schema.ts";
import { jsonSchemaOf, shared } from "./shared-schemas.ts";
import { type Surface, targetOf } from "./surface.ts";
import { answeredValue, BY_ID, canBeNull } from "./values.ts";

export const recordOf = ({ name }: EntityView): Schema => named(identifier(name));
export const pageOf = ({ name }: EntityView): Schema => named(identifier(name, "Page"));
export const historyOf = ({ name }: EntityView): Schema => named(identifier(name, "History"));

const NEXT = described(orNull(TEXT), "Send it as `after` for the next page. It is `null` on the last one.");

const HISTORY_ENTRY = jsonSchemaOf(historyEntrySchema, "output");

/** What answers say about an entity. */
export function recordSchemas(surface: Surface, entity: EntityView): NamedSchema[] {
  const record: NamedSchema = [identifier(entity.name), recordSchema(surface, entity)];
  if (!entity.may.read) return [record];
  const page = objectOf(
    { items: listOf(recordOf(entity)), next: NEXT },
    { count: described(INTEGER, "Of all pages, with `count=true` or `count_up_to`.") },
  );
  const history = objectOf({ items: listOf(historyEntry(surface, entity)), next: NEXT });
  return [record, [identifier(entity.name, "Page"), page], [identifier(entity.name, "History"), history]];
}

function recordSchema(surface: Surface, entity: EntityView): Schema {
  const fields = readableFields(surface, entity).map((field) => [field.name, fieldSchema(surface, field)]);
  const actions = listOf(choiceOf(entity.actions.map(({ name }) => name)));
  const properties = {
    id: ID,
    ...Object.fromEntries(fields),
    _actions: described(actions, "Those the caller can take now: on one record, and in a list with `actions=true`."),
    _editable: described(listOf(TEXT), "The fields that the caller may change now, in a list with `editable=true`."),
    _title: described(orNull(TEXT), "With `titles=true`."),
    _titles: shared("Titles"),
    ...openingOf(entityNamed(surface.model, entity.name)),
  };
  return {
    title: entity.label,
    description: paragraphs(
      entity.description,
      "An empty field is `null`. One that the caller may not read on this record, or that `fields` leaves out, is absent.",
    ),
    ...closed(properties, ["id"]),
  };
}

/** For the answer to a write, where one of the entity's rows has `Opens`. */
export const openingOf = ({ transitions }: Entity): Record<string, Schema> =>
  transitions.some(({ opens }) => opens) ? { _opens: shared("Opening") } : {};

function readableFields({ model }: Surface, { name, fields }: EntityView): Field[] {
  const entity = entityNamed(model, name);
  return fields.filter((field) => field.readable && field.name !== "id").map((field) => fieldNamed(entity, field.name));
}

function fieldSchema(surface: Surface, field: Field): Schema {
  const target = targetOf(surface, field);
  const expandable = target?.may.read === true;
  const value = answeredValue(field.type, {
    record: expandable ? anyOf([ID, recordOf(target)]) : ID,
    file: shared("File"),
    unbounded: isUnbounded(field),
  });
  const expansion = field.origin.kind === "via" ? "Present only with `expand`." : "By id, unless `expand` names it.";
  return labelled(mayBeEmpty(field) ? orNull(value) : value, field, expandable && expansion);
}

export function labelled(schema: Schema, field: Pick<FieldView, "label" | "notes">, remark?: string | false): Schema {
  return { ...schema, title: field.label, description: paragraphs(field.notes, schema.description, remark) };
}

const isUnbounded = ({ origin }: Field): boolean =>
  origin.kind === "computed" && !(origin.expr.kind === "query" && origin.expr.aggregate === "count");

export function mayBeEmpty({ name, type, origin, required }: Field): boolean {
  switch (origin.kind) {
    case "input":
      return canBeNull(type) && !required;
    case "builtIn":
      return name === "created_by";
    case "link":
      return false;
    case "serial":
      return origin.on !== undefined;
    case "computed":
    case "via":
      return type.kind !== "list";
  }
}

function formerValue(field: Field): Schema {
  const { type } = field;
  if (type.kind === "file") return orNull(shared("File"));
  // History also holds choices that the specification has since dropped.
  if (itemType(type).kind === "choice") return orNull(type.kind === "list" ? listOf(TEXT) : TEXT);
  return orNull(answeredValue(type, { ...BY_ID, unbounded: isUnbounded(field) }));
}

function historyEntry(surface: Surface, entity: EntityView): Schema {
  const changes = readableFields(surface, entity)
    .filter(({ origin }) => origin.kind !== "via")
    .map((field) => [
      field.name,
      objectOf({ old: formerValue(field), new: formerValue(field) }, { forgotten: { type: "boolean" } }),
    ]);
  const own = objectOf({}, Object.fromEntries(changes));
  // The step of a part has the fields of another entity.
  const hasParts = entity.fields.some(({ via }) => via?.part);
  const { part, ...properties } = HISTORY_ENTRY.properties ?? {};
  const ofRecord = { ...HISTORY_ENTRY, properties: { ...properties, changes: own } };
  return hasParts
    ? anyOf([ofRecord, { ...HISTORY_ENTRY, required: [...(HISTORY_ENTRY.required ?? []), "part"] }])
    : ofRecord;
}
