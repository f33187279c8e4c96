import type { Request } from "../../../src/analysis/encoding/requests.ts";
import type { Witness } from "../../../src/analysis/solving/witness.ts";
import type { Application } from "../../../src/engine/context/application.ts";
import {
  APPLICATION,
  type Caller,
  type HeldLink,
  holding,
  SIGNED_OUT,
  signedIn,
} from "../../../src/engine/context/caller.ts";
import { contextFor } from "../../../src/engine/context/context.ts";
import { findLink } from "../../../src/engine/context/links.ts";
import { Refused } from "../../../src/engine/context/refusal.ts";
import { readRecord } from "../../../src/engine/read/records.ts";
import { Workspace } from "../../../src/engine/workspace/workspace.ts";
import type { Command } from "../../../src/engine/write/command.ts";
import { perform } from "../../../src/engine/write/perform.ts";
import { transact } from "../../../src/engine/write/transact.ts";
import { write } from "../../../src/engine/write/write.ts";
import { WriteTransaction } from "../../../src/engine/write/write-transaction.ts";
import type { InputObject } from "../../../src/expr/json.ts";
import type { Expr } from "../../../src/expr/tree.ts";
import { listType, recordType, textType } from "../../../src/expr/type.ts";
import { idsOf, type Value } from "../../../src/expr/value.ts";
import { valueToJson } from "../../../src/expr/value-types.ts";
import { storeUpload } from "../../../src/features/files/uploads.ts";
import type { Entity } from "../../../src/model/entity.ts";
import type { Field } from "../../../src/model/field.ts";
import { entityNamed } from "../../../src/model/lookup.ts";
import type { Model } from "../../../src/model/model.ts";
import { openApplication } from "../../../src/schema/open.ts";
import { startApplication } from "../../support/application.ts";

export interface WitnessRecord {
  readonly entity: Entity;
  readonly id: number;
  /** Every field that is not computed, a link or a `via`, but for `id`. */
  readonly values: ReadonlyMap<string, Value>;
}

function recordsIn(witness: Witness): WitnessRecord[] {
  const isKept = ({ name, origin }: Field): boolean =>
    name !== "id" && !["computed", "via", "link"].includes(origin.kind);
  return [...witness.world.model.entities.values()].flatMap((entity) => {
    const names = [...entity.fields.values()].filter(isKept).map(({ name }) => name);
    return idsOf(witness.valueOf(listType(recordType(entity.name)), witness.world.records(entity))).map((id) => ({
      entity,
      id,
      values: new Map(names.map((name) => [name, witness.fieldOf(entity, id, name)])),
    }));
  });
}

/** Stores records just as they are given, in any state and without effects. Each entity's ids must count from 1. */
export function install(app: Application, records: readonly WitnessRecord[]): Promise<void> {
  return app.database.transaction(async (transaction) => {
    const { workspace } = new WriteTransaction(
      { ...contextFor(app, APPLICATION), connection: transaction },
      transaction,
    );
    for (const {
      entity: { name },
      values,
    } of records) {
      const entity = entityNamed(app.model, name);
      const blank = workspace.blankValues(entity);
      const all = blank.with(new Map([...values].filter(([field]) => blank.has(field))));
      await workspace.admit(workspace.cache.addDraft(entity, await transaction.nextId(name), all));
    }
    await workspace.computed.settle();
    await workspace.cache.flush();
  }, "everything");
}

/** The same data under another version of the specification. The earlier application can no longer write. */
export const reopened = (app: Application, model: Model): Promise<Application> => openApplication({ ...app, model });

export const linkOf = async (
  app: Application,
  entity: string,
  id: number,
  field: string,
): Promise<HeldLink | undefined> =>
  findLink(app, String(await new Workspace(contextFor(app, APPLICATION)).field(entity, id, field)));

export interface Attempt {
  readonly verb: string;
  readonly entity: string;
  /** Ignored by `create`. */
  readonly id: number;
  readonly values: InputObject;
}

function commandFor(entity: Entity, { verb, id, values }: Attempt): Command {
  if (verb === "create") return { kind: verb, entity, values };
  if (verb === "update") return { kind: verb, entity, id, values };
  return verb === "delete" ? { kind: verb, entity, id } : { kind: "act", entity, id, action: verb, values };
}

/** The fields that the real runtime lets the attempt read or write, or undefined if it refuses. Nothing is stored. */
export async function outcomeOf(app: Application, caller: Caller, attempt: Attempt): Promise<string[] | undefined> {
  const entity = entityNamed(app.model, attempt.entity);
  if (attempt.verb === "read") {
    const record = await readRecord(contextFor(app, caller), entity, attempt.id);
    return record && Object.keys(record);
  }
  try {
    await write(app, caller, [commandFor(entity, attempt)], { dryRun: true });
    return Object.keys(attempt.values);
  } catch (error) {
    if (error instanceof Refused && error.faults.every(({ code }) => code !== "BUSY")) return undefined;
    throw error;
  }
}

/** Which of the conditions hold for the attempt's record: before it, or once it is made, where the attempt is allowed to make it. */
export async function conditionsFor(
  app: Application,
  caller: Caller,
  attempt: Attempt,
  conditions: readonly (Expr | undefined)[],
): Promise<boolean[]> {
  const entity = entityNamed(app.model, attempt.entity);
  const results: boolean[] = [];
  if (attempt.verb === "create") {
    await transact(app, caller, { dryRun: true }, async (tx) => {
      const entry = await perform(tx, commandFor(entity, attempt), undefined);
      for (const condition of conditions) results.push(await tx.workspace.holdsFor(entry, condition));
    });
    return results;
  }
  const workspace = new Workspace(contextFor(app, caller));
  const [entry] = await workspace.cache.load(entity, [attempt.id]);
  for (const condition of conditions) results.push(entry !== undefined && (await workspace.holdsFor(entry, condition)));
  return results;
}

/** Sets the witness up on a fresh database and makes its request. It tells whether `where` held, and what was let through. */
export async function replay(
  witness: Witness,
  request: Request,
  where: Expr | undefined,
): Promise<{ applies: boolean; fields: string[] | undefined }> {
  const { model, context } = witness.world;
  const settings = Object.fromEntries(
    [...context.settings].map(([name, value]) => [
      name,
      String(witness.valueOf(textType, value) ?? model.constants.get(name)?.fallback ?? ""),
    ]),
  );
  // The witness holds every record there is, so no `once` row may add its own.
  const unseeded = model.source.replace(/^\|[^|]*\| *once *\|.*\n/gm, "");
  const { app, clock } = await startApplication(unseeded, "sqlite", settings);
  clock.time = witness.now;
  await install(app, recordsIn(witness));
  const person = witness.caller ? signedIn(app.model, witness.caller.user, witness.caller.roles) : SIGNED_OUT;
  const { link } = witness;
  const caller = holding(person, link && (await linkOf(app, link.entity.name, link.id, link.field.name)));

  const inputOf = async (field: Field, value: Value) => {
    if (field.type.kind !== "file" || value === null) return valueToJson(field.type, value);
    return (
      await storeUpload(contextFor(app, caller), { name: "a.txt", type: "text/plain", bytes: new Uint8Array([65]) })
    ).id;
  };
  const values: [string, unknown][] = [];
  for (const [field, value] of witness.inputsOf(request)) values.push([field.name, await inputOf(field, value)]);
  const attempt = {
    verb: request.verb,
    entity: request.entity.name,
    id: witness.idOf(request.record),
    values: Object.fromEntries(values) as InputObject,
  };
  const fields = await outcomeOf(app, caller, attempt);
  const [applies = false] = fields ? await conditionsFor(app, caller, attempt, [where]) : [];
  return { applies, fields };
}
