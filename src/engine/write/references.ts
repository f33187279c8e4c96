import { andThen, inTurn } from "../../expr/answer.ts";
import { USER } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import { idsOf, sameValue } from "../../expr/value.ts";
import type { Answer } from "../../expr/world.ts";
import { msg } from "../../messages/message.ts";
import { type Entity, TARGET } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { ownInputs } from "../../model/reach.ts";
import { referenceFields } from "../../plan/references.ts";
import { recordLock } from "../context/ports.ts";
import type { Fault } from "../context/refusal.ts";
import { invalidValue } from "../storage/field-values.ts";
import type { Change } from "../workspace/change.ts";
import type { Entry, Values } from "../workspace/record-cache.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { noSuchTarget } from "./input.ts";
import { placed, type WriteTransaction } from "./write-transaction.ts";

/** Checks the references that the record has gained since `previous`, whoever set them. */
export function referenceFaults(
  tx: WriteTransaction,
  entry: Entry,
  fields: readonly Field[],
  previous?: Values,
): Answer<Fault[]> {
  const { workspace, referencesChecked } = tx;
  const faults: Fault[] = [];
  const checking = inTurn(fields, (field) => {
    const [had, has] = [previous?.get(field.name) ?? null, entry.values.get(field.name) ?? null];
    if (had === has) return;
    const [earlier, targets] = [had === null ? undefined : new Set(idsOf(had)), idsOf(has)];
    const gained = targets.filter((id) => !earlier?.has(id));
    if (gained.length === 0) return;
    return andThen(targetFault(workspace, entry, field, gained), (found) => {
      if (found) faults.push(found);
      else if (field.limit && gained.length === targets.length) {
        referencesChecked.set(
          entry,
          (referencesChecked.get(entry) ?? new Map<Field, Values>()).set(field, entry.values),
        );
      }
    });
  });
  return andThen(checking, () => faults);
}

export const hasConditionalReferences = memoize((entity: Entity) => referenceFields(entity).some(({ limit }) => limit));

/** Whether the fields of its own that a reference's condition reads differ between two moments of a record. */
function conditionInputsChanged(model: Model, { limit }: Field, from: Values, to: Values): boolean {
  return [...(limit ? ownInputs(model, limit) : [])].some(
    (name) => !sameValue(from.get(name) ?? null, to.get(name) ?? null),
  );
}

/** Asked at the end, so that effects may empty or replace a reference that no longer fits its record. */
export async function outdatedReferences(tx: WriteTransaction, changes: readonly Change[]): Promise<Fault[]> {
  const { workspace, referencesChecked, places } = tx;
  const faults: Fault[] = [];
  for (const { entry, from, to } of changes) {
    for (const field of referenceFields(entry.entity)) {
      const checked = field.limit && (referencesChecked.get(entry)?.get(field) ?? from);
      if (!checked || !to || !conditionInputsChanged(workspace.model, field, checked, to)) continue;
      const found = await targetFault(workspace, entry, field, idsOf(to.get(field.name) ?? null));
      if (found) faults.push(placed(found, places.get(entry)));
    }
  }
  return faults;
}

export function targetFault(
  workspace: Workspace,
  entry: Entry,
  field: Field,
  ids: readonly number[],
): Answer<Fault | undefined> {
  const entity = entityNamed(workspace.model, entityOf(field.type));
  return andThen(allExist(workspace, entity, ids), (exist) => {
    if (!exist) return invalidValue(field, noSuchTarget(entity));
    return field.limit && conditionFault(workspace, entry, field, entity, ids);
  });
}

async function conditionFault(
  workspace: Workspace,
  entry: Entry,
  field: Field,
  entity: Entity,
  ids: readonly number[],
): Promise<Fault | undefined> {
  for (const id of ids) {
    if (!(await workspace.holdsFor(entry, field.limit, new Map([[TARGET, id]])))) {
      return invalidValue(field, msg("value.notThatTarget", { entity }));
    }
  }
  return undefined;
}

/** It also locks them, which keeps another transaction from deleting one meanwhile. */
function allExist(workspace: Workspace, entity: Entity, ids: readonly number[]): Answer<boolean> {
  const { user, trusted } = workspace.context.caller;
  const isCaller = !trusted && entity.name === USER && ids.length === 1 && ids[0] === user;
  // No transaction commits without having made sure of its caller's account, so that need not be read.
  if (isCaller && !workspace.cache.has(entity, user))
    return andThen(workspace.lock([recordLock(USER, user, false)]), () => true);
  return andThen(
    workspace.cache.load(entity, ids),
    (found) => found.length === ids.length && found.every(({ phase }) => phase !== "deleted"),
  );
}
