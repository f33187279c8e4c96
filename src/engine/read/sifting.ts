import { InvalidValue } from "../../expr/value.ts";
import type { Variables } from "../../expr/world.ts";
import { LruCache } from "../../model/lru-cache.ts";
import type { Statement } from "../../sql/emit/statement.ts";
import type { Context } from "../context/context.ts";
import { type Prepared, prepare, run } from "../storage/plans.ts";
import { CALLERS_REMEMBERED, MOST_COUNTED, PAGES_PER_LOOK, selectHighestId } from "./chain-walk.ts";
import { type Probes, probesFor, SAMPLE, type SiftedList } from "./probes.ts";

const SAMPLE_SIZE = 200;

/** One may be chance. */
const FEWEST_HITS = 2;

/** Up to this many hits, it pays to list the records that a word or the grants leave, and to test only those. */
const RARE_HITS = SAMPLE_SIZE / 10;

/** Each is tried if the one before had too few hits to tell their share, and that share could still decide. */
const SAMPLE_SIZES = [1, 4, 16, 64].map((times) => times * SAMPLE_SIZE);

/** For each record of a sample: the next has four, and scattered records take twice as long to test. */
const NEXT_SAMPLE_COST = 8;

/** One id in each stretch, at places that fall in step with no pattern in the data. */
const sampleOf = (records: number, size: number): number[] =>
  Array.from({ length: size }, (_, at) => 1 + Math.floor(((at + ((at * at * Math.SQRT2) % 1)) / size) * records));

/** A sample without a hit shows only that there are few. */
const shareOf = (hits: readonly number[], size = SAMPLE_SIZE): number => Math.max(hits.length, 0.5) / size;

/** Gives those of the ids that pass a probe: by default, of the first sample. */
type Probing = (plan: Prepared | undefined, ids?: readonly number[]) => Promise<number[]>;

/** Hits that are spread evenly seldom begin later than this many of their gaps. */
const MOST_GAPS = 5;

/** What a sample has told of a list. */
export type Sampled = Partial<
  Pick<Statement, "sifting" | "termsByRarity" | "gathers" | "sortsFirst" | "testsWordsLast">
>;

export const sampledKey = ({
  sifting,
  termsByRarity,
  gathers = false,
  sortsFirst = false,
  testsWordsLast = false,
}: Sampled): string => `${sifting} ${termsByRarity} ${gathers} ${sortsFirst} ${testsWordsLast}`;

/**
 * Where one record in ten passes a list's criteria, the first 500 in its order fill a page of 50, however many there
 * are. A planner that does not know the share would gather all that pass, and sort them. This tries a sample now and then, and
 * picks the plan for one list. Any plan gives the same answer.
 */
export class SiftingChooser {
  readonly #list: SiftedList;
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
    const { lookUpsPerTest } = context.app.database.dialect.words;
    if (records < 2 * SAMPLE_SIZE) {
      const testsAll = await this.#pointsToMany(context, Math.max(records * lookUpsPerTest, SAMPLE_SIZE));
      return testsAll ? { sifting: "words" } : {};
    }
    const sample = sampleOf(records, SAMPLE_SIZE);
    const idsBy: Probing = async (plan, ids = sample) =>
      plan && ids.length > 0
        ? (await run(context, plan, new Map(variables).set(SAMPLE, ids))).map(([id]) => Number(id))
        : [];
    const { page, criteria } = this.#list;
    const { inOrder, head, isIndirect, isScattered, matching, withWords, narrowed, readable } = this.#probes;
    const fillPageSoon = async (hits: readonly number[]): Promise<boolean> => {
      const share = hits.length / SAMPLE_SIZE;
      if (!inOrder || !page || hits.length < FEWEST_HITS || page.length / share >= records * share) return false;
      return beginEarly(await idsBy(inOrder), new Set(hits));
    };
    const areFew = async (plan: Prepared | undefined): Promise<boolean> =>
      !!plan && (await idsBy(plan)).length <= RARE_HITS;

    const hits = await idsBy(withWords);
    if (await this.#siftsAll(records, idsBy, hits)) return { sifting: "all" };
    if (!criteria.q) return { gathers: await areFew(readable), sortsFirst: isScattered && (await areFew(matching)) };

    if (hits.length >= FEWEST_HITS || (await this.#pointsToMany(context, SAMPLE_SIZE))) {
      const left = narrowed ? await idsBy(narrowed) : sample;
      const [candidates, isRare] = [records * shareOf(left), left.length <= RARE_HITS];
      const sortsFirst = !!page && !!narrowed && (!head || (isScattered && isRare));
      const testsWordsLast = sortsFirst || (isIndirect && isRare);
      // In look-ups of the word. Listing a candidate costs about as much as one.
      const toSort = testsWordsLast ? candidates : 0;
      const cost = (await fillPageSoon(hits)) ? toSort : candidates * lookUpsPerTest;
      const beyondHits = cost - (records * hits.length) / SAMPLE_SIZE;
      if (beyondHits <= 0 || (await this.#pointsToMany(context, beyondHits)))
        return { sifting: "words", gathers: await areFew(readable), sortsFirst, testsWordsLast };
    }
    const terms: { at: number; length: number; hits: number }[] = [];
    for (const { length, plan } of this.#probes.terms)
      terms.push({ at: terms.length, length, hits: (await idsBy(plan)).length });
    terms.sort((one, other) => one.hits - other.hits || other.length - one.length);
    return terms.some(({ hits }) => hits <= RARE_HITS) ? { termsByRarity: terms.map(({ at }) => at) } : {};
  }

  /** Whether the search would look up at least so many of the records that these point to, which no sample shows. */
  async #pointsToMany(context: Context, least: number): Promise<boolean> {
    const { pointedTo } = this.#probes;
    if (!pointedTo) return false;
    const [counts = []] = await run(context, pointedTo, new Map([[MOST_COUNTED, Math.ceil(least)]]));
    return counts.every((count) => Number(count) >= least);
  }

  /** Whether testing the records in their order fills the page for less than gathering does. A test of the grants costs one. */
  async #siftsAll(records: number, idsBy: Probing, wordHits: readonly number[]): Promise<boolean> {
    const [{ page }, { inOrder, isBounded, matching, gathered, withWords }] = [this.#list, this.#probes];
    if (!page || !matching || (withWords && wordHits.length < FEWEST_HITS)) return false;
    const withinBounds = isBounded ? shareOf(await idsBy(inOrder)) : 1;
    for (const size of SAMPLE_SIZES) {
      const sample = sampleOf(records, size);
      const met = gathered && (await idsBy(gathered, sample));
      const hits = await idsBy(matching, met ?? sample);
      const share = shareOf(met ?? hits, size);
      const toGather = records * (withWords ? Math.min(share, shareOf(wordHits)) : share);
      if (isBounded && records * withinBounds < toGather) return true;
      // With too few hits, this is the least that it could take.
      const toWalk = (page.length * withinBounds * size) / Math.max(hits.length, FEWEST_HITS);
      if (toWalk >= toGather) return false;
      if (hits.length >= FEWEST_HITS) {
        const ordered = await idsBy(inOrder, [...sampleOf(records, SAMPLE_SIZE), ...hits]);
        return beginEarly(ordered, new Set(hits)) && this.#meetsOneWithin(toGather, idsBy);
      }
      if (size * NEXT_SAMPLE_COST >= toGather) return false;
    }
    return false;
  }

  /** No sample shows a run of other people's records at the start of the order, so this looks there. */
  async #meetsOneWithin(most: number, idsBy: Probing): Promise<boolean> {
    const { head, matching } = this.#probes;
    if (head === undefined) return true;
    for (const length of SAMPLE_SIZES) {
      const first = await idsBy(head(length));
      if (first.length < length || (await idsBy(matching, first)).length > 0) return true;
      if (length >= most) break;
    }
    return false;
  }
}

/** Not so a title's first word in the order of titles, or last year's records among the newest. */
function beginEarly(inOrder: readonly number[], hits: ReadonlySet<number>): boolean {
  const first = inOrder.findIndex((id) => hits.has(id));
  const gap = (inOrder.findLastIndex((id) => hits.has(id)) - first) / (hits.size - 1);
  return first <= Math.max(hits.size, MOST_GAPS * gap);
}
