import type { Application } from "../application.ts";
import { type Connection, DatabaseBusy, type Transaction } from "../ports.ts";
import { fingerprintOf } from "./fingerprint.ts";

/**
 * Refuses a write under rules that the database has moved on from. The answer holds until the transaction ends,
 * since adopting a specification waits for all transactions.
 */
export async function requireCurrentModel(app: Application, transaction: Connection): Promise<void> {
  const [[current] = []] = await transaction.query("SELECT value FROM _meta WHERE name = 'fingerprint'");
  if (current === fingerprintOf(app.model)) return;
  throw new DatabaseBusy(
    "The database has since been opened with a different specification, so this server no longer writes to it. " +
      "Restart it with the current specification.",
  );
}

/** The check travels with the work's first statements. Its refusal wins over whatever the work comes to. */
export async function underCurrentModel<Result>(
  app: Application,
  transaction: Transaction,
  work: (transaction: Transaction) => Promise<Result>,
): Promise<Result> {
  const check = requireCurrentModel(app, transaction);
  check.catch(() => {}); // It is awaited below, perhaps only after it has failed.
  try {
    return await work(transaction);
  } finally {
    await check;
  }
}
