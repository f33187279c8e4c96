import type { Entity } from "../../model/entity.ts";
import { entityNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { reachesAny } from "../encoding/alterations.ts";
import { Context } from "../encoding/context.ts";
import type { Loop, LoopMoment } from "../encoding/outcome.ts";
import { dateOf } from "../encoding/time.ts";
import { World } from "../encoding/world.ts";
import { and, atMost, or, substituted, type Term, TRUE } from "../logic/term.ts";
import { type Fact, isDisturbedBy, Moment } from "./facts.ts";
import { type Step, stepsFrom } from "./steps.ts";

/** Which facts: those that hold between transactions, those that the engine has just checked, or a loop's. */
export type Level = "at rest" | "checked" | Loop;

/** That the facts of a level hold at a moment, where `when` does. */
export interface Claim {
  readonly level: Level;
  readonly moment: Moment;
  readonly when: Term;
  /** Turns what is said of that moment into what is meant. */
  readonly shifted?: (term: Term) => Term;
}

/** One part of a proof by induction. In the empty database, everything holds of every record. */
export interface Obligation {
  /** Of the step. */
  readonly name: string;
  /** Whether the step could make the fact untrue, as far as the text tells. */
  readonly disturbs: (fact: Fact) => boolean;
  readonly loopKinds?: ReadonlySet<string>;
  /** What is known of the step. It leaves out the loops that have nothing to do with these facts, which are costly. */
  readonly given: (facts: readonly Fact[]) => Term;
  /** Whether something that the engine has checked reads what one of those loops leaves behind. */
  readonly isBeside?: (checked: Fact, facts: readonly Fact[]) => boolean;
  readonly assumed: readonly Claim[];
  readonly shown: Claim;
}

/** In groups: what is shown of a loop is of use only within its own. */
export const obligationsOf = memoize((model: Model): readonly (readonly Obligation[])[] => {
  const context = new Context(model, undefined, { followsOutcome: true });
  const start = new World(context);
  const wasAsked = (call: string, record: Term): Term => {
    const entity: Entity = entityNamed(model, model.calls.get(call)?.entity);
    return and(start.exists(entity, record), context.choose(`asked ${call}`, { sort: "Bool" }, record));
  };
  const before: Claim = { level: "at rest", moment: new Moment(start, wasAsked), when: TRUE };
  const groups = stepsFrom(start, wasAsked).map((steps) => steps.flatMap((step) => obligationsFor(step, before)));
  return [...groups, [passingTime(before)]];
});

const momentOf = memoize((world: World) => new Moment(world));

function obligationsFor({ name, outcome, isWhole }: Step, before: Claim): Obligation[] {
  const { alterations, checkpoints, passed, conditions, world } = outcome;
  const about = { name, loopKinds: outcome.loopKinds, disturbs: isDisturbedBy(alterations) };
  const bearing =
    (all: readonly Term[]) =>
    (facts: readonly Fact[]): Term =>
      and(
        ...all.filter((condition) => {
          const loop = outcome.loopConditions.get(condition);
          return loop === undefined || facts.some(isDisturbedBy(loop.alterations));
        }),
      );
  const claimOf = ({ loop, world, when }: LoopMoment): Claim => ({ level: loop, moment: momentOf(world), when });
  const inLoops = checkpoints.map(
    (point): Obligation => ({
      ...about,
      given: bearing(point.reached),
      assumed: [before, ...point.earlier.map(claimOf)],
      shown: claimOf(point),
    }),
  );
  if (!isWhole) return inLoops;

  const callsOf = (name: string) => alterations.filter(({ call }) => call === name);
  const moment = new Moment(world, (call, record) =>
    or(before.moment.wasAsked(call, record), reachesAny(callsOf(call), record)),
  );
  const isBeside = ({ reads }: Fact, facts: readonly Fact[]): boolean =>
    [...outcome.loopConditions.values()]
      .filter((loop) => !facts.some(isDisturbedBy(loop.alterations)))
      .flatMap((loop) => loop.alterations)
      .some(({ entity, kind, field }) =>
        field ? reads.has(field) : kind === "create" && [...reads.values()].includes(entity),
      );
  const assumed: Claim[] = [before, ...passed.map(claimOf), { level: "checked", moment, when: TRUE }];
  return [
    ...inLoops,
    { ...about, given: bearing(conditions), isBeside, assumed, shown: { level: "at rest", moment, when: TRUE } },
  ];
}

/** Each transaction has one `now`, so the clock moves between them. */
function passingTime(before: Claim): Obligation {
  const { world } = before.moment;
  const { now } = world.context;
  const later = world.context.atLeast(now);
  const replacements = new Map([[now, later]]);
  return {
    name: "the passing of time",
    disturbs: ({ readsClock }) => readsClock,
    given: () => atMost(dateOf(world, now), dateOf(world, later)),
    assumed: [before],
    shown: { ...before, shifted: (term) => substituted(term, replacements) },
  };
}
