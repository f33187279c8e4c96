import { tableName } from "../../sql/names.ts";
import type { SqliteConnection } from "./connection.ts";

/**
 * Counts in `sqlite_sequence`, where SQLite itself keeps the highest id ever inserted into an `AUTOINCREMENT` table.
 * It is an ordinary table, so a rollback gives the ids back.
 */
export function nextId(connection: Pick<SqliteConnection, "run">, entity: string): number {
  const table = [tableName({ name: entity })];
  // Not `RETURNING`, which costs a temporary table.
  connection.run("UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = $1", table);
  const [advanced] = connection.run("SELECT seq FROM sqlite_sequence WHERE name = $1", table);
  if (advanced === undefined) connection.run("INSERT INTO sqlite_sequence VALUES ($1, 1)", table);
  return Number(advanced?.[0] ?? 1);
}
