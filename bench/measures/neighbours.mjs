// What other callers cost: one with the slowest filter, and a thousand who listen for changes.
import { once } from "node:events";
import { connect } from "node:net";
import { ninefoldOnSqlite } from "../harness/ninefold.mjs";
import { call, withServers } from "../harness/processes.mjs";
import { atLeast, atMost, beginTable, inTurns, report } from "../harness/report.mjs";
import { settings } from "../harness/settings.mjs";
import { ticketsWorkload } from "../harness/workloads.mjs";
import { load } from "../harness/wrk.mjs";

const STREAMS = 1000;
const LIMIT_SECONDS = 10;

/** It holds for no ticket, which takes a look at each of a million million combinations to find out. */
const SLOWEST_FILTER =
  "exists(a in Ticket where exists(b in Ticket where exists(c in Ticket where " +
  "length(upper(a.body)) + length(lower(b.body)) + length(c.body) + id < 0)))";

const readP99 = async (server) => (await load(server, "read", Math.min(settings.seconds, LIMIT_SECONDS - 1))).p99Ms;

async function besideSlowFilter(server) {
  const began = performance.now();
  const path = `/api/records/ticket?where=${encodeURIComponent(SLOWEST_FILTER)}`;
  const [p99] = await Promise.all([readP99(server), call(server, server.tokens[0], "GET", path, undefined, 413)]);
  const seconds = (performance.now() - began) / 1000;
  if (Math.abs(seconds - LIMIT_SECONDS) > 1) throw new Error(`The filter was stopped after ${seconds} seconds`);
  return p99;
}

async function openStream({ url }, token) {
  const stream = connect(new URL(url).port, "127.0.0.1");
  stream.write(`GET /api/events HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer ${token}\r\n\r\n`);
  await once(stream, "data");
  return { socket: stream.resume(), opening: stream.bytesRead };
}

const createRate = async (server) => (await load(server, "create")).perSecond;

async function besideStreams(server) {
  const streams = [];
  for (let count = 0; count < STREAMS; count++) {
    streams.push(await openStream(server, server.tokens[count % server.tokens.length]));
  }
  const rate = await createRate(server);
  const deaf = streams.filter(({ socket, opening }) => socket.destroyed || socket.bytesRead < opening + 100);
  if (deaf.length > 0) throw new Error(`${deaf.length} streams were closed, or heard of no change`);
  await Promise.all(streams.map(({ socket }) => once(socket.destroy(), "close")));
  return rate;
}

export function neighbours() {
  return withServers([ninefoldOnSqlite(ticketsWorkload(100_000))], async ([server]) => {
    const withAndWithout = (...measures) => inTurns(...measures.map((measure) => () => measure(server)));
    beginTable("Beside other callers", "With", "Without");
    if (settings.wants("filter")) {
      report("Read-one p99, the slowest filter", "ms", await withAndWithout(besideSlowFilter, readP99), atMost(3));
    }
    if (settings.wants("streams")) {
      report("Creates, 1,000 event streams", "/s", await withAndWithout(besideStreams, createRate), atLeast(0.5));
    }
  });
}
