import { forbiddenAmong } from "../../engine/workspace/forbidden-records.ts";
import { Workspace } from "../../engine/workspace/workspace.ts";
import type { Migration } from "./migration.ts";
import { Tally } from "./plan.ts";

/** A proof starts from an empty database, and so says nothing of the records that an earlier specification made. */
export async function checkPromises(migration: Migration): Promise<void> {
  for (const invariant of migration.model.invariants) {
    const { entity, line } = invariant;
    const [broken, unchecked] = [new Tally(), new Tally()];
    for await (const rows of migration.table(entity).batches([])) {
      const ids = rows.map(({ id }) => id);
      const forbidden = await forbiddenAmong(new Workspace(migration.context), invariant, ids);
      for (const id of forbidden ?? ids) (forbidden ? broken : unchecked).add(id);
    }
    const subject = `The promise about ${entity} on line ${line}`;
    const hint = "They stay, since a promise enforces nothing.";
    broken.report(migration.plan.warnings, { entity, message: `${subject} is broken`, hint });
    unchecked.report(migration.plan.warnings, { entity, message: `${subject} could not be checked` });
  }
}
