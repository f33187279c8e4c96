import { magnitude } from "../../expr/decimal.ts";
import { extreme } from "../../expr/order.ts";
import { sameValue, type Value } from "../../expr/value.ts";
import type { KeptAggregate } from "../../model/kept.ts";
import { LARGEST } from "../../sql/bounds.ts";

/** The shares that some items had, and those that they have now, each combined into one. */
export interface Difference {
  before: Value;
  after: Value;
}

const unitsOf = (value: Value): bigint => (typeof value === "bigint" ? value : 0n);

const addsUp = ({ aggregate }: KeptAggregate): boolean => aggregate === "sum" || aggregate === "count";

/** What the aggregate gives for two parts of its items together. */
export const combined = (kept: KeptAggregate, one: Value, other: Value): Value =>
  addsUp(kept) ? unitsOf(one) + unitsOf(other) : extreme([one, other], kept.type, kept.aggregate === "min" ? -1 : 1);

export const movesNothing = (kept: KeptAggregate, { before, after }: Difference): boolean =>
  addsUp(kept) ? unitsOf(before) === unitsOf(after) : sameValue(before, after);

/** The aggregate's new value. Nothing if only its items can tell, as when a sum overflows or the greatest has left. */
export function moved(kept: KeptAggregate, stored: Value, { before, after }: Difference): Value | undefined {
  if (addsUp(kept)) {
    const total = unitsOf(stored) - unitsOf(before) + unitsOf(after);
    return magnitude(total) > LARGEST ? undefined : total;
  }
  const best = combined(kept, stored, after);
  return before !== null && sameValue(best, before) ? undefined : best;
}
