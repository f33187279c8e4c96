import { bounded, rescale } from "../../expr/decimal.ts";
import { evaluateNow } from "../../expr/evaluate.ts";
import type { Query } from "../../expr/tree.ts";
import { scaleOf } from "../../expr/type.ts";
import type { Value } from "../../expr/value.ts";
import type { World } from "../../expr/world.ts";
import { type RunningTotal, TOTAL } from "../../model/running-total.ts";
import { eachInSlices } from "../scheduling/time-slice.ts";
import { valueAt } from "./affected-records.ts";
import type { Change } from "./change.ts";
import type { Entry, Values } from "./record-cache.ts";

/** By the record's id, how far these changes, which come in order, move its total. */
export async function differencesIn(
  world: World,
  { query, children }: RunningTotal,
  changes: readonly Change[],
): Promise<Map<number, bigint>> {
  const spans = new Map<Entry, Pick<Change, "from" | "to">>();
  await eachInSlices(changes, (change) => {
    if (change.entry.entity.name !== children.entity) return;
    spans.set(change.entry, { from: (spans.get(change.entry) ?? change).from, to: change.to });
  });
  const differences = new Map<number, bigint>();
  const add = (sign: bigint, child: Values | undefined): void => {
    const parent = child?.get(children.field);
    if (child === undefined || typeof parent !== "number") return;
    differences.set(parent, (differences.get(parent) ?? 0n) + sign * shareOf(world, query, child));
  };
  await eachInSlices(spans.values(), ({ from, to }) => {
    add(-1n, from);
    add(1n, to);
  });
  return differences;
}

/** The field's next value. Throws `InvalidValue` where working it out afresh would. */
export function movedTotal(world: World, { formula, query }: RunningTotal, stored: bigint, difference: bigint): Value {
  const total = rescale(stored, scaleOf(formula.type), scaleOf(query.type));
  return evaluateNow(formula, world, new Map([[TOTAL, bounded(total + difference)]]));
}

function shareOf(world: World, { variable: name, where, value }: Query, child: Values): bigint {
  if (where !== undefined && valueAt(world, where, name, child) !== true) return 0n;
  const share = value === undefined ? 1n : valueAt(world, value, name, child);
  return typeof share === "bigint" ? share : 0n;
}
