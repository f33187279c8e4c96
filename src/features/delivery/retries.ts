import type { Application } from "../../engine/context/application.ts";
import { type Attempt, autocommit } from "../../engine/context/ports.ts";
import { redactedExcerpt } from "../../engine/outbox/redaction.ts";
import { HOUR_MS } from "../../expr/zone.ts";
import { formatMessage } from "../../messages/format.ts";
import type { Message } from "../../messages/message.ts";
import { storedMessage } from "../../messages/stored.ts";
import type { OutgoingCall } from "../../model/call.ts";
import { applyOutcome, outcomeOfReply, withCallLock } from "./outcome.ts";
import { overallResult, pendingAddresses, withAttempt } from "./recipients.ts";
import { findCall, type StoredCall } from "./stored-calls.ts";

// What follows from an attempt: the call ends, is tried again, or is parked.

/** Enough to last through some hours of trouble. Own code that throws will mostly throw again. */
const USUAL_ATTEMPTS = { http: 15, email: 15, notify: 15, code: 3, document: 5 } as const;
const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = HOUR_MS;
const LONGEST_RETRY_AFTER_MS = 24 * LONGEST_WAIT_MS;

// An attempt whose lease has passed to another decides neither.
const POSTPONE = "UPDATE _calls SET due_at = $3, error = $4 WHERE id = $1 AND status = 'waiting' AND attempts = $2";
const PARK = "UPDATE _calls SET status = 'parked', error = $3 WHERE id = $1 AND status = 'waiting' AND attempts = $2";

export const mostAttempts = (call: OutgoingCall): number => call.attempts ?? USUAL_ATTEMPTS[call.kind];

/** Doubles with each attempt. The jitter keeps calls that failed together from coming back together. */
export const backOffMs = (attempts: number, random: number = Math.random()): number =>
  Math.round(Math.min(FIRST_WAIT_MS * 2 ** (attempts - 1), LONGEST_WAIT_MS) * (0.75 + random / 2));

/** Leaves a call without an outcome, for an Admin to find out. */
export async function parkCall(app: Application, id: number, attempts: number, reason: Message): Promise<void> {
  await autocommit(app.database).query(PARK, [id, attempts, storedMessage(reason)]);
}

/** `leased` is the call as it was when the attempt began. `stopping` says that the server has broken it off. */
export async function concludeAttempt(
  app: Application,
  call: OutgoingCall,
  leased: StoredCall,
  made: Attempt,
  stopping: boolean,
): Promise<void> {
  const { id, attempts } = leased;
  const isPlainSuccess = made.result === "answered" && !made.turnedAway?.length && leased.recipients.length === 0;
  const stored = isPlainSuccess ? leased : await recordAttempt(app, leased, made);
  if (stored === undefined) return;
  const attempt = stored.recipients.length > 0 ? overallResult(stored.recipients) : made;
  if (attempt.result === "answered") return succeed(app, call, stored, attempt);
  if (stored.attempts !== attempts || stored.forgotten) return;

  const { reason } = attempt;
  const facts = { call: call.name, id, attempts, reason: formatMessage(reason) };
  const mayRepeat = attempts < mostAttempts(call) || (stopping && stored.unconfirmed === 0);
  if (attempt.result === "interrupted" && mayRepeat) {
    const asked = Math.min(attempt.notBeforeMs ?? 0, LONGEST_RETRY_AFTER_MS);
    const wait = stopping ? 0 : Math.max(backOffMs(attempts), asked);
    await autocommit(app.database).query(POSTPONE, [id, attempts, app.clock.now() + wait, storedMessage(reason)]);
    app.log.warn(facts, "A call will be tried again");
  } else if (stored.unconfirmed > 0) {
    // Even after a plain refusal, which says nothing about an earlier attempt, or may be because of it.
    await parkCall(app, id, attempts, reason);
    app.log.warn(facts, "A call is parked, since its outcome is unknown");
  } else {
    const refusal = await applyOutcome(app, stored, { failure: reason });
    app.log.warn({ ...facts, code: refusal?.faults[0]?.code }, refusal ? "A call is parked" : "A call failed");
  }
}

async function succeed(app: Application, call: OutgoingCall, stored: StoredCall, attempt: Attempt): Promise<void> {
  const facts = { call: call.name, id: stored.id, attempts: stored.attempts };
  const outcome = outcomeOfReply(call, attempt.reply);
  if ("unreadable" in outcome) {
    await autocommit(app.database).query("UPDATE _calls SET reply = $2 WHERE id = $1 AND forgotten IS NULL", [
      stored.id,
      excerptOf(app, attempt),
    ]);
  }
  const refusal = await applyOutcome(app, stored, outcome);
  if (refusal) app.log.warn({ ...facts, code: refusal.faults[0]?.code }, "A call is parked");
  else app.log.info(facts, "A call was made");
}

/** Stores what the attempt has shown, and gives the call as it then is. */
function recordAttempt(app: Application, leased: StoredCall, made: Attempt): Promise<StoredCall | undefined> {
  const { id, content } = leased;
  const confirmed = [made, ...(made.turnedAway ?? [])].some((one) => one.result !== "answered" && one.unconfirmed)
    ? 0
    : 1;
  const tried = content.kind === "email" ? pendingAddresses(content.addresses, leased.recipients) : [];
  return withCallLock(app, id, async (transaction) => {
    const stored = await findCall(transaction, id);
    // Its content may have been erased during the attempt, and what came back would repeat it.
    const recipients = stored?.forgotten ? [] : withAttempt(stored?.recipients ?? [], tried, made);
    const reply = stored?.forgotten ? null : excerptOf(app, made);
    await transaction.query(
      "UPDATE _calls SET unconfirmed = unconfirmed - $2, reply = $3, recipients = $4 WHERE id = $1",
      [id, confirmed, reply, recipients.length > 0 ? JSON.stringify(recipients) : null],
    );
    return findCall(transaction, id);
  });
}

const excerptOf = (app: Application, { reply = "", credentials }: Attempt): string | null =>
  redactedExcerpt(app, reply, credentials) || null;
