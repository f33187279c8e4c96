import type { Input } from "../../expr/json.ts";
import { THIS } from "../../expr/tree.ts";
import type { Application } from "../application.ts";
import { APPLICATION } from "../caller.ts";
import type { Connection } from "../ports.ts";
import { Refused } from "../refusal.ts";
import { recordLock } from "../workspace/record-cache.ts";
import { runEffects } from "../write/effects.ts";
import { transact } from "../write/transaction.ts";
import type { StoredCall } from "./log.ts";
import { payloadVariables } from "./payload.ts";
import { type CallStatus, outgoingCall } from "./queue.ts";

export type Outcome = { readonly reply: Input } | { readonly failure: string };

/**
 * Ends a waiting call and runs `On success` or `On failure`, once however often it is asked. If those effects are
 * refused, the call is parked and the refusal is returned.
 */
export async function applyOutcome(
  app: Application,
  stored: StoredCall,
  outcome: Outcome,
): Promise<Refused | undefined> {
  const { id, entity, recordId } = stored;
  const call = outgoingCall(app.model, stored.name);
  const locks = [{ key: `call:${id}`, exclusive: true }];
  if (entity !== null && recordId !== null) locks.push(recordLock(entity, recordId, true));
  try {
    await transact(app, APPLICATION, { locks }, async (writing, conclude) => {
      const failed = "failure" in outcome;
      if (!(await end(writing.transaction, id, failed ? "failed" : "succeeded", failed ? outcome.failure : null)))
        return;
      const variables = payloadVariables(
        "reply",
        call.reply,
        failed ? null : outcome.reply,
        app.model.options.timeZone,
      );
      if (recordId !== null) variables.set(THIS, recordId);
      await runEffects(writing, failed ? call.onFailure : call.onSuccess, { variables, depth: 0 });
      await conclude();
    });
    return undefined;
  } catch (error) {
    if (!isLasting(error)) throw error;
    await app.database.transaction((transaction) => end(transaction, id, "parked", error.message), locks);
    return error;
  }
}

/** A refusal that trying again would only repeat. */
export const isLasting = (error: unknown): error is Refused =>
  error instanceof Refused && error.faults.every(({ code }) => code !== "BUSY");

async function end(connection: Connection, id: number, status: CallStatus, error: string | null): Promise<boolean> {
  const statement = "UPDATE _calls SET status = $2, error = $3 WHERE id = $1 AND status = 'waiting' RETURNING id";
  return (await connection.query(statement, [id, status, error])).length > 0;
}
