import { andThen } from "../../expr/answer.ts";
import { bounded } from "../../expr/decimal.ts";
import { answerOf } from "../../expr/evaluate.ts";
import { extreme } from "../../expr/order.ts";
import { emptyValue, InvalidValue, isList, sameValue, type Value } from "../../expr/value.ts";
import type { Answer, Variables } from "../../expr/world.ts";
import { append } from "../../model/lookup.ts";
import { ITEM } from "../../model/shares.ts";
import { type ItemQuery, itemQueryOf } from "../../plan/item-query.ts";
import { contestOf, type MovableForm, movableFormOf, RIVALS } from "../../plan/movable-queries.ts";
import { isWorthRemembering, type Pushdown } from "../../plan/pushdown.ts";
import type { Change } from "./change.ts";
import { alters, ItemMoment } from "./item-moment.ts";
import type { Entry } from "./record-cache.ts";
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
  answer(source: RecordSource, query: Pushdown, inputs: Variables, ask: () => Promise<Value>): Answer<Value> {
    if (!isWorthRemembering(query)) return ask();
    const answers = this.#queries.get(query) ?? new Answers(itemQueryOf(source.model, query), [...inputs.keys()]);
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
  readonly key: string;
  /** In the order of their names. A map for each answer would take several times the memory. */
  readonly inputs: readonly Value[];
  /** A promise until the database has answered. */
  value: Answer<Value>;
}

/** Those of one query. */
class Answers {
  readonly #items: ItemQuery | undefined;
  readonly #names: readonly string[];
  readonly #known = new Map<string, Known>();
  /** The same by the values of the tied inputs, from the first change on. */
  #groups: Map<string, Known[]> | undefined;
  /** What has become of the items since the answers were last true. */
  #pending = new Map<Entry, Pick<Change, "from" | "to">>();
  #catchingUp: Promise<void> | undefined;
  /** Takes the query's place once its items have begun to change. */
  #movable: MovableForm | undefined;

  constructor(items: ItemQuery | undefined, names: readonly string[]) {
    this.#items = items;
    this.#names = names;
  }

  /** Takes note of a change to what the query reads, unless the answers cannot be brought up to date with it. */
  follows(change: Change): boolean {
    // A query also reads the records that it passes through to reach its items, as the branches of `Branch.loans`.
    if (this.#items?.own.entity !== change.entry.entity.name) return false;
    if (this.#items.others.some((reach) => alters(change, reach))) return false;
    this.#movable = movableFormOf(this.#items);
    if (this.#movable) return true;
    const { from } = this.#pending.get(change.entry) ?? change;
    return this.#pending.set(change.entry, { from, to: change.to }).size <= MOST_PENDING;
  }

  answer(source: RecordSource, given: Variables, ask: () => Promise<Value>): Answer<Value> {
    if (this.#movable) return answerIn(this.#movable, source, given);
    if (this.#items && this.#pending.size > 0) {
      this.#catchingUp ??= this.#catchUp(source, this.#items).finally(() => {
        this.#catchingUp = undefined;
      });
    }
    if (this.#catchingUp) return this.#catchingUp.then(() => this.answer(source, given, ask));
    const inputs = this.#names.map((name) => given.get(name) ?? null);
    const key = keyOf(inputs);
    if (key.length > LONGEST_KEY) return ask();
    return (this.#known.get(key) ?? this.#remember(key, inputs, ask())).value;
  }

  #remember(key: string, inputs: readonly Value[], asking: Promise<Value>): Known {
    const known: Known = {
      key,
      inputs,
      value: asking.then((value) => {
        known.value = value;
        return value;
      }),
    };
    if (this.#known.size >= MOST_ANSWERS) this.#forget();
    this.#known.set(known.key, known);
    if (this.#groups) append(this.#groups, this.#groupOf(known), known);
    return known;
  }

  #forget(): void {
    this.#known.clear();
    this.#groups = undefined;
  }

  #groupOf({ inputs }: Known): string {
    return keyOf(this.#items?.ties.map(({ input }) => inputs[this.#names.indexOf(input)] ?? null) ?? []);
  }

  #grouped(): Map<string, Known[]> {
    if (this.#groups) return this.#groups;
    this.#groups = new Map();
    for (const known of this.#known.values()) append(this.#groups, this.#groupOf(known), known);
    return this.#groups;
  }

  async #catchUp(source: RecordSource, items: ItemQuery): Promise<void> {
    const pending = this.#pending;
    this.#pending = new Map();
    try {
      // All leave before any comes, so that a `first` that is left still has the values by which it won.
      for (const [entry, { from }] of pending)
        if (from) await this.#move(new ItemMoment(source, entry, from), items, without);
      for (const [entry, { to }] of pending)
        if (to) await this.#move(new ItemMoment(source, entry, to), items, withAdded);
    } catch (error) {
      this.#forget();
      // Whether the query itself fails is for the database to say.
      if (!(error instanceof InvalidValue)) throw error;
    }
  }

  async #move(item: ItemMoment, items: ItemQuery, move: Move): Promise<void> {
    const [groups, tied] = [this.#grouped(), keyOf(await item.keysFor(items))];
    const group = groups.get(tied) ?? [];
    groups.delete(tied);
    for (const known of group) {
      const moved = group.length > MOST_MOVED ? undefined : await this.#moved(item, items, move, known);
      if (moved === undefined) this.#known.delete(known.key);
      else {
        known.value = moved;
        append(groups, tied, known);
      }
    }
  }

  async #moved(item: ItemMoment, items: ItemQuery, move: Move, known: Known): Promise<Value | undefined> {
    const inputs = new Map(this.#names.map((name, at) => [name, known.inputs[at] ?? null]));
    if ((await item.valueOf(items.where, inputs)) !== true) return known.value;
    const [answer, contest] = [await known.value, contestOf(items)];
    if (contest === undefined) return move(items, answer, items.value ? await item.valueOf(items.value, inputs) : 1n);
    if (move === without) return answer === item.id ? undefined : answer;
    return answer === null ? item.id : item.valueOf(contest, inputs.set(RIVALS, [answer, item.id]));
  }
}

function answerIn({ expr, value }: MovableForm, source: RecordSource, inputs: Variables): Answer<Value> {
  return andThen(answerOf(expr, source, inputs), (answer) => {
    if (value === undefined) return answer;
    return answer === null ? emptyValue(value.type) : answerOf(value, source, new Map(inputs).set(ITEM, answer));
  });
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

const without: Move = ({ query: { aggregate } }, answer, share) => {
  if (aggregate === "count" || aggregate === "sum") return plus(answer, share, -1n);
  return (aggregate === "min" || aggregate === "max") && !sameValue(share, answer) ? answer : undefined;
};

function plus(total: Value, share: Value, sign: bigint): Value | undefined {
  if (share === null) return total;
  return typeof total === "bigint" && typeof share === "bigint" ? bounded(total + sign * share) : undefined;
}

/** No text holds a NUL, and only a text's key starts with a quote. */
export function keyOf(value: Value): string {
  if (typeof value === "string") return `"${value}\0`;
  if (isList(value)) return `[${value.reduce<string>((keys, item) => `${keys}${keyOf(item)},`, "")}]`;
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}
