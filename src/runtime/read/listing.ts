import { listType, recordType } from "../../expr/type.ts";
import { idsOf, type Value } from "../../expr/value.ts";
import type { Variables } from "../../expr/world.ts";
import type { Entity } from "../../model/entity.ts";
import { remembered } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { anyShape } from "../../sql/bounds.ts";
import type { Dialect } from "../../sql/dialect.ts";
import { orderBy } from "../../sql/emit/lists.ts";
import { COUNT } from "../../sql/emit/queries.ts";
import { settled } from "../../sql/emit/term.ts";
import { sql } from "../../sql/fragment.ts";
import { hashOf } from "../../sql/names.ts";
import type { Context } from "../context.ts";
import { type Prepared, prepare, run } from "../store/plans.ts";
import { type Criteria, openMatches } from "./criteria.ts";
import { badCursor, openCursor, sealCursor } from "./cursor.ts";
import { LookUp } from "./look-up.ts";
import {
  AFTER_ID,
  afterKey,
  isInStretch,
  type Key,
  keysOf,
  type Order,
  orderOf,
  orderTerms,
  type Stretch,
  wholeOrderTerms,
} from "./order.ts";
import { type PackedPosition, type Position, pack, unpack } from "./position.ts";
import { type Cells, type Draft, Projection } from "./projection.ts";
import { type Outline, outlineOf, type Selection } from "./selection.ts";

export interface ListShape extends Selection, Criteria {
  readonly sort?: readonly string[];
}

interface PagePlan extends Prepared {
  readonly descending: readonly boolean[];
  readRecord(cells: Cells): Draft;
  readKeys(cells: Cells): Value[];
}

/** A cursor's keys mean something only under the specification that gave them. */
const versionOf = remembered((model: Model) => hashOf(model.source));

const keyLookUp = new LookUp<Value[]>();

function projectKeys(dialect: Dialect, projection: Projection, keys: readonly Key[]): (cells: Cells) => Value[] {
  const columns = keys.map(({ term }) => ({ type: term.type, at: projection.add(settled(term).sql) }));
  return (cells) => columns.map(({ type, at }) => dialect.decode(type, cells[at] ?? null));
}

/** One shape of list for one set of roles, with the statements that it has needed so far. */
export class Listing {
  readonly outline: Outline;
  readonly #entity: Entity;
  readonly #criteria: Criteria;
  readonly #order: Order;
  readonly #limit: number;
  readonly #purpose: string;
  readonly #pagePlans = new Map<string, PagePlan>();
  #countPlan: Prepared | undefined;

  constructor(model: Model, entity: Entity, shape: ListShape, limit: number) {
    const { where, conditions, limits, q, sort = [] } = shape;
    this.outline = outlineOf(model, entity, shape);
    this.#entity = entity;
    this.#criteria = { where, conditions, limits, q };
    this.#order = orderOf(model, entity, sort);
    this.#limit = limit;
    this.#purpose = `list ${versionOf(model)} ${entity.name} ${sort.join() || "-id"}`;
  }

  async count(context: Context, variables: Variables | undefined): Promise<number> {
    this.#countPlan ??= prepare(context, (statement) => {
      statement.mayScan = true;
      return { sql: openMatches(statement, this.#entity, this.#criteria, false).frame.select([COUNT.sql]) };
    });
    const [cells] = await run(context, this.#countPlan, variables);
    return Number(cells?.[0]);
  }

  /** The ids of the whole list. One statement gives them, so that no write can move a record in between. */
  async ids(context: Context, variables: Variables | undefined): Promise<number[]> {
    const id = anyShape(recordType(this.#entity.name));
    const plan = prepare(context, (statement) => {
      statement.mayScan = true;
      const records = openMatches(statement, this.#entity, this.#criteria, true);
      const order = orderBy(wholeOrderTerms(records, this.#order));
      const select = records.frame.select([sql`${records.row.id} AS v`], order);
      return { sql: sql`SELECT ${statement.dialect.collected(select, id)}` };
    });
    const [cells] = await run(context, plan, variables);
    return idsOf(context.app.database.dialect.decode(listType(id.type), cells?.[0] ?? null));
  }

  /** One record more than the limit is asked for, which tells whether there is a next page. */
  async page(
    context: Context,
    after: string | undefined,
    given: Variables | undefined,
  ): Promise<{ items: Draft[]; next: string | null }> {
    const from = after === undefined ? undefined : await this.#positionAt(context, after);
    const variables = from === undefined ? given : withPosition(given, from);
    const inEmpties = from?.keys[0] === null;
    const plan = this.#pagePlan(context, { empties: inEmpties, resumed: from !== undefined });
    const rows = await run(context, plan, variables);
    if (rows.length <= this.#limit && this.#order.fields.length > 0 && !inEmpties) {
      // A record whose key was emptied in between is in both answers.
      const seen = new Set(rows.map(([id]) => id));
      const empties = await run(context, this.#pagePlan(context, { empties: true, resumed: false }), variables);
      for (const cells of empties) if (!seen.has(cells[0] ?? null)) rows.push(cells);
    }

    const items = rows.slice(0, this.#limit).map(plan.readRecord);
    const last = rows.length > this.#limit ? rows[this.#limit - 1] : undefined;
    if (last === undefined) return { items, next: null };
    return {
      items,
      next: sealCursor(context.app, this.#purpose, pack({ id: Number(last[0]), keys: plan.readKeys(last) })),
    };
  }

  async #positionAt(context: Context, cursor: string): Promise<Position> {
    // Only `pack` gives what is sealed for this purpose.
    const packed = openCursor(context.app, this.#purpose, cursor) as PackedPosition;
    const { descending } = this.#pagePlan(context, { empties: false, resumed: true });
    if (packed.length !== descending.length + 1) throw badCursor();
    return unpack(packed, descending, async (id) => {
      const found = await keyLookUp.read(context, this.#entity, [id], [this.#purpose], (projection, records) =>
        projectKeys(context.app.database.dialect, projection, keysOf(records, this.#order)),
      );
      return found.get(id);
    });
  }

  /** Every stretch has the same columns. */
  #pagePlan(context: Context, stretch: Stretch): PagePlan {
    const key = `${stretch.empties} ${stretch.resumed}`;
    const plan = this.#pagePlans.get(key) ?? this.#preparePage(context, stretch);
    this.#pagePlans.set(key, plan);
    return plan;
  }

  #preparePage(context: Context, stretch: Stretch): PagePlan {
    const order = this.#order;
    return prepare(context, (statement) => {
      const records = openMatches(statement, this.#entity, this.#criteria, order.fields.length > 0);
      const keys = keysOf(records, order);
      const projection = new Projection(records);
      const readRecord = projection.record(this.outline);
      const readKeys = projectKeys(statement.dialect, projection, keys);
      records.frame.require(isInStretch(records, order, keys, stretch));
      // Spelt out, since both databases plan worse or more often for a limit that is a parameter.
      const ending = sql`${orderBy(orderTerms(records, order, keys, stretch))} LIMIT ${this.#limit + 1}`;
      const descending = keys.map((one) => one.descending);
      return { readRecord, readKeys, descending, sql: records.frame.select(projection.columns, ending) };
    });
  }
}

function withPosition(given: Variables | undefined, { id, keys }: Position): Variables {
  return new Map([
    ...(given ?? []),
    [AFTER_ID, id],
    ...keys.map((key, index): [string, Value] => [afterKey(index), key]),
  ]);
}
