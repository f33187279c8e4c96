import { allOf, variable } from "../expr/build.ts";
import type { Expr, Query } from "../expr/tree.ts";
import { entityOf, recordType, scaleOf } from "../expr/type.ts";
import { freeVariables } from "../expr/walk.ts";
import { memoize } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import { type Reach, reachOf } from "../model/reach.ts";
import { conditionsToPass, ITEM, replaced } from "../model/shares.ts";
import { dependsOnCaller, type Pushdown } from "./pushdown.ts";

/**
 * A query as one of the records that it goes over sees it. The item's values say which answers it bears on, and how,
 * so a change to it needs no other item. The expressions read `ITEM` and the query's inputs.
 */
export interface ItemQuery {
  readonly query: Expr & Query;
  readonly where: Expr;
  readonly value: Expr | undefined;
  /** An item counts only where each of these inputs equals its key, which reads no input. */
  readonly ties: readonly { readonly input: string; readonly key: Expr }[];
  /** The columns of the item itself. */
  readonly own: Pick<Reach, "entity" | "fields">;
  /** What it reads besides, along references. A change there can bear on any item. */
  readonly others: readonly Reach[];
}

/** Absent unless each item is met once, and is judged without a query of its own. */
export const itemQueryOf = (model: Model, pushdown: Pushdown): ItemQuery | undefined => itemQueries(model)(pushdown);

const itemQueries = memoize((model: Model) =>
  memoize(({ expr: query }: Pushdown): ItemQuery | undefined => {
    if (query.kind !== "query" || dependsOnCaller(query)) return undefined;
    const entity = entityOf(query.source.type);
    if (entity === undefined) return undefined;
    const item = variable(recordType(entity), ITEM);
    const conditions = conditionsToPass(model, query, item);
    if (conditions === undefined) return undefined;
    const ofItem = (part: Expr): Expr => replaced(part, query.variable, item);
    const value = query.value && ofItem(query.value);
    const reaches = reachOf(model, [
      ...conditions,
      ...(value ? [value] : []),
      ...query.order.map(({ key }) => ofItem(key)),
    ]);
    if (reaches.some(({ steps }) => steps.some(({ kind }) => kind !== "forward"))) return undefined;
    const own = reaches.find(({ anchor, steps }) => anchor === ITEM && steps.length === 0);
    return {
      query,
      where: allOf(conditions),
      value,
      ties: conditions.flatMap(tiesIn),
      own: { entity, fields: new Set(own?.fields).add("id") },
      others: reaches.filter((reach) => reach !== own),
    };
  }),
);

function tiesIn(condition: Expr): ItemQuery["ties"] {
  if (condition.kind !== "compare" || condition.operator !== "=") return [];
  const { left, right } = condition;
  const [input, key] = isInput(left) ? [left, right] : [right, left];
  const areAlike = input.type.kind === key.type.kind && scaleOf(input.type) === scaleOf(key.type);
  const readsItemAlone = [...freeVariables(key)].every((name) => name === ITEM);
  return isInput(input) && areAlike && readsItemAlone ? [{ input: input.name, key }] : [];
}

const isInput = (expr: Expr): expr is Expr & { kind: "variable" } => expr.kind === "variable" && expr.name !== ITEM;
