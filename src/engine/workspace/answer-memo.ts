import { bounded } from "../../expr/decimal.ts";
import { extreme } from "../../expr/order.ts";
import { InvalidValue, isList, type Value } from "../../expr/value.ts";
import type { Variables } from "../../expr/world.ts";
import { type ItemQuery, itemQueryOf } from "../../plan/item-query.ts";
import { isWorthRemembering, type Pushdown } from "../../plan/pushdown.ts";
import type { Change } from "./change.ts";
import { alters, ItemMoment } from "./item-moment.ts";
import type { Entry, Values } from "./record-cache.ts";
import type { RecordSource } from "./record-source.ts";

/** For each query. */
const MOST_ANSWERS = 20_000;

const LONGEST_KEY = 500;

/** Past this many changed items, asking again is likely to be quicker than going through them. */
const MOST_PENDING = 1_000;

/** Likewise, for the answers that one item may bear on. */
const MOST_MOVED = 64;

/**
 * What queries have answered in one long transaction. A rule that adds up a project's entries then reads them once
 * for the project: each entry that comes, goes or changes moves the answer by its own share.
 */
export class AnswerMemo {
  readonly #queries = new Map<Pushdown, Answers>();

  /** The stored computed fields that the query reads must be up to date. */
  answer(source: RecordSource, query: Pushdown, inputs: Variables, ask: () => Promise<Value>): Promise<Value> {
    if (!isWorthRemembering(query)) return ask();
    const answers = this.#queries.get(query) ?? new Answers(itemQueryOf(source.model, query));
    this.#queries.set(query, answers);
    return answers.answer(source, inputs, ask);
  }

  notice(change: Change): void {
    for (const [query, answers] of this.#queries) {
      if (query.reaches.some((reach) => alters(change, reach)) && !answers.follows(change)) this.#queries.delete(query);
    }
  }

  /** Call it when changes have been rolled back. */
  clear(): void {
    this.#queries.clear();
  }
}

interface Known {
  readonly inputs: Variables;
  value: Promise<Value>;
}

/** Those of one query. */
class Answers {
  readonly #items: ItemQuery | undefined;
  /** By the values of the tied inputs, and then by those of all. */
  readonly #groups = new Map<string, Map<string, Known>>();
  /** What has become of the items since the answers were last true. */
  #pending = new Map<Entry, Pick<Change, "from" | "to">>();
  #catchingUp: Promise<void> | undefined;
  #asked = 0;

  constructor(items: ItemQuery | undefined) {
    this.#items = items;
  }

  /** Takes note of a change to what the query reads, unless the answers cannot be brought up to date with it. */
  follows(change: Change): boolean {
    if (this.#items === undefined || this.#items.others.some((reach) => alters(change, reach))) return false;
    const { from } = this.#pending.get(change.entry) ?? change;
    return this.#pending.set(change.entry, { from, to: change.to }).size <= MOST_PENDING;
  }

  async answer(source: RecordSource, inputs: Variables, ask: () => Promise<Value>): Promise<Value> {
    if (this.#items && this.#pending.size > 0) this.#catchingUp = this.#catchUp(source, this.#items);
    await this.#catchingUp;
    const key = keyOf([...inputs.values()]);
    if (key.length > LONGEST_KEY) return ask();
    const tied = keyOf(this.#items?.ties.map(({ input }) => inputs.get(input) ?? null) ?? []);
    const known = this.#groups.get(tied)?.get(key);
    if (known) return known.value;
    if (++this.#asked % MOST_ANSWERS === 0) this.#groups.clear();
    const value = ask();
    this.#groups.set(tied, (this.#groups.get(tied) ?? new Map<string, Known>()).set(key, { inputs, value }));
    return value;
  }

  async #catchUp(source: RecordSource, items: ItemQuery): Promise<void> {
    const pending = this.#pending;
    this.#pending = new Map();
    try {
      for (const [entry, { from, to }] of pending) {
        if (from) await this.#move(source, items, entry, from, without);
        if (to) await this.#move(source, items, entry, to, withAdded);
      }
    } catch (error) {
      // Whether the query itself fails is for the database to say.
      if (!(error instanceof InvalidValue)) throw error;
      this.#groups.clear();
    }
  }

  async #move(source: RecordSource, items: ItemQuery, entry: Entry, values: Values, move: Move): Promise<void> {
    const item = new ItemMoment(source, entry, values);
    const group = this.#groups.get(keyOf(await item.keysFor(items)));
    if (group === undefined) return;
    if (group.size > MOST_MOVED) group.clear();
    for (const [key, known] of group) {
      if ((await item.valueOf(items.where, known.inputs)) !== true) continue;
      const share = items.value ? await item.valueOf(items.value, known.inputs) : 1n;
      const moved = move(items, await known.value, share);
      if (moved === undefined) group.delete(key);
      else known.value = Promise.resolve(moved);
    }
  }
}

/** The answer once an item with this share has come or gone. Nothing where that takes the other items. */
type Move = (items: ItemQuery, answer: Value, share: Value) => Value | undefined;

const withAdded: Move = ({ query: { aggregate, type }, value }, answer, share) => {
  switch (aggregate) {
    case "count":
    case "sum":
      return plus(answer, share, 1n);
    case "exists":
      return true;
    case "all":
      return value && answer === true && share === true;
    case "min":
    case "max":
      return value && extreme([answer, share], type, aggregate === "min" ? -1 : 1);
    case "avg":
    case "first":
    case "collect":
      return undefined;
  }
};

const without: Move = ({ query: { aggregate } }, answer, share) =>
  aggregate === "count" || aggregate === "sum" ? plus(answer, share, -1n) : undefined;

function plus(total: Value, share: Value, sign: bigint): Value | undefined {
  if (share === null) return total;
  return typeof total === "bigint" && typeof share === "bigint" ? bounded(total + sign * share) : undefined;
}

/** No text holds a NUL, and only a text's key starts with a quote. */
export function keyOf(value: Value): string {
  if (typeof value === "string") return `"${value}\0`;
  if (isList(value)) return `[${value.map(keyOf)}]`;
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}
