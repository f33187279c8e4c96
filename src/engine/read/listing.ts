import { listType, recordType } from "../../expr/type.ts";
import { idsOf, type Value } from "../../expr/value.ts";
import type { Variables } from "../../expr/world.ts";
import { programOf } from "../../model/canonical.ts";
import type { Entity } from "../../model/entity.ts";
import { LIMITS } from "../../model/limits.ts";
import { memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { anyShape } from "../../sql/bounds.ts";
import type { Dialect } from "../../sql/dialect.ts";
import { orderBy } from "../../sql/emit/lists.ts";
import type { ChainWalk, Statement } from "../../sql/emit/statement.ts";
import { settled } from "../../sql/emit/term.ts";
import { NOTHING, type Sql, type SqlValue, sql } from "../../sql/fragment.ts";
import { hashOf } from "../../sql/names.ts";
import { collationOf } from "../../sql/order-column.ts";
import type { Context } from "../context/context.ts";
import { rowsThatFit } from "../scheduling/row-size.ts";
import { type Prepared, prepare, run } from "../storage/plans.ts";
import { ChainWalkChooser } from "./chain-walk.ts";
import { Counter } from "./counter.ts";
import { type Criteria, openChosen, openMatches, openRecords, type Records } from "./criteria.ts";
import { badCursor, openCursor, sealCursor } from "./cursor.ts";
import { openFirstMatches } from "./first-matches.ts";
import { type Leg, Legs } from "./legs.ts";
import { LookUp } from "./look-up.ts";
import {
  AFTER_ID,
  afterKey,
  type Key,
  keepToStretch,
  keysOf,
  OPTION,
  type Order,
  orderOf,
  type Stretch,
  wholeOrderTerms,
} from "./order.ts";
import { readPageText, recordText, selectPageText } from "./page-text.ts";
import { type PackedPosition, type Position, pack, unpack } from "./position.ts";
import { type Cells, type Draft, Projection } from "./projection.ts";
import { type Outline, outlineOf, type Selection } from "./selection.ts";
import { type Sampled, SiftingChooser, sampledKey } from "./sifting.ts";

export interface ListShape extends Selection, Criteria {
  readonly sort?: readonly string[];
  /** Like `sort`, and ahead of it. They may be periods. */
  readonly group?: readonly string[];
  /** Its count may be left out if more than this many match. */
  readonly countUpTo?: number;
}

interface PagePlan<Item> extends Prepared {
  readonly descending: readonly boolean[];
  readRecord(cells: Cells): Item;
  readKeys(cells: Cells): Value[];
}

/** A form in which a page's records are fetched, with the statements made for it so far. */
interface Form<Item> {
  readonly plans: Map<string, PagePlan<Item>>;
  project(projection: Projection, records: Records): (cells: Cells) => Item;
}

interface Page<Item> {
  readonly items: Item[];
  readonly next: string | null;
}

/** A cursor's keys mean something only under the specification and collation that gave them. */
const versionOf = memoize((model: Model) => hashOf(programOf(model) + collationOf(model)));

/** Which of several plans with the same answer suits the data. */
interface Tactics extends Sampled {
  readonly chains?: ChainWalk;
}

const keyOf = (tactics: Tactics): string => `${tactics.chains} ${sampledKey(tactics)}`;

interface Choosers {
  readonly chains?: ChainWalkChooser;
  readonly sifting?: SiftingChooser;
}

const ONE_PAGE = { mostCharacters: LIMITS.pageCharacters };

const keyLookUp = new LookUp<Value[]>();

function projectKeys(dialect: Dialect, projection: Projection, keys: readonly Key[]): (cells: Cells) => Value[] {
  const columns = keys.map(({ term }) => ({
    decode: dialect.decoder(term.type),
    at: projection.add(settled(term).sql),
  }));
  return (cells) => columns.map(({ decode, at }) => decode(cells[at] ?? null));
}

/** One shape of list for one set of roles, with the statements that it has needed so far. */
export class Listing {
  readonly outline: Outline;
  readonly counter: Counter;
  readonly #entity: Entity;
  readonly #criteria: Criteria;
  readonly #order: Order;
  readonly #legs: Legs;
  readonly #limit: number;
  readonly #purpose: string;
  readonly #drafts: Form<Draft> = { plans: new Map(), project: (projection) => projection.record(this.outline) };
  readonly #texts: Form<string> = {
    plans: new Map(),
    project: (projection, records) => {
      const at = projection.add(recordText(records, this.outline)?.json ?? NOTHING);
      return (cells) => String(cells[at]);
    },
  };
  #hasText: boolean | undefined;
  /** For a page in id order, whose JSON comes as one text. */
  readonly #textPlans = new Map<string, Prepared>();
  #choosers: Choosers | undefined;

  constructor(context: Context, entity: Entity, shape: ListShape, limit: number) {
    const { model } = context.app;
    const { where, conditions, limits, q, alsoSearched, picksFew, sort = [], group = [] } = shape;
    this.outline = outlineOf(model, entity, shape);
    this.#entity = entity;
    this.#criteria = { where, conditions, limits, q, alsoSearched, picksFew };
    this.counter = new Counter(entity, this.#criteria, shape.countUpTo);
    this.#order = orderOf(model, entity, sort, group);
    this.#legs = new Legs(context, entity, this.#criteria, this.#order);
    this.#limit = limit;
    const keys = [...group, sort.join() || "-id"].join(";").replace(/\s/g, "");
    this.#purpose = `list ${versionOf(model)} ${entity.name} ${keys}`;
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
    return idsOf(context.app.database.dialect.decoder(listType(id.type))(cells?.[0] ?? null));
  }

  page(context: Context, after: string | undefined, given: Variables | undefined): Promise<Page<Draft>> {
    return this.#page(context, this.#drafts, after, given);
  }

  /** One record more than the limit is asked for, which tells whether there is a next page. Large ones end it early. */
  async #page<Item>(
    context: Context,
    form: Form<Item>,
    after: string | undefined,
    given: Variables | undefined,
  ): Promise<Page<Item>> {
    const from = after === undefined ? undefined : await this.#positionAt(context, after);
    const variables = from === undefined ? given : withPosition(given, from);
    const tactics = await this.#tacticsFor(context, variables);
    const [start, ...later] = this.#legs.from(from, tactics);
    const rowsIn = ({ stretch, option }: Leg): Promise<SqlValue[][]> => {
      const inputs = option === undefined ? variables : new Map(variables).set(OPTION, option);
      return run(context, this.#pagePlan(context, form, stretch, tactics), inputs, ONE_PAGE);
    };
    const plan = this.#pagePlan(context, form, start.stretch, tactics);
    const rows = await rowsIn(start);
    const fitting = (): number => Math.min(this.#limit, rowsThatFit(rows, LIMITS.pageCharacters));
    for (const leg of later) {
      if (rows.length > fitting()) break;
      // A record whose key was changed in between is in two answers.
      const seen = new Set(rows.map(([id]) => id));
      for (const cells of await rowsIn(leg)) if (!seen.has(cells[0] ?? null)) rows.push(cells);
    }

    const length = fitting();
    const items = rows.slice(0, length).map(plan.readRecord);
    const last = rows.length > length ? rows[length - 1] : undefined;
    return { items, next: last ? this.#cursorAt(context, { id: Number(last[0]), keys: plan.readKeys(last) }) : null };
  }

  /** The same page with its items as the text inside a JSON array, if the database can write that. */
  async pageText(
    context: Context,
    after: string | undefined,
    given: Variables | undefined,
  ): Promise<{ items: string; length: number; next: string | null } | undefined> {
    this.#hasText ??= prepare(context, (statement) => ({
      sql: NOTHING,
      hasText: recordText(openRecords(statement, this.#entity), this.outline) !== undefined,
    })).hasText;
    if (!this.#hasText) return undefined;
    if (this.#order.fields.length > 0) {
      // The cursor needs the last record's keys, so each record comes as a row.
      const { items, next } = await this.#page(context, this.#texts, after, given);
      return { items: items.join(), length: items.length, next };
    }
    const tactics = await this.#tacticsFor(context, given);
    const plan = this.#textPlan(context, after !== undefined, tactics);
    const variables = after === undefined ? given : withPosition(given, await this.#positionAt(context, after));
    const [cells = []] = await run(context, plan, variables);
    const page = readPageText(cells, this.#limit);
    if (page === undefined) return undefined;
    const { items, length, lastId } = page;
    return { items, length, next: lastId === undefined ? null : this.#cursorAt(context, { id: lastId, keys: [] }) };
  }

  async #tacticsFor(context: Context, variables: Variables | undefined): Promise<Tactics> {
    this.#choosers ??= this.#choosersFor(context);
    const { chains, sifting } = this.#choosers;
    if (chains) return { chains: await chains.choose(context, variables) };
    return sifting ? sifting.choose(context, variables) : {};
  }

  #choosersFor(context: Context): Choosers {
    const { descents } = prepare(context, (statement) => {
      openMatches(statement, this.#entity, this.#criteria, false);
      return { sql: NOTHING, descents: statement.descents };
    });
    if (descents.length > 0) return { chains: new ChainWalkChooser(this.#entity, descents, this.#limit) };
    const page = { order: this.#order, length: this.#limit + 1 };
    return { sifting: SiftingChooser.of(context, { entity: this.#entity, criteria: this.#criteria, page }) };
  }

  #purposeFor({ caller: { link } }: Context): string {
    return link ? `${this.#purpose} ${link.value}` : this.#purpose;
  }

  #cursorAt(context: Context, position: Position): string {
    return sealCursor(context.app, this.#purposeFor(context), pack(position));
  }

  async #positionAt(context: Context, cursor: string): Promise<Position> {
    // Only `pack` gives what is sealed for this purpose.
    const packed = openCursor(context.app, this.#purposeFor(context), cursor) as PackedPosition;
    const { descending } = this.#pagePlan(context, this.#drafts, { empties: false, resumed: true });
    if (packed.length !== descending.length + 1) throw badCursor();
    return unpack(packed, descending, async (id) => {
      const found = await keyLookUp.read(context, this.#entity, [id], this.#purpose, (projection, records) =>
        projectKeys(context.app.database.dialect, projection, keysOf(records, this.#order)),
      );
      return found.get(id);
    });
  }

  /** Every stretch has the same columns. */
  #pagePlan<Item>(context: Context, form: Form<Item>, stretch: Stretch, tactics: Tactics = {}): PagePlan<Item> {
    const key = `${stretch.empties} ${stretch.resumed} ${stretch.option} ${keyOf(tactics)}`;
    const plan = form.plans.get(key) ?? this.#preparePage(context, form, stretch, tactics);
    form.plans.set(key, plan);
    return plan;
  }

  #preparePage<Item>(context: Context, form: Form<Item>, stretch: Stretch, tactics: Tactics): PagePlan<Item> {
    return prepare(context, (statement) => {
      const { records, keys, ending } = this.#openStretch(statement, stretch, tactics);
      const projection = new Projection(records);
      const readRecord = form.project(projection, records);
      const readKeys = projectKeys(statement.dialect, projection, keys);
      const descending = keys.map((one) => one.descending);
      return { readRecord, readKeys, descending, sql: records.frame.select(projection.columns, ending) };
    });
  }

  #textPlan(context: Context, resumed: boolean, tactics: Tactics): Prepared {
    const key = `${resumed} ${keyOf(tactics)}`;
    const plan =
      this.#textPlans.get(key) ??
      prepare(context, (statement) => {
        const { records, ending } = this.#openStretch(statement, { empties: false, resumed }, tactics);
        return { sql: selectPageText(records, this.outline, ending, this.#limit) ?? NOTHING };
      });
    this.#textPlans.set(key, plan);
    return plan;
  }

  #openStretch(
    statement: Statement,
    stretch: Stretch,
    { chains, ...sampled }: Tactics,
  ): { records: Records; keys: Key[]; ending: Sql } {
    Object.assign(statement, sampled);
    const [entity, criteria, order] = [this.#entity, this.#criteria, this.#order];
    // Spelt out, since both databases plan worse or more often for a limit that is a parameter.
    const limit = sql` LIMIT ${this.#limit + 1}`;
    const inOrder = (records: Records) => ({
      records,
      keys: keysOf(records, order),
      // Without a limit here, SQLite would feel free to drop the order of a subquery.
      ending: sql`${orderBy(wholeOrderTerms(records, order))}${limit}`,
    });
    const first = openFirstMatches(statement, { entity, criteria, order, stretch }, limit);
    if (first) return inOrder(first);
    const records = openMatches(statement, entity, criteria, order.fields.length > 0, chains);
    const { keys, sorting } = keepToStretch(records, order, stretch);
    const ending = sql`${sorting}${limit}`;
    // Any database would join what the fields need to each row that it sorts.
    const picksIdsFirst = statement.sortsFirst || (statement.mayScan && statement.dialect.sortsWholeRows);
    if (!picksIdsFirst) return { records, keys, ending };
    return inOrder(openChosen(records, records.frame.select([records.row.id], ending)));
  }
}

function withPosition(given: Variables | undefined, { id, keys }: Position): Variables {
  return new Map([
    ...(given ?? []),
    [AFTER_ID, id],
    ...keys.map((key, index): [string, Value] => [afterKey(index), key]),
  ]);
}
