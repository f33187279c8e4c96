import type { Context } from "../../../engine/context/context.ts";
import { type Fault, refuseAny } from "../../../engine/context/refusal.ts";
import { attachmentFault } from "../../../engine/storage/attachments.ts";
import { invalidValue } from "../../../engine/storage/field-values.ts";
import { changeOf } from "../../../engine/workspace/change.ts";
import type { Entry, Values } from "../../../engine/workspace/record-cache.ts";
import { conclude } from "../../../engine/write/conclusion.ts";
import { executePlan } from "../../../engine/write/execute.ts";
import { outdatedReferences } from "../../../engine/write/references.ts";
import type { WriteTransaction } from "../../../engine/write/write-transaction.ts";
import { andThen, inTurn } from "../../../expr/answer.ts";
import { isEmpty, sameValue, type Value } from "../../../expr/value.ts";
import type { Answer } from "../../../expr/world.ts";
import type { Entity } from "../../../model/entity.ts";
import type { Field } from "../../../model/field.ts";
import { memoize } from "../../../model/lookup.ts";
import { IN_BULK } from "../../../plan/policies.ts";
import { referenceFields } from "../../../plan/references.ts";
import { planOf } from "../../../plan/write-plan.ts";

// A row goes through the entity's write plan under the bulk policy. Each of these throws `Refused`.

/** `open` names the fields whose values are settled only at the end of the import. */
export function createRecord(
  tx: WriteTransaction,
  entity: Entity,
  id: number,
  values: Values,
  open: readonly string[],
): Answer<Entry> {
  const writing = andThen(fileFaults(tx.context, entity, values), (faults) => {
    const request = { policy: IN_BULK, id, values, faults, unchecked: uncheckedIn(entity, values, open) };
    return executePlan(tx, planOf(tx.workspace.model, entity, "create"), request);
  });
  return andThen(writing, ({ entry }) => entry);
}

/** A record of another entity than the file's, whose rules are checked at once. Gives its id. */
export async function createAlone(tx: WriteTransaction, entity: Entity, key: Field, value: Value): Promise<number> {
  const id = await tx.transaction.nextId(entity.name);
  await createRecord(tx, entity, id, new Map([[key.name, value]]), []);
  await conclude(tx);
  return id;
}

/** What a change keeps up by itself, whatever an exported file says. */
const BOOKKEEPING = ["id", "version", "updated_at"];

/** Says whether the record has changed. */
export async function changeRecord(
  tx: WriteTransaction,
  entry: Entry,
  values: Map<string, Value>,
  open: readonly string[],
): Promise<boolean> {
  const { entity, values: previous } = entry;
  const differs = (name: string): boolean =>
    values.has(name) && !sameValue(previous.get(name) ?? null, values.get(name) ?? null);
  for (const name of BOOKKEEPING) values.delete(name);
  const beginsStay = entity.states.length > 0 && (differs("state") || differs("state_since"));
  if (beginsStay && !differs("state_since")) values.set("state_since", tx.workspace.now);
  refuseAny(await fileFaults(tx.context, entity, values));
  const request = { policy: IN_BULK, entry, values, unchecked: uncheckedIn(entity, values, open) };
  await executePlan(tx, planOf(tx.workspace.model, entity, "update"), request);
  if (beginsStay) tx.beginStay(entry);
  tx.places.set(entry, { path: "" });
  const outdated = await outdatedReferences(tx, [changeOf(entry, previous, entry.values)]);
  refuseAny(outdated.filter(({ field = "" }) => !open.includes(field)));
  return entry.values !== previous;
}

/** The references that the file gave have been looked up, so only their conditions are left to check. */
function uncheckedIn(entity: Entity, values: Values, open: readonly string[]): string[] {
  const unchecked = [...open];
  for (const { name, limit } of referenceFields(entity)) {
    if (!limit && !isEmpty(values.get(name) ?? null)) unchecked.push(name);
  }
  return unchecked;
}

const fileFields = memoize(({ fields }: Entity) => [...fields.values()].filter(({ type }) => type.kind === "file"));

function fileFaults(context: Context, entity: Entity, values: Values): Answer<Fault[]> {
  const faults: Fault[] = [];
  const checking = inTurn(fileFields(entity), async (field) => {
    const file = values.get(field.name);
    const problem = typeof file === "string" && (await attachmentFault(context, field, file));
    if (problem) faults.push(invalidValue(field, problem));
  });
  return andThen(checking, () => faults);
}
