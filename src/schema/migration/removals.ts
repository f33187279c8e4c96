import { settleFiles } from "../../engine/storage/attachments.ts";
import { Workspace } from "../../engine/workspace/workspace.ts";
import { itemType } from "../../expr/type.ts";
import { InvalidValue, isEmpty, itemsOf, sameValue, type Value } from "../../expr/value.ts";
import { type EntityShape, type FieldShape, typeName } from "../setup/shape.ts";
import { convert } from "./conversion.ts";
import type { Migration } from "./migration.ts";
import { type EntityMove, type FieldMove, isWorkedOut, leftOver, type RemovedEntity, type Source } from "./moves.ts";
import { Tally } from "./plan.ts";
import { reportRecomputed } from "./recomputed.ts";
import { likelySuccessor } from "./renames.ts";
import { fieldName } from "./steps.ts";

/** Counts the values that go with whatever was set aside. Call it once every field has its new values. */
export async function countRemovals(migration: Migration): Promise<void> {
  for (const removed of migration.moves.removed) await countRecords(migration, removed);
  for (const owner of migration.continued) {
    for (const { stored, place } of owner.removed) await countValues(migration, owner, stored, place);
    for (const move of owner.fields) {
      if (move.sources.length === 0) await countUnstored(migration, owner, move);
      if (!isWorkedOut(move.shape)) continue;
      for (const source of move.sources) await countOverruled(migration, owner, move, source);
    }
  }
}

/** Deletes the uploads that only what was set aside still holds. */
export async function releaseFiles(migration: Migration): Promise<void> {
  const holders = [
    ...migration.moves.removed.map(({ aside, stored }) => ({ table: aside, fields: stored.fields })),
    ...migration.continued.map((owner) => ({
      table: owner.entity.name,
      fields: leftOver(owner).map(({ place }) => place),
    })),
  ];
  for (const { table, fields } of holders) {
    const fileFields = fields.filter(({ type }) => type.kind === "file");
    if (fileFields.length === 0) continue;
    await migration.indexes.complete();
    for await (const rows of migration.table(table).batches(fileFields)) {
      await settleFiles(migration.context, [], rows.flatMap(({ values }) => values.flatMap(itemsOf)).map(String));
    }
  }
}

/** The records that have a value in the field, or without one, all records. */
async function tallyOf(migration: Migration, table: string, field?: FieldShape): Promise<Tally> {
  const tally = new Tally();
  for await (const rows of migration.table(table).batches(field ? [field] : [])) {
    for (const { id, values } of rows) {
      if (!values.some(isEmpty))
        tally.add(id, field && (() => ({ before: migration.shown(field, values[0]), after: "" })));
    }
  }
  return tally;
}

async function countRecords(migration: Migration, { stored, aside, mergedInto }: RemovedEntity): Promise<void> {
  const { name: entity } = stored;
  const { obstacles, losses } = migration.plan;
  const tally = await tallyOf(migration, aside);
  if (mergedInto !== undefined) {
    const message = `${entity} cannot be merged into ${mergedInto}, since each counts its own ids`;
    return tally.report(obstacles, {
      entity,
      message,
      hint: "Move them by export and import, and take this `was` out.",
    });
  }
  const added = migration.moves.entities.filter((move) => move.stored === undefined).map(({ shape }) => shape);
  const names = (shapes: readonly EntityShape[]) => shapes.map(({ name }) => name);
  const successor = likelySuccessor(entity, names(added), names(added.filter((shape) => sharesFields(shape, stored))));
  const hint = successor && `If it was renamed, write \`### ${successor} (was ${entity})\`.`;
  tally.report(losses, { entity, message: `The entity ${entity} is gone, and its records would go with it`, hint });
}

const sharesFields = (one: EntityShape, other: EntityShape): boolean =>
  one.fields.some(({ name, origin }) => origin !== "builtIn" && other.fields.some((field) => field.name === name));

/** Types between which a rename often widens on its way. */
function familyOf({ type }: FieldShape): string {
  const item = itemType(type);
  return item.kind === "record" ? item.entity : item.kind === "datetime" ? "date" : item.kind;
}

async function countValues(
  migration: Migration,
  owner: EntityMove,
  stored: FieldShape,
  place: FieldShape,
): Promise<void> {
  if (stored.origin === "computed" || (stored.origin === "builtIn" && stored.name !== "state")) return;
  const added = owner.fields.filter(
    ({ sources, shape }) => sources.length === 0 && shape.origin !== "builtIn" && !isWorkedOut(shape),
  );
  const names = (moves: readonly FieldMove[]) => moves.map(({ field }) => field.name);
  const alike = [
    ...added.filter(({ shape }) => typeName(shape) === typeName(stored)),
    ...added.filter(({ shape }) => familyOf(shape) === familyOf(stored)),
  ];
  const successor = likelySuccessor(stored.name, names(added), names(alike));
  (await tallyOf(migration, owner.entity.name, place)).report(migration.plan.losses, {
    entity: owner.entity.name,
    field: stored.name,
    message: `The field ${fieldName(owner, stored)} is gone, and its values would go with it`,
    hint: successor && `If it was renamed, give ${successor} the option \`was ${stored.name}\`.`,
  });
}

/** People saw values in a field that was worked out on reading, though there are none to carry over. */
async function countUnstored(migration: Migration, owner: EntityMove, { field, shape }: FieldMove): Promise<void> {
  const wasDerived = [field.name, ...field.was].some((name) => owner.stored?.derived.includes(name));
  if (!wasDerived || shape.origin !== "input" || field.default !== undefined) return;
  (await tallyOf(migration, owner.entity.name)).report(migration.plan.losses, {
    entity: owner.entity.name,
    field: field.name,
    message: `${fieldName(owner, field)} was worked out on reading, and would now be empty`,
    hint: "To keep its values, give it its former expression as a default.",
  });
}

/**
 * A field that is now worked out loses only the values that its expression does not give. One that was computed
 * before loses nothing, but the plan tells of the values that change.
 */
async function countOverruled(
  migration: Migration,
  owner: EntityMove,
  { field, reuses }: FieldMove,
  source: Source,
): Promise<void> {
  // Such a column has been overwritten, and was compared then.
  if (reuses) return;
  await migration.indexes.complete();
  const { entity } = owner;
  const tally = new Tally();
  for await (const rows of migration.table(entity.name).batches([source.place])) {
    const workspace = new Workspace(migration.context);
    await workspace.cache.load(
      entity,
      rows.map(({ id }) => id),
    );
    for (const { id, values } of rows) {
      const [stored = null] = values;
      if (isEmpty(stored) && source.stored.origin !== "computed") continue;
      const now = await valueOrEmpty(workspace, entity.name, id, field.name);
      const { value, exact } = convert(source, field, stored, workspace.timeZone);
      // No input field holds a duration, so there is no conversion for one.
      if (field.type.kind === "duration" ? sameValue(stored, now) : exact && sameValue(value, now)) continue;
      tally.add(id, () => ({ before: migration.shown(source.stored, stored), after: migration.shown(field, now) }));
    }
  }
  if (source.stored.origin === "computed") return reportRecomputed(migration, owner, field, tally);
  const message = `${fieldName(owner, field)} is now worked out, and comes to other values than those stored`;
  tally.report(migration.plan.losses, { entity: entity.name, field: field.name, message });
}

async function valueOrEmpty(workspace: Workspace, entity: string, id: number, field: string): Promise<Value> {
  try {
    return await workspace.field(entity, id, field);
  } catch (error) {
    if (error instanceof InvalidValue) return null;
    throw error;
  }
}
