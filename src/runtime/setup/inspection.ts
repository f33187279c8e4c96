import type { Model } from "../../model/model.ts";
import type { Dialect } from "../../sql/dialect.ts";
import { catalogOf } from "../../sql/schema/catalog.ts";
import type { Schema } from "../../sql/schema/schema.ts";
import { type Connection, DatabaseUnusable } from "../ports.ts";
import { differencesBetween } from "./differences.ts";
import { FORMAT_VERSION, META_TABLE, type Meta, readMeta } from "./meta.ts";
import { shapeOf } from "./shape.ts";

const MAX_LISTED = 20;

export interface Findings {
  /** Of the tables, indexes and so on. */
  readonly names: readonly string[];
  /** Absent where Ninefold has not set the database up yet. */
  readonly meta?: Meta;
}

/** Only reads. Throws `DatabaseUnusable` unless the specification can run here with all data left as it is. */
export async function inspect(
  connection: Connection,
  dialect: Dialect,
  model: Model,
  schema: Schema,
): Promise<Findings> {
  const names = (await connection.query(catalogOf(dialect).names)).map(([name]) => String(name));
  const meta = names.includes(META_TABLE.name) ? await ownMeta(connection, dialect) : undefined;
  if (meta === undefined) {
    requireRoom(schema, names);
  } else {
    requireKnownFormat(meta);
    requireSameShape(meta, model);
  }
  return { names, meta };
}

/** Nothing where a table of that name belongs to another program. */
async function ownMeta(connection: Connection, dialect: Dialect): Promise<Meta | undefined> {
  const columns = (await connection.query(catalogOf(dialect).columns, [META_TABLE.name])).flat();
  if (!Object.keys(META_TABLE.columns).every((column) => columns.includes(column))) return undefined;
  const meta = await readMeta(connection);
  return /^[1-9]\d*$/.test(meta.get("format") ?? "") ? meta : undefined;
}

function requireRoom(schema: Schema, names: readonly string[]): void {
  const clashes = schema.clashesWith(names);
  if (clashes.length === 0) return;
  throw new DatabaseUnusable(
    `The database holds tables that Ninefold did not make, under names that it needs: ${abridged(clashes).join(", ")}. ` +
      "Nothing was changed. Use an empty database.",
  );
}

function requireKnownFormat(meta: Meta): void {
  const format = Number(meta.get("format"));
  if (format <= FORMAT_VERSION) return;
  throw new DatabaseUnusable(
    `The database has format ${format}, from a newer Ninefold; this one reads format ${FORMAT_VERSION}. ` +
      "Nothing was changed. Upgrade Ninefold.",
  );
}

function requireSameShape(meta: Meta, model: Model): void {
  const stored = meta.get("shape");
  if (stored === undefined) throw new DatabaseUnusable("The database's `_meta` table is damaged. Nothing was changed.");
  const differences = differencesBetween(JSON.parse(stored), shapeOf(model));
  if (differences.length === 0) return;
  throw new DatabaseUnusable(
    [
      "The database was set up for a different specification. Since then:",
      ...abridged(differences).map((difference) => `  - ${difference}`),
      "Nothing was changed. Undo these changes, or start afresh with another --data directory or --database.",
    ].join("\n"),
  );
}

const abridged = (items: readonly string[]): readonly string[] =>
  items.length <= MAX_LISTED ? items : [...items.slice(0, MAX_LISTED), `and ${items.length - MAX_LISTED} more`];
