import { linkForParts } from "../../model/links.ts";
import type { Model } from "../../model/model.ts";
import { BY_CALLER, ONLY_PARTS } from "../../plan/policies.ts";
import { asRefusal, type Fault, Refused, refuseAny } from "../context/refusal.ts";
import { yieldIfDue } from "../scheduling/time-slice.ts";
import type { Entry } from "../workspace/record-cache.ts";
import { type Command, planFor } from "./command.ts";
import { conclude } from "./conclusion.ts";
import { executePlan } from "./execute.ts";
import { asHolderOf } from "./given-links.ts";
import { namesOnlyParts, type Part, pathOf } from "./input.ts";
import { checkPassingState, type Parent, partCommand } from "./parts.ts";
import { requireSignIn } from "./permission.ts";
import type { RecordWrite, WriteRequest } from "./record-write.ts";
import { type Place, placed, type WriteTransaction } from "./write-transaction.ts";

/** Carries out one command as if it were alone: its rules hold, and it is stored, before the next begins. */
export async function perform(tx: WriteTransaction, command: Command, request: number | undefined): Promise<Entry> {
  tx.begin();
  const entry = await apply(tx, command, request);
  try {
    await conclude(tx);
  } catch (error) {
    const refusal = asRefusal(error);
    throw refusal ? new Refused(refusal.faults.map((fault) => ({ ...fault, request }))) : error;
  }
  return entry;
}

/** Leaves the rules to a later `conclude`, so it is only for the application's own commands. */
export function apply(tx: WriteTransaction, command: Command, request: number | undefined): Promise<Entry> {
  return performAt(tx, command, { request, path: "" });
}

async function performAt(tx: WriteTransaction, command: Command, place: Place, parent?: Parent): Promise<Entry> {
  let write: RecordWrite;
  try {
    requireSignIn(tx.context.caller, command);
    write = await executePlan(
      tx,
      planFor(tx.workspace.model, command),
      requestFor(tx.workspace.model, command, place, parent),
    );
  } catch (error) {
    const refusal = asRefusal(error);
    throw refusal ? new Refused(refusal.faults.map((fault) => placed(fault, place))) : error;
  }
  const { entry, submission } = write;
  tx.places.set(entry, place);
  if (submission.parts.length > 0) await performParts(tx, entry, submission.parts, place);
  return entry;
}

function requestFor(model: Model, command: Command, place: Place, parent: Parent | undefined): WriteRequest {
  if (command.kind === "create") {
    return { policy: BY_CALLER, place, parent, input: command.values, unchecked: command.mayStayEmpty };
  }
  const input = command.kind === "delete" ? {} : command.values;
  const policy = command.kind === "update" && namesOnlyParts(model, command.entity, input) ? ONLY_PARTS : BY_CALLER;
  return { policy, place, parent, input, id: command.id, version: command.version };
}

/** Each part is a write of its own, after its parent's. All are tried, so that a form can show every fault. */
async function performParts(tx: WriteTransaction, entry: Entry, parts: readonly Part[], place: Place): Promise<void> {
  const faults: Fault[] = [];
  const { roles } = tx.context.caller;
  const isCreation = place.path === "" && entry.before === undefined;
  for (const [index, part] of parts.entries()) {
    await yieldIfDue();
    // A new record without any of its parts is a state that no request could avoid.
    if (faults.length === 0 && (index > 0 || entry.before !== undefined)) await checkPassingState(tx, entry.entity);
    const at: Place = { ...place, path: `${place.path}${pathOf(part)}.` };
    const parent: Parent = { entry, field: part.parentField };
    try {
      const link = isCreation ? linkForParts(tx.workspace.model, roles, entry.entity, part.entity) : undefined;
      await asHolderOf(tx, entry, link, async () => performAt(tx, await partCommand(tx, part, parent, at), at, parent));
    } catch (error) {
      if (!(error instanceof Refused) || error.faults.some(({ code }) => code === "TOO_LARGE")) throw error;
      faults.push(...error.faults);
    }
  }
  refuseAny(faults);
}
