import { valueFromInput } from "../../expr/value-json.ts";
import type { Entity } from "../../model/entity.ts";
import type { Context } from "../context.ts";
import { Workspace } from "../workspace/workspace.ts";
import { blankValues } from "../write/creation.ts";
import type { StoredChanges } from "./read.ts";

const LAST_VALUES = `
  SELECT changes FROM _history WHERE entity = $1 AND record_id = $2 AND action = 'delete' ORDER BY id DESC LIMIT 1`;

/** Whether the caller, with the rights they have now, could read a deleted record as it last was. */
export async function couldRead(context: Context, entity: Entity, id: number): Promise<boolean> {
  const [[changes] = []] = await context.connection.query(LAST_VALUES, [entity.name, id]);
  if (typeof changes !== "string") return false;
  const workspace = new Workspace(context);
  const values = blankValues(workspace, entity).set("created_by", null);
  for (const [name, [last]] of Object.entries(JSON.parse(changes) as StoredChanges)) {
    const field = entity.fields.get(name);
    if (field) values.set(name, valueFromInput(field.type, last, workspace.timeZone));
  }
  workspace.cache.addDraft(entity, id, values);
  return workspace.can("read", entity.name, id, undefined);
}
