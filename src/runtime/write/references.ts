import { entityOf } from "../../expr/type.ts";
import { idsOf } from "../../expr/value.ts";
import { type Entity, type Field, TARGET } from "../../model/entity.ts";
import { entityNamed, remembered } from "../../model/lookup.ts";
import type { Fault } from "../refusal.ts";
import type { Entry, Values } from "../workspace/record-cache.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { invalidValue } from "./field-values.ts";
import { noSuchTarget } from "./input.ts";

/** The fields that hold references of their own, as opposed to working them out. */
export const referenceFields = remembered((entity: Entity): Field[] =>
  [...entity.fields.values()].filter(
    ({ type, origin }) => entityOf(type) !== undefined && (origin.kind === "input" || origin.kind === "builtIn"),
  ),
);

/**
 * Checks the references that the record has gained since `previous`, whoever set them. Loading a target also
 * locks it, which is what keeps another transaction from deleting it meanwhile.
 */
export async function referenceFaults(workspace: Workspace, entry: Entry, previous?: Values): Promise<Fault[]> {
  const faults: Fault[] = [];
  for (const field of referenceFields(entry.entity)) {
    const had = new Set(idsOf(previous?.get(field.name) ?? null));
    const gained = idsOf(entry.values.get(field.name) ?? null).filter((id) => !had.has(id));
    const found = gained.length > 0 && (await targetFault(workspace, entry, field, gained));
    if (found) faults.push(found);
  }
  return faults;
}

export async function targetFault(
  workspace: Workspace,
  entry: Entry,
  field: Field,
  ids: readonly number[],
): Promise<Fault | undefined> {
  const entity = entityNamed(workspace.model, entityOf(field.type));
  const targets = (await workspace.cache.load(entity, ids)).filter(({ phase }) => phase !== "deleted");
  if (targets.length < ids.length) return invalidValue(field, noSuchTarget(entity));
  for (const { id } of field.limit ? targets : []) {
    if (!(await workspace.holdsFor(entry, field.limit, new Map([[TARGET, id]])))) {
      return invalidValue(field, `cannot be that ${entity.label.toLowerCase()} here.`);
    }
  }
  return undefined;
}
