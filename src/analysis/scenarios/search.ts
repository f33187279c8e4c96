import type { Model } from "../../model/model.ts";
import type { Invariant } from "../../model/permissions.ts";
import type { Counterexample, Scenario } from "../../model/scenario.ts";
import { onceTriggersOf } from "../encoding/triggers.ts";
import { type Fact, factOf } from "../invariants/facts.ts";
import { Inquiry } from "../logic/inquiry.ts";
import { Budget } from "../logic/session.ts";
import { and, below, FALSE, integer, not, type Term, TRUE } from "../logic/term.ts";
import { type Repertoire, repertoireFor } from "./repertoire.ts";
import { Timeline } from "./timeline.ts";

/** The real engine, which this layer does not import. */
export interface Replayer {
  /** The instant at which a scenario starts. */
  begins(model: Model): Promise<number>;
  /** Gives the steps that went through, if they do break the promise on that line. */
  confirm(
    model: Model,
    scenario: Scenario,
    line: number,
    options: { readonly shrinks: boolean },
  ): Promise<Counterexample | undefined>;
  /** Takes random steps for a few seconds, always the same, to break the promises on those lines. */
  explore(model: Model, lines: readonly number[]): Promise<readonly Counterexample[]>;
}

/** Besides those that set up records for the others to point to. */
const MOST_STEPS = 10;
const MOST_FAILED_REPLAYS = 4;

interface Bounds {
  /** Records of each entity. */
  readonly size: number;
  readonly movesClock: boolean;
  /** In Z3's steps, of which one to three million take a second. */
  readonly budget: number;
  /** It finds most faults, so it comes before the costly attempts at a proof. */
  readonly isEarly?: boolean;
}

/** The quickest to search come first. */
const SEARCHES: readonly Bounds[] = [
  { size: 1, movesClock: false, budget: 5_000_000, isEarly: true },
  { size: 1, movesClock: true, budget: 2_000_000, isEarly: true },
  { size: 2, movesClock: false, budget: 500_000, isEarly: true },
  { size: 2, movesClock: false, budget: 2_000_000 },
  { size: 2, movesClock: true, budget: 700_000 },
  { size: 3, movesClock: false, budget: 700_000 },
];

/** Once there is a scenario, this share of each budget goes into looking for a shorter one. */
const SHARE_FOR_SHORTER = 0.25;

/** Tries all scenarios of one step, then of two, and so on. Only one that the real engine has confirmed is returned. */
export class ScenarioSearch {
  /** It has run out of time with at most two records of each entity, so even a plain fault may have been missed. */
  wasCutShort = false;
  readonly #model: Model;
  readonly #invariant: Invariant;
  readonly #replayer: Replayer;
  #left = SEARCHES;

  constructor(model: Model, invariant: Invariant, replayer: Replayer) {
    this.#model = model;
    this.#invariant = invariant;
    this.#replayer = replayer;
  }

  /** If the early searches alone find nothing, the next call goes on with the others. */
  async shortest({ isEarly = false } = {}): Promise<Counterexample | undefined> {
    const [model, replayer, { line }] = [this.#model, this.#replayer, this.#invariant];
    const goal = factOf(model, this.#invariant);
    const repertoire = repertoireFor(model, goal);
    const hasTime = repertoire.readsClock || repertoire.triggers.some(({ kind }) => kind === "timer");
    const replay = (scenario: Scenario) => replayer.confirm(model, scenario, line, { shrinks: false });
    const begins = await replayer.begins(model);
    let best: Counterexample | undefined;
    for (const bounds of this.#left.filter(({ movesClock }) => hasTime || !movesClock)) {
      if (isEarly && !bounds.isEarly && best === undefined) break;
      const budget = new Budget(best ? bounds.budget * SHARE_FOR_SHORTER : bounds.budget);
      const search = { model, goal, repertoire, bounds, budget, replay, begins };
      best = await Inquiry.hold(budget, (inquiry) => improved(search, inquiry, best));
      this.wasCutShort ||= budget.isSpent && bounds.size <= 2 && !bounds.isEarly;
      // The next would be larger, and have less time.
      if (best && budget.isSpent) break;
    }
    this.#left = this.#left.filter((bounds) => isEarly && !bounds.isEarly);
    return best && ((await replayer.confirm(model, best.scenario, line, { shrinks: true })) ?? best);
  }
}

interface Search {
  readonly model: Model;
  readonly goal: Fact;
  readonly repertoire: Repertoire;
  readonly bounds: Bounds;
  readonly budget: Budget;
  readonly begins: number;
  readonly replay: (scenario: Scenario) => Promise<Counterexample | undefined>;
}

async function improved(
  search: Search,
  inquiry: Inquiry,
  known: Counterexample | undefined,
): Promise<Counterexample | undefined> {
  const { model, goal, repertoire, bounds, budget, begins, replay } = search;
  const triggers = repertoire.triggers.filter(({ kind }) => bounds.movesClock || kind !== "timer");
  const timers = bounds.movesClock ? triggers.filter((trigger) => trigger.kind === "timer") : undefined;
  const timeline = new Timeline(model, bounds.size, begins);
  for (const trigger of onceTriggersOf(model)) timeline.addOnce(trigger);
  timeline.addPeople();
  for (const trigger of repertoire.setUp) timeline.addStep([trigger], { isOptional: true });

  let best = known;
  let failures = 0;
  const goesOn = (steps: number): boolean =>
    steps < (best?.scenario.steps.length ?? MOST_STEPS + 1) &&
    steps <= MOST_STEPS &&
    !budget.isSpent &&
    failures < MOST_FAILED_REPLAYS;
  for (let steps = 0; goesOn(steps); steps++) {
    if (steps > 0) timeline.addStep(triggers, { timers });
    const wanted: Term[] = [timeline.breaks(goal)];
    while (goesOn(steps) && !wanted.includes(FALSE)) {
      const found = leastSetUp(inquiry, timeline, wanted, best?.scenario.steps.length);
      if (found === undefined) break;
      const { scenario, moves } = found;
      const confirmed = await replay(scenario);
      if (confirmed && (!best || confirmed.scenario.steps.length < best.scenario.steps.length)) {
        best = confirmed;
        break;
      }
      failures += 1;
      wanted.push(not(moves));
    }
  }
  return best;
}

/** Of the scenarios of this length that have fewer steps than `limit` in all, one with the fewest that set up records. */
function leastSetUp(
  inquiry: Inquiry,
  timeline: Timeline,
  wanted: readonly Term[],
  limit: number | undefined,
): ReturnType<Timeline["scenarioIn"]> | undefined {
  const isShorter = limit === undefined ? TRUE : below(timeline.length, integer(limit));
  const answer = inquiry.assignmentFor([...timeline.formulas], and(...wanted, isShorter), () => timeline.plainValues);
  if (typeof answer === "string") return undefined;
  const found = timeline.scenarioIn(answer);
  return leastSetUp(inquiry, timeline, wanted, found.scenario.steps.length) ?? found;
}
