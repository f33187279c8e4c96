// The four operations, against the hand-written server.
import pg from "pg";
import { Cluster } from "../../scripts/postgres-cluster.mjs";
import { baselineData, fillPostgresBaseline, startBaseline } from "../harness/baseline.mjs";
import { fillNinefold, ninefoldOnSqlite, startNinefold } from "../harness/ninefold.mjs";
import { withServers } from "../harness/processes.mjs";
import { atLeast, beginTable, inTurns, report } from "../harness/report.mjs";
import { settings } from "../harness/settings.mjs";
import { ticketsWorkload } from "../harness/workloads.mjs";
import { load } from "../harness/wrk.mjs";

const ROWS = 100_000;

/** Reads come first, while every ticket is still as it was dealt. */
export const OPERATIONS = { list: "List my newest 50", read: "Read one", create: "Create one", update: "Update one" };

async function compare(title, servers) {
  beginTable(title, "Ninefold", "By hand");
  for (const [operation, name] of Object.entries(OPERATIONS)) {
    if (!settings.wants(operation)) continue;
    const pairs = await inTurns(...servers.map((server) => async () => (await load(server, operation)).perSecond));
    report(name, "/s", pairs, atLeast(0.7));
  }
}

export function onSqlite() {
  const starters = [ninefoldOnSqlite(ticketsWorkload(ROWS)), async () => startBaseline(ROWS, await baselineData(ROWS))];
  return withServers(starters, (servers) => compare("On SQLite", servers));
}

/** As durable as a real server, unlike the tests' clusters. */
const DURABLE = { fsync: "on", full_page_writes: "on", shared_buffers: "512MB", max_wal_size: "8GB" };

async function administer(url, ...statements) {
  const client = new pg.Client(url);
  await client.connect();
  for (const statement of statements) await client.query(statement);
  await client.end();
}

export async function onPostgres() {
  const cluster = await Cluster.create({ settings: DURABLE });
  const workload = ticketsWorkload(ROWS);
  const filled = async (name, fill) => {
    const target = cluster.url(name);
    await administer(cluster.url(), `CREATE DATABASE ${name}`);
    const tokens = await fill(target);
    await administer(target, "VACUUM ANALYZE", "CHECKPOINT");
    return { target, tokens };
  };
  const starters = [
    async () => startNinefold(workload, await filled("ninefold", (url) => fillNinefold(workload, url))),
    async () => startBaseline(ROWS, await filled("baseline", (url) => fillPostgresBaseline(url, ROWS))),
  ];
  try {
    await withServers(starters, (servers) => compare("On PostgreSQL", servers));
  } finally {
    await cluster.remove();
  }
}
