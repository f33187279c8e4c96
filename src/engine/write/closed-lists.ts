import { entityOf } from "../../expr/type.ts";
import { grantsFor } from "../../model/access.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Grant } from "../../model/permissions.ts";
import { conditionsOnLink, LINKED } from "../../plan/references.ts";
import type { Entry } from "../workspace/record-cache.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** The `via` fields that the caller cannot add to, whatever else the new record would hold. */
export async function closedLists(workspace: Workspace, entry: Entry): Promise<string[]> {
  const { app } = workspace.context;
  const closed: string[] = [];
  for (const { name, origin, type } of entry.entity.fields.values()) {
    if (origin.kind !== "via" || !(await workspace.can("read", entry.entity.name, entry.id, name))) continue;
    const listed = entityNamed(app.model, entityOf(type));
    if (!(await mayAdd(workspace, entry, listed, fieldNamed(listed, origin.field)))) closed.push(name);
  }
  return closed;
}

/** Whether some grant could let the caller create a record whose `link` points to this one. */
export async function mayAdd(workspace: Workspace, entry: Entry, listed: Entity, link: Field): Promise<boolean> {
  for (const grant of grantsFor(listed, workspace.context.caller.roles, "create"))
    if (await admits(workspace, entry, grant, link)) return true;
  return false;
}

async function admits(workspace: Workspace, entry: Entry, grant: Grant, link: Field): Promise<boolean> {
  for (const condition of conditionsOnLink(link)(grant)) {
    if (!(await workspace.holdsFor(entry, condition, new Map([[LINKED, entry.id]])))) return false;
  }
  return true;
}
