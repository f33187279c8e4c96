import { parse, stringify } from "lossless-json";
import type { Application } from "../../engine/context/application.ts";
import { FOR_ADMINS } from "../../engine/context/caller.ts";
import { type Connection, recordLock } from "../../engine/context/ports.ts";
import { Refused, refused } from "../../engine/context/refusal.ts";
import { releaseAttachments } from "../../engine/outbox/attachments.ts";
import { callLock, outgoingCall } from "../../engine/outbox/queue.ts";
import { runEffects } from "../../engine/write/effects.ts";
import { transact } from "../../engine/write/transact.ts";
import { type Input, NumberText } from "../../expr/json.ts";
import { THIS } from "../../expr/tree.ts";
import { type Message, msg } from "../../messages/message.ts";
import { messageFrom, storedMessage } from "../../messages/stored.ts";
import type { OutgoingCall } from "../../model/call.ts";
import { isSuperseded } from "../documents/keeping.ts";
import { storeNotifications } from "../notifications/notifications.ts";
import { hasOutcomeEffects } from "./available-actions.ts";
import { declaredParts, PathMisfit, payloadVariables } from "./payload.ts";
import type { StoredCall } from "./stored-calls.ts";

/**
 * `unreadable` is a success whose reply cannot be used. It is parked, because `On failure` would take a payment
 * that was made for one that was not.
 */
export type CallOutcome = { readonly reply: Input } | { readonly failure: Message } | { readonly unreadable: Message };

export const readJson = (text: string): Input => parse(text, null, (digits) => new NumberText(digits)) as Input;

const NUMBERS = [
  {
    test: (value: unknown) => value instanceof NumberText,
    stringify: (value: unknown) => (value as NumberText).digits,
  },
];

export function outcomeOfReply({ reply: declared }: OutgoingCall, text: string | undefined): CallOutcome {
  if (declared.length === 0) return { reply: null };
  if (text === undefined) return { unreadable: msg("call.replyTooLong") };
  try {
    return { reply: declaredParts(declared, text.trim() === "" ? null : readJson(text)) };
  } catch (error) {
    const isMisfit = error instanceof PathMisfit;
    return {
      unreadable: isMisfit ? msg("call.replyMisfit", { cause: error.reason }) : msg("call.replyNotJson"),
    };
  }
}

const outcomeJson = (outcome: CallOutcome): string | undefined =>
  stringify(
    "failure" in outcome ? { failure: storedMessage(outcome.failure) } : outcome,
    undefined,
    undefined,
    NUMBERS,
  );

export function storedOutcome(json: string): CallOutcome {
  const outcome = readJson(json) as { readonly reply: Input } | { readonly failure: string };
  return "failure" in outcome ? { failure: messageFrom(outcome.failure) } : outcome;
}

/** After a change of `For`, the effects would reach whichever record of the other entity has the same id. */
export const fitsItsCall = (call: OutgoingCall, askedFor: string | null): boolean =>
  (call.entity ?? askedFor) === askedFor || !hasOutcomeEffects(call);

/**
 * Ends a call and runs `On success` or `On failure`, once however often it is asked. If those effects are refused,
 * the call is parked with its outcome, and the refusal is returned.
 */
export async function applyOutcome(
  app: Application,
  stored: StoredCall,
  outcome: CallOutcome,
): Promise<Refused | undefined> {
  try {
    await endCall(app, stored, outcome);
    return undefined;
  } catch (error) {
    if (!isLasting(error)) throw error;
    // A document's file would be swept before long, so it is made anew instead.
    const isLost = "unreadable" in outcome || ("reply" in outcome && stored.content.kind === "document");
    const kept = isLost ? null : (outcomeJson(outcome) ?? null);
    const parked = { status: "parked", error: error.reason, outcome: kept, applied: false } as const;
    await withCallLock(app, stored.id, (transaction) => move(transaction, stored, outcome, parked));
    return error;
  }
}

/** Gives false if something else has become of the call meanwhile. If the effects are refused, nothing changes. */
export async function endCall(app: Application, stored: StoredCall, outcome: CallOutcome): Promise<boolean> {
  const { id, entity, recordId } = stored;
  if ("unreadable" in outcome) throw refused("INVALID_VALUE", outcome.unreadable);
  const call = outgoingCall(app.model, stored.name);
  if (!fitsItsCall(call, entity)) throw refused("WRONG_STATE", msg("call.otherEntity", { call: call.name }));
  const [reply, error] = "reply" in outcome ? [outcome.reply, null] : [null, outcome.failure];
  const variables = payloadVariables("reply", call.reply, reply, app.model.options.timeZone);
  if (recordId !== null) variables.set(THIS, recordId);
  const [status, effects] =
    error === null ? (["succeeded", call.onSuccess] as const) : (["failed", call.onFailure] as const);
  const locks = [callLock(id), ...(entity === null || recordId === null ? [] : [recordLock(entity, recordId, true)])];
  return transact(app, FOR_ADMINS, { locks }, async (tx, conclude) => {
    const ending = { status, error, outcome: null, applied: effects.length > 0 };
    if (!(await move(tx.transaction, stored, outcome, ending))) return false;
    // First, since the effects may forget what they say.
    if (error === null) await storeNotifications(tx, stored);
    const isLate =
      error === null && call.kind === "document" && (await isSuperseded(tx.transaction, app.model, call, stored));
    await runEffects(tx, isLate ? effects.slice(1) : effects, { variables, depth: 0 });
    await conclude();
    if (error === null) await releaseAttachments(tx.workspace, stored);
    return true;
  });
}

/** A refusal that trying again would only repeat. */
export const isLasting = (error: unknown): error is Refused =>
  error instanceof Refused && error.faults.every(({ code }) => code !== "BUSY");

/** A success holds whenever it becomes known. A failure holds only if no attempt has begun since `stored` was read. */
async function move(
  connection: Connection,
  stored: StoredCall,
  why: CallOutcome,
  { status, error, outcome, applied }: Pick<StoredCall, "status" | "error" | "outcome" | "applied">,
): Promise<boolean> {
  const unchanged = "failure" in why ? [stored.status, stored.unconfirmed] : [];
  const statement = `
    UPDATE _calls SET status = $2, error = $3, outcome = $4, applied = $5
    ${status === "succeeded" ? ", reply = NULL" : ""}
    WHERE id = $1 AND status IN ('waiting', 'parked')
    ${unchanged.length > 0 ? "AND status = $6 AND coalesce(unconfirmed, 0) = $7" : ""} RETURNING id`;
  const values = [stored.id, status, error && storedMessage(error), outcome, applied ? 1 : null, ...unchanged];
  return (await connection.query(statement, values)).length > 0;
}

export const withCallLock = <Result>(app: Application, id: number, work: (to: Connection) => Promise<Result>) =>
  app.database.transaction(work, [callLock(id)]);
