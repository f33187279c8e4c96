import { variable } from "../build.ts";
import { QUOTIENT_SCALE } from "../decimal.ts";
import type { Name, Ordering, Selection, SyntaxOf } from "../syntax/syntax.ts";
import type { Expr, Query, SortKey, Span } from "../tree.ts";
import { booleanType, integerType, itemType, orderedListType, type Type } from "../type.ts";
import { hasTrait } from "../value-types.ts";
import { type Context, ITEM, invalid, isInvalid } from "./context.ts";
import { asElapsed, fromMinutes, NO_FIXED_LENGTH, toMinutes } from "./elapsed.ts";
import { isPresent, makeQuery, orderKeys, projectionOf, sortKey } from "./lists.ts";
import { describeType } from "./wording.ts";

export const AGGREGATES = ["count", "exists", "all", "sum", "avg", "min", "max", "first"] as const;
type Aggregate = (typeof AGGREGATES)[number];

export const aggregateNamed = (name: string): Aggregate | undefined => AGGREGATES.find((each) => each === name);

/** Which items a query runs over. */
type Range = Pick<Query, "variable" | "source" | "where" | "order">;

const itemIn = (range: Range): Expr => ({
  ...variable(itemType(range.source.type), range.variable),
  span: range.source.span,
});

/** The items of `x in … where … order by …`, as a list. */
export function checkCollection(selection: Selection, context: Context): Expr {
  const { range } = checkRange(selection, context);
  const { span, type } = range.source;
  return makeQuery(context, span, type, { ...range, aggregate: "collect", value: itemIn(range) });
}

/** The values of `value for x in … where … order by …`, as a list. */
export function checkListQuery(syntax: SyntaxOf<"query">, context: Context): Expr {
  const { range, inner } = checkRange(syntax.selection, context);
  const value = syntax.value ? inner.check(syntax.value) : itemIn(range);
  const type = orderedListType(itemType(value.type));
  return makeQuery(context, syntax.span, type, { ...range, aggregate: "collect", value });
}

export function checkQuery(syntax: SyntaxOf<"query">, aggregate: Aggregate, context: Context): Expr {
  const { range, inner } = checkRange(syntax.selection, context);
  if (syntax.value === undefined) return aggregated(aggregate, range, itemIn(range), syntax.span, context);
  const value = aggregate === "all" ? inner.condition(syntax.value) : inner.check(syntax.value);
  if (value.type.kind === "list" && value.type.item.kind !== "empty" && aggregate !== "first") {
    const joined = makeQuery(context, value.span, value.type, { ...range, aggregate: "collect", value });
    return isInvalid(joined) ? joined : overList(aggregate, joined, syntax.span, context);
  }
  if (aggregate !== "count" && aggregate !== "exists") return aggregated(aggregate, range, value, syntax.span, context);

  // `count(l.amount > 5 for l in lines)` counts where the condition holds, and any other value where there is one.
  const isItem = value.kind === "variable" && value.name === range.variable && value.type.kind !== "boolean";
  const counts = value.type.kind === "boolean" ? value : isPresent(context, value);
  const operands = range.where ? [range.where, counts] : [counts];
  const where = isItem ? range.where : context.test(syntax.span, { kind: "and", operands });
  return aggregated(aggregate, { ...range, where }, value, syntax.span, context);
}

/** `sum(lines.amount)` and the like: one query over `lines`. */
export function checkListAggregate(
  { callee, args, span }: SyntaxOf<"call">,
  aggregate: Aggregate,
  context: Context,
): Expr {
  const [argument] = args;
  if (argument === undefined || args.length > 1) {
    return context.fail(span, "argument-count", `\`${aggregate}\` takes one list`, listHint(callee, args.length));
  }
  const list = context.check(argument);
  if (isInvalid(list)) return list;
  if (aggregate === "exists" && (list.type.kind === "record" || list.type.kind === "file"))
    return isPresent(context, list);
  if (list.type.kind !== "list") {
    const message = `\`${aggregate}\` needs a list, but this is ${describeType(list.type)}`;
    return context.fail(list.span, "type-mismatch", message, listHint(callee, 1));
  }
  return overList(aggregate, list, span, context);
}

function overList(aggregate: Aggregate, list: Expr, span: Span, context: Context): Expr {
  const { source, value } = projectionOf(list);
  const skipsEmpties = value.kind === "variable" || ["sum", "avg", "min", "max"].includes(aggregate);
  const where = skipsEmpties ? undefined : isPresent(context, value);
  return aggregated(aggregate, { variable: ITEM, source, where, order: [] }, value, span, context);
}

function listHint({ text }: Name, count: number): string {
  if (count > 1 && (text === "min" || text === "max")) {
    return `For the ${text === "min" ? "smaller of two values, use `least`" : "larger of two values, use `greatest`"}.`;
  }
  if (text === "count" || text === "exists")
    return `Write \`${text}(lines)\` or \`${text}(l in lines where l.amount > 0)\`.`;
  if (text === "all") return "Write `all(l.amount > 0 for l in lines)`.";
  return `Write \`${text}(lines.amount)\` or \`${text}(l.quantity * l.price for l in lines)\`.`;
}

function checkRange(selection: Selection, context: Context): { readonly range: Range; readonly inner: Context } {
  const source = checkSource(selection, context);
  const { inner, name } = context.enter(selection.variable.text, itemType(source.type));
  // Without a source, a bare name in there may be a second sign of the same mistake.
  if (isInvalid(source)) return { range: { variable: name, source, order: [] }, inner };
  const where = selection.where && inner.condition(selection.where);
  const order = selection.order.flatMap((ordering) => checkOrdering(ordering, inner));
  return { range: { variable: name, source, where, order }, inner };
}

function checkSource({ source }: Selection, context: Context): Expr {
  const expr = context.check(source);
  if (isInvalid(expr) || (expr.type.kind === "list" && expr.type.item.kind !== "empty")) return expr;
  const message = `Expected several records or values after \`in\`, but this is ${describeType(expr.type)}`;
  return context.fail(
    source.span,
    "type-mismatch",
    message,
    "Name an entity, a path to several records, `dates(a, b)` or `range(1, n)`.",
  );
}

function checkOrdering({ key, descending }: Ordering, context: Context): SortKey[] {
  const expr = asElapsed(context, context.check(key));
  if (hasTrait(expr.type, "key")) return orderKeys(context, expr, descending);
  return [{ key: context.fail(key.span, "type-mismatch", `Cannot sort by ${describeType(expr.type)}`), descending }];
}

function aggregated(aggregate: Aggregate, range: Range, given: Expr, span: Span, context: Context): Expr {
  const value = aggregate === "first" ? given : asElapsed(context, given);
  if (isInvalid(value) || range.order.some(({ key }) => isInvalid(key))) return invalid(span);
  const unordered = { ...range, order: [] };
  if (aggregate === "count") return makeQuery(context, span, integerType, { ...unordered, aggregate });
  if (aggregate === "exists") return makeQuery(context, span, booleanType, { ...unordered, aggregate });

  if (value.type.kind === "elapsed" && (aggregate === "sum" || aggregate === "avg")) {
    return fromMinutes(context, aggregated(aggregate, range, toMinutes(context, value), span, context));
  }
  const type = resultType(aggregate, value.type);
  if (type === undefined) {
    const message = `\`${aggregate}\` cannot work on ${describeType(value.type)}`;
    const hint = value.type.kind === "record" ? "Name one of its fields." : undefined;
    return context.fail(value.span, "type-mismatch", message, value.type.kind === "duration" ? NO_FIXED_LENGTH : hint);
  }
  if (aggregate === "first") return makeQuery(context, span, type, { ...range, aggregate, value });
  if (type.kind !== "choice") return makeQuery(context, span, type, { ...unordered, aggregate, value });
  const order = [sortKey(context, value, aggregate === "max")];
  return makeQuery(context, span, type, { ...range, aggregate: "first", value, order });
}

function resultType(aggregate: Exclude<Aggregate, "count" | "exists">, value: Type): Type | undefined {
  switch (aggregate) {
    case "all":
      return value.kind === "boolean" ? value : undefined;
    case "sum":
      return hasTrait(value, "summable") ? value : undefined;
    case "avg":
      if (value.kind !== "number") return undefined;
      return { kind: "number", scale: QUOTIENT_SCALE, style: value.style === "money" ? "money" : "decimal" };
    case "min":
    case "max":
      return hasTrait(value, "ordered") ? value : undefined;
    case "first":
      return value.kind === "list" || value.kind === "empty" ? undefined : value;
  }
}
