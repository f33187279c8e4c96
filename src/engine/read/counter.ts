import type { Variables } from "../../expr/world.ts";
import type { Entity } from "../../model/entity.ts";
import { COUNT } from "../../sql/emit/queries.ts";
import type { Statement } from "../../sql/emit/statement.ts";
import { joined, NOTHING, type Sql, sql } from "../../sql/fragment.ts";
import type { Context } from "../context/context.ts";
import { type Prepared, prepare, run } from "../storage/plans.ts";
import { type Criteria, openMatches, partsOf } from "./criteria.ts";
import { keptCountPlan } from "./kept-totals.ts";
import { WholePlans } from "./whole-plans.ts";

/** Where an index lists the records, this many are counted in less time than it takes to hand the count to a thread. */
const COUNTED_AT_ONCE = 2_000;

/** Counts one shape of list for one set of roles. */
export class Counter {
  readonly #entity: Entity;
  readonly #criteria: Criteria;
  readonly #most: number;
  /** `null` where no summary answers it. */
  #kept: Prepared | null | undefined;
  #few: Prepared | undefined;
  #many: WholePlans<{ sql: Sql }> | undefined;

  constructor(entity: Entity, criteria: Criteria, most = Number.POSITIVE_INFINITY) {
    this.#entity = entity;
    this.#criteria = criteria;
    this.#most = most;
  }

  /** Nothing if it gave up, which it does only past the most that it is to count. `atLeast` are known to match. */
  async count(context: Context, variables: Variables | undefined, atLeast: number): Promise<number | undefined> {
    const countBy = async (plan: Prepared) => Number((await run(context, plan, variables))[0]?.[0]);
    if (this.#kept === undefined) this.#kept = keptCountPlan(context, this.#entity, this.#criteria);
    if (this.#kept !== null) return countBy(this.#kept);
    if (atLeast > this.#most) return undefined;
    this.#few ??= prepare(context, (statement) => ({ sql: this.#select(statement, COUNTED_AT_ONCE) }));
    if (!this.#few.mayScan) {
      const found = await countBy(this.#few);
      if (found < COUNTED_AT_ONCE) return found;
      if (found > this.#most) return undefined;
    }
    this.#many ??= new WholePlans(context, this.#entity, this.#criteria, (statement) => {
      statement.mayScan = true;
      return { sql: this.#select(statement, this.#most + 1) };
    });
    const found = await countBy(await this.#many.choose(context, variables));
    return found > this.#most ? undefined : found;
  }

  #select(statement: Statement, limit: number): Sql {
    const selects = partsOf(statement, this.#entity, this.#criteria, Number.isFinite(limit)).map((part) =>
      openMatches(statement, this.#entity, part, false).frame.select([sql`1`]),
    );
    const ending = Number.isFinite(limit) ? sql` LIMIT ${limit}` : NOTHING;
    return sql`SELECT ${COUNT.sql} FROM (${joined(selects, " UNION ALL ")}${ending}) AS few`;
  }
}
