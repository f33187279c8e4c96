import type { Entity } from "../../model/entity.ts";
import type { Model } from "../../model/model.ts";
import { ANYONE, type Invariant } from "../../model/permissions.ts";
import { filterAsync } from "../logic/async-lists.ts";
import { and, not, or } from "../logic/term.ts";
import { standingsOf } from "../promises/be-rows.ts";
import type { Replayer } from "../scenarios/search.ts";
import { type AccessChange, gain } from "./access-change.ts";
import type { Equivalence } from "./equivalence.ts";
import { type Both, isInBoth } from "./versions.ts";

interface Options {
  readonly replayer?: Replayer;
  /** No other difference was found, so whatever held still does. */
  readonly behavesAlike: boolean;
}

/** The `be` rows that are dropped or cover less, and those that held and no longer do. */
export async function lostInvariants(
  equivalence: Equivalence,
  { replayer, behavesAlike }: Options,
): Promise<AccessChange[]> {
  const { models, entities } = equivalence.versions;
  const changes: AccessChange[] = [];
  const report = ({ name }: Entity, summary: string, example: string, certain: boolean): unknown =>
    changes.push(
      gain({ role: ANYONE, operation: "promise", entity: name, certain, summary: `${name}: ${summary}`, example }),
    );
  const rowsOf = (model: Model, { name }: Entity): Invariant[] => model.invariants.filter((one) => one.entity === name);
  const promised = entities.filter(isInBoth).filter(({ old }) => rowsOf(models.old, old).length > 0);
  for (const entity of promised) {
    const [earlier, later] = [rowsOf(models.old, entity.old), rowsOf(models.new, entity.new)];
    for (const { line } of await filterAsync(earlier, (one) => isUncovered(equivalence, entity, one, later))) {
      report(
        entity.new,
        `The promise on old line ${line} is dropped, or covers less`,
        "What it ruled out can come about without `check` failing.",
        false,
      );
    }
  }
  if (promised.length === 0 || (behavesAlike && changes.length === 0)) return changes;

  const standings = await standingsOf(models.new, replayer);
  let oldStandings: typeof standings | undefined;
  for (const entity of promised) {
    for (const invariant of rowsOf(models.new, entity.new)) {
      const standing = standings.get(invariant);
      if (standing === undefined || standing.result === "proven") continue;
      const kept = await filterAsync(
        rowsOf(models.old, entity.old),
        async (one) => !(await isUncovered(equivalence, entity, one, [invariant])),
      );
      if (kept.length === 0) continue;
      oldStandings ??= await standingsOf(models.old, replayer);
      const were = kept.map((one) => oldStandings?.get(one)?.result);
      const [subject, wasProven] = [`The promise on line ${invariant.line}`, were.includes("proven")];
      if (standing.result === "broken" && (wasProven || !were.includes("broken"))) {
        const summary = `${subject} ${wasProven ? "held, and no longer does" : "is now broken"}`;
        report(entity.new, summary, standing.counterexample.story.join(" "), true);
      } else if (wasProven)
        report(entity.new, `${subject} was proven, and no longer is`, "`check` says which step is in doubt.", false);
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
