import { isIn, thisRecord, variable } from "../../expr/build.ts";
import { THIS } from "../../expr/tree.ts";
import { listType, recordType } from "../../expr/type.ts";
import { InvalidValue } from "../../expr/value.ts";
import type { Variables } from "../../expr/world.ts";
import type { Entity } from "../../model/entity.ts";
import { LruCache } from "../../model/lru-cache.ts";
import { Frame } from "../../sql/emit/frame.ts";
import { orderBy } from "../../sql/emit/lists.ts";
import { emitSearch } from "../../sql/emit/search.ts";
import type { Sifting, Statement } from "../../sql/emit/statement.ts";
import { recordAt } from "../../sql/emit/term.ts";
import { scopeFor } from "../../sql/emit/values.ts";
import type { SearchTerm } from "../../sql/search-terms.ts";
import type { Context } from "../context/context.ts";
import { type Prepared, prepare, run } from "../storage/plans.ts";
import { CALLERS_REMEMBERED, PAGES_PER_LOOK, selectHighestId } from "./chain-walk.ts";
import { type Criteria, openMatches, type Records, reachesBeyondRow, termsOf } from "./criteria.ts";
import { followsIndex, type Order, wholeOrderTerms } from "./order.ts";

const SAMPLE_SIZE = 200;

/** One may be chance. */
const FEWEST_HITS = 2;

/** Where every word has more, it is quicker to look all of them up than to test the records that have one. */
const RARE_HITS = SAMPLE_SIZE / 10;

/** Fractions of the highest id: one in each stretch, at places that fall in step with no pattern in the data. */
const PLACES = Array.from({ length: SAMPLE_SIZE }, (_, at) => (at + ((at * at * Math.SQRT2) % 1)) / SAMPLE_SIZE);

/** No author can write this name. */
const SAMPLE = "$sample";

/** Hits that are spread evenly seldom begin later than this many of their gaps. */
const MOST_GAPS = 5;

/** One shape of list. */
export interface SiftedList {
  readonly entity: Entity;
  readonly criteria: Criteria;
  readonly order: Order;
  readonly pageLength: number;
}

/** What a sample has told of a list. */
export interface Sampled {
  readonly sifting?: Sifting;
  readonly termsByRarity?: readonly number[];
}

/** A planner with statistics sees to that itself. Of words, it knows too little. */
const maySiftAll = (context: Context, { entity, criteria }: SiftedList): boolean =>
  !context.app.database.dialect.hasStatistics && reachesBeyondRow(context, entity, criteria);

/** The ids of those sampled records that `open` gives, in the list's order. */
function prepareSample(
  context: Context,
  { order }: SiftedList,
  sifting: Sifting,
  open: (statement: Statement) => Records,
): Prepared {
  return prepare(context, (statement) => {
    statement.sifting = sifting;
    statement.mayScan = true;
    const records = open(statement);
    const { frame, row, scope } = records;
    const { name } = row.entity;
    frame.admit(scope.condition(isIn(thisRecord(name), variable(listType(recordType(name)), SAMPLE))));
    return { sql: frame.select([row.id], orderBy(wholeOrderTerms(records, order))) };
  });
}

/** With no regard for grants. Nothing of what it finds reaches the caller. */
function openAll(statement: Statement, entity: Entity, words: readonly SearchTerm[]): Records {
  const frame = new Frame(statement);
  const row = frame.addRecords(entity);
  const scope = scopeFor(statement, "all", [[THIS, recordAt(row)]]);
  if (words.length > 0) frame.require(emitSearch(scope, row, words, []));
  return { frame, row, scope };
}

/**
 * Where one record in ten passes a list's criteria, the first 500 in its order fill a page of 50, however many there
 * are. A planner that does not know the share would gather all that pass, and sort them. This tries a sample now and then, and
 * picks the plan for one list. Any plan gives the same answer.
 */
export class SiftingChooser {
  readonly #pageLength: number;
  readonly #size: Prepared;
  readonly #sample: Prepared;
  /** For each way of sifting, the sampled records that pass what it would test. */
  readonly #hits = new Map<Sifting, Prepared>();
  /** For each of a search's terms, if it has several, the sampled records that have it. */
  readonly #termHits: readonly { readonly length: number; readonly plan: Prepared }[];
  readonly #choices = new LruCache<{ sampled: Sampled; pages: number }>(CALLERS_REMEMBERED);

  /** Nothing where the list's own indexes serve it whatever the data. */
  static of(context: Context, list: SiftedList): SiftingChooser | undefined {
    const { entity, criteria, order } = list;
    const maySift = followsIndex(context.app.model, entity, order) && maySiftAll(context, list);
    return criteria.q || maySift ? new SiftingChooser(context, list) : undefined;
  }

  private constructor(context: Context, list: SiftedList) {
    const { entity, criteria } = list;
    const words = termsOf(context.app.model, criteria.q ?? "");
    const add = (sifting: Sifting, open: (statement: Statement) => Records): unknown =>
      this.#hits.set(sifting, prepareSample(context, list, sifting, open));
    this.#pageLength = list.pageLength;
    this.#size = prepare(context, () => ({ sql: selectHighestId(entity) }));
    this.#sample = prepareSample(context, list, "all", (statement) => openAll(statement, entity, []));
    if (followsIndex(context.app.model, entity, list.order)) {
      if (maySiftAll(context, list)) add("all", (one) => openMatches(one, entity, criteria, true));
      if (words.length > 0) add("words", (statement) => openAll(statement, entity, words));
    }
    this.#termHits = (words.length > 1 ? words : []).map((term) => ({
      length: term.word.text.length,
      plan: prepareSample(context, list, "words", (statement) => openAll(statement, entity, [term])),
    }));
  }

  async choose(context: Context, variables: Variables | undefined): Promise<Sampled> {
    const choice = this.#choices.get(`${context.caller.user} ${[...(variables ?? [])]}`, () => ({
      sampled: {},
      pages: 0,
    }));
    if (choice.pages++ % PAGES_PER_LOOK === 0) {
      // A record that cannot be worked out must fail only those pages that meet it.
      choice.sampled = await this.#cheapest(context, variables).catch((error: unknown) => {
        if (error instanceof InvalidValue) return {};
        throw error;
      });
    }
    return choice.sampled;
  }

  async #cheapest(context: Context, variables: Variables | undefined): Promise<Sampled> {
    if (this.#hits.size + this.#termHits.length === 0) return {};
    const records = Number((await run(context, this.#size))[0]?.[0] ?? 0);
    if (records < 2 * SAMPLE_SIZE) return {};
    const ids = PLACES.map((place) => 1 + Math.floor(place * records));
    const idsBy = async (plan: Prepared): Promise<number[]> =>
      (await run(context, plan, new Map(variables).set(SAMPLE, ids))).map(([id]) => Number(id));
    for (const [sifting, plan] of this.#hits) {
      const hits = await idsBy(plan);
      const share = hits.length / SAMPLE_SIZE;
      if (hits.length < FEWEST_HITS || this.#pageLength / share >= records * share) continue;
      if (beginEarly(await idsBy(this.#sample), new Set(hits))) return { sifting };
    }
    const terms: { at: number; length: number; hits: number }[] = [];
    for (const { length, plan } of this.#termHits)
      terms.push({ at: terms.length, length, hits: (await idsBy(plan)).length });
    terms.sort((one, other) => one.hits - other.hits || other.length - one.length);
    return terms.some(({ hits }) => hits <= RARE_HITS) ? { termsByRarity: terms.map(({ at }) => at) } : {};
  }
}

/** Not so a title's first word in the order of titles, or last year's records among the newest. */
function beginEarly(inOrder: readonly number[], hits: ReadonlySet<number>): boolean {
  const first = inOrder.findIndex((id) => hits.has(id));
  const gap = (inOrder.findLastIndex((id) => hits.has(id)) - first) / (hits.size - 1);
  return first <= Math.max(hits.size, MOST_GAPS * gap);
}
