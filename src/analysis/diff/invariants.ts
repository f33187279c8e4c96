import type { Entity } from "../../model/entity.ts";
import { ANYONE, type Invariant } from "../../model/permissions.ts";
import { unprovenInvariants } from "../invariants/proofs.ts";
import { filterAsync } from "../logic/async-lists.ts";
import { and, not, or } from "../logic/term.ts";
import { type Replayer, shortestScenario } from "../scenarios/search.ts";
import { type AccessChange, gain } from "./access-change.ts";
import type { Equivalence } from "./equivalence.ts";
import { type Both, isInBoth } from "./versions.ts";

/** The `be` rows that are dropped or cover less, and those that held and no longer do. */
export async function lostInvariants(equivalence: Equivalence, replayer?: Replayer): Promise<AccessChange[]> {
  const { models, entities } = equivalence.versions;
  if (models.old.invariants.length === 0) return [];
  const doubts = await unprovenInvariants(models.new);
  const oldDoubts = doubts.size > 0 ? await unprovenInvariants(models.old) : doubts;
  const changes: AccessChange[] = [];
  for (const entity of entities.filter(isInBoth)) {
    const { name } = entity.new;
    const report = (summary: string, example: string, certain: boolean): unknown =>
      changes.push(
        gain({ role: ANYONE, operation: "promise", entity: name, certain, summary: `${name}: ${summary}`, example }),
      );
    const earlier = models.old.invariants.filter((one) => one.entity === entity.old.name);
    const later = models.new.invariants.filter((one) => one.entity === name);
    for (const { line } of await filterAsync(earlier, (one) => isUncovered(equivalence, entity, one, later))) {
      report(
        `The promise on old line ${line} is dropped, or covers less`,
        "What it ruled out can come about without `check` failing.",
        false,
      );
    }

    for (const invariant of later.filter((one) => doubts.has(one))) {
      const kept = await filterAsync(
        earlier,
        async (one) => !(await isUncovered(equivalence, entity, one, [invariant])),
      );
      if (kept.length === 0) continue;
      const broken = replayer && (await shortestScenario(models.new, invariant, replayer));
      const wasProven = kept.some((one) => !oldDoubts.has(one));
      const wasBroken = async (): Promise<boolean> =>
        replayer !== undefined &&
        (await filterAsync(kept, async (one) => !!(await shortestScenario(models.old, one, replayer)))).length > 0;
      const subject = `The promise on line ${invariant.line}`;
      if (broken && (wasProven || !(await wasBroken()))) {
        report(`${subject} ${wasProven ? "held, and no longer does" : "is now broken"}`, broken.story.join(" "), true);
      } else if (wasProven)
        report(`${subject} was proven, and no longer is`, "`check` says which step is in doubt.", false);
    }
  }
  return changes;
}

/** Whether the old row rules out some record that none of the new ones does. */
function isUncovered(
  equivalence: Equivalence,
  entity: Both<Entity>,
  old: Invariant,
  later: readonly Invariant[],
): Promise<boolean> {
  return equivalence.possible((worlds) => {
    const record = worlds.old.context.record(entity.old);
    return and(
      worlds.old.holds(old.where, record),
      not(or(...later.map(({ where }) => worlds.new.holds(where, record)))),
    );
  });
}
