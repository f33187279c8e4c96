import type { Application, RecordChange } from "../../engine/context/application.ts";
import { APPLICATION, type Caller } from "../../engine/context/caller.ts";
import { type Context, contextFor } from "../../engine/context/context.ts";
import { asRefusal } from "../../engine/context/refusal.ts";
import { yieldIfDue } from "../../engine/scheduling/time-slice.ts";
import { CompleteWorld } from "../../engine/workspace/complete-world.ts";
import { forbiddenAmong } from "../../engine/workspace/forbidden-records.ts";
import { Workspace } from "../../engine/workspace/workspace.ts";
import { evaluate } from "../../expr/evaluate.ts";
import { THIS } from "../../expr/tree.ts";
import { formatMessage } from "../../messages/format.ts";
import { type Message, msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Invariant } from "../../model/permissions.ts";
import { reachesOf } from "../../model/reach.ts";
import type { Affected } from "../../plan/write-plan.ts";

// An import is outside the proof of a `be` row. It is not refused for breaking one, but says which records do.

const MOST_NAMED = 10;
const SLICE = 2_000;

/** For an operator's import: every such record, for each row on which the import could have a bearing. */
export async function promiseNotes(context: Context, imported: Entity, { fields }: Affected): Promise<Message[]> {
  const { model } = context.app;
  const isAffected = ({ entity, where }: Invariant): boolean =>
    entity === imported.name ||
    reachesOf(model, where).some(
      (reach) =>
        reach.entity === imported.name ||
        [...reach.fields].some((name) => fields.has(fieldNamed(entityNamed(model, reach.entity), name))),
    );
  const notes: Message[] = [];
  for (const invariant of model.invariants.filter(isAffected)) {
    const { ids, isComplete } = await forbidden(
      context,
      invariant,
      await new Workspace(context).records(invariant.entity),
    );
    notes.push(...notesOn(model, invariant, ids));
    if (!isComplete) notes.push(msg("import.promiseUnchecked", { line: invariant.line }));
  }
  return notes;
}

/**
 * For a person's import, after its commit. They hear of the records that it changed and of which they can read all
 * that the promise reads, so they learn nothing that they could not look up. The log has the others too.
 */
export async function promiseNotesFor(
  app: Application,
  caller: Caller,
  changes: readonly RecordChange[],
): Promise<Message[]> {
  const notes: Message[] = [];
  for (const invariant of app.model.invariants) {
    const changed = changes.flatMap(({ entity, id, kind }) =>
      entity === invariant.entity && kind !== "deleted" ? id : [],
    );
    const { ids } = await forbidden(contextFor(app, APPLICATION), invariant, changed);
    for (const note of notesOn(app.model, invariant, ids)) app.log.warn({ user: caller.user }, formatMessage(note));
    const workspace = new Workspace(contextFor(app, caller));
    const evident: number[] = [];
    for (const id of ids) if (await isEvident(workspace, invariant, id)) evident.push(id);
    notes.push(...notesOn(app.model, invariant, evident));
  }
  return notes;
}

async function isEvident(workspace: Workspace, { entity, where }: Invariant, id: number): Promise<boolean> {
  try {
    // `version` comes with any readable record, so that it has changed is no secret either.
    if (!(await workspace.can("read", entity, id, undefined))) return false;
    return (await evaluate(where, new CompleteWorld(workspace, yieldIfDue), new Map([[THIS, id]]))) === true;
  } catch (error) {
    if (asRefusal(error) === undefined) throw error;
    return false;
  }
}

async function forbidden(context: Context, invariant: Invariant, among: readonly number[]) {
  const ids: number[] = [];
  let isComplete = true;
  for (let start = 0; start < among.length; start += SLICE) {
    await yieldIfDue();
    const found = await forbiddenAmong(new Workspace(context), invariant, among.slice(start, start + SLICE));
    ids.push(...(found ?? []));
    isComplete &&= found !== undefined;
  }
  return { ids, isComplete };
}

function notesOn(model: Model, { entity, line }: Invariant, ids: readonly number[]): Message[] {
  const named = ids.slice(0, MOST_NAMED).join(", ") + (ids.length > MOST_NAMED ? ", …" : "");
  const about = { entity: entityNamed(model, entity), line, count: ids.length, ids: named };
  return ids.length > 0 ? [msg("import.promiseBroken", about)] : [];
}
