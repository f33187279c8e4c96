import { allOf, isIn, thisRecord, variable } from "../../expr/build.ts";
import { evaluate } from "../../expr/evaluate.ts";
import { type Expr, THIS } from "../../expr/tree.ts";
import { listType, recordType } from "../../expr/type.ts";
import { idsOf } from "../../expr/value.ts";
import { needsEvaluator } from "../../expr/walk.ts";
import { memoize } from "../../model/lookup.ts";
import type { Invariant } from "../../model/permissions.ts";
import { recordsWhere, WANTED } from "../../plan/finders.ts";
import { asRefusal } from "../context/refusal.ts";
import type { Workspace } from "./workspace.ts";

const queryOf = memoize(({ entity, where }: Invariant): Expr => {
  const isWanted = isIn(thisRecord(entity), variable(listType(recordType(entity)), WANTED));
  return recordsWhere(entity, allOf([isWanted, where]));
});

/**
 * Those of these records that a `be` row forbids, for an import or a migration. Gives nothing if the condition cannot
 * be worked out for them, since a promise enforces nothing and must not stop the work.
 */
export async function forbiddenAmong(
  workspace: Workspace,
  invariant: Invariant,
  ids: readonly number[],
): Promise<number[] | undefined> {
  try {
    if (!needsEvaluator(invariant.where))
      return idsOf(await workspace.lookUp(queryOf(invariant), new Map([[WANTED, ids]])));
    const forbidden: number[] = [];
    for (const id of ids)
      if ((await evaluate(invariant.where, workspace, new Map([[THIS, id]]))) === true) forbidden.push(id);
    return forbidden;
  } catch (error) {
    if (asRefusal(error) === undefined) throw error;
    return undefined;
  }
}
