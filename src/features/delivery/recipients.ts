import type { Attempt, FailedAttempt, Mail, Transport, TurnedAway } from "../../engine/context/ports.ts";
import { type Message, msg } from "../../messages/message.ts";
import type { LoggedCall } from "../../protocol/logged-call.ts";

/** What has become of a mail for one of its addresses. */
export interface RecipientResult extends Omit<LoggedCall["recipients"][number], "error"> {
  readonly error: Message | null;
}

/** Those whom the next attempt is for. */
export function pendingAddresses(addresses: readonly string[], results: readonly RecipientResult[]): string[] {
  const done = new Set(results.flatMap(({ address, status }) => (status === "deferred" ? [] : address)));
  return addresses.filter((address) => !done.has(address));
}

/** The mails of one call, as one attempt. Where one of several fails, its recipients count as turned away. */
export async function sendAll(send: Transport<Mail>, mails: readonly Mail[], signal: AbortSignal): Promise<Attempt> {
  const turnedAway: TurnedAway[] = [];
  let reply: string | undefined;
  for (const mail of mails) {
    const attempt = await send(mail, signal);
    if (mails.length === 1) return attempt;
    reply ??= attempt.reply;
    // A later one for the same address wins, so a refusal of its own comes last.
    if (attempt.result !== "answered") turnedAway.push(...mail.to.map((address) => ({ ...attempt, address })));
    turnedAway.push(...(attempt.turnedAway ?? []));
  }
  return { result: "answered", reply, turnedAway };
}

/** Adds an attempt for the addresses `tried` to the earlier results. Whoever has the mail stays so. */
export function withAttempt(
  earlier: readonly RecipientResult[],
  tried: readonly string[],
  attempt: Attempt,
): RecipientResult[] {
  const results = new Map(earlier.map((result) => [result.address, result]));
  const turnedAway = new Map(attempt.turnedAway?.map((refusal) => [refusal.address, refusal]));
  for (const address of tried) {
    if (results.get(address)?.status === "sent") continue;
    const own = turnedAway.get(address) ?? attempt;
    const sent = own.result === "answered";
    results.set(address, { address, status: sent ? "sent" : statusAfter(own), error: sent ? null : own.reason });
  }
  return [...results.values()];
}

const statusAfter = ({ result, unconfirmed }: FailedAttempt): RecipientResult["status"] =>
  unconfirmed ? "unconfirmed" : result === "failed" ? "rejected" : "deferred";

/** A mail has succeeded only when everyone has it, and goes on while anyone is deferred. */
export function overallResult(results: readonly RecipientResult[]): Attempt {
  const missing = results.filter(({ status }) => status !== "sent");
  const deferred = missing.find(({ status }) => status === "deferred");
  const cause = (deferred ?? missing[0])?.error;
  if (!cause) return { result: "answered" };
  const reached = results.length - missing.length;
  const partly = msg("call.partlySent", { cause, reached, recipients: results.length });
  return {
    result: deferred ? "interrupted" : "failed",
    reason: reached > 0 ? partly : cause,
  };
}

/** For sending it again to all who are not known to have it. */
export const reopened = (results: readonly RecipientResult[]): RecipientResult[] =>
  results.map((result) => (result.status === "sent" ? result : { ...result, status: "deferred" }));
