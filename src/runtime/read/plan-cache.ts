import type { Expr } from "../../expr/tree.ts";
import { remembered } from "../../model/lookup.ts";
import { Recent } from "../../model/recent.ts";
import type { Context } from "../context.ts";
import { type Audience, audienceOf } from "../store/plans.ts";

/** Callers can ask for endlessly many plans, so those that were used longest ago make way. */
const MAX_PLANS = 200;

/** The plans of one kind, for each Model, set of roles and shape of query. */
export class PlanCache<Plan> {
  readonly #plansOf = remembered((_: Audience) => new Recent<Plan>(MAX_PLANS));

  get(context: Context, shape: string, make: () => Plan): Plan {
    return this.#plansOf(audienceOf(context)).get(shape, make);
  }
}

let expressionsSeen = 0;

/** Stands for an expression in the shape of a query. */
export const identityOf: (expr: Expr) => number = remembered((_: Expr) => ++expressionsSeen);
