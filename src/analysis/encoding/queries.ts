import { powerOfTen } from "../../expr/decimal.ts";
import { printExpr } from "../../expr/print.ts";
import type { Expr, Query } from "../../expr/tree.ts";
import { entityOf, isOrderedList, itemType, listType, scaleOf, type Type } from "../../expr/type.ts";
import { childrenOf, nodesOf } from "../../expr/walk.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import {
  and,
  below,
  equal,
  FALSE,
  integer,
  ite,
  not,
  or,
  placeholder,
  plus,
  type Term,
  TRUE,
  times,
} from "../logic/term.ts";
import { fieldAt } from "../usage/dependencies.ts";
import { compared } from "./comparison.ts";
import type { Context } from "./context.ts";
import type { Environment } from "./environment.ts";
import { rounded } from "./numbers.ts";
import {
  EMPTY,
  either,
  every,
  filtered,
  flatMapped,
  fromTruth,
  type Item,
  includes,
  isItem,
  isTrue,
  type List,
  listOf,
  present,
  type Scalar,
  type Symbolic,
  scalarOf,
  some,
} from "./symbolic.ts";

type QueryExpr = Query & { readonly type: Type };

/** Encodes a part of the query, with its variable bound to the item if there is one. */
type Inside = (part: Expr, item?: Term) => Symbolic;

/** Exact over a list of known length. Over any other, a total is free but for its being empty or not. */
export function encodeQuery(query: QueryExpr, env: Environment, inside: Inside): Symbolic {
  const { context } = env;
  const { aggregate, source, where, value, type } = query;
  const { binders } = context;
  const matches = filtered(listOf(inside(source)), (item) => (where ? isTrue(inside(where, item)) : TRUE));
  const valueFor = (item: Term): Symbolic => (value ? inside(value, item) : present(item));
  const values = (): List => (value ? flatMapped(matches, (item) => listOf(valueFor(item))) : matches);

  switch (aggregate) {
    case "exists":
      return fromTruth(some(binders, matches, () => TRUE));
    case "all":
      return fromTruth(every(binders, matches, (item) => isTrue(valueFor(item))));
    case "count":
      return present(countOf(context, matches));
    case "sum":
      return present(sumOf(context, values()));
    case "avg":
      return averageOf(context, values(), scaleOf(type) - scaleOf(value?.type ?? itemType(source.type)));
    case "min":
    case "max":
      return extremeOf(context, values(), type, aggregate);
    case "first":
      return firstOf(env, query, matches, inside);
    case "collect":
      return values();
  }
}

/** A number that depends only on these columns of the list's items. */
function guessed(context: Context, name: string, list: List, columns: (item: Term) => Term[]): Term {
  const describe = (parts: List): Term[] => [
    integer(parts.length),
    ...parts.flatMap((part) => {
      if (isItem(part)) return [integer(0), part.when, ...columns(part.value)];
      const thing = placeholder();
      const each = describe(part.each?.(thing) ?? listOf(present(thing)));
      return [context.codes.text(part.kind), thing, part.when(thing), ...each];
    }),
  ];
  return context.binders.opaque(name, `\`${name.split(" ")[0]}\` over other records`, () => describe(list));
}

const hasItems = (context: Context, list: List): Term => some(context.binders, list, () => TRUE);

/** Of the list's items, or for a count of 1 for each. How two such totals differ is known, unlike for two guesses. */
function totalOf(context: Context, list: List, isCount: boolean): Term {
  const shares = list.map((part) => {
    if (isItem(part)) return ite(part.when, isCount ? integer(1) : part.value, integer(0));
    const { kind, when, each = (thing) => listOf(present(thing)) } = part;
    return context.binders.total(kind, isCount, (thing) =>
      ite(when(thing), totalOf(context, each(thing), isCount), integer(0)),
    );
  });
  return plus(...shares);
}

/** The item that no other precedes, if there are any. */
function foremostOf(context: Context, list: List, type: Type, precedes: (one: Term, other: Term) => Term): Term {
  const { binders } = context;
  const leads = (item: Term): Term => every(binders, list, (other) => not(precedes(other, item)));
  return binders.the(entityOf(type), (item) =>
    or(not(hasItems(context, list)), and(includes(binders, list, item), leads(item))),
  );
}

function countOf(context: Context, list: List): Term {
  if (list.every(isItem) || context.followsOutcome) return totalOf(context, list, true);
  const count = guessed(context, "count", list, () => []);
  return ite(hasItems(context, list), ite(below(count, integer(1)), integer(1), count), integer(0));
}

function sumOf(context: Context, list: List): Term {
  if (list.every(isItem) || context.followsOutcome) return totalOf(context, list, false);
  const sum = guessed(context, "sum", list, (item) => [item]);
  return ite(hasItems(context, list), sum, integer(0));
}

function averageOf(context: Context, list: List, addedPlaces: number): Scalar {
  const empty = not(hasItems(context, list));
  if (!list.every(isItem) || addedPlaces < 0) {
    return { empty, value: guessed(context, `avg ${addedPlaces}`, list, (item) => [item]) };
  }
  const [sum, count] = [times(powerOfTen(addedPlaces), sumOf(context, list)), countOf(context, list)];
  const over = (rest: Term, _: unknown, at: number): Term =>
    ite(equal(count, integer(at + 1)), rounded(sum, BigInt(at + 1)), rest);
  return { empty, value: list.reduce(over, integer(0)) };
}

export function extremeOf(context: Context, list: List, type: Type, which: "min" | "max"): Scalar {
  const precedes = (one: Term, other: Term): Term =>
    compared(context, which === "min" ? "<" : ">", [one, type], [other, type]);
  if (list.every(isItem)) return bestOf(list, precedes);
  const value = context.followsOutcome
    ? foremostOf(context, list, type, precedes)
    : guessed(context, `${which} ${type.kind}`, list, (item) => [item]);
  return { empty: not(hasItems(context, list)), value };
}

/** A list as text. Lists are encoded without their order, so only expressions of one form share a guess. */
export function joined(env: Environment, expr: Expr, encode: Inside, list: List, others: List = []): Scalar {
  const { context, model, layout } = env;
  const formOf = (part: Expr): string => {
    const entity = part.kind === "field" ? entityNamed(model, entityOf(part.of.type)) : undefined;
    const field = entity && "name" in part ? layout.column(entity, fieldNamed(entity, part.name)).key : "";
    const order = part.kind === "query" ? part.order.map(({ descending }) => descending) : [];
    const value = part.kind === "literal" ? String(part.value) : "";
    return `${part.kind === "call" ? part.primitive : part.kind} ${field}${order}${value}(${childrenOf(part).map(formOf)})`;
  };
  const inputs = [...list, ...others, ...orderOf(env, expr, encode)];
  const value = guessed(context, `text ${formOf(expr)}`, inputs, (item) => [item]);
  return { empty: not(hasItems(context, list)), value };
}

/** What decides the order of a list. Where a name or a formula may hide a key, a proof about every future knows nothing of it. */
function orderOf({ context, model }: Environment, list: Expr, encode: Inside): List {
  const [keys, nodes] = [sortKeysOf(list), nodesOf(list)];
  const mayHideKeys = (node: Expr): boolean =>
    node.type.kind === "list" && (node.kind === "variable" || fieldAt(model, node)?.field.origin.kind === "computed");
  const written = nodes.flatMap((node) => (node.kind === "query" && node.aggregate === "collect" ? node.order : []));
  const isUnknown = context.followsOutcome && (written.length > keys.length || nodes.some(mayHideKeys));
  const values = keys.flatMap((key) => listOf(encode(key)));
  return isUnknown ? [...values, { when: TRUE, value: context.fresh({ sort: "Int" }) }] : values;
}

/** The values of each key that the list was sorted by. */
function sortKeysOf(list: Expr): Expr[] {
  if (list.kind === "call") return list.args.filter(({ type }) => type.kind === "list").flatMap(sortKeysOf);
  if (list.kind !== "query" || list.aggregate !== "collect") return [];
  const keys = list.order.map(({ key }) => ({ ...list, value: key, type: listType(key.type) }));
  return [...keys, ...sortKeysOf(list.source)];
}

export function distinctOf({ binders }: Context, list: List, type: Type): List {
  if (!list.every(isItem)) {
    return [{ kind: entityOf(type) ?? itemType(type).kind, when: (item) => includes(binders, list, item) }];
  }
  return list.map(({ when, value }, at) => ({
    value,
    when: and(when, not(includes(binders, list.slice(0, at), value))),
  }));
}

function bestOf(items: readonly Item[], precedes: (one: Term, other: Term) => Term): Scalar {
  return items.reduce((best: Scalar, { when, value }) => {
    const better = and(when, best.empty === TRUE ? TRUE : or(best.empty, precedes(value, best.value)));
    return { empty: and(best.empty, not(when)), value: best.empty === TRUE ? value : ite(better, value, best.value) };
  }, EMPTY);
}

function firstOf(env: Environment, { order, source, value }: QueryExpr, matches: List, inside: Inside): Symbolic {
  const { context } = env;
  const keysOf = (item: Term): Scalar[] => order.map(({ key }) => scalarOf(inside(key, item)));
  const type = itemType(source.type);
  const precedes = (one: Term, other: Term): Term => {
    const [ours, theirs] = [keysOf(one), keysOf(other)];
    return order.reduceRight(
      (tied, { key, descending }, at) => {
        const [left = EMPTY, right = EMPTY] = [ours[at], theirs[at]];
        const ahead = compared(context, descending ? ">" : "<", [left.value, key.type], [right.value, key.type]);
        const byValue = ite(equal(left.value, right.value), tied, ahead);
        return ite(left.empty, ite(right.empty, tied, FALSE), or(right.empty, byValue));
      },
      compared(context, "<", [one, type], [other, type]),
    );
  };

  const name = `first ${type.kind} ${order.map(({ key, descending }) => `${key.type.kind} ${descending}`)}`;
  const columns = (item: Term): Term[] => [item, ...keysOf(item).flatMap((key) => [key.empty, key.value])];
  const guess = (): Term => {
    if (!isOrderedList(source.type))
      return context.followsOutcome
        ? foremostOf(context, matches, type, precedes)
        : guessed(context, name, matches, columns);
    const earlierKeys = orderOf(env, source, inside);
    const order = guessed(context, "first order", [...listOf(inside(source)), ...earlierKeys], (item) => [item]);
    return guessed(context, `${name} ${printExpr(source)}`, matches, (item) => [order, ...columns(item)]);
  };
  const chosen =
    matches.every(isItem) && !isOrderedList(source.type)
      ? bestOf(matches, precedes)
      : { empty: not(hasItems(context, matches)), value: guess() };
  return value ? either(chosen.empty, EMPTY, inside(value, chosen.value)) : chosen;
}
