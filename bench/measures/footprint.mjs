// Start-up time and memory, against the hand-written server.
import { setTimeout as sleep } from "node:timers/promises";
import { baselineData, startBaseline } from "../harness/baseline.mjs";
import { ninefoldData, startNinefold } from "../harness/ninefold.mjs";
import { call, withServers } from "../harness/processes.mjs";
import { atMost, beginTable, inTurns, report } from "../harness/report.mjs";
import { ticketsWorkload } from "../harness/workloads.mjs";
import { load } from "../harness/wrk.mjs";

const ROWS = 100_000;
const SETTLE_MS = 1000;

const footprintOf = (start) =>
  withServers([start], async ([server]) => {
    await call(server, server.tokens[0], "GET", "/api/records/ticket/1");
    const startMs = performance.now() - server.began;
    await sleep(SETTLE_MS);
    const idle = server.megabytes();
    let loaded = 0;
    for (const operation of ["list", "read", "update"]) {
      await load(server, operation, 1);
      loaded = Math.max(loaded, server.megabytes());
    }
    return { startMs, idle, loaded };
  });

export async function footprint() {
  const workload = ticketsWorkload(ROWS);
  const [ours, theirs] = [await ninefoldData(workload), await baselineData(ROWS)];
  const pairs = await inTurns(
    () => footprintOf(() => startNinefold(workload, ours)),
    () => footprintOf(() => startBaseline(ROWS, theirs)),
  );
  const figures = (name) => pairs.map((pair) => pair.map((side) => side[name]));
  beginTable("Footprint", "Ninefold", "By hand");
  report("Start to first answer", "ms", figures("startMs"), atMost(2));
  report("Memory, idle", "MB", figures("idle"), atMost(2));
  report("Memory, under load", "MB", figures("loaded"), atMost(2));
}
