import { entityOf } from "../../expr/type.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { append, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Loop } from "../encoding/outcome.ts";
import { isList } from "../encoding/symbolic.ts";
import { filterAsync, someAsync } from "../logic/async-lists.ts";
import { instantiated, type Universal } from "../logic/instances.ts";
import { type Budget, possibleAmong } from "../logic/session.ts";
import { and, FALSE, implies, not, type Term, TRUE } from "../logic/term.ts";
import { type Fact, isDisturbedBy } from "./facts.ts";
import { type Claim, type Level, type Obligation, obligationsOf } from "./obligations.ts";
import type { Upheld } from "./upheld.ts";

interface Known extends Upheld {
  readonly proven: readonly Fact[];
}

export interface Attempt {
  /** The attempt ends once none of these can be proven. */
  readonly goals: readonly Fact[];
  /** They may or may not be true. */
  readonly helpers: readonly Fact[];

  readonly known: Known;
}

/**
 * Finds the largest set of the facts that no step can break while all of them hold, by dropping whichever some step can
 * (Flanagan and Leino's Houdini). It returns the goals that were dropped, each with the name of that step.
 */
export async function unprovenAmong(model: Model, attempt: Attempt, budget: Budget): Promise<Map<Fact, string>> {
  const induction = new Induction(attempt, budget);
  const groups = obligationsOf(model);
  // It is over once all the groups have been met in a row.
  for (let at = 0, met = 0; met < groups.length && induction.hasGoals; at++) {
    met = (await induction.dropsAnyFor(groups[at % groups.length] ?? [])) ? 0 : met + 1;
  }
  return induction.dropped;
}

class Induction {
  readonly dropped = new Map<Fact, string>();
  readonly #goals: readonly Fact[];
  readonly #known: Known;
  readonly #open: Set<Fact>;
  readonly #budget: Budget;
  /** A fact that has failed at rest is taken out of every loop too. */
  readonly #inLoops = memoize((loop: Loop) => {
    const isRead = (field: Field): boolean => field.name !== "id" && this.#goals.some(({ reads }) => reads.has(field));
    const known = [...this.#known.lasting, ...this.#known.proven].filter(
      ({ reads, hasQueries }) => !hasQueries && [...reads.keys()].some(isRead),
    );
    const facts = [...this.#open, ...known].filter(({ call }) => call === undefined);
    return new Set(facts.filter(isDisturbedBy(loop.alterations)));
  });
  readonly #failed = new Set<Fact>();
  /** The groups that could not do without knowing what holds in their loops. */
  readonly #followed = new Set<object>();
  /** How many facts each obligation assumed when it was last met. */
  readonly #met = new Map<Obligation, number>();

  constructor({ goals, helpers, known }: Attempt, budget: Budget) {
    this.#goals = goals;
    this.#known = known;
    this.#open = new Set([...goals, ...helpers]);
    this.#budget = budget;
  }

  get hasGoals(): boolean {
    return this.dropped.size < this.#goals.length;
  }

  /** Loops are costly, so a group is first tried without knowing anything of what holds in them. */
  async dropsAnyFor(group: readonly Obligation[]): Promise<boolean> {
    const due = group.filter(({ disturbs }) => [...this.#open].some(disturbs));
    const ends = due.filter(({ shown }) => shown.level === "at rest");
    const inLoops = due.filter((one) => !ends.includes(one));
    if (inLoops.some(({ shown }) => this.#factsOf(shown.level).length > 0) && !this.#followed.has(group)) {
      if (!(await someAsync(ends, async (end) => (await this.#unmet(withoutLoops(end))).length > 0))) return false;
      this.#followed.add(group);
    }
    for (let isSettled = false; !isSettled; )
      isSettled = (await filterAsync(inLoops, (one) => this.#drops(one))).length === 0;
    return (await filterAsync(ends, (end) => this.#drops(end))).length > 0;
  }

  async #unmet(obligation: Obligation): Promise<Fact[]> {
    const { disturbs, assumed, shown } = obligation;
    const size = assumed.reduce((sum, { level }) => sum + this.#factsOf(level).length, 0);
    if (this.#met.get(obligation) === size) return [];
    const facts = shown.level === "at rest" ? [...this.#open].filter(disturbs) : this.#factsOf(shown.level);
    const failing = await this.#failing(obligation, facts);
    if (failing.length === 0) this.#met.set(obligation, size);
    return failing;
  }

  async #drops(obligation: Obligation): Promise<boolean> {
    const { name, shown } = obligation;
    const failing = this.hasGoals ? await this.#unmet(obligation) : [];
    for (const fact of failing) {
      if (typeof shown.level !== "string") this.#inLoops(shown.level).delete(fact);
      else {
        this.#open.delete(fact);
        this.#failed.add(fact);
        if (this.#goals.includes(fact)) this.dropped.set(fact, name);
      }
    }
    return failing.length > 0;
  }

  #factsOf(level: Level): Fact[] {
    const { lasting, momentary, proven } = this.#known;
    if (level === "at rest") return [...this.#open, ...lasting, ...proven];
    if (level === "checked") return [...lasting, ...momentary];
    return [...this.#inLoops(level)].filter((fact) => !this.#failed.has(fact));
  }

  async #failing({ given, isBeside, loopKinds, assumed, shown }: Obligation, facts: readonly Fact[]): Promise<Fact[]> {
    const sure = assumed
      .filter(({ when }) => when === TRUE || when === shown.when)
      .map((claim) => ({ claim, facts: new Set(this.#factsOf(claim.level)) }));
    const breaches = new Map<Fact, Term>();
    for (const fact of facts) {
      const record = anyRecord(shown, fact.entity);
      const breach = breachOf(fact, shown, record);
      const isAssumed = sure.some(({ claim, facts }) => facts.has(fact) && breachOf(fact, claim, record) === breach);
      if (breach !== FALSE && !isAssumed) breaches.set(fact, breach);
    }
    if (breaches.size === 0) return [];
    if (this.#budget.isSpent) return [...breaches.keys()];

    const cases = [...new Set(breaches.values())];
    const doubted = [...breaches.keys()];
    const bearsOn =
      ({ level }: Claim) =>
      (fact: Fact): boolean =>
        level !== "checked" || !isBeside?.(fact, doubted);
    const universals = assumed.flatMap((claim) =>
      universalsOf(claim, this.#factsOf(claim.level).filter(bearsOn(claim))),
    );
    const spokenOf = new Set([...this.#open].flatMap(entitiesIn));
    const matters = (kind: string): boolean =>
      !shown.moment.world.model.entities.has(kind) || spokenOf.has(kind) || (loopKinds?.has(kind) ?? false);
    const formulas = instantiated([given(doubted), shown.when], cases, universals, matters);
    const possible = await possibleAmong(formulas, cases, this.#budget);
    return [...breaches].filter(([, breach]) => possible.has(breach)).map(([fact]) => fact);
  }
}

const withoutLoops = memoize(
  (obligation: Obligation): Obligation => ({
    ...obligation,
    assumed: obligation.assumed.filter(({ level }) => typeof level === "string"),
  }),
);

/** With those whose records a `many` field lists. */
const entitiesIn = memoize(({ entity, reads }: Fact): (string | undefined)[] => [
  entity.name,
  ...[...reads].flatMap(([{ type }, owner]) => [owner.name, type.kind === "list" ? entityOf(type) : undefined]),
]);

const anyRecord = ({ moment }: Claim, { name }: Entity): Term =>
  moment.world.context.choose(`subject ${name}`, { sort: "Int", yields: name });

function breachOf(fact: Fact, { moment, shifted }: Claim, record: Term): Term {
  const applies = fact.premise?.(moment, record) ?? TRUE;
  const breach = and(moment.world.exists(fact.entity, record), applies, not(fact.holds(moment, record)));
  return shifted?.(breach) ?? breach;
}

/** There are hundreds of guesses. */
const isCostly = ({ hasQueries, premise }: Fact): boolean => hasQueries || premise !== undefined;

function universalsOf({ moment, when }: Claim, facts: readonly Fact[]): Universal[] {
  const { world } = moment;
  const universalOf = (entity: Entity, some: readonly Fact[]): Universal => ({
    kind: entity.name,
    isCostly: some.some(isCostly),
    instance(record) {
      const byPremise = new Map<Term, Term[]>();
      for (const fact of some) append(byPremise, fact.premise?.(moment, record) ?? TRUE, fact.holds(moment, record));
      const all = [...byPremise].map(([premise, conclusions]) => implies(premise, and(...conclusions)));
      return implies(and(when, world.exists(entity, record)), and(...all));
    },
  });
  const plain = facts.filter(({ cue }) => cue === undefined);
  const entities = [...new Set(plain.map(({ entity }) => entity))];
  return [
    ...entities.flatMap((entity) =>
      [false, true].map((costly) =>
        universalOf(
          entity,
          plain.filter((fact) => fact.entity === entity && isCostly(fact) === costly),
        ),
      ),
    ),
    ...facts.flatMap((fact) => {
      const { entity, cue } = fact;
      const cues = (record: Term): Term[] => {
        const value = world.field(entity, record, cue?.name ?? "id");
        return isList(value) ? [record] : [value.empty, value.value];
      };
      return cue ? { ...universalOf(entity, [fact]), cues } : [];
    }),
  ];
}
