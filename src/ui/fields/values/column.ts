import type { JsonObject } from "../../../expr/json.ts";
import { textFormatOf } from "../../../expr/text-format.ts";
import { entityOf, itemType } from "../../../expr/type.ts";
import type { AppView, EntityView, FieldView } from "../../../protocol/app.ts";
import { entityNamedIn, fieldsAlong } from "../../../protocol/field-path.ts";
import { isObject, itemsOf, valueAt } from "../../data/record-json.ts";

/** A readable field of an entity, or one at the end of a path through its references. */
export interface Column {
  readonly path: string;
  readonly label: string;
  readonly field: FieldView;
  /** The entity that has the field. */
  readonly owner: EntityView;
}

const ownColumn = (owner: EntityView, field: FieldView): Column => ({
  path: field.name,
  label: field.label,
  field,
  owner,
});

/** The entity that a reference or a list of records points to, if the person knows of it. */
export const targetOf = (app: AppView, field: FieldView): EntityView | undefined =>
  entityNamedIn(app.entities, entityOf(field.type));

export function columnAt(app: AppView, entity: EntityView, path: string): Column | undefined {
  const fields = fieldsAlong(app.entities, entity, path) ?? [];
  const [field, before] = [fields.at(-1), fields.at(-2)];
  const owner = before ? targetOf(app, before) : entity;
  if (!field || !owner) return undefined;
  return { path, label: fields.map(({ label }) => label).join(" › "), field, owner };
}

export const columnsAt = (app: AppView, entity: EntityView, paths: readonly string[]): Column[] =>
  paths.flatMap((path) => columnAt(app, entity, path) ?? []);

/** The `fields` and `expand` that a list needs to show these columns. */
export function selectionFor(columns: readonly Column[]): { fields: string[]; expand: string[] } {
  const fields = new Set<string>();
  const expand = new Set<string>();
  for (const { path, field } of columns) {
    const names = path.split(".");
    fields.add(names[0] ?? path);
    const through = field.origin === "via" ? names : names.slice(0, -1);
    if (through.length > 0) expand.add(through.join("."));
  }
  return { fields: [...fields], expand: [...expand] };
}

/** The expanded records that hold the column's field. There are several where its path goes through a list. */
export function holdersOf(record: JsonObject, { path }: Column): JsonObject[] {
  let holders = [record];
  for (const name of path.split(".").slice(0, -1)) {
    holders = holders.flatMap((holder) => itemsOf(valueAt(holder, name)).filter(isObject));
  }
  return holders;
}

const BOOKKEEPING = new Set(["id", "version"]);
const USUAL_COLUMNS = 5;

export const isLongText = (field: FieldView): boolean => textFormatOf(field).long;

export const isImage = ({ field }: Column): boolean => field.format === "image";

/** Whether a search has anything to look through. */
export const canBeSearched = (entity: EntityView): boolean =>
  entity.fields.some(
    ({ name, readable, origin, type }) =>
      readable &&
      origin !== "via" &&
      (origin !== "builtIn" || name === "state") &&
      ["text", "number", "choice", "record"].includes(itemType(type).kind),
  );

/** Every field that may be shown in a list, sorted on or filtered by. */
export const listableColumns = (entity: EntityView): Column[] =>
  entity.fields
    .filter((field) => field.readable && field.origin !== "via" && !BOOKKEEPING.has(field.name))
    .map((field) => ownColumn(entity, field));

/** The columns of a list whose row names none: the record's name, a few short fields, and its state. */
export function usualColumns(entity: EntityView, most = USUAL_COLUMNS, without?: string): Column[] {
  const all = listableColumns(entity).filter(({ path }) => path !== without);
  const isName = ({ field }: Column): boolean => field.origin === "serial" || field.name === entity.titleField;
  const declared = all.filter((column) => column.field.origin !== "builtIn" && !isName(column));
  const short = declared.filter(({ field }) => !isLongText(field) || field.origin === "computed");
  const names = all.filter(isName);
  const others = mostImportant(short.length > 0 ? short : declared, most - names.length);
  const chosen = [...names, ...others].slice(0, most);
  const state = all.filter(({ path, field }) => path === "state" && field.origin === "builtIn");
  return chosen.length + state.length > 0 ? [...chosen, ...state] : all;
}

/** Where there is no room for all, amounts and what is always filled in go first, and a second time last. The order stays. */
function mostImportant(columns: readonly Column[], room: number): Column[] {
  const [, ...laterTimes] = columns.filter(({ field }) => field.type.kind === "datetime");
  const weight = (column: Column): number => {
    const { type, required } = column.field;
    return laterTimes.includes(column)
      ? 0
      : Number(required) + Number(type.kind === "number" && type.style === "money");
  };
  const kept = columns.toSorted((one, other) => weight(other) - weight(one)).slice(0, room);
  return columns.filter((column) => kept.includes(column));
}
