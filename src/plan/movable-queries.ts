import { variable } from "../expr/build.ts";
import type { Expr, Query } from "../expr/tree.ts";
import { isOrderedList, itemType } from "../expr/type.ts";
import { isVariable } from "../expr/walk.ts";
import { memoize } from "../model/lookup.ts";
import { averageInParts } from "../model/shares.ts";
import type { ItemQuery } from "./item-query.ts";

// An item that comes or goes cannot move an `avg` or the value of a `first`, but it can move what they follow from.

/** The query in terms of others. `value` reads the answer of `expr` as `ITEM`. */
export interface MovableForm {
  readonly expr: Expr;
  readonly value?: Expr;
}

export const movableFormOf = memoize(({ query, value }: ItemQuery): MovableForm | undefined => {
  const average = averageInParts(query);
  if (average) return { expr: average };
  if (!isFirst(query) || givesItem(query)) return undefined;
  const type = itemType(query.source.type);
  return { expr: { ...query, type, value: variable(type, query.variable) }, value };
});

export const RIVALS = "$rivals";

/** For a `first` that gives the record itself: which of the `RIVALS` it would take. */
export const contestOf = memoize(({ query }: ItemQuery): Expr | undefined =>
  isFirst(query) && givesItem(query)
    ? { ...query, source: variable(query.source.type, RIVALS), where: undefined }
    : undefined,
);

/** In an ordered list, the order of the other items decides a tie. */
const isFirst = ({ aggregate, source }: Query): boolean => aggregate === "first" && !isOrderedList(source.type);

const givesItem = ({ value, variable: item }: Query): boolean => value === undefined || isVariable(value, item);
