import { META_TABLE, readMeta, writeMeta } from "../../engine/storage/meta.ts";
import { SYSTEM_TABLES } from "../../features/tables.ts";
import { linkTableName, quote, searchTableName, tableName } from "../../sql/names.ts";
import { dropIndex, INDEX_PREFIX } from "../../sql/schema/indexes.ts";
import type { Schema } from "../../sql/schema/schema.ts";
import { dropForeignKey, KEY_PREFIX } from "../../sql/schema/tables.ts";
import { namesIn, requireRoom } from "../setup/inspection.ts";
import type { EntityShape, FieldShape } from "../setup/shape.ts";
import { columnsOf, continueSerial, isLinks, lastSerial } from "../setup/shaped-table.ts";
import type { Migration } from "./migration.ts";
import { asideName, type EntityMove, leftOver, type Moves, type StoredField, staysInPlace } from "./moves.ts";

// Tables are altered in place, so that their id counters, and an operator's grants and indexes, stay with them.

/** Gives the database the Model's tables and columns, beside those that are set aside. */
export async function reshape(migration: Migration, schema: Schema): Promise<void> {
  const { connection, dialect, moves } = migration;
  const own = new Set([
    ...[META_TABLE, ...SYSTEM_TABLES].map(({ name }) => name),
    ...storedEntities(moves).flatMap(tablesOf),
  ]);
  const foreign = (await namesIn(connection, dialect)).filter((name) => !own.has(name));
  requireRoom(schema, foreign);
  await dropDependents(migration);
  await moveTables(migration);
  await keepIdCounters(migration);
  for (const owner of migration.continued) await moveFields(migration, owner);
}

/** Adds the functions that the Model needs, and drops the indexes that it does not. `TableIndexes` adds the others. */
export async function reconcile({ connection, dialect }: Migration, schema: Schema): Promise<void> {
  for (const statement of schema.reconciliation(await namesIn(connection, dialect))) await connection.query(statement);
}

export async function dropSetAside(migration: Migration): Promise<void> {
  for (const owner of migration.continued) {
    for (const { place } of leftOver(owner)) await migration.table(owner.entity.name).dropField(place);
  }
  for (const { aside, stored } of migration.moves.removed) await migration.table(aside).drop(stored.fields);
}

const storedEntities = ({ entities, removed }: Moves): EntityShape[] =>
  [...entities, ...removed].flatMap(({ stored }) => stored ?? []);

const tablesOf = (entity: EntityShape): string[] => [
  tableName(entity),
  searchTableName(entity),
  ...entity.fields.filter(isLinks).map((field) => linkTableName(entity, field)),
];

/**
 * Ninefold knows its indexes, keys and word tables by names that follow their tables and columns. So those on
 * anything that moves are dropped, and made again later.
 */
async function dropDependents(migration: Migration): Promise<void> {
  const { connection, indexes, moves, plan } = migration;
  const leaving = [
    ...moves.entities.filter(({ entity, stored }) => stored?.name !== entity.name),
    ...moves.removed,
  ].flatMap(({ stored }) => stored ?? []);
  const leavingTables = new Set(leaving.flatMap(tablesOf));
  const isDropped = placesOf(migration, leftOver);
  const isRenamed = placesOf(migration, ({ fields }) =>
    fields.flatMap((move) => (staysInPlace(move) ? [] : move.sources)),
  );
  const isMoving = (table: string, column: string): boolean =>
    leavingTables.has(table) || isDropped(table, column) || isRenamed(table, column);

  const doomed = (await indexes.present()).flatMap(([name = "", table = "", column = ""]) =>
    (name.startsWith(INDEX_PREFIX) ? isMoving : isDropped)(table, column) ? name : [],
  );
  for (const name of new Set(doomed)) {
    if (!name.startsWith(INDEX_PREFIX))
      plan.steps.push(`Drop the index ${name}, which Ninefold did not make, with its column.`);
    await connection.query(dropIndex(name));
  }
  for (const [name = "", table = "", column = "", target = ""] of await indexes.foreignKeys()) {
    if (!name.startsWith(KEY_PREFIX) || !(isMoving(table, column) || leavingTables.has(target))) continue;
    await connection.query(dropForeignKey(table, name));
  }
  for (const entity of leaving) await connection.query(`DROP TABLE IF EXISTS ${quote(searchTableName(entity))}`);
}

/** Gives the test of whether a column, by its present name, belongs to one of the chosen fields. */
function placesOf(
  { dialect, moves }: Migration,
  chosen: (owner: EntityMove) => readonly StoredField[],
): (table: string, column: string) => boolean {
  const columns = (entity: EntityShape, field: FieldShape): string[][] =>
    isLinks(field)
      ? ["source_id", "target_id"].map((column) => [linkTableName(entity, field), column])
      : columnsOf(dialect, field).map(({ name }) => [tableName(entity), name]);
  const places = moves.entities.flatMap((owner) =>
    chosen(owner).flatMap(({ stored }) => (owner.stored ? columns(owner.stored, stored) : [])),
  );
  return (table, column) => places.some((place) => place[0] === table && place[1] === column);
}

async function moveTables(migration: Migration): Promise<void> {
  const { moves } = migration;
  for (const { stored, aside } of moves.removed) await migration.table(stored.name).rename(aside, stored.fields);
  const renames = moves.entities.flatMap(({ entity, stored }, position) =>
    stored && stored.name !== entity.name ? { stored, via: `${asideName(position)}_moving`, name: entity.name } : [],
  );
  for (const { stored, via } of renames) await migration.table(stored.name).rename(via, stored.fields);
  for (const { stored, via, name } of renames) await migration.table(via).rename(name, stored.fields);
  for (const { stored, shape } of moves.entities) if (!stored) await migration.table(shape.name).create(shape.fields);
}

/** An entity counts on after any that is merged into it, and after one of its name that was removed earlier. */
async function keepIdCounters({ connection, dialect, moves }: Migration): Promise<void> {
  const retired = new Map<string, number>(JSON.parse((await readMeta(connection)).get("retired_ids") ?? "[]"));
  for (const { stored, aside, mergedInto } of moves.removed) {
    const last = await lastSerial(connection, dialect, aside);
    if (mergedInto !== undefined) await continueSerial(connection, dialect, last, tableName({ name: mergedInto }));
    else retired.set(stored.name, Math.max(last, retired.get(stored.name) ?? 0));
  }
  for (const { entity, stored } of moves.entities) {
    const last = retired.get(entity.name);
    if (stored === undefined && last !== undefined) await continueSerial(connection, dialect, last, tableName(entity));
  }
  if (moves.removed.length > 0) await writeMeta(connection, { retired_ids: JSON.stringify([...retired]) });
}

async function moveFields(migration: Migration, owner: EntityMove): Promise<void> {
  const table = migration.table(owner.entity.name);
  for (const { stored, place } of leftOver(owner)) await table.renameField(stored, place.name);
  const renames = owner.fields
    .filter((move) => move.reuses && !staysInPlace(move))
    .flatMap(({ sources }) => sources)
    .map(({ stored, place }, position) => ({ stored, via: `${asideName(position)}_moving`, name: place.name }));
  for (const { stored, via } of renames) await table.renameField(stored, via);
  for (const { stored, via, name } of renames) await table.renameField({ ...stored, name: via }, name);
  for (const { shape, isStored, reuses } of owner.fields) if (isStored && !reuses) await table.addField(shape);
}
