import { andThen } from "../../expr/answer.ts";
import { evaluateNow } from "../../expr/evaluate.ts";
import { type Expr, THIS } from "../../expr/tree.ts";
import { idsOf, type Value } from "../../expr/value.ts";
import { type Answer, type World, worldOf } from "../../expr/world.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import { NOWHERE, type Reach, type Step } from "../../model/reach.ts";
import { recordsWithKey, WANTED } from "../../plan/finders.ts";
import { eachInSlices, mapInSlices } from "../scheduling/time-slice.ts";
import { type Change, disturbs, momentsOf } from "./change.ts";
import type { Values } from "./record-cache.ts";
import type { RecordSource } from "./record-source.ts";

/** For each step of a way. */
const MOST_VISITED = 50_000;

/**
 * The records and keys that earlier walks have spread out from, for a caller who still has what those found.
 * A record that has come to point there since is a change itself.
 */
export class Trail {
  readonly #visited = new Map<readonly Step[], Set<Value>[]>();

  unvisited<Key extends Value>(steps: readonly Step[], taken: number, keys: readonly Key[]): Key[] {
    const sets = this.#visited.get(steps) ?? steps.map(() => new Set<Value>());
    this.#visited.set(steps, sets);
    const visited = sets[taken] ?? new Set();
    if (visited.size > MOST_VISITED) visited.clear();
    return keys.filter((key) => !visited.has(key) && visited.add(key));
  }
}

/**
 * The records for which, as `this`, an expression with these reaches may have changed its value.
 *
 * Only the changed records need their old values. Wherever the walks before and after a change part, the step at
 * which they do is a change itself, and both agree on the way to it.
 */
export async function recordsAffected(
  workspace: RecordSource,
  reaches: readonly Reach[],
  changes: readonly Change[],
  trail?: Trail,
): Promise<Set<number> | "all"> {
  const affected = new Set<number>();
  for (const reach of reaches) {
    const causes = await causesAmong(changes, reach);
    if (causes.length === 0) continue;
    if (reach.anchor === NOWHERE) return "all";
    if (reach.anchor !== THIS) continue;
    for (const id of await walkBack(workspace, reach.steps, causes, trail)) affected.add(id);
  }
  return affected;
}

export const causesAmong = (changes: readonly Change[], reach: Reach): Answer<Change[]> =>
  andThen(
    mapInSlices(changes, (change) => disturbs(change, reach)),
    (disturbing) => changes.filter((_, index) => disturbing[index]),
  );

/** From changed records to the ids at the start of the steps. */
export async function walkBack(
  workspace: RecordSource,
  steps: readonly Step[],
  causes: readonly Change[],
  trail?: Trail,
): Promise<number[]> {
  let ids = causes.map(({ entry }) => entry.id);
  let known = steps.length === 0 ? undefined : momentsOf(causes);
  for (const [taken, step] of steps.toReversed().entries()) {
    const unvisited = <Key extends Value>(keys: Key[]): Key[] => trail?.unvisited(steps, taken, keys) ?? keys;
    if (step.kind === "forward") ids = unvisited(ids);
    if (ids.length === 0) break;
    const entity = entityNamed(workspace.model, step.entity);
    if (step.kind === "forward") {
      const pointingAt = (targets: readonly number[]): Promise<number[]> =>
        workspace.pointingAt(entity, fieldNamed(entity, step.field), targets);
      ids = await (step.repeats ? closure(ids, pointingAt) : pointingAt(ids));
    } else {
      const moments = known ?? (await workspace.cache.load(entity, ids)).map(({ values }) => values);
      ids = await stepBack(workspace, step, moments, unvisited);
    }
    known = undefined;
  }
  return ids;
}

/** The ids, and all that any number of steps lead to from them. */
async function closure(ids: number[], step: (from: readonly number[]) => Promise<number[]>): Promise<number[]> {
  const found = new Set(ids);
  for (let level = ids; level.length > 0; ) {
    level = (await step(level)).filter((id) => !found.has(id));
    for (const id of level) found.add(id);
  }
  return [...found];
}

async function stepBack(
  workspace: RecordSource,
  step: Step,
  moments: readonly Values[],
  unvisited: (keys: Value[]) => Value[],
): Promise<number[]> {
  if (step.kind === "backward") {
    const ids = new Set<number>();
    await eachInSlices(moments, (values) => {
      for (const id of idsOf(values.get(step.field) ?? null)) ids.add(id);
    });
    return [...ids];
  }
  if (step.kind !== "match" || step.from === undefined) throw new Error(`A ${step.kind} step leads back to no record`);
  const keys = unvisited(keysOf(workspace, step.key, moments));
  return idsOf(await workspace.lookUp(recordsWithKey(step.from), new Map([[WANTED, keys]])));
}

/** The distinct values that a key has at these moments. */
export const keysOf = (world: World, key: Expr, moments: readonly Values[]): Value[] =>
  [...new Set(moments.map((values) => valueAt(world, key, THIS, values)))].filter((value) => value !== null);

/** For an expression that reads only the columns of the record in this variable. */
export function valueAt({ now, timeZone }: World, expr: Expr, variable: string, values: Values): Value {
  const world = worldOf({ now, timeZone, field: (_entity, _id, name) => values.get(name) ?? null });
  return evaluateNow(expr, world, new Map([[variable, 1]]));
}
