import type { CallStatus } from "../../engine/outbox/queue.ts";
import type { Message } from "../../messages/message.ts";
import type { OutgoingCall } from "../../model/call.ts";
import type { Model } from "../../model/model.ts";
import type { LoggedCall } from "../../protocol/logged-call.ts";

/** What an Admin can do about a call. `succeeded` and `failed` settle it with that outcome. */
export type Remedy = LoggedCall["remedies"][number];

interface Facts {
  readonly name: string;
  readonly status: CallStatus;
  readonly error: Message | null;
  readonly outcome: string | null;
  readonly applied: boolean;
  readonly forgotten?: boolean;
}

/** Nothing if the specification has dropped it. */
export function declaredCall(model: Model, name: string): OutgoingCall | undefined {
  const call = model.calls.get(name);
  return call?.kind === "inbound" ? undefined : call;
}

export const hasOutcomeEffects = ({ onSuccess, onFailure }: OutgoingCall): boolean =>
  onSuccess.length + onFailure.length > 0;

export function availableActions(model: Model, facts: Facts): Remedy[] {
  const remedies = remediesFor(model, facts);
  // There is nothing left to send, though a stored outcome can be applied again.
  return facts.forgotten && facts.outcome === null ? remedies.filter((remedy) => remedy !== "retry") : remedies;
}

function remediesFor(model: Model, { name, status, error, outcome, applied }: Facts): Remedy[] {
  const call = declaredCall(model, name);
  // Making a document again can do no harm, and nobody can settle one without its file.
  if (call?.kind === "document" && (status === "parked" || (status === "failed" && !applied)))
    return ["retry", "dismiss"];
  switch (status) {
    case "waiting":
      if (call === undefined) return ["dismiss"];
      // Without an error it has not been tried yet, or is being tried now.
      return error === null ? [] : ["retry"];
    case "failed":
      // The record has moved on, perhaps to another call that has done the same work.
      return call === undefined || applied || hasOutcomeEffects(call) ? ["dismiss"] : ["retry", "dismiss"];
    case "parked":
      if (call === undefined) return ["dismiss"];
      if (outcome === null) return ["retry", "succeeded", "failed", "dismiss"];
      // A known outcome cannot be turned round, but a reply that does not fit can be corrected.
      return "reply" in JSON.parse(outcome) && call.reply.length > 0
        ? ["retry", "succeeded", "dismiss"]
        : ["retry", "dismiss"];
    case "succeeded":
    case "skipped":
    case "dismissed":
      return [];
  }
}
