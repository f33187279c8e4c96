import type { Expr, Primitive } from "../../expr/tree.ts";
import { itemType } from "../../expr/type.ts";
import { childrenOf, someNode } from "../../expr/walk.ts";

/** The primitives whose result depends on the time zone where a datetime goes in or comes out. */
const ZONED: ReadonlySet<Primitive> = new Set(["startOfDay", "dateOf", "hour", "shift", "daysBetween", "toText"]);

export const followsZone = (expr: Expr): boolean =>
  someNode(
    expr,
    (node) =>
      node.kind === "call" &&
      ZONED.has(node.primitive) &&
      [node, ...node.args].some(({ type }) => type.kind === "datetime"),
  );

/**
 * An expression as text that changes only when its values may: `(sum (field amount (variable 0)) …)`.
 * `bound` holds the variables of the queries around it, which are numbered so that renaming one changes nothing.
 */
export function definitionOf(expr: Expr, bound: readonly string[] = []): string {
  const inside = expr.kind === "query" ? [...bound, expr.variable] : bound;
  const children = childrenOf(expr).map((child) =>
    definitionOf(child, expr.kind === "query" && child === expr.source ? bound : inside),
  );
  const item = itemType(expr.type);
  const scale = item.kind === "number" && item.scale > 0 ? `:${item.scale}` : "";
  return `(${[expr.kind + scale, ...particularsOf(expr, bound), ...children].join(" ")})`;
}

function particularsOf(expr: Expr, bound: readonly string[]): string[] {
  switch (expr.kind) {
    case "literal":
      return [JSON.stringify(expr.value, (_, value) => (typeof value === "bigint" ? String(value) : value))];
    case "variable":
      return [bound.includes(expr.name) ? String(bound.lastIndexOf(expr.name)) : expr.name];
    case "setting":
    case "field":
    case "old":
    case "changed":
      return [expr.name];
    case "compare":
      return [expr.operator];
    case "hasRole":
      return [expr.role];
    case "matches":
      return [JSON.stringify(expr.pattern)];
    case "can":
      return [expr.operation, expr.field ?? "*"];
    case "records":
      return [expr.entity];
    case "call": {
      // Only here does the order in which choices are declared reach a value.
      const ranked = expr.primitive === "rank" ? expr.args[0]?.type : undefined;
      return [expr.primitive, ...(ranked?.kind === "choice" ? [JSON.stringify(ranked.options)] : [])];
    }
    case "query":
      return [
        expr.aggregate,
        ...(expr.where === undefined ? [] : ["where"]),
        ...expr.order.map(({ descending }) => (descending ? "desc" : "asc")),
      ];
    case "me":
    case "now":
    case "not":
    case "isEmpty":
    case "and":
    case "or":
    case "in":
    case "if":
    case "list":
      return [];
  }
}
