import { FUNCTION_LIMITS } from "../../expr/own-function.ts";
import type { Operation } from "../../expr/tree.ts";
import { formatMessage } from "../../messages/format.ts";
import { grantsFor } from "../../model/access.ts";
import type { Entity } from "../../model/entity.ts";
import type { Condition, Transition } from "../../model/workflow.ts";
import { isTakenBy, unaskedConditions } from "../../plan/transitions.ts";
import { actionPlans, planOf } from "../../plan/write-plan.ts";
import type { Verdict, Why } from "../../protocol/wire.ts";
import { readersLanguage } from "../context/application.ts";
import type { Caller } from "../context/caller.ts";
import type { Context } from "../context/context.ts";
import { asRefusal, type Fault, notFound, Refused } from "../context/refusal.ts";
import type { Entry } from "../workspace/record-cache.ts";
import { Workspace } from "../workspace/workspace.ts";
import { reactionsTo } from "./actions.ts";
import { applicationEntry } from "./application-entry.ts";
import { closedLists } from "./closed-lists.ts";
import { callerMayTake, failedCondition, mayNotTake, startsFrom, unmetCondition, wrongState } from "./conditions.ts";
import { reword } from "./error-messages.ts";
import { mayNot } from "./permission.ts";

// What a write would be answered, by the same tests that the write path puts, but without changing anything.

export type ActionVerdict = Why["actions"][string];

/** `asker` is an Admin who wants to know about someone else, and so may learn why that person sees nothing. */
export async function explain(context: Context, entity: Entity, id: number, asker?: Caller): Promise<Why> {
  const workspace = new Workspace(context);
  const entry = await workspace.cache.find(entity, id);
  const read = entry && (await operationVerdict(workspace, entry, "read"));
  if (!entry || !read || (!read.allowed && !asker)) throw new Refused([notFound(entity)]);

  const update = read.allowed ? await operationVerdict(workspace, entry, "update") : read;
  const fields = update.allowed ? await fieldsOpenToChange(workspace, entry) : [];
  const actions: [string, ActionVerdict][] = [];
  for (const { action, rows } of actionPlans(workspace.model, entity)) {
    actions.push([action, read.allowed ? await actionVerdict(workspace, entry, rows) : read]);
  }
  return {
    operations: {
      read,
      update: { ...update, fields },
      delete: read.allowed ? await operationVerdict(workspace, entry, "delete") : read,
    },
    actions: Object.fromEntries(actions),
    closed: read.allowed ? await closedLists(workspace, entry) : [],
  };
}

/** Of the application's own actions, those that are for one of the caller's roles. */
export async function explainApplication(context: Context): Promise<Pick<Why, "actions">> {
  const workspace = new Workspace(context);
  const entry = applicationEntry(workspace);
  const actions: [string, ActionVerdict][] = [];
  for (const { action, rows } of actionPlans(workspace.model, entry.entity)) {
    if (rows.some((row) => isTakenBy(row, context.caller.roles)))
      actions.push([action, await actionVerdict(workspace, entry, rows)]);
  }
  return { actions: Object.fromEntries(actions) };
}

/** For each of these records, which the caller is known to be able to read. */
export async function availableActions(context: Context, entity: Entity, ids: readonly number[]): Promise<string[][]> {
  const actions = actionPlans(context.app.model, entity);
  if (actions.length === 0) return ids.map(() => []);
  // A page of records may call as many functions as a write.
  const workspace = new Workspace(context, {}, undefined, { left: FUNCTION_LIMITS.stepsPerWrite });
  const available = new Map<number, string[]>();
  for (const entry of await workspace.cache.load(entity, ids)) {
    const open: string[] = [];
    for (const { action, rows } of actions) if ((await firstOpenRow(workspace, entry, rows)).taken) open.push(action);
    available.set(entry.id, open);
  }
  return ids.map((id) => available.get(id) ?? []);
}

/** For each of these records, which the caller is known to be able to read. */
export async function editableFields(context: Context, entity: Entity, ids: readonly number[]): Promise<string[][]> {
  const workspace = new Workspace(context);
  const editable = new Map<number, string[]>();
  for (const entry of await workspace.cache.load(entity, ids))
    editable.set(entry.id, await fieldsOpenToChange(workspace, entry));
  return ids.map((id) => editable.get(id) ?? []);
}

export async function fieldsOpenToChange(workspace: Workspace, entry: Entry): Promise<string[]> {
  const grants = grantsFor(entry.entity, workspace.context.caller.roles, "update");
  return [...new Set((await workspace.grantsHolding(entry, grants)).flatMap((grant) => [...grant.fields]))];
}

interface Search {
  readonly taken?: Transition;
  /** The last row that was the caller's to take, and what stood in its way. */
  readonly blocked?: { readonly row: Transition; readonly by: Condition | Fault };
}

export async function firstOpenRow(workspace: Workspace, entry: Entry, rows: readonly Transition[]): Promise<Search> {
  let blocked: Search["blocked"];
  for (const row of rows) {
    try {
      if (!startsFrom(row, entry) || !(await callerMayTake(workspace, entry, row))) continue;
      const by = await failedCondition(workspace, entry, unaskedConditions(entry.entity, row));
      if (by === undefined) return { taken: row };
      blocked = { row, by };
    } catch (error) {
      // An overflow or a failing function would refuse the action, but it is no reason to withhold the record.
      const [by] = asRefusal(error)?.faults ?? [];
      if (by?.code !== "INVALID_VALUE" && by?.code !== "FUNCTION_FAILED") throw error;
      return { blocked: { row, by } };
    }
  }
  return { blocked };
}

async function actionVerdict(workspace: Workspace, entry: Entry, rows: readonly Transition[]): Promise<ActionVerdict> {
  const { taken, blocked } = await firstOpenRow(workspace, entry, rows);
  if (taken) {
    const told = taken.to !== undefined && (await workspace.can("read", entry.entity.name, entry.id, "state"));
    const asks = taken.asks.map(({ field }) => field.name);
    return { allowed: true, line: taken.line, to: told ? taken.to : undefined, asks };
  }
  if (blocked) {
    const { row, by } = blocked;
    return denial(workspace, row.line, "expr" in by ? await unmetCondition(workspace, entry, row, by) : by);
  }
  const fitting = rows.find((row) => startsFrom(row, entry));
  const row = fitting ?? rows[0];
  if (row === undefined) throw new Error(`An action of ${entry.entity.name} has no rows`);
  return denial(workspace, row.line, fitting ? mayNotTake(entry, row) : await wrongState(workspace, entry, row));
}

async function operationVerdict(
  workspace: Workspace,
  entry: Entry,
  operation: Exclude<Operation, "create">,
): Promise<Verdict> {
  const { entity } = entry;
  const { roles, trusted } = workspace.context.caller;
  const grants = grantsFor(entity, roles, operation);
  const grant = await workspace.grantHolding(entry, grants);
  if (!grant && !trusted) {
    return denial(workspace, grants[0]?.line, operation === "read" ? notFound(entity) : mayNot(operation, entity));
  }
  const guard =
    operation === "delete"
      ? (await reactionsTo(workspace, entry, planOf(workspace.model, entity, "delete").rows)).refusal
      : undefined;
  return guard ? denial(workspace, guard.line, guard.fault) : { allowed: true, line: grant?.line || null };
}

async function denial(workspace: Workspace, line: number | undefined, fault: Fault): Promise<Verdict> {
  const [{ code, message } = fault] = await reword(workspace.context.app, [fault]);
  return {
    allowed: false,
    line: line || null,
    code,
    message: formatMessage(message, readersLanguage(workspace.context.app)),
  };
}
