import { setTimeout as sleep } from "node:timers/promises";
import { type Connection, DatabaseBusy } from "../../runtime/ports.ts";

const ASKING_MS = 5_000;
const PAUSE_MS = 100;

/** Asks the server, for a few seconds, what became of a transaction whose `COMMIT` got no answer. */
export async function outcomeOf(
  server: Connection,
  transactionId: string,
): Promise<"committed" | "aborted" | "unknown"> {
  const giveUp = performance.now() + ASKING_MS;
  while (performance.now() < giveUp) {
    try {
      const [[status, neverRecovered] = []] = await server.query(
        "SELECT pg_xact_status($1::xid8), pg_last_wal_replay_lsn() IS NULL",
        [transactionId],
      );
      if (status === "aborted") return "aborted";
      // After a crash or a failover, the id of a transaction that was lost may have gone to another.
      if (status === "committed") return neverRecovered === true ? "committed" : "unknown";
    } catch (error) {
      if (!(error instanceof DatabaseBusy)) return "unknown";
    }
    await sleep(PAUSE_MS);
  }
  return "unknown";
}
