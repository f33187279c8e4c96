import type { Value } from "../expr/value.ts";
import type { Entity } from "../model/entity.ts";
import type { Field } from "../model/field.ts";
import { memoize } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import { isSearchedValue } from "../model/searched.ts";
import { storedFields } from "../model/storage.ts";
import type { Dialect } from "./dialect.ts";
import { hashOf, quote, searchTableName, shortened } from "./names.ts";
import { taggedTokens } from "./words.ts";

// Each entity has one word index. Every token in it starts with its field's tag, so that a search can leave out,
// record by record, the fields that its caller may not read.

/** Numbers, dates and single choices change too often to have all of a record's tokens written again. */
export const isInWordIndex = (field: Field): boolean =>
  isSearchedValue(field) && ["text", "list"].includes(field.type.kind) && field.origin.kind !== "builtIn";

/** The fields in the index. Derived text is searched too, but without it. */
export const searchableFields = (model: Model, entity: Entity): Field[] =>
  storedFields(model, entity).filter(isInWordIndex);

export const tagOf: (field: Field) => string = memoize((field: Field) => hashOf(field.name));

/** It stands for the name, so that a label may change. */
export const choiceToken = (field: Field, name: string): string => tagOf(field) + hashOf(name);

/** The first makes the table, and any others its indexes. */
export function searchTableStatements(dialect: Dialect, model: Model, entity: Entity): string[] {
  if (searchableFields(model, entity).length === 0) return [];
  const table = searchTableName(entity);
  return dialect.words.create(quote(table), (column) => quote(shortened(`${table}.${column}`)));
}

/** A record's tokens, with spaces between them. */
export function indexedTokens(fields: readonly Field[], values: ReadonlyMap<string, Value>): string {
  let tokens = "";
  for (const field of fields) {
    const value = values.get(field.name) ?? null;
    if (value === null) continue;
    if (field.type.kind === "text") tokens += taggedTokens(tagOf(field), String(value), field.format);
    else for (const name of [value].flat()) tokens += ` ${choiceToken(field, String(name))}`;
  }
  return tokens.slice(1);
}
