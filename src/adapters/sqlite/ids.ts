import type { Connection } from "../../runtime/ports.ts";
import { tableName } from "../../sql/names.ts";

/**
 * Counts in `sqlite_sequence`, where SQLite itself keeps the highest id ever inserted into an `AUTOINCREMENT` table.
 * It is an ordinary table, so a rollback gives the ids back.
 */
export async function nextId(transaction: Connection, entity: string): Promise<number> {
  const table = [tableName({ name: entity })];
  const advance = () =>
    transaction.query("UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = $1 RETURNING seq", table);
  const [advanced] = await advance();
  if (advanced !== undefined) return Number(advanced[0]);
  await transaction.query(
    "INSERT INTO sqlite_sequence SELECT $1, 0 WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = $1)",
    table,
  );
  return Number((await advance())[0]?.[0]);
}
