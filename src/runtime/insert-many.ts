import type { Connection, SqlValue } from "./ports.ts";

/** Well under either database's limit on parameters. */
const ROWS_PER_STATEMENT = 200;

/** Adds rows to one of Ninefold's own tables. */
export async function insertMany(
  connection: Connection,
  table: string,
  columns: readonly string[],
  rows: readonly (readonly SqlValue[])[],
): Promise<void> {
  for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
    const some = rows.slice(start, start + ROWS_PER_STATEMENT);
    const tuples = some.map((_, row) => `(${columns.map((_, column) => `$${row * columns.length + column + 1}`)})`);
    await connection.query(`INSERT INTO ${table} (${columns}) VALUES ${tuples}`, some.flat());
  }
}
