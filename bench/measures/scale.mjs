// Ninefold against itself, with ten times the data.
import { ninefoldOnSqlite } from "../harness/ninefold.mjs";
import { call, withServers } from "../harness/processes.mjs";
import { atMost, beginTable, inTurns, report } from "../harness/report.mjs";
import { USERS } from "../harness/rows.mjs";
import { settings } from "../harness/settings.mjs";
import { bookingsWorkload, ticketsWorkload } from "../harness/workloads.mjs";
import { load } from "../harness/wrk.mjs";
import { OPERATIONS } from "./operations.mjs";

const SIZES = [1_000_000, 100_000];

const { list, read, create, update } = OPERATIONS;
const WITH_TICKETS = { list, read, deep: "A page nine tenths down", search: "Search for a rare word", create, update };
const WITH_BOOKINGS = { sort: "Sort by a stored computed field", book: "Create under `no_overlap`" };

/** Pages through nine tenths of each user's tickets. */
async function findDeepCursors(server) {
  server.cursors = [];
  for (const token of server.tokens) {
    let next = "";
    for (let left = (0.9 * server.rows) / USERS; left > 0; left -= 300) {
      ({ next } = await call(server, token, "GET", `/api/records/ticket?fields=id&limit=300&after=${next}`));
    }
    server.cursors.push(next);
  }
}

async function compare(workloadFor, operations) {
  const wanted = Object.entries(operations).filter(([operation]) => settings.wants(operation));
  if (wanted.length === 0) return;
  const starters = SIZES.map((rows) => ninefoldOnSqlite(workloadFor(rows)));
  await withServers(starters, async (servers) => {
    for (const [operation, name] of wanted) {
      if (operation === "deep") await Promise.all(servers.map(findDeepCursors));
      const timeOn = (server) => async () => 1e6 / (await load(server, operation)).perSecond;
      report(name, "µs", await inTurns(...servers.map(timeOn)), atMost(1.5));
    }
  });
}

export async function atScale() {
  beginTable("Time for each request", "1,000,000 rows", "100,000 rows");
  await compare(ticketsWorkload, WITH_TICKETS);
  await compare(bookingsWorkload, WITH_BOOKINGS);
}
