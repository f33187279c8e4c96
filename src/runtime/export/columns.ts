import type { Json, JsonObject } from "../../expr/json.ts";
import { entityOf, itemType, listType, type Type } from "../../expr/type.ts";
import { grantsFor } from "../../model/access.ts";
import type { Entity, Field } from "../../model/entity.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Context } from "../context.ts";
import { outlineOf } from "../read/selection.ts";

export interface ExportColumn {
  /** A field's name or a dotted path, which an import knows again in any language. */
  readonly header: string;
  readonly type: Type;
  valueIn(record: JsonObject): Json;
}

/** `id` and the fields asked for, or else all. One that the caller may never read has no column. */
export function exportColumns({ app, caller }: Context, entity: Entity, asked: readonly string[] = []): ExportColumn[] {
  const { model } = app;
  const outline = outlineOf(model, entity, { fields: asked });
  const paths = new Set(["id", ...(asked.length > 0 ? asked : outline.fields.map(({ name }) => name))]);
  const mayRead = (owner: Entity, { name, hidden }: Field): boolean => {
    const grants = grantsFor(owner, caller.roles, "read");
    return (
      !hidden &&
      (caller.trusted || grants.some(({ fields }) => fields.has(name) || name === "id" || name === "version"))
    );
  };

  return [...paths].flatMap((header) => {
    const names = header.split(".");
    const steps: Field[] = [];
    for (const name of names) {
      const before = steps.at(-1);
      const owner = before ? entityNamed(model, entityOf(before.type)) : entity;
      const field = fieldNamed(owner, name);
      if (!mayRead(owner, field) || (field.origin.kind === "via" && steps.length === names.length - 1)) return [];
      steps.push(field);
    }
    const [last] = steps.slice(-1);
    if (last === undefined) return [];
    const isList = steps.some(({ type }) => type.kind === "list");
    const valueIn = (record: JsonObject): Json => {
      const found = valuesAt(record, names);
      return isList ? found : (found[0] ?? null);
    };
    const isSimple = names.length === 1 && entityOf(last.type) === undefined;
    const type = isList ? listType(itemType(last.type)) : last.type;
    return { header, type, valueIn: isSimple ? (record: JsonObject) => memberOf(record, header) : valueIn };
  });
}

export const isRecord = (json: Json): json is JsonObject =>
  typeof json === "object" && json !== null && !Array.isArray(json);

const memberOf = (record: JsonObject, name: string): Json =>
  Object.hasOwn(record, name) ? (record[name] ?? null) : null;

function valuesAt(json: Json, names: readonly string[]): Json[] {
  if (Array.isArray(json)) return json.flatMap((item) => valuesAt(item, names));
  const [name, ...rest] = names;
  if (name === undefined) return json === null ? [] : [json];
  return isRecord(json) ? valuesAt(memberOf(json, name), rest) : [];
}

/** A value as one cell's text. A reference is its id, and a file its name and address. */
export function textOf(type: Type, json: Json): string {
  if (json === null) return "";
  if (Array.isArray(json)) return json.map((item) => asItem(textOf(itemType(type), item))).join(", ");
  if (!isRecord(json)) return String(json);
  return type.kind === "file" ? `${json.name} (/api/files/${json.id})` : String(json.id);
}

const asItem = (text: string): string => (/[",;|\n]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
