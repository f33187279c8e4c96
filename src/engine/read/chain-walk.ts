import type { Variables } from "../../expr/world.ts";
import type { Entity } from "../../model/entity.ts";
import { LruCache } from "../../model/lru-cache.ts";
import type { ChainWalk, Descent } from "../../sql/emit/statement.ts";
import { identifier, joined, parameter, type Sql, sql } from "../../sql/fragment.ts";
import { tableName } from "../../sql/names.ts";
import type { Context } from "../context/context.ts";
import { type Prepared, prepare, run } from "../storage/plans.ts";

/** The costs of the plans' steps, against testing one row for being among those below. Both databases come close. */
const COST = { walkedDown: 3.5, foundByIndex: 4.5, walkedUp: 25 };

export const PAGES_PER_LOOK = 100;
export const CALLERS_REMEMBERED = 1_000;

/** No author can write this name. */
export const MOST_COUNTED = "$counted";

const mostCounted = parameter((inputs) => Number(inputs.variables.get(MOST_COUNTED)));

export const countUpToMost = (select: Sql): Sql =>
  sql`(SELECT count(*) FROM (${select} LIMIT ${mostCounted}) AS counted)`;

export const selectHighestId = (entity: Entity): Sql => sql`SELECT max(id) FROM ${identifier(tableName(entity))}`;

const highestId = (entity: Entity): Sql => sql`(${selectHighestId(entity)})`;

/**
 * Picks the plan for the pages of one list, for each caller, by counting what is below them now and then. It takes the
 * rows to be spread evenly: with a tenth of all people below the caller, one row in ten passes.
 */
export class ChainWalkChooser {
  readonly #entity: Entity;
  readonly #descents: readonly Descent[];
  readonly #pageLength: number;
  readonly #choices = new LruCache<{ walk: ChainWalk; pages: number }>(CALLERS_REMEMBERED);
  #sizes: Prepared | undefined;
  #counts: Prepared | undefined;

  constructor(entity: Entity, descents: readonly Descent[], pageLength: number) {
    this.#entity = entity;
    this.#descents = descents;
    this.#pageLength = pageLength;
  }

  async choose(context: Context, variables: Variables | undefined): Promise<ChainWalk> {
    const choice = this.#choices.get(String(context.caller.user), () => ({ walk: "down", pages: 0 }));
    if (choice.pages++ % PAGES_PER_LOOK === 0) choice.walk = await this.#cheapest(context, variables);
    return choice.walk;
  }

  async #cheapest(context: Context, variables: Variables | undefined): Promise<ChainWalk> {
    const [rows = 0, ...sizes] = await this.#sizesNow(context);
    const people = Math.max(1, ...sizes);
    const many = Math.ceil(Math.sqrt((this.#pageLength * people * COST.walkedUp) / COST.walkedDown));
    const below = await this.#countBelow(context, variables, many);
    if (below >= many) return "up";
    const passing = (rows * below) / people;
    const sifted = Math.min(rows, (this.#pageLength * people) / below);
    return sifted < passing * COST.foundByIndex ? "sift" : "down";
  }

  /** Of the listed entity, and then of each that is walked. */
  async #sizesNow(context: Context): Promise<number[]> {
    const entities = [this.#entity, ...this.#descents.map(({ entity }) => entity)];
    this.#sizes ??= prepare(context, () => ({ sql: sql`SELECT ${joined(entities.map(highestId))}` }));
    const [sizes = []] = await run(context, this.#sizes);
    return sizes.map(Number);
  }

  async #countBelow(context: Context, variables: Variables | undefined, most: number): Promise<number> {
    this.#counts ??= prepare(context, (statement) => {
      statement.mayScan = true;
      const counts = this.#descents.map(({ below }) => countUpToMost(below));
      return { sql: sql`SELECT ${joined(counts)}` };
    });
    const [counts = []] = await run(context, this.#counts, new Map(variables).set(MOST_COUNTED, most));
    return Math.max(...counts.map(Number));
  }
}
