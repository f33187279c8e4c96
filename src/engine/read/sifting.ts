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
import {
  type Criteria,
  isNarrowed,
  lacksStart,
  openMatches,
  type Records,
  reachesBeyondRow,
  termsOf,
} from "./criteria.ts";
import { followsIndex, type Order, wholeOrderTerms } from "./order.ts";

const SAMPLE_SIZE = 200;

/** One may be chance. */
const FEWEST_HITS = 2;

/** Up to this many hits, it pays to list the records that a word or the grants leave, and to test only those. */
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
  /** Absent where all that match are wanted, as for a count. */
  readonly page?: { readonly order: Order; readonly length: number };
}

/** What a sample has told of a list. */
export type Sampled = Partial<Pick<Statement, "sifting" | "termsByRarity" | "gathers">>;

export const sampledKey = ({ sifting, termsByRarity, gathers = false }: Sampled): string =>
  `${sifting} ${termsByRarity} ${gathers}`;

/** The ids of those sampled records that `open` gives, in the list's order. */
function prepareSample(
  context: Context,
  order: Order | undefined,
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
    return { sql: frame.select([row.id], orderBy(order ? wholeOrderTerms(records, order) : [])) };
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

/** Each selects the sampled records that pass something. Those whose answer could change no plan are absent. */
interface Probes {
  /** All of them, if the page could be filled by going through an index in order. */
  readonly inOrder?: Prepared;
  readonly matching?: Prepared;
  readonly withWords?: Prepared;
  /** They pass all but the search. */
  readonly narrowed?: Prepared;
  readonly readable?: Prepared;
  /** For each of a search's terms, if it has several. */
  readonly terms: readonly { readonly length: number; readonly plan: Prepared }[];
}

function probesFor(context: Context, { entity, criteria, page }: SiftedList): Probes | undefined {
  const { model, database } = context.app;
  const words = termsOf(model, criteria.q ?? "");
  const order = page && followsIndex(model, entity, page.order) ? page.order : undefined;
  const mayGather = lacksStart(context, entity, criteria);
  // A planner with statistics knows the share that a filter or a single path leaves. Of words, it knows too little.
  const isBlind = !database.dialect.hasStatistics || words.length > 0;
  const maySiftAll = mayGather || (isBlind && reachesBeyondRow(context, entity, criteria));
  const mayNarrow = words.length > 0 && isNarrowed(context, entity, criteria);
  const [mayWalk, hasTerms] = [order !== undefined && (maySiftAll || words.length > 0), words.length > 1];
  if (!mayWalk && !mayGather && !mayNarrow && !hasTerms) return undefined;

  const passing = (some: Criteria): Prepared =>
    prepareSample(context, undefined, "all", (statement) => openMatches(statement, entity, some, true));
  const having = (terms: readonly SearchTerm[], by?: Order): Prepared =>
    prepareSample(context, by, "words", (statement) => openAll(statement, entity, terms));
  return {
    inOrder: mayWalk ? having([], order) : undefined,
    matching: mayWalk && maySiftAll ? passing(criteria) : undefined,
    withWords: words.length > 0 && (mayWalk || mayNarrow) ? having(words) : undefined,
    narrowed: mayNarrow ? passing({ ...criteria, q: "" }) : undefined,
    readable: mayGather ? passing({}) : undefined,
    terms: (hasTerms ? words : []).map((term) => ({ length: term.word.text.length, plan: having([term]) })),
  };
}

/**
 * Where one record in ten passes a list's criteria, the first 500 in its order fill a page of 50, however many there
 * are. A planner that does not know the share would gather all that pass, and sort them. This tries a sample now and then, and
 * picks the plan for one list. Any plan gives the same answer.
 */
export class SiftingChooser {
  readonly #list: SiftedList;
  readonly #reachesBeyondRow: boolean;
  readonly #size: Prepared;
  readonly #probes: Probes;
  readonly #choices = new LruCache<{ sampled: Sampled; pages: number }>(CALLERS_REMEMBERED);

  /** Nothing where the list's own indexes serve it whatever the data. */
  static of(context: Context, list: SiftedList): SiftingChooser | undefined {
    const probes = probesFor(context, list);
    return probes && new SiftingChooser(context, list, probes);
  }

  private constructor(context: Context, list: SiftedList, probes: Probes) {
    this.#list = list;
    this.#reachesBeyondRow = reachesBeyondRow(context, list.entity, list.criteria);
    this.#size = prepare(context, () => ({ sql: selectHighestId(list.entity) }));
    this.#probes = probes;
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
    const records = Number((await run(context, this.#size))[0]?.[0] ?? 0);
    if (records < 2 * SAMPLE_SIZE) return {};
    const ids = PLACES.map((place) => 1 + Math.floor(place * records));
    const idsBy = async (plan: Prepared | undefined): Promise<number[]> =>
      plan ? (await run(context, plan, new Map(variables).set(SAMPLE, ids))).map(([id]) => Number(id)) : [];
    const { inOrder, matching, withWords, narrowed, readable } = this.#probes;
    const fillPageSoon = async (hits: readonly number[]): Promise<boolean> => {
      const [share, { page }] = [hits.length / SAMPLE_SIZE, this.#list];
      if (!inOrder || !page || hits.length < FEWEST_HITS || page.length / share >= records * share) return false;
      return beginEarly(await idsBy(inOrder), new Set(hits));
    };
    const gathers = async (): Promise<boolean> => !!readable && (await idsBy(readable)).length <= RARE_HITS;

    if (await fillPageSoon(await idsBy(matching))) return { sifting: "all" };
    const hits = await idsBy(withWords);
    const toTest = narrowed && hits.length >= FEWEST_HITS ? (await idsBy(narrowed)).length : SAMPLE_SIZE;
    // A sample without a hit shows only that there are few.
    if (Math.max(toTest, 0.5) * context.app.database.dialect.words.lookUpsPerTest <= hits.length)
      return { sifting: "words", gathers: await gathers() };
    // Of a small share that a reference leads to, a planner would test all before it sorts.
    const comesInOrder = toTest > RARE_HITS || !this.#reachesBeyondRow;
    if (comesInOrder && (await fillPageSoon(hits))) return { sifting: "words" };
    if (!this.#list.criteria.q) return { gathers: await gathers() };
    const terms: { at: number; length: number; hits: number }[] = [];
    for (const { length, plan } of this.#probes.terms)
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
