import type { Variables } from "../../expr/world.ts";
import type { Entity } from "../../model/entity.ts";
import type { Statement } from "../../sql/emit/statement.ts";
import type { Sql } from "../../sql/fragment.ts";
import type { Context } from "../context/context.ts";
import { type Prepared, prepare } from "../storage/plans.ts";
import type { Criteria } from "./criteria.ts";
import { SiftingChooser, sampledKey } from "./sifting.ts";

type Plan<Made> = Omit<Made, "sql"> & Prepared;

/** One statement about all the records that match, such as a total, in each form that the data has called for. */
export class WholePlans<Made extends { readonly sql: Sql; readonly isKept?: boolean }> {
  readonly #make: (statement: Statement) => Made;
  readonly #usual: Plan<Made>;
  readonly #chooser: SiftingChooser | undefined;
  readonly #plans = new Map<string, Plan<Made>>();

  constructor(context: Context, entity: Entity, criteria: Criteria, make: (statement: Statement) => Made) {
    this.#make = make;
    this.#usual = prepare(context, make);
    this.#plans.set(sampledKey({}), this.#usual);
    this.#chooser = this.#usual.isKept ? undefined : SiftingChooser.of(context, { entity, criteria });
  }

  async choose(context: Context, variables: Variables | undefined): Promise<Plan<Made>> {
    if (this.#chooser === undefined) return this.#usual;
    const sampled = await this.#chooser.choose(context, variables);
    const plan =
      this.#plans.get(sampledKey(sampled)) ??
      prepare(context, (statement) => this.#make(Object.assign(statement, sampled)));
    this.#plans.set(sampledKey(sampled), plan);
    return plan;
  }
}
