import type { Expr } from "../../expr/tree.ts";
import { remembered } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Context } from "../context.ts";
import { contextKey } from "../store/plans.ts";

/** Callers can ask for endlessly many plans, so those that were used longest ago make way. */
const MAX_PLANS = 200;

/** The plans of one kind, for each Model, set of roles and shape of query. */
export class PlanCache<Plan> {
  readonly #plansOf = remembered((_: Model) => new Map<string, Plan>());

  get(context: Context, shape: readonly unknown[], make: () => Plan): Plan {
    const plans = this.#plansOf(context.app.model);
    const key = contextKey(context) + JSON.stringify(shape);
    const plan = plans.get(key) ?? make();
    plans.delete(key);
    plans.set(key, plan);
    if (plans.size > MAX_PLANS) {
      const [oldest = key] = plans.keys();
      plans.delete(oldest);
    }
    return plan;
  }
}

let expressionsSeen = 0;

/** Stands for an expression in the shape of a query. */
export const identityOf: (expr: Expr) => number = remembered((_: Expr) => ++expressionsSeen);
