import type { Readable } from "node:stream";
import { type Connection, DatabaseUnusable } from "../../engine/context/ports.ts";
import { insertion } from "../../engine/storage/insert-many.ts";
import { META_TABLE, writeMeta } from "../../engine/storage/meta.ts";
import { msg } from "../../messages/message.ts";
import { storedMessage } from "../../messages/stored.ts";
import type { Dialect } from "../../sql/dialect.ts";
import { quote, tableName } from "../../sql/names.ts";
import { createTable, systemTable } from "../../sql/schema/tables.ts";
import type { SystemTable } from "../../sql/system-table.ts";
import {
  type ApplicationParts,
  inSchemaTransaction,
  type MigrationResult,
  migrateWithin,
} from "../migration/migrate.ts";
import { requireKnownFormat } from "../setup/formats.ts";
import { namesIn } from "../setup/inspection.ts";
import { type EntityShape, type Shape, storedShape } from "../setup/shape.ts";
import { BATCH, continueSerial, ShapedTable } from "../setup/shaped-table.ts";
import { damaged, type Header, type Heading, isRow, type Line, type Row, readArchive } from "./archive.ts";
import type { Contents } from "./backup.ts";
import { batchSize, serialColumn, systemValue, valueFromCell } from "./cells.ts";

// The application may have made them after the backup, so a receiver's refusal of the repeat proves nothing.
const DOUBT_WAITING_CALLS = `
  UPDATE _calls SET attempts = attempts + 1, unconfirmed = coalesce(unconfirmed, 0) + 1, error = $1
  WHERE status = 'waiting' AND (content LIKE '{"kind":"http"%' OR content LIKE '{"kind":"code"%')`;

/**
 * Fills an empty database from an archive and migrates it to the specification, wholly or not at all.
 * The migration also builds all that an archive leaves out: indexes, foreign keys and word indexes.
 * `open` may be called more than once. Throws `BadArchive` and `DatabaseUnusable`.
 */
export async function restore(
  parts: ApplicationParts,
  open: () => Readable,
  { allowLoss }: { readonly allowLoss?: boolean } = {},
): Promise<MigrationResult & Contents> {
  const { database } = parts;
  // Before the transaction, which would hold up whoever is using that database.
  await requireEmpty(database, database.dialect);
  let contents: Contents = { records: 0, files: 0 };
  const outcome = await inSchemaTransaction(database, async (transaction) => {
    await requireEmpty(transaction, database.dialect);
    contents = await load({ connection: transaction, dialect: database.dialect }, readArchive(open()));
    const migrated = await migrateWithin(parts, transaction, { allowLoss });
    await transaction.query(DOUBT_WAITING_CALLS, [storedMessage(msg("call.restored"))]);
    return migrated;
  });
  return { ...outcome, ...contents };
}

async function requireEmpty(connection: Connection, dialect: Dialect): Promise<void> {
  if ((await namesIn(connection, dialect)).length === 0) return;
  throw new DatabaseUnusable(
    "The database is not empty. Nothing was changed. Restore into a new --data directory or an empty --database.",
  );
}

interface Target {
  readonly connection: Connection;
  readonly dialect: Dialect;
}

/** A table that has been created, and takes its rows. */
interface Loader {
  readonly size: number;
  insert(rows: readonly Row[]): Promise<void>;
  finish(): Promise<void>;
}

async function load(target: Target, groups: AsyncIterable<readonly Line[]>): Promise<Contents> {
  const contents = { records: 0, files: 0 };
  const rows: Row[] = [];
  let shape: Shape | undefined;
  let loader: Loader | undefined;
  const finishTable = async (): Promise<void> => {
    await loader?.insert(rows.splice(0));
    await loader?.finish();
  };
  for await (const lines of groups) {
    for (const line of lines) {
      if (isRow(line)) {
        if (loader === undefined) throw damaged();
        if (rows.push(line) === loader.size) await loader.insert(rows.splice(0));
      } else if ("archive" in line) {
        shape = await loadMeta(target, line);
      } else {
        await finishTable();
        loader = await loaderFor(target, line, shape, contents);
      }
    }
  }
  await finishTable();
  return contents;
}

async function loadMeta({ connection, dialect }: Target, { meta }: Header): Promise<Shape> {
  requireKnownFormat("archive", Number(meta.format));
  await connection.query(createTable(systemTable(dialect, META_TABLE)));
  await writeMeta(connection, meta);
  return storedShape(new Map(Object.entries(meta)));
}

function loaderFor(target: Target, heading: Heading, shape: Shape | undefined, contents: Contents): Promise<Loader> {
  if ("table" in heading) return tableLoader(target, heading.table, heading.last_id, contents);
  const entity = shape?.entities.find(({ name }) => name === heading.entity);
  if (entity === undefined) throw damaged();
  return entityLoader(target, entity, heading.last_id, contents);
}

async function entityLoader(
  { connection, dialect }: Target,
  entity: EntityShape,
  lastId: number,
  contents: Contents,
): Promise<Loader> {
  const { fields } = entity;
  const table = new ShapedTable(connection, dialect, entity.name);
  await table.create(fields);
  const valuesOf = (row: Row) => fields.map(({ type }, index) => valueFromCell(type, row[index + 1] ?? null));
  return {
    size: BATCH,
    insert(rows) {
      contents.records += rows.length;
      return table.insert(
        fields,
        rows.map((row) => ({ id: Number(row[0]), values: valuesOf(row) })),
      );
    },
    finish: () => continueSerial(connection, dialect, lastId, tableName(entity)),
  };
}

/** The table is made as the archive's format had it, and the migration upgrades it. */
async function tableLoader(
  { connection, dialect }: Target,
  table: SystemTable,
  lastId: number,
  contents: Contents,
): Promise<Loader> {
  await connection.query(createTable(systemTable(dialect, table)));
  const serial = serialColumn(table);
  const kinds = Object.values(table.columns);
  const addRows = insertion(quote(table.name), Object.keys(table.columns).map(quote));
  const valuesOf = (row: Row) => kinds.map((kind, index) => systemValue(kind, row[index] ?? null));
  return {
    size: batchSize(table),
    async insert(rows) {
      if (table.name === "_files") contents.files += rows.length;
      await addRows.run(connection, rows.map(valuesOf));
    },
    async finish() {
      if (serial !== undefined) await continueSerial(connection, dialect, lastId, table.name, serial);
    },
  };
}
