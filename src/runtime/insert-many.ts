import type { Connection, SqlValue } from "./ports.ts";

/** Below both databases' limits. */
const PARAMETERS_PER_STATEMENT = 30_000;

/** Few enough that the drivers' caches of prepared statements are not flooded with one text for each number of rows. */
const ROWS_PER_STATEMENT = 64;

type Rows = readonly (readonly SqlValue[])[];

/** Adds rows to a table, whose name and columns are quoted where they need to be. */
export function insertMany(
  connection: Connection,
  table: string,
  columns: readonly string[],
  rows: Rows,
): Promise<void> {
  return inStatements(connection, rows, (tuples) => {
    const values = tuples.map((parameters) => `(${parameters.join(", ")})`);
    return `INSERT INTO ${table} (${columns.join(", ")}) VALUES ${values.join(", ")}`;
  });
}

/** Runs a statement for several rows at a time. `statementFor` is given the names of each row's parameters. */
export async function inStatements(
  connection: Connection,
  rows: Rows,
  statementFor: (tuples: readonly (readonly string[])[]) => string,
): Promise<void> {
  const width = rows[0]?.length ?? 1;
  const most = Math.min(ROWS_PER_STATEMENT, Math.floor(PARAMETERS_PER_STATEMENT / width));
  let statement = { count: 0, text: "" };
  for (let start = 0; start < rows.length; start += statement.count) {
    // A power of two, which again keeps the statements few.
    const count = 2 ** Math.floor(Math.log2(Math.min(most, rows.length - start)));
    const batch = rows.slice(start, start + count);
    if (count !== statement.count) {
      const tuples = batch.map((cells, row) => cells.map((_, cell) => `$${row * width + cell + 1}`));
      statement = { count, text: statementFor(tuples) };
    }
    const parameters: SqlValue[] = [];
    for (const cells of batch) parameters.push(...cells);
    await connection.query(statement.text, parameters);
  }
}
