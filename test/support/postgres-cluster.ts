import pg from "pg";

export { Cluster, freePort } from "../../scripts/postgres-cluster.mjs";

/** Runs one statement past Ninefold, on a connection of its own. */
export async function plainSql<Row = Record<string, unknown>>(url: string, text: string): Promise<Row[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}
