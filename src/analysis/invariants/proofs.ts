import { fieldNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Invariant } from "../../model/permissions.ts";
import { Budget } from "../logic/session.ts";
import { candidatesFor, type Guesses } from "./candidates.ts";
import { type Fact, factOf } from "./facts.ts";
import { unprovenAmong } from "./induction.ts";
import { widened } from "./relevance.ts";
import { runningTotalsOf } from "./running-totals.ts";
import { upheldIn } from "./upheld.ts";

/** For all the attempts at the promises of one entity. About six seconds. */
const STEPS_PER_ENTITY = 8_000_000;

/** Which facts are guessed: how often the fields that matter are widened by those that decide them, and how many kinds. */
interface Effort {
  readonly widenings: number;
  readonly guesses: Guesses | "none";
  /** Whether running totals are guessed too. With `only`, there is no attempt unless some bear on the promises. */
  readonly totals?: "only" | "too";
}

const EFFORTS: readonly Effort[] = [
  { widenings: 1, guesses: "none" },
  { widenings: 0, guesses: "weaker" },
  { widenings: 0, guesses: "parts" },
  { widenings: 0, guesses: "weaker", totals: "only" },
  { widenings: 0, guesses: "all" },
  { widenings: 1, guesses: "all", totals: "too" },
  { widenings: 2, guesses: "all" },
];

const readBy = (facts: readonly Fact[]): Fact["reads"] =>
  new Map(facts.flatMap(({ entity, reads }) => [[fieldNamed(entity, "id"), entity], ...reads]));

/**
 * The promises that could not be proven, each with the name of a step that might break it, or with none if the solver
 * ran out of time. Each attempt has more helping facts than the one before, and may assume what is proven by then.
 * Before the costly ones, `isRefuted` is asked of each promise that is still in doubt.
 */
export async function unprovenInvariants(
  model: Model,
  isRefuted?: (invariant: Invariant) => Promise<boolean>,
): Promise<Map<Invariant, string | undefined>> {
  const goals = new Map(model.invariants.map((invariant) => [factOf(model, invariant), invariant]));
  const doubts = new Map<Fact, string | undefined>([...goals.keys()].map((goal) => [goal, undefined]));
  const budgetOf = memoize((_: object) => new Budget(STEPS_PER_ENTITY));

  async function attempt(some: readonly Fact[], { widenings, guesses, totals }: Effort, budget: Budget): Promise<void> {
    const around = totals ? [...widened(model, readBy(some), 1).keys()] : [];
    const sums = around.flatMap((field) => runningTotalsOf(model).get(field) ?? []);
    if (totals === "only" && sums.length === 0) return;
    const read = readBy([...some, ...sums]);
    const [matter, near] = [widened(model, read, widenings), widened(model, read, Math.max(widenings, 1))];
    const helpers =
      guesses === "none"
        ? []
        : candidatesFor(
            model,
            some.flatMap((goal) => goals.get(goal) ?? []),
            matter,
            guesses,
          );
    const entities = new Set((guesses === "all" ? matter : read).values());
    const bears = ({ entity, reads, cue, hasQueries }: Fact): boolean => {
      if (cue) return [...reads].every(([field, owner]) => (field === cue ? near.has(cue) : entities.has(owner)));
      return (!hasQueries || entities.has(entity)) && [...reads.keys()].some((field) => near.has(field));
    };
    const { lasting, momentary } = upheldIn(model);
    const proven = [...goals.keys()].filter((goal) => !doubts.has(goal) && bears(goal));
    const known = { lasting: lasting.filter(bears), momentary: momentary.filter(bears), proven };
    const dropped = await unprovenAmong(model, { goals: some, helpers: [...sums, ...helpers], known }, budget);
    for (const goal of some) {
      if (!dropped.has(goal)) doubts.delete(goal);
      else if (!budget.isSpent) doubts.set(goal, dropped.get(goal));
    }
  }

  const refuted = new Set<Fact>();
  for (const effort of EFFORTS) {
    if (effort === EFFORTS.find(({ guesses }) => guesses === "all")) {
      for (const [goal, invariant] of goals) if (doubts.has(goal) && (await isRefuted?.(invariant))) refuted.add(goal);
    }
    const open = [...doubts.keys()].filter((goal) => !refuted.has(goal));
    for (const entity of new Set(open.map((goal) => goal.entity))) {
      const [some, budget] = [open.filter((goal) => goal.entity === entity), budgetOf(entity)];
      if (!budget.isSpent) await attempt(some, effort, budget);
    }
  }
  return new Map([...goals].flatMap(([goal, invariant]) => (doubts.has(goal) ? [[invariant, doubts.get(goal)]] : [])));
}
