import type { SystemTable } from "../../sql/system-table.ts";
import type { Connection } from "../context/ports.ts";

/** What a database says about itself. Every format keeps this table, and `format` in it. */
export const META_TABLE: SystemTable = {
  name: "_meta",
  columns: { name: "text", value: "text" },
  primaryKey: ["name"],
};

export type MetaName =
  | "format"
  /** The Markdown that the database was last opened with. */
  | "source"
  /** Its `Shape`, as JSON. */
  | "shape"
  | "fingerprint"
  /** Counts the changes of fingerprint. An instance serves only the generation that it opened. */
  | "generation"
  /** Counts the writes that have changed someone's roles. */
  | "role_changes"
  /** JSON: marks of the specifications that the data has left. */
  | "former"
  /** JSON: pairs of a removed entity and the highest id that it gave. */
  | "retired_ids"
  /** JSON: the names of the `once` actions that it has met. */
  | "once"
  /** JSON: the names of the specification's outgoing calls. Format 1 does not say. */
  | "calls"
  /** When it first met a timer of the application. */
  | "timers_since"
  /** `none` if no stored records break a `no_overlap`. */
  | "overlaps"
  /** In base64. */
  | "sealing_key";

export type Meta = ReadonlyMap<string, string>;

export async function readMeta(connection: Connection): Promise<Meta> {
  const rows = await connection.query("SELECT name, value FROM _meta");
  return new Map(rows.map(([name, value]) => [String(name), String(value)]));
}

export async function writeMeta(connection: Connection, entries: Partial<Record<MetaName, string>>): Promise<void> {
  for (const entry of Object.entries(entries)) {
    await connection.query(
      "INSERT INTO _meta (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
      entry,
    );
  }
}
