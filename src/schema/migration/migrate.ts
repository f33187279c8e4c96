import { randomBytes } from "node:crypto";
import type { Application } from "../../engine/context/application.ts";
import { APPLICATION } from "../../engine/context/caller.ts";
import type { Context } from "../../engine/context/context.ts";
import {
  type Connection,
  type Database,
  DatabaseBusy,
  DatabaseUnusable,
  type Transaction,
} from "../../engine/context/ports.ts";
import { META_TABLE, type Meta, readMeta, writeMeta } from "../../engine/storage/meta.ts";
import { accountStore } from "../../features/account-store.ts";
import { SYSTEM_TABLES } from "../../features/tables.ts";
import type { Model } from "../../model/model.ts";
import { Schema } from "../../sql/schema/schema.ts";
import { fingerprintOf } from "../setup/fingerprint.ts";
import { FORMAT_VERSION, upgradeFormat } from "../setup/formats.ts";
import { refuseFormer, storableSource, versionsAfterAdopting } from "../setup/former-versions.ts";
import { inspect, namesIn, requireRoom } from "../setup/inspection.ts";
import { shapeOf, storedShape } from "../setup/shape.ts";
import { ShapedTable } from "../setup/shaped-table.ts";
import { checkWaitingCalls, outgoingCalls } from "./calls.ts";
import { moveCounters } from "./counters.ts";
import { fillValues } from "./filling.ts";
import { rewriteHistory } from "./history.ts";
import { KeptColumns } from "./kept-columns.ts";
import { addMissingTotals, dropOutdatedTotals } from "./kept-totals.ts";
import { countReinterpreted } from "./meaning.ts";
import { Migration } from "./migration.ts";
import { movesBetween } from "./moves.ts";
import { takeOnceRows } from "./once.ts";
import { OrderColumns } from "./order-columns.ts";
import { emptyPlan, type Plan } from "./plan.ts";
import { checkPromises } from "./promises.ts";
import { noteNewFormulas } from "./recomputed.ts";
import { countRemovals, releaseFiles } from "./removals.ts";
import { checkRecords } from "./rules.ts";
import { stepsOf } from "./steps.ts";
import { dropSetAside, reconcile, reshape } from "./structure.ts";
import { followEntities, followRenames } from "./system-tables.ts";
import { rescheduleApplicationTimers, rescheduleTimers } from "./timers.ts";
import { convertValues } from "./values.ts";
import { rebuildWordIndexes } from "./word-indexes.ts";

/** An application, before its database has been opened for it. */
export type ApplicationParts = Omit<Application, "accountStore" | "sealingKey" | "generation">;

export interface MigrationOptions {
  readonly dryRun?: boolean;
  /** A function decides by the losses as they are found, inside the transaction. */
  readonly allowLoss?: boolean | ((plan: Plan) => boolean);
  /** The specification may be one that the data has left. */
  readonly mayGoBack?: boolean;
}

export interface MigrationResult {
  /** `created` is for an empty database, and `current` for data that needed no step. `planned` ends a dry run. */
  readonly status: "created" | "current" | "migrated" | "planned" | "refused";
  readonly plan: Plan;
  /** Where the database as it was before has been kept. */
  readonly copy?: string;
}

/** Another instance may be migrating for longer than one wait for a lock lasts. */
const ATTEMPTS = 8;

/**
 * Brings a database to this specification, wholly or not at all. A plan is made by carrying it out, and a dry run or
 * a refusal rolls that back: so its counts are those of the real values, and there is no second path to disagree.
 */
export async function migrate(parts: ApplicationParts, options: MigrationOptions = {}): Promise<MigrationResult> {
  const { database, model } = parts;
  for (let attempt = 1; ; attempt++) {
    try {
      // Before any write, which would alter another program's file. If there is no `_meta` after, these are not ours.
      const names = await namesIn(database, database.dialect);
      const meta = await inspect(database, database.dialect);
      if (meta === undefined) requireRoom(schemaFor(parts), names);
      if (meta && isFor(meta, model) && meta.get("source") === storableSource(model)) {
        return { status: "current", plan: emptyPlan() };
      }
      // Before the transaction too, so that an instance that keeps restarting does not hold up the others' writes.
      if (meta && !options.mayGoBack) refuseFormer(meta, model);
      return await inSchemaTransaction(database, (transaction) => migrateOrSetUp(parts, transaction, options));
    } catch (error) {
      if (!(error instanceof DatabaseBusy)) throw error;
      if (attempt === ATTEMPTS) throw new DatabaseUnusable(error.message, { cause: error });
    }
  }
}

/** Runs work that changes tables, with the application to itself. It is stored unless it is only planned, or refused. */
export async function inSchemaTransaction(
  database: Database,
  work: (transaction: Transaction) => Promise<MigrationResult>,
): Promise<MigrationResult> {
  database.forgetStatements?.();
  try {
    return await database.transaction(async (transaction) => {
      if (database.dialect.name === "postgres") {
        await transaction.query("SET LOCAL statement_timeout = 0");
        // A table cannot be altered while checks on it are still deferred.
        await transaction.query("SET CONSTRAINTS ALL IMMEDIATE");
      }
      const outcome = await work(transaction);
      if (outcome.status === "planned" || outcome.status === "refused") throw new Rollback(outcome);
      return outcome;
    }, "everything");
  } catch (error) {
    if (error instanceof Rollback) return error.outcome;
    throw error;
  } finally {
    database.forgetStatements?.();
  }
}

/** Carries an outcome out of the transaction, which it rolls back by being thrown. */
class Rollback {
  readonly outcome: MigrationResult;

  constructor(outcome: MigrationResult) {
    this.outcome = outcome;
  }
}

async function migrateOrSetUp(
  parts: ApplicationParts,
  transaction: Transaction,
  options: MigrationOptions,
): Promise<MigrationResult> {
  const { database, model, clock } = parts;
  // Again, since another instance may have got here first.
  const meta = await inspect(transaction, database.dialect);
  if (meta === undefined) {
    const plan = await setUp(parts, transaction);
    if (plan.obstacles.length > 0) return { status: "refused", plan };
    return { status: options.dryRun ? "planned" : "created", plan };
  }
  if (isFor(meta, model)) {
    await writeMeta(transaction, { source: storableSource(model) });
    return { status: options.dryRun ? "planned" : "current", plan: emptyPlan() };
  }
  const outcome = await migrateWithin(parts, transaction, options);
  if (outcome.status !== "migrated") return outcome;
  // Nothing is committed yet, so this is the data as it was, and no write can come between the two.
  const time = new Date(clock.now()).toISOString().replace(/[-:]|\.\d+/g, "");
  return { ...outcome, copy: await database.keepCopy?.(`before-migration-${time}`) };
}

async function setUp(parts: ApplicationParts, transaction: Transaction): Promise<Plan> {
  const schema = schemaFor(parts);
  requireRoom(schema, await namesIn(transaction, parts.database.dialect));
  for (const statement of schema.creation()) await transaction.query(statement);
  const sealing_key = randomBytes(32).toString("base64");
  await writeMeta(transaction, {
    format: String(FORMAT_VERSION),
    sealing_key,
    overlaps: "none",
    generation: "0",
    former: "[]",
  });
  await record(transaction, parts.model);
  await addMissingTotals(contextOf(parts, transaction));
  if (parts.model.application.transitions.length === 0) return emptyPlan();
  const migration = await begin(parts, transaction);
  await rescheduleApplicationTimers(migration, new Map());
  await takeOnceRows(migration, transaction, new Map());
  await new KeptColumns(migration).fill({ entities: [] });
  return migration.plan;
}

/** Migrates a database that Ninefold has set up, inside `inSchemaTransaction`. */
export async function migrateWithin(
  parts: ApplicationParts,
  transaction: Transaction,
  options: MigrationOptions,
): Promise<MigrationResult> {
  const { dialect } = parts.database;
  const meta = await readMeta(transaction);
  if (!options.mayGoBack) refuseFormer(meta, parts.model);
  const format = Number(meta.get("format"));
  const upgraded = await upgradeFormat(transaction, dialect, format);
  const migration = await begin(parts, transaction);
  const { plan } = migration;
  if (upgraded) plan.steps.push(`Upgrade Ninefold's own tables from format ${format} to ${FORMAT_VERSION}.`);
  plan.steps.push(...stepsOf(migration.moves));
  // A snapshot does not see tables as they were before a rename, so this waits for any backup that is being taken.
  if (plan.steps.length > 0 && dialect.name === "postgres") await transaction.query("LOCK TABLE _meta");
  await carryOut(migration, transaction, schemaFor(parts), meta);
  await record(transaction, parts.model);
  await writeMeta(transaction, versionsAfterAdopting(meta, parts.model));

  const mayLose = typeof options.allowLoss === "function" ? options.allowLoss(plan) : options.allowLoss;
  if (plan.obstacles.length > 0 || (plan.losses.length > 0 && !mayLose)) return { status: "refused", plan };
  if (options.dryRun) return { status: "planned", plan };
  return { status: plan.steps.length > 0 ? "migrated" : "current", plan };
}

async function begin(parts: ApplicationParts, connection: Connection): Promise<Migration> {
  const { dialect } = parts.database;
  const shape = storedShape(await readMeta(connection));
  const inhabited = new Set<string>();
  for (const { name } of shape.entities) {
    if (!(await new ShapedTable(connection, dialect, name).isEmpty())) inhabited.add(name);
  }
  const moves = movesBetween(shape, parts.model, dialect, inhabited);
  return new Migration(contextOf(parts, connection), moves, schemaFor(parts));
}

function contextOf(parts: ApplicationParts, connection: Connection): Context {
  // No cursor is sealed here, and nothing is served.
  const app = { ...parts, accountStore, sealingKey: new Uint8Array(), generation: 0, ignoresKept: true };
  return { app, caller: APPLICATION, connection, now: parts.clock.now() };
}

async function carryOut(migration: Migration, transaction: Transaction, schema: Schema, before: Meta): Promise<void> {
  const [kept, order] = [new KeptColumns(migration), new OrderColumns(migration)];
  await dropOutdatedTotals(migration, storedShape(before));
  await reshape(migration, schema);
  await kept.add();
  await order.add();
  await countReinterpreted(migration, before);
  await convertValues(migration);
  // From here on expressions are evaluated, which needs the functions.
  await reconcile(migration, schema);
  await kept.dropUnwanted();
  await order.dropUnwanted();
  // In this order, since renames are looked up by the stored names of entities.
  await followRenames(migration);
  await followEntities(migration);
  await moveCounters(migration);
  await fillValues(migration);
  await countRemovals(migration);
  await noteNewFormulas(migration);
  await releaseFiles(migration);
  await dropSetAside(migration);
  await rebuildWordIndexes(migration);
  await rewriteHistory(migration);
  await order.fill();
  await migration.indexes.complete();
  await rescheduleTimers(migration);
  await rescheduleApplicationTimers(migration, before);
  await takeOnceRows(migration, transaction, before);
  await kept.fill(storedShape(before));
  await checkRecords(migration);
  await checkPromises(migration);
  await checkWaitingCalls(migration, before);
  if (migration.plan.obstacles.length === 0) await addMissingTotals(migration.context);
}

const schemaFor = ({ database, model }: ApplicationParts): Schema =>
  new Schema(database.dialect, model, [META_TABLE, ...SYSTEM_TABLES]);

export const isFor = (meta: Meta, model: Model): boolean =>
  meta.get("format") === String(FORMAT_VERSION) && meta.get("fingerprint") === fingerprintOf(model);

const record = (transaction: Connection, model: Model): Promise<void> =>
  writeMeta(transaction, {
    shape: JSON.stringify(shapeOf(model)),
    calls: JSON.stringify(outgoingCalls(model)),
    fingerprint: fingerprintOf(model),
    source: storableSource(model),
  });
