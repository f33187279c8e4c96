import type { Caller } from "../../engine/context/caller.ts";
import { contextFor } from "../../engine/context/context.ts";
import { asRefusal } from "../../engine/context/refusal.ts";
import { Workspace } from "../../engine/workspace/workspace.ts";
import { applicationEntry } from "../../engine/write/application-entry.ts";
import { mayAdd } from "../../engine/write/closed-lists.ts";
import { fieldsOpenToChange, firstOpenRow } from "../../engine/write/why.ts";
import { USER } from "../../expr/tree.ts";
import { isGranted } from "../../model/access.ts";
import { ACCOUNT_FIELDS } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { linksOf } from "../../model/links.ts";
import { entityNamed } from "../../model/lookup.ts";
import type { Actor, RecordRef } from "../../model/scenario.ts";
import type { Transition } from "../../model/workflow.ts";
import { isTakenBy, rowsOf } from "../../plan/transitions.ts";
import type { ScenarioPlayer } from "../scenarios/player.ts";
import type { Request } from "./moves.ts";

/** Someone who may make a request, as far as can be told without its values. */
export interface Taker {
  readonly as: Actor;
  readonly caller: Caller;
  /** For an update. */
  readonly fields: readonly Field[];
  /** For an action: the one that would be taken. */
  readonly row?: Transition;
}

const MOST_HOLDERS = 2;

/** Everyone who has an account, a visitor, and the holders of the first links among these records. */
export function actorsAround({ model, people }: ScenarioPlayer, records: readonly RecordRef[]): Actor[] {
  const holders = records.flatMap(({ entity, id }) =>
    linksOf(entityNamed(model, entity)).map(
      ({ name: field }): Actor => ({ kind: "holder", link: { entity, id, field } }),
    ),
  );
  const persons = people.map((_, index): Actor => ({ kind: "person", id: index + 1 }));
  return [...persons, { kind: "anyone" }, ...holders.slice(0, MOST_HOLDERS)];
}

/** The first of these, by the tests that `why` puts. */
export async function firstTaker(
  player: ScenarioPlayer,
  actors: readonly Actor[],
  request: Request,
  changesAccounts: boolean,
): Promise<Taker | undefined> {
  for (const as of actors) {
    const caller = await player.callerFor(as);
    if (caller === undefined || !hasRoleFor(caller, request)) continue;
    const workspace = new Workspace(contextFor(player.runner.app, caller));
    const right = await rightIn(workspace, request, changesAccounts).catch((error: unknown) =>
      asRefusal(error) ? undefined : Promise.reject(error),
    );
    if (right) return { as, caller, ...right };
  }
  return undefined;
}

const hasRoleFor = ({ roles }: Caller, request: Request): boolean =>
  request.kind === "act"
    ? rowsOf(request.entity, request.action).some((row) => isTakenBy(row, roles))
    : isGranted(request.entity, roles, request.kind);

async function rightIn(
  workspace: Workspace,
  request: Request,
  changesAccounts: boolean,
): Promise<Pick<Taker, "fields" | "row"> | undefined> {
  const { entity, record } = request;
  if (record && !(await workspace.can("read", record.entity, record.id, undefined))) return undefined;
  if (request.kind === "create") {
    const target = record && (await workspace.cache.find(entityNamed(workspace.model, record.entity), record.id));
    return !target || !request.field || (await mayAdd(workspace, target, entity, request.field))
      ? { fields: [] }
      : undefined;
  }
  const entry = record ? await workspace.cache.find(entity, record.id) : applicationEntry(workspace);
  if (entry === undefined) return undefined;
  if (request.kind === "act") {
    const { taken } = await firstOpenRow(workspace, entry, rowsOf(entity, request.action));
    return taken && { fields: [], row: taken };
  }
  if (request.kind === "delete")
    return (await workspace.can("delete", entity.name, entry.id, undefined)) ? { fields: [] } : undefined;
  const open = await fieldsOpenToChange(workspace, entry);
  const isSpared = (name: string): boolean => !changesAccounts && entity.name === USER && ACCOUNT_FIELDS.includes(name);
  const fields = [...entity.fields.values()].filter(
    ({ name, origin }) => origin.kind === "input" && open.includes(name) && !isSpared(name),
  );
  const meant = fields.filter((field) => field === (request.field ?? field));
  return meant.length > 0 ? { fields: meant } : undefined;
}
