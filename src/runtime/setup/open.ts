import { randomBytes } from "node:crypto";
import type { Model } from "../../model/model.ts";
import { Schema } from "../../sql/schema/schema.ts";
import type { Application } from "../application.ts";
import { type Connection, type Database, DatabaseBusy, DatabaseUnusable } from "../ports.ts";
import { SYSTEM_TABLES } from "../system-tables.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { type Findings, inspect } from "./inspection.ts";
import { FORMAT_VERSION, META_TABLE, type Meta, readMeta, writeMeta } from "./meta.ts";
import { shapeOf } from "./shape.ts";

/** Another instance may be building indexes for longer than one wait for a lock lasts. */
const ATTEMPTS = 8;

/**
 * Sets up an empty database, or adopts this specification in one whose data fits it.
 * Throws `DatabaseUnusable`, having changed nothing, in every other case.
 */
export async function openApplication(parts: Omit<Application, "sealingKey">): Promise<Application> {
  for (let attempt = 1; ; attempt++) {
    try {
      const meta = await prepare(parts.database, parts.model);
      return { ...parts, sealingKey: Buffer.from(meta.get("sealing_key") ?? "", "base64") };
    } catch (error) {
      if (!(error instanceof DatabaseBusy)) throw error;
      if (attempt === ATTEMPTS) throw new DatabaseUnusable(error.message);
    }
  }
}

async function prepare(database: Database, model: Model): Promise<Meta> {
  const schema = new Schema(database.dialect, model, [META_TABLE, ...SYSTEM_TABLES]);
  const { meta } = await inspect(database, database.dialect, model, schema);
  if (meta?.get("fingerprint") === fingerprintOf(model) && meta.get("source") === storableSource(model)) return meta;
  return database.transaction(async (transaction) => {
    if (database.dialect.name === "postgres") await transaction.query("SET LOCAL statement_timeout = 0");
    // Again, since another instance may have got here first.
    await adopt(transaction, model, schema, await inspect(transaction, database.dialect, model, schema));
    return readMeta(transaction);
  }, "everything");
}

async function adopt(transaction: Connection, model: Model, schema: Schema, { names, meta }: Findings): Promise<void> {
  const fingerprint = fingerprintOf(model);
  if (meta === undefined) {
    for (const statement of schema.creation()) await transaction.query(statement);
    await writeMeta(transaction, {
      format: String(FORMAT_VERSION),
      shape: JSON.stringify(shapeOf(model)),
      sealing_key: randomBytes(32).toString("base64"),
    });
  } else if (meta.get("fingerprint") !== fingerprint) {
    for (const statement of schema.reconciliation(names)) await transaction.query(statement);
  }
  await writeMeta(transaction, { fingerprint, source: storableSource(model) });
}

/** No database takes a NUL, and Markdown reads one as U+FFFD anyway. */
const storableSource = (model: Model): string => model.source.replaceAll("\0", "\uFFFD").toWellFormed();
