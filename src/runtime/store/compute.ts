import type { Expr } from "../../expr/tree.ts";
import type { Value } from "../../expr/value.ts";
import type { Variables } from "../../expr/world.ts";
import { remembered } from "../../model/lookup.ts";
import { type Sight, scopeFor } from "../../sql/emit/scope.ts";
import { settled } from "../../sql/emit/term.ts";
import { emitValue } from "../../sql/emit/values.ts";
import { sql } from "../../sql/fragment.ts";
import type { Context } from "../context.ts";
import { type Audience, audienceOf, type Prepared, prepare, run } from "./plans.ts";

const plansOf = remembered((_: Audience) => remembered((_: Expr) => new Map<Sight, Prepared>()));

/** An expression's value on the stored data, by one `SELECT`. `old` is the current value, and nothing has `changed`. */
export async function compute(context: Context, expr: Expr, variables: Variables, sight: Sight): Promise<Value> {
  const plans = plansOf(audienceOf(context))(expr);
  const plan =
    plans.get(sight) ??
    prepare(context, (statement) => ({ sql: sql`SELECT ${settled(emitValue(expr, scopeFor(statement, sight))).sql}` }));
  plans.set(sight, plan);
  const [row] = await run(context, plan, variables);
  return context.app.database.dialect.decode(expr.type, row?.[0] ?? null);
}
