import type { Observer } from "../../engine/context/application.ts";
import type { Entity, Rule } from "../../model/entity.ts";
import { workflowOwners } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Grant } from "../../model/permissions.ts";
import { effectsOfCall, flattened } from "../../model/walk.ts";
import type { Effect, Transition } from "../../model/workflow.ts";

export interface Tally {
  readonly total: number;
  readonly covered: number;
  /** In the document's order. */
  readonly missed: readonly { readonly line: number; readonly entity: string; readonly text: string }[];
}

export type CoverageReport = Record<"transitions" | "branches" | "rules" | "grants", Tally>;

type Part = Transition | Rule | Grant;

/** Notes what the examples exercise, over any number of runs on one Model. */
export class Coverage implements Observer {
  readonly #exercised = new Set<Part>();
  readonly #branches = new Set<string>();

  branched(effect: Effect, holds: boolean): void {
    this.#branches.add(branchKey(effect, holds));
  }

  exercised(part: Part): void {
    this.#exercised.add(part);
  }

  report(model: Model): CoverageReport {
    return {
      transitions: this.#tally(model, (entity) => entity.transitions, describeTransition),
      branches: this.#branchTally(model),
      rules: this.#tally(model, (entity) => entity.rules, describeRule),
      grants: this.#tally(model, (entity) => entity.grants, describeGrant),
    };
  }

  #branchTally(model: Model): Tally {
    const written = branchesOf(model);
    const missed = [...written].flatMap(([key, branch]) => (this.#branches.has(key) ? [] : branch));
    return tallyOf(written.size, missed);
  }

  #tally<Kind extends Part>(
    model: Model,
    partsOf: (entity: Entity) => readonly Kind[],
    describe: (part: Kind) => string,
  ): Tally {
    const written = workflowOwners(model).flatMap((entity) =>
      partsOf(entity).flatMap((part) => (part.line > 0 ? [{ entity: entity.name, part }] : [])),
    );
    const missed = written
      .filter(({ part }) => !this.#exercised.has(part))
      .map(({ entity, part }) => ({ line: part.line, entity, text: describe(part) }));
    return tallyOf(written.length, missed);
  }
}

export const tallyOf = (total: number, missed: Tally["missed"]): Tally => ({
  total,
  covered: total - missed.length,
  missed: missed.toSorted((one, other) => one.line - other.line),
});

/** By its place in the document, so that a block's branch counts once however often it is applied. */
const branchKey = ({ span }: Effect, holds: boolean): string => `${span.start} ${holds}`;

/** Each `if` has two, even without an `else`. */
function branchesOf(model: Model): Map<string, Tally["missed"][number]> {
  const owners = [
    ...workflowOwners(model).map(({ name, transitions }) => ({
      name,
      effects: transitions.flatMap((row) => row.effects),
    })),
    ...[...model.calls.values()].map((call) => ({ name: call.name, effects: effectsOfCall(call) })),
  ];
  const branches = new Map<string, Tally["missed"][number]>();
  for (const { name, effects } of owners) {
    for (const effect of flattened(effects).filter((one) => one.kind === "if")) {
      const [head] = model.source.slice(effect.span.start, effect.span.end).split(/:(?!\d)/);
      for (const holds of [true, false]) {
        const text = `${head?.replace(/\s+/g, " ")}, where it ${holds ? "holds" : "does not hold"}`;
        branches.set(branchKey(effect, holds), { line: effect.line, entity: name, text });
      }
    }
  }
  return branches;
}

const describeTransition = ({ action, from, to }: Transition): string =>
  [action, from && `from ${[...from].join(", ")}`, to && `to ${to}`].filter(Boolean).join(" ");

const describeRule = ({ text, field }: Rule): string => text || `unique(${field})`;

const describeGrant = ({ role, operation }: Grant): string => `${role} may ${operation}`;
