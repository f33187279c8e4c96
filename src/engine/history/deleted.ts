import { valueFromInput } from "../../expr/value-types.ts";
import { grantsFor } from "../../model/access.ts";
import type { Entity } from "../../model/entity.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Application } from "../context/application.ts";
import { APPLICATION } from "../context/caller.ts";
import { type Context, contextFor } from "../context/context.ts";
import { rowsThatFit } from "../scheduling/row-size.ts";
import { yieldIfDue } from "../scheduling/time-slice.ts";
import type { RecordValues } from "../storage/record-values.ts";
import { Workspace } from "../workspace/workspace.ts";
import type { StoredChanges } from "./stored-changes.ts";

/** By id, records as they were when they were deleted. */
export type DeletedRecords = ReadonlyMap<number, RecordValues>;

const IDS_PER_QUERY = 100;

const LAST_VALUES = `
  SELECT record_id, changes FROM _history
  WHERE entity = $1 AND action = 'delete'
    AND record_id IN (${Array.from({ length: IDS_PER_QUERY }, (_, index) => `$${index + 2}`).join(", ")})
  ORDER BY record_id, id DESC`;

/** From their history, a few at a time, and with no regard for permissions. */
export async function* deletedRecords(
  app: Application,
  entity: Entity,
  ids: readonly number[],
): AsyncGenerator<DeletedRecords> {
  const workspace = new Workspace(contextFor(app, APPLICATION));
  const sorted = ids.toSorted((left, right) => left - right);
  for (let start = 0; start < sorted.length; ) {
    const wanted = Array.from({ length: IDS_PER_QUERY }, (_, index) => sorted[start + index] ?? null);
    const mostCharacters = LIMITS.pageCharacters;
    const rows = await app.database.query(LAST_VALUES, [entity.name, ...wanted], { mostCharacters });
    const records = new Map<number, RecordValues>();
    for (const [id, changes] of rows) {
      if (!records.has(Number(id))) records.set(Number(id), lastValues(workspace, entity, String(changes)));
      await yieldIfDue();
    }
    const mayBeCut = rowsThatFit(rows, mostCharacters) < rows.length;
    start += mayBeCut ? wanted.lastIndexOf(Number(rows.at(-1)?.[0])) + 1 : IDS_PER_QUERY;
    yield records;
  }
}

function lastValues(workspace: Workspace, entity: Entity, changes: string): RecordValues {
  let values = workspace.blankValues(entity).withField("created_by", null);
  for (const [name, [last]] of Object.entries(JSON.parse(changes) as StoredChanges)) {
    const field = entity.fields.get(name);
    if (field && values.has(name))
      values = values.withField(name, valueFromInput(field.type, last, workspace.timeZone));
  }
  return values;
}

/** Those of the deleted records that the caller, with the rights they have now, could read as they last were. */
export async function couldRead(context: Context, entity: Entity, records: DeletedRecords): Promise<number[]> {
  return [...(await fieldsOfDeleted(context, entity, records)).keys()];
}

/** Of each of those, the fields. */
export async function fieldsOfDeleted(
  context: Context,
  entity: Entity,
  records: DeletedRecords,
): Promise<Map<number, Set<string>>> {
  const workspace = new Workspace(context);
  const grants = grantsFor(entity, context.caller.roles, "read");
  const readable = new Map<number, Set<string>>();
  for (const [id, values] of records) {
    const holding = await workspace.grantsHolding(workspace.cache.addDraft(entity, id, values), grants);
    if (holding.length > 0) readable.set(id, new Set(holding.flatMap(({ fields }) => [...fields])));
    await yieldIfDue();
  }
  return readable;
}
