import { KeptValues } from "../../engine/storage/kept-values.ts";
import { keptFields } from "../../model/kept.ts";
import { KEPT_PREFIX, keptColumnTypes } from "../../sql/kept-column.ts";
import { keptShapes, type Shape } from "../setup/shape.ts";
import { DerivedColumns } from "./derived-columns.ts";
import type { Migration } from "./migration.ts";

/** A migration works from the formulas, and brings their kept columns up to date at its end. */
export class KeptColumns extends DerivedColumns {
  constructor(migration: Migration) {
    super(migration, KEPT_PREFIX, (entity) => keptColumnTypes(migration.dialect, migration.model, entity));
  }

  /** Whatever changes stored values is a step of the plan. */
  async fill(before: Shape): Promise<void> {
    const { context, model, plan } = this.migration;
    const areSame = JSON.stringify(before.kept) === JSON.stringify(keptShapes(model));
    if (plan.obstacles.length > 0 || (areSame && this.added.length === 0 && plan.steps.length === 0)) return;
    const values = new KeptValues({ ...context, app: { ...context.app, ignoresKept: false } });
    for (const kept of keptFields(model).values()) await values.fill(kept);
  }
}
