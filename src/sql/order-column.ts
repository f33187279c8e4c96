import { collationName, sortKeyOf } from "../expr/sort-key.ts";
import { compareText } from "../expr/text.ts";
import { isLinkType } from "../expr/type.ts";
import type { Value } from "../expr/value.ts";
import type { Entity } from "../model/entity.ts";
import type { Field } from "../model/field.ts";
import { memoize } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import { hasEntity, sortedBy } from "../model/screen.ts";
import { storageOf, storedFields } from "../model/storage.ts";
import { hasFoldedColumn, hashOf, shortened } from "./names.ts";

// Text is sorted through a column that holds its sort key. Like an index, that is no part of the record or of a backup.

export const ORDER_PREFIX = "_order_";

/** A PostgreSQL row has room for about 340 filled columns of text, and short text takes two already. */
const MOST_TEXTS = 100;

export const collationOf = memoize((model: Model) => collationName(model.options.locale));

/** It holds a hash of the collation, so a column that has the right name has its keys in the right language. */
export const orderPrefixOf = (model: Model): string => `${ORDER_PREFIX}${hashOf(collationOf(model))}_`;

export const orderColumnName = (model: Model, { name }: Pick<Field, "name">): string =>
  shortened(orderPrefixOf(model) + name);

/** Puts a few items in the order that a list would give their texts. Those without a text keep theirs, at the end. */
export function inTextOrder<Item>(model: Model, items: readonly Item[], textOf: (item: Item) => string | null): Item[] {
  const keyed = items.map((item) => ({ item, key: keyOf(model, textOf(item)) }));
  keyed.sort(({ key: one }, { key: other }) =>
    one === null || other === null ? Number(one === null) - Number(other === null) : compareText(one, other),
  );
  return keyed.map(({ item }) => item);
}

const keyOf = (model: Model, value: Value): string | null =>
  typeof value === "string" ? sortKeyOf(value, collationOf(model)) : null;

export interface OrderColumn {
  readonly name: string;
  /** What it holds for the field's value. */
  cell(value: Value): string | null;
}

/** Short text has one, since any column of a list can be sorted by. Other text has one if a screen or picker sorts by it. */
export const orderColumnsOf = (model: Model, entity: Entity): ReadonlyMap<Field, OrderColumn> =>
  orderColumnsIn(model)(entity);

const orderColumnsIn = memoize((model: Model) =>
  memoize((entity: Entity) => {
    const texts = storedFields(model, entity).filter(
      (field) => field.type.kind === "text" && !isLinkType(field.type) && storageOf(model, field) === "column",
    );
    const panels = model.panels.filter(hasEntity).filter((panel) => panel.entity === entity.name);
    const sorted = new Set([entity.titleField, ...panels.flatMap(sortedBy)]);
    const isShort = (field: Field): boolean => hasFoldedColumn(field) || field.origin.kind === "computed";
    const keyed = texts.filter((field) => sorted.has(field.name) || (isShort(field) && texts.length <= MOST_TEXTS));
    const cell = (value: Value): string | null => keyOf(model, value);
    return new Map(keyed.map((field) => [field, { name: orderColumnName(model, field), cell }]));
  }),
);
