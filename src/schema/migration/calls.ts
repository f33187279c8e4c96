import type { Meta } from "../../engine/storage/meta.ts";
import { declaredCall } from "../../features/delivery/available-actions.ts";
import { fitsItsCall } from "../../features/delivery/outcome.ts";
import type { Model } from "../../model/model.ts";
import type { Migration } from "./migration.ts";
import { Tallies } from "./plan.ts";

const WAITING = "SELECT id, name, entity FROM _calls WHERE status = 'waiting' ORDER BY id";

export const outgoingCalls = ({ calls }: Model): string[] =>
  [...calls.values()].flatMap(({ kind, name }) => (kind === "inbound" ? [] : name));

/**
 * Waiting calls stay as they are. The plan tells of those that this specification cannot see through. One that would
 * have been made until now is a loss, since it may be a payment.
 */
export async function checkWaitingCalls({ connection, model, plan }: Migration, before: Meta): Promise<void> {
  const known: string[] = JSON.parse(before.get("calls") ?? "[]");
  const [stranded, orphaned] = [new Tallies(), new Tallies()];
  for (const [id, name, entity] of await connection.query(WAITING)) {
    const call = declaredCall(model, String(name));
    if (call === undefined) stranded.add(String(name), Number(id));
    else if (!fitsItsCall(call, typeof entity === "string" ? entity : null)) orphaned.add(call.name, Number(id));
  }
  for (const [name, tally] of stranded) {
    const message = `The call ${name} is gone, but some are still waiting`;
    tally.report(known.includes(name) ? plan.losses : plan.warnings, {
      noun: "call",
      message,
      hint: "They are made only under that name, so keep it until they are done.",
    });
  }
  for (const [name, tally] of orphaned) {
    const message = `The call ${name} is now for another entity, but some are still waiting`;
    tally.report(plan.warnings, { noun: "call", message, hint: "They are made, and then parked without effects." });
  }
}
