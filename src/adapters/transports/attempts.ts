import type { FailedAttempt } from "../../engine/context/ports.ts";
import { msg } from "../../messages/message.ts";
import { codeOf } from "../errors.ts";

export const MOST_REPLY_BYTES = 1024 * 1024;

export const ranOutOfTime = (): FailedAttempt => ({
  result: "interrupted",
  reason: msg("transport.late"),
});

/** Only the error's code is kept, since its message may quote an address with a secret in it. */
export function networkFault(error: unknown, signal: AbortSignal): FailedAttempt {
  if (signal.aborted) return ranOutOfTime();
  const code = codeOf(error);
  if (code === "ERR_INVALID_CHAR") return { result: "failed", reason: msg("transport.header") };
  return {
    result: "interrupted",
    reason: code ? msg("transport.connection", { code }) : msg("transport.connectionUnknown"),
  };
}
