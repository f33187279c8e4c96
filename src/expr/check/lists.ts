import { literal, variable } from "../build.ts";
import { collationName } from "../sort-key.ts";
import type { Expr, Query, SortKey, Span } from "../tree.ts";
import { integerType, isOrderedList, itemType, listType, orderedListType, type Type, textType } from "../type.ts";
import { type Context, ITEM } from "./context.ts";

type QueryParts = Omit<Query, "kind" | "order" | "variable"> & Partial<Pick<Query, "order" | "variable">>;

export function makeQuery(context: Context, span: Span, type: Type, parts: QueryParts): Expr {
  const keepsOrder = type.kind === "list" && isOrderedList(parts.source.type);
  const result = keepsOrder ? orderedListType(type.item) : type;
  return context.make(span, result, { kind: "query", variable: ITEM, order: [], ...parts });
}

/** One item of the list, inside a query over it that the checker writes. */
export const itemOf = (list: Expr): Expr => ({ ...variable(itemType(list.type), ITEM), span: list.span });

/** A list as a source, and a single value worked out from each of its items. */
export interface Projection {
  readonly source: Expr;
  readonly value: Expr;
}

/** Sees through `lines.amount`, so that whatever comes next runs over `lines` itself. */
export function projectionOf(list: Expr): Projection {
  const isPath = list.kind === "query" && list.variable === ITEM && list.order.length === 0 && !list.where;
  if (isPath && list.value && list.value.type.kind !== "list") return { source: list.source, value: list.value };
  return { source: list, value: itemOf(list) };
}

/** The list of what `transform` makes of each item. It must give empty for empty. */
export function mapList(context: Context, list: Expr, span: Span, transform: (item: Expr) => Expr): Expr {
  const { source, value: item } = projectionOf(list);
  const value = transform(item);
  return makeQuery(context, span, listType(itemType(value.type)), { aggregate: "collect", source, value });
}

/** The keys of an `order by`. Text follows `LOCALE`, and then its folded case, for what lies beyond a sort key. */
export function orderKeys(context: Context, value: Expr, descending: boolean): SortKey[] {
  const { span, type } = value;
  if (type.kind !== "text") return [sortKey(context, value, descending)];
  const locale = context.scope.schema.constant("LOCALE");
  const collation = literal(textType, collationName(locale?.kind === "literal" ? String(locale.value) : "und"));
  const keys = [context.call(span, textType, "collate", value, collation), context.call(span, textType, "fold", value)];
  return keys.map((key) => ({ key, descending }));
}

/** The key by which values of this type sort, unless they are text. */
export function sortKey(context: Context, value: Expr, descending: boolean): SortKey {
  const { span, type } = value;
  if (type.kind === "choice") return { key: context.call(span, integerType, "rank", value), descending };
  if (type.kind === "record") return { key: context.call(span, integerType, "idOf", value), descending };
  return { key: value, descending };
}

export const isPresent = (context: Context, value: Expr): Expr =>
  context.test(value.span, { kind: "not", operand: context.test(value.span, { kind: "isEmpty", operand: value }) });
