import { preload } from "../../../engine/workspace/preload.ts";
import type { Values } from "../../../engine/workspace/record-cache.ts";
import { executePlan } from "../../../engine/write/execute.ts";
import type { WriteTransaction } from "../../../engine/write/write-transaction.ts";
import { type Entity, TARGET } from "../../../model/entity.ts";
import { memoize } from "../../../model/lookup.ts";
import type { Model } from "../../../model/model.ts";
import { type Reach, reachesOf, reachOf } from "../../../model/reach.ts";
import { DEFAULTS_ONLY } from "../../../plan/policies.ts";
import { referenceFields } from "../../../plan/references.ts";
import { conditionsIn } from "../../../plan/transitions.ts";
import { planOf } from "../../../plan/write-plan.ts";

/** Fetches for a whole batch what its new records will read, which they would otherwise ask for one after another. */
export async function lookAhead(tx: WriteTransaction, entity: Entity, rows: readonly Values[]): Promise<void> {
  const { workspace, context } = tx;
  const { reaches, rehearses } = creationOf(workspace.model)(entity);
  await preload(workspace, entity, rows, reaches);
  if (!rehearses || context.app.database.dialect.name !== "postgres") return;
  // The defaults of drafts that are then dropped. Their queries share round trips, and the answers are remembered.
  const plan = planOf(workspace.model, entity, "create");
  // Whatever refuses a row here does so again when it is written, and is reported then.
  const rehearse = async (given: Values, index: number): Promise<unknown> => {
    const values = new Map(given);
    values.delete("id");
    return executePlan(tx, plan, { policy: DEFAULTS_ONLY, id: -1 - index, values });
  };
  await Promise.allSettled(rows.map(rehearse));
}

const creationOf = memoize((model: Model) =>
  memoize((entity: Entity) => {
    const { steps, rows } = planOf(model, entity, "create");
    const defaults = steps.filter((step) => step.kind === "default");
    const read = reachOf(model, [...defaults.map(({ value }) => value), ...conditionsIn(rows)]);
    const limits = referenceFields(entity).flatMap(({ name, limit }): Pick<Reach, "steps">[] => {
      const toTarget = { kind: "forward", entity: entity.name, field: name } as const;
      const own = limit ? reachesOf(model, limit) : [];
      return own.map(({ anchor, steps }) => ({ steps: anchor === TARGET ? [toTarget, ...steps] : steps }));
    });
    const queries = read.filter(({ steps }) => steps.some(({ kind }) => kind !== "forward"));
    // Each new record would outdate an answer about its own kind, and a serial must not be used up.
    const rehearses =
      queries.some((reach) => reach.entity !== entity.name) && defaults.every(({ serials }) => serials.length === 0);
    return { reaches: [...read, ...limits], rehearses };
  }),
);
