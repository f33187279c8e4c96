import { parse, stringify } from "lossless-json";
import { type Input, NumberText } from "../../expr/json.ts";
import { THIS } from "../../expr/tree.ts";
import type { OutgoingCall } from "../../model/call.ts";
import type { Application } from "../application.ts";
import { APPLICATION } from "../caller.ts";
import { type Connection, type Lock, recordLock } from "../ports.ts";
import { Refused, refused } from "../refusal.ts";
import { TOPICS } from "../topics.ts";
import { runEffects } from "../write/effects.ts";
import { transact } from "../write/transaction.ts";
import { releaseAttachments } from "./attachments.ts";
import { findCalls, type StoredCall } from "./log.ts";
import { storeNotifications } from "./notifications.ts";
import { payloadVariables, valueAt } from "./payload.ts";
import { type CallStatus, outgoingCall } from "./queue.ts";

/**
 * `unreadable` is a success whose reply cannot be used. It is parked, because `On failure` would take a payment
 * that was made for one that was not.
 */
export type Outcome = { readonly reply: Input } | { readonly failure: string } | { readonly unreadable: string };

const readJson = (text: string): Input => parse(text, null, (digits) => new NumberText(digits)) as Input;

const NUMBERS = [
  {
    test: (value: unknown) => value instanceof NumberText,
    stringify: (value: unknown) => (value as NumberText).digits,
  },
];

/** Only what `Reply` declares is kept, since the rest may echo a secret. */
export function outcomeOfReply({ reply: declared }: OutgoingCall, text: string | undefined): Outcome {
  if (declared.length === 0) return { reply: null };
  if (text === undefined) return { unreadable: "The call succeeded, but its reply is longer than 1 MB." };
  try {
    const payload = text.trim() === "" ? null : readJson(text);
    return { reply: Object.fromEntries(declared.map(({ name }) => [name, valueAt(payload, name) ?? null])) };
  } catch {
    return { unreadable: "The call succeeded, but its reply is not JSON." };
  }
}

/** After a change of `For`, the effects would reach whichever record of the other entity has the same id. */
export const fitsItsCall = (call: OutgoingCall, askedFor: string | null): boolean =>
  (call.entity ?? askedFor) === askedFor || call.onSuccess.length + call.onFailure.length === 0;

const callLock = (id: number): Lock => ({ key: `call:${id}`, exclusive: true });

/**
 * Ends a call and runs `On success` or `On failure`, once however often it is asked. If those effects are refused,
 * the call is parked with its outcome, and the refusal is returned.
 */
export async function applyOutcome(
  app: Application,
  stored: StoredCall,
  outcome: Outcome,
): Promise<Refused | undefined> {
  const { id, entity, recordId } = stored;
  const locks =
    entity === null || recordId === null ? [callLock(id)] : [callLock(id), recordLock(entity, recordId, true)];
  const from = stored.status === "parked" ? "parked" : "waiting";
  try {
    if ("unreadable" in outcome) throw refused("INVALID_VALUE", outcome.unreadable);
    const call = outgoingCall(app.model, stored.name);
    if (!fitsItsCall(call, entity)) {
      throw refused(
        "WRONG_STATE",
        `It has ended, but ${call.name} is now for another entity, so its effects cannot run.`,
      );
    }
    const failure = "failure" in outcome ? outcome.failure : null;
    const variables = payloadVariables(
      "reply",
      call.reply,
      "reply" in outcome ? outcome.reply : null,
      app.model.options.timeZone,
    );
    if (recordId !== null) variables.set(THIS, recordId);
    await transact(app, APPLICATION, { locks }, async (writing, conclude) => {
      if (!(await move(writing.transaction, id, from, failure === null ? "succeeded" : "failed", failure, null)))
        return;
      await runEffects(writing, failure === null ? call.onSuccess : call.onFailure, { variables, depth: 0 });
      await conclude();
      if (failure !== null) return;
      await storeNotifications(writing, stored);
      await releaseAttachments(writing.workspace, stored);
    });
    return undefined;
  } catch (error) {
    if (!isLasting(error)) throw error;
    const kept = "unreadable" in outcome ? null : (stringify(outcome, undefined, undefined, NUMBERS) ?? null);
    await app.database.transaction((transaction) => move(transaction, id, from, "parked", error.message, kept), locks);
    return error;
  }
}

export async function parkCall({ database }: Application, id: number, reason: string): Promise<void> {
  await database.transaction((transaction) => move(transaction, id, "waiting", "parked", reason, null), [callLock(id)]);
}

/**
 * A parked call has its outcome applied again, without being sent. One that failed, waits, or has no outcome to
 * apply is sent now, under the same key.
 */
export async function retryCall(app: Application, id: number): Promise<void> {
  const [stored] = await findCalls(app.database, "WHERE id = $1", [id]);
  if (stored === undefined) throw refused("NOT_FOUND", "There is no such call.");
  const kind = app.model.calls.get(stored.name)?.kind;
  if (kind === undefined || kind === "inbound")
    throw refused("WRONG_STATE", `The specification no longer makes ${stored.name}.`);
  if (stored.outcome !== null) {
    const refusal = await applyOutcome(app, stored, readJson(stored.outcome) as Outcome);
    if (refusal) throw refusal;
    return;
  }
  // A waiting call without an error has not been tried yet, or is being tried now.
  const again = `
    UPDATE _calls SET attempts = CASE WHEN status = 'waiting' THEN attempts ELSE 0 END, status = 'waiting', due_at = $2, error = NULL
    WHERE id = $1 AND error IS NOT NULL AND outcome IS NULL RETURNING id`;
  if ((await app.database.query(again, [id, app.clock.now()])).length === 0) {
    throw refused("WRONG_STATE", "Nothing has gone wrong with this call, so there is nothing to try again.");
  }
  app.database.announce(TOPICS.calls);
}

/** A refusal that trying again would only repeat. */
export const isLasting = (error: unknown): error is Refused =>
  error instanceof Refused && error.faults.every(({ code }) => code !== "BUSY");

async function move(
  connection: Connection,
  id: number,
  from: CallStatus,
  to: CallStatus,
  error: string | null,
  outcome: string | null,
): Promise<boolean> {
  const statement =
    "UPDATE _calls SET status = $3, error = $4, outcome = $5 WHERE id = $1 AND status = $2 RETURNING id";
  return (await connection.query(statement, [id, from, to, error, outcome])).length > 0;
}
