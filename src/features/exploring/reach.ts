import type { Observer } from "../../engine/context/application.ts";
import { workflowOwners } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Effect, Transition } from "../../model/workflow.ts";
import { Coverage, type Tally, tallyOf } from "../examples/coverage.ts";

export interface ReachReport {
  readonly states: Tally;
  /** The rows of section 4. */
  readonly transitions: Tally;
}

type Part = Parameters<Observer["exercised"]>[0];

/** Notes the rows and branches that have been taken in writes that went through. */
export class Reach implements Observer {
  readonly #rows = new Set<Transition>();
  readonly #branches = new Set<string>();
  #pendingRows: Transition[] = [];
  #pendingBranches: string[] = [];

  exercised(part: Part): void {
    if ("action" in part) this.#pendingRows.push(part);
  }

  branched({ span }: Effect, holds: boolean): void {
    this.#pendingBranches.push(`${span.start} ${holds}`);
  }

  /** What has been noted since the last call is kept or dropped. Gives how much that was, and whether any was new. */
  settle(wentThrough: boolean): { readonly work: number; readonly isNew: boolean } {
    const known = this.#rows.size + this.#branches.size;
    const work = this.#pendingRows.length;
    for (const row of wentThrough ? this.#pendingRows : []) this.#rows.add(row);
    for (const branch of wentThrough ? this.#pendingBranches : []) this.#branches.add(branch);
    this.#pendingRows = [];
    this.#pendingBranches = [];
    return { work, isNew: this.#rows.size + this.#branches.size > known };
  }

  report(model: Model): ReachReport {
    const coverage = new Coverage();
    for (const row of this.#rows) coverage.exercised(row);
    const states = workflowOwners(model).flatMap(({ name: entity, states, transitions }) =>
      states.map(({ name, line }) => ({
        place: { line, entity, text: name },
        isReached: transitions.some((row) => row.to === name && this.#rows.has(row)),
      })),
    );
    const missed = states.flatMap(({ place, isReached }) => (isReached ? [] : place));
    return { states: tallyOf(states.length, missed), transitions: coverage.report(model).transitions };
  }
}
