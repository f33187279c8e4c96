import { createHash } from "node:crypto";
import { keptTotalsOf } from "../../engine/read/declared-totals.ts";
import { programOf } from "../../model/canonical.ts";
import { keptColumns } from "../../model/kept.ts";
import { memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { failureColumnName, keptColumnName } from "../../sql/kept-column.ts";
import { orderColumnsOf } from "../../sql/order-column.ts";

/** It takes in all that is kept, so that two releases that keep different things never serve one database together. */
export const fingerprintOf = memoize((model: Model) => {
  const kept = keptColumns(model).map((one) => [one.entity.name, keptColumnName(model, one), failureColumnName(one)]);
  const totals = [...keptTotalsOf(model).values()].map(({ name }) => name);
  const orders = [...model.entities.values()].flatMap((entity) =>
    [...orderColumnsOf(model, entity).values()].map(({ name }) => [entity.name, name]),
  );
  return createHash("sha256")
    .update(programOf(model))
    .update([...kept, ...totals, ...orders].join())
    .digest("hex");
});
