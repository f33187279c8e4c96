import { holds } from "../../expr/evaluate.ts";
import type { Expr } from "../../expr/tree.ts";
import { InvalidValue, idsOf, type Value } from "../../expr/value.ts";
import type { Variables } from "../../expr/world.ts";
import type { Reach } from "../../model/reach.ts";
import type { ItemDependents } from "../../plan/item-dependents.ts";
import { type QueryGroup, type RuleGroups, TARGET_OF_GROUP } from "../../plan/rule-groups.ts";
import { yieldIfDue } from "../scheduling/time-slice.ts";
import { walkBack } from "../workspace/affected-records.ts";
import { keyOf } from "../workspace/answer-memo.ts";
import { type Change, disturbs, momentsOf } from "../workspace/change.ts";
import { alters, ItemMoment } from "../workspace/item-moment.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** Past this many groups, one query over their records is quicker than a test for each. */
const MOST_TESTED = 40;

/** What still leads to suspects, once the groups that keep the rule are set aside. */
export interface Doubt {
  readonly reaches: readonly Reach[];
  readonly ids: readonly number[];
}

/** Nothing means all that the rule reaches. */
export async function doubtAfter(
  workspace: Workspace,
  { queries, dependents, reaches, byReference }: RuleGroups,
  changes: readonly Change[],
): Promise<Doubt | undefined> {
  try {
    for (const group of queries) if (!(await keptAroundItems(workspace, group, changes))) return undefined;
    const found: number[][] = [];
    for (const query of dependents) {
      const ids = await dependingOnItems(workspace, query, changes);
      if (ids === undefined) return undefined;
      found.push(ids);
    }
    const inDoubt: Reach[] = [];
    for (const reach of reaches) {
      const test = byReference.get(reach);
      if (!test || !(await keptAroundTargets(workspace, reach, test, changes))) inDoubt.push(reach);
    }
    return { reaches: inDoubt, ids: found.flat() };
  } catch (error) {
    // It counts only if the rule comes to it for some record.
    if (error instanceof InvalidValue) return undefined;
    throw error;
  }
}

async function keptAroundItems(
  workspace: Workspace,
  { items, test }: QueryGroup,
  changes: readonly Change[],
): Promise<boolean> {
  const groups = new Map<string, Variables>();
  for (const change of changes) {
    if (groups.size > MOST_TESTED || items.others.some((reach) => alters(change, reach))) return false;
    for (const values of alters(change, items.own) ? momentsOf([change]) : []) {
      await yieldIfDue();
      const keys = await new ItemMoment(workspace, change.entry, values).keysFor(items);
      if (keys.includes(null)) continue;
      groups.set(keyOf(keys), new Map(items.ties.map(({ input }, at): [string, Value] => [input, keys[at] ?? null])));
    }
  }
  return holdsForAll(workspace, test, [...groups.values()]);
}

/**
 * It takes no lock. The descriptions of the changed items are locked, so whoever else comes to the query for some
 * record has either committed, or will see these changes.
 */
async function dependingOnItems(
  workspace: Workspace,
  { items, finder, inputs }: ItemDependents,
  changes: readonly Change[],
): Promise<number[] | undefined> {
  const found: number[][] = [];
  for (const change of changes) {
    if (found.length > MOST_TESTED || items.others.some((reach) => alters(change, reach))) return undefined;
    for (const values of alters(change, items.own) ? momentsOf([change]) : []) {
      const [item, variables] = [new ItemMoment(workspace, change.entry, values), new Map<string, Value>()];
      for (const [name, input] of inputs) variables.set(name, await item.valueOf(input));
      found.push(idsOf(await workspace.lookUp(finder, variables)));
    }
  }
  return found.flat();
}

async function keptAroundTargets(
  workspace: Workspace,
  reach: Reach,
  test: Expr,
  changes: readonly Change[],
): Promise<boolean> {
  const causes = changes.filter((change) => disturbs(change, reach));
  const targets = await walkBack(workspace, reach.steps.slice(1), causes);
  const groups = targets.map((id) => new Map([[TARGET_OF_GROUP, id]]));
  return holdsForAll(workspace, test, groups);
}

async function holdsForAll(workspace: Workspace, test: Expr, groups: readonly Variables[]): Promise<boolean> {
  if (groups.length > MOST_TESTED) return false;
  for (const group of groups) if (!(await holds(test, workspace, group))) return false;
  return true;
}
