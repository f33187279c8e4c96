import type { Expr } from "../../expr/tree.ts";
import type { Value } from "../../expr/value.ts";
import type { Variables } from "../../expr/world.ts";
import { remembered } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { type Sight, scopeFor } from "../../sql/emit/scope.ts";
import { settled } from "../../sql/emit/term.ts";
import { emitValue } from "../../sql/emit/values.ts";
import { sql } from "../../sql/fragment.ts";
import type { Context } from "../context.ts";
import { contextKey, type Prepared, prepare, run } from "./plans.ts";

const plansOf = remembered((_: Model) => remembered((_: Expr) => new Map<string, Prepared>()));

/** An expression's value on the stored data, by one `SELECT`. `old` is the current value, and nothing has `changed`. */
export async function compute(context: Context, expr: Expr, variables: Variables, sight: Sight): Promise<Value> {
  const plans = plansOf(context.app.model)(expr);
  const key = `${sight} ${contextKey(context)}`;
  const plan =
    plans.get(key) ??
    prepare(context, (statement) => ({ sql: sql`SELECT ${settled(emitValue(expr, scopeFor(statement, sight))).sql}` }));
  plans.set(key, plan);
  const [row] = await run(context, plan, variables);
  return context.app.database.dialect.decode(expr.type, row?.[0] ?? null);
}
