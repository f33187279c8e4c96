import { expect } from "vitest";
import { checkPromises } from "../../../src/analysis/promises/promises.ts";
import type { Application, RecordChange } from "../../../src/engine/context/application.ts";
import type { Caller } from "../../../src/engine/context/caller.ts";
import { contextFor } from "../../../src/engine/context/context.ts";
import { Refused } from "../../../src/engine/context/refusal.ts";
import { Workspace } from "../../../src/engine/workspace/workspace.ts";
import { applicationCommand } from "../../../src/engine/write/command.ts";
import { perform } from "../../../src/engine/write/perform.ts";
import { transact } from "../../../src/engine/write/transact.ts";
import { entityNamed } from "../../../src/model/lookup.ts";
import type { NeverPromise } from "../../../src/model/permissions.ts";

interface CallersChange {
  readonly caller: Caller;
  readonly change: RecordChange;
}

/** What each caller's taking each action of the application would do. Nothing is stored. */
export async function changesByActions(app: Application, callers: readonly Caller[]): Promise<CallersChange[]> {
  const rows = app.model.application.transitions.filter(({ who }) => who.kind === "roles");
  const found: CallersChange[] = [];
  for (const action of new Set(rows.map((row) => row.action))) {
    for (const caller of callers) {
      const changes = await transact(app, caller, { dryRun: true }, async (tx) => {
        await perform(tx, applicationCommand(app.model, action, {}), undefined);
        return tx.changed.values();
      }).catch((error: unknown) => (error instanceof Refused ? [] : Promise.reject(error)));
      found.push(...changes.map((change) => ({ caller, change })));
    }
  }
  return found;
}

async function breaks(app: Application, promise: NeverPromise, { caller, change }: CallersChange): Promise<boolean> {
  const entity = entityNamed(app.model, change.entity);
  const isPromised = (name: string): boolean =>
    promise.fields?.get(entity.name)?.has(name) ?? entity.fields.get(name)?.system === false;
  const isForbidden =
    change.kind === "deleted"
      ? promise.never.includes("delete")
      : promise.never.includes("update") && change.fields.some(isPromised);
  if (!isForbidden || !promise.entities.includes(entity.name)) return false;
  const workspace = new Workspace(contextFor(app, caller));
  const entry = await workspace.cache.find(entity, change.id);
  return entry !== undefined && workspace.holdsFor(entry, promise.where.get(entity.name));
}

/** No promise that one of the changes breaks may be called proven. Gives their number. */
export async function compareBypasses(app: Application, changes: readonly CallersChange[]): Promise<number> {
  const broken = new Set<number>();
  for (const promise of app.model.promises) {
    for (const one of changes)
      if (!broken.has(promise.line) && (await breaks(app, promise, one))) broken.add(promise.line);
  }
  const { promises } = broken.size > 0 ? await checkPromises(app.model) : { promises: [] };
  const proven = promises.filter(({ line, result }) => result === "proven" && broken.has(line));
  expect(proven, app.model.source).toEqual([]);
  return broken.size;
}
