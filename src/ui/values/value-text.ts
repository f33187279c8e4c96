import type { Json, JsonObject } from "../../expr/json.ts";
import { itemType } from "../../expr/type.ts";
import type { AppView, EntityView, FieldView } from "../../protocol/app.ts";
import { entityNamedIn } from "../../protocol/field-path.ts";
import { useApp } from "../app/app-context.ts";
import type { Formats } from "../format/formats.ts";
import { useFormats } from "../format/use-formats.ts";
import type { Words } from "../words/en.ts";
import { useWords } from "../words/use-words.ts";
import { fileOf, idOf, itemsOf, referenceTitle, textAt, valueAt } from "./record-json.ts";

/** All that it takes to put a value into words. */
export interface Display {
  readonly app: AppView;
  readonly formats: Formats;
  readonly words: Words;
}

export const useDisplay = (): Display => ({ app: useApp(), formats: useFormats(), words: useWords() });

/** A record's name. One without a title goes by its serial, or else by its kind and number. */
export function titleOf(entity: EntityView, record: JsonObject): string {
  const serial = entity.fields.find((field) => field.origin === "serial");
  return textAt(record, "_title") ?? (serial && textAt(record, serial.name)) ?? untitled(entity, idOf(record));
}

/** The record's serial, unless that is its name already. */
export function serialOf(entity: EntityView, record: JsonObject): string | undefined {
  const serial = textAt(record, entity.fields.find((field) => field.origin === "serial")?.name ?? "");
  return serial === titleOf(entity, record) ? undefined : serial;
}

/** The fields to ask for, so that `titleOf`, `serialOf` and `stateOf` have what they need. */
export const namingFields = (entity: EntityView): string[] => [
  "id",
  ...entity.fields.filter((field) => field.readable && field.origin === "serial").map(({ name }) => name),
  ...(entity.states.length > 0 ? ["state"] : []),
];

export const untitled = (entity: EntityView, id: number | undefined): string => `${entity.label} ${id ?? ""}`.trim();

/** The record's state, where the entity has states and the caller may read it. */
export const stateOf = (entity: EntityView, record: JsonObject): string | undefined =>
  entity.states.length > 0 ? textAt(record, "state") : undefined;

/** One value, or one item of a list, as plain text. `holder` has the titles of references. */
export function itemText(
  { app, formats, words }: Display,
  field: FieldView,
  item: Json,
  holder: JsonObject = {},
): string {
  const type = itemType(field.type);
  switch (type.kind) {
    case "number":
      return formats.number(String(item), type);
    case "boolean":
      return item ? words.common.yes : words.common.no;
    case "date":
      return formats.date(String(item));
    case "datetime":
      return formats.datetime(String(item));
    case "choice":
      return field.options.find((option) => option.value === item)?.label ?? String(item);
    case "file":
      return fileOf(item)?.name ?? field.label;
    case "record": {
      const title = referenceTitle(holder, field.name, item);
      const target = entityNamedIn(app.entities, type.entity);
      return title === undefined || !target ? words.common.restricted : (title ?? untitled(target, idOf(item)));
    }
    default:
      return String(item);
  }
}

/** A field of a record as plain text; `""` if it is empty. */
export const fieldText = (display: Display, field: FieldView, record: JsonObject): string =>
  itemsOf(valueAt(record, field.name))
    .map((item) => itemText(display, field, item, record))
    .join(", ");
