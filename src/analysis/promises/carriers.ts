import { type Expr, THIS } from "../../expr/tree.ts";
import { childrenOf } from "../../expr/walk.ts";
import type { Model } from "../../model/model.ts";
import { fieldRead } from "../../model/storage.ts";
import { includes, listOf, present, some } from "../encoding/symbolic.ts";
import type { Variables, World } from "../encoding/world.ts";
import { and, FALSE, not, or, type Term } from "../logic/term.ts";

export type Read = Expr & { readonly kind: "field" };

/** What an expression must not pass on. */
export interface Secret {
  readonly test: (read: Read) => boolean;
  /** Whether it counts only as a value, and not where it is merely tested or added up. */
  readonly verbatim: boolean;
}

const isSummary = (expr: Expr): boolean =>
  expr.type.kind === "boolean" || (expr.kind === "query" && ["count", "sum", "avg"].includes(expr.aggregate));

/** The first read of the secret, also by way of computed fields. */
export function readOf(model: Model, expr: Expr, secret: Secret, seen = new Set<Expr>()): Read | undefined {
  if (seen.has(expr) || (secret.verbatim && expr.kind !== "field" && isSummary(expr))) return undefined;
  seen.add(expr);
  if (expr.kind === "field" && secret.test(expr)) return expr;
  const origin = expr.kind === "field" ? fieldRead(model, expr).origin : undefined;
  for (const part of [...childrenOf(expr), ...(origin?.kind === "computed" ? [origin.expr] : [])]) {
    const read = readOf(model, part, secret, seen);
    if (read) return read;
  }
  return undefined;
}

/** Whether working out the expression reads the secret from the record `source`. */
export function carries(world: World, expr: Expr, variables: Variables, secret: Secret, source: Term): Term {
  if (readOf(world.model, expr, secret) === undefined) return FALSE;
  const { binders } = world.scene;
  const within = (part: Expr | undefined, names = variables): Term =>
    part ? carries(world, part, names, secret, source) : FALSE;
  const deciding = (part: Expr | undefined, names = variables): Term => (secret.verbatim ? FALSE : within(part, names));
  const itemsOf = (part: Expr) => listOf(world.value(part, undefined, variables));

  if (expr.kind === "field") {
    const { origin } = fieldRead(world.model, expr);
    const inFormula = (record: Term): Term =>
      origin.kind === "computed" ? within(origin.expr, new Map([[THIS, present(record)]])) : FALSE;
    const direct = secret.test(expr) ? includes(binders, itemsOf(expr.of), source) : FALSE;
    return or(direct, deciding(expr.of), some(binders, itemsOf(expr.of), inFormula));
  }
  if (expr.kind === "if") {
    const holds = world.holds(expr.condition, undefined, variables);
    return or(deciding(expr.condition), and(holds, within(expr.whenTrue)), and(not(holds), within(expr.whenFalse)));
  }
  if (expr.kind !== "query") return or(...childrenOf(expr).map((part) => within(part)));
  const forItem = (item: Term): Term => {
    const names = new Map(variables).set(expr.variable, present(item));
    const taken = or(within(expr.value, names), ...expr.order.map(({ key }) => deciding(key, names)));
    return or(deciding(expr.where, names), and(world.holds(expr.where, undefined, names), taken));
  };
  return or(expr.value ? deciding(expr.source) : within(expr.source), some(binders, itemsOf(expr.source), forItem));
}
