import type { Application } from "../../engine/context/application.ts";
import { APPLICATION } from "../../engine/context/caller.ts";
import type { Connection } from "../../engine/context/ports.ts";
import { type Refused, refused } from "../../engine/context/refusal.ts";
import { TOPICS } from "../../engine/context/topics.ts";
import { releaseAttachments } from "../../engine/outbox/attachments.ts";
import { callLock } from "../../engine/outbox/queue.ts";
import { transact } from "../../engine/write/transact.ts";
import type { Input, InputObject } from "../../expr/json.ts";
import { type Message, msg } from "../../messages/message.ts";
import type { PayloadField } from "../../model/call.ts";
import { availableActions, declaredCall, type Remedy } from "./available-actions.ts";
import { applyOutcome, endCall, readJson, storedOutcome, withCallLock } from "./outcome.ts";
import { reopened } from "./recipients.ts";
import { findCall, type StoredCall } from "./stored-calls.ts";

// What an Admin does about a call that has gone wrong.

const SEND_AGAIN = `
  UPDATE _calls SET status = 'waiting', attempts = $3, due_at = $4, recipients = $5, error = NULL
  WHERE id = $1 AND status = $2 AND error IS NOT NULL RETURNING id`;

/** A call with a stored outcome has it applied again, without being sent. Any other is sent now, under its key. */
export async function retryCall(app: Application, id: number): Promise<void> {
  const stored = await withCallLock(app, id, async (transaction) => {
    const call = await requireAvailable(app, transaction, id, "retry");
    if (call.outcome === null) await sendAgain(transaction, call, app.clock.now());
    return call;
  });
  if (stored.outcome === null) return app.database.announce(TOPICS.calls);
  const refusal = await applyOutcome(app, stored, storedOutcome(stored.outcome));
  if (refusal) throw refusal;
}

async function sendAgain(transaction: Connection, stored: StoredCall, now: number): Promise<void> {
  const { id, status } = stored;
  const [attempts, recipients] =
    status === "waiting" ? [stored.attempts, stored.recipients] : [0, reopened(stored.recipients)];
  const values = [id, status, attempts, now, recipients.length > 0 ? JSON.stringify(recipients) : null];
  if ((await transaction.query(SEND_AGAIN, values)).length === 0) throw changedMeanwhile();
}

/** Ends a parked call as the Admin has learnt from its receiver that it ended. `reply` stands in for the real one. */
export async function settleCall(
  app: Application,
  id: number,
  as: "succeeded" | "failed",
  reply: InputObject = {},
): Promise<void> {
  const stored = await requireAvailable(app, app.database, id, as);
  const declared = as === "succeeded" ? (declaredCall(app.model, stored.name)?.reply ?? []) : [];
  const known = declared.flatMap(({ name }) => [name, name.split(".")[0]]);
  const unknown = Object.keys(reply).find((name) => !known.includes(name));
  if (unknown !== undefined) throw refused("BAD_REQUEST", msg("call.replyPart"), unknown);
  const given: InputObject = Object.fromEntries(
    Object.entries(reply).map(([name, input]) => [
      name,
      fromText(
        declared.find((field) => field.name === name),
        input,
      ),
    ]),
  );
  const outcome = as === "succeeded" ? { reply: given } : { failure: msg("call.settledFailed") };
  if (!(await endCall(app, stored, outcome))) throw changedMeanwhile();
  app.log.info({ call: stored.name, id, as }, "A call was settled by hand");
}

/** A form and a command line give everything as text, and so a boolean or a list as JSON. */
function fromText(field: PayloadField | undefined, input: Input): Input {
  if (typeof input !== "string" || (field?.type.kind !== "boolean" && field?.type.kind !== "list")) return input;
  try {
    return readJson(input);
  } catch {
    return input;
  }
}

/** Takes a call off the list of those that need attention. Nothing is sent, and no effect runs. */
export async function dismissCall(app: Application, id: number): Promise<void> {
  await transact(app, APPLICATION, { locks: [callLock(id)] }, async ({ transaction, workspace, context }) => {
    const stored = await requireAvailable(app, transaction, id, "dismiss");
    await transaction.query("UPDATE _calls SET status = 'dismissed', due_at = $2 WHERE id = $1", [id, context.now]);
    await releaseAttachments(workspace, stored);
  });
  app.log.info({ id }, "A call was dismissed");
}

async function requireAvailable(app: Application, from: Connection, id: number, action: Remedy): Promise<StoredCall> {
  const stored = await findCall(from, id);
  if (stored === undefined) throw refused("NOT_FOUND", msg("call.notFound"));
  if (availableActions(app.model, stored).includes(action)) return stored;
  throw refused("WRONG_STATE", whyNot(app, stored, action));
}

function whyNot({ model }: Application, { name, status }: StoredCall, action: Remedy): Message {
  if (status === "dismissed") return msg("call.dismissed");
  if (action === "dismiss") return msg("call.cannotDismiss");
  if (declaredCall(model, name) === undefined) return msg("call.undeclared", { name });
  if (action !== "retry") return msg("call.cannotSettle");
  return status === "failed" ? msg("call.applied") : msg("call.nothingWrong");
}

const changedMeanwhile = (): Refused => refused("WRONG_STATE", msg("call.movedOn"));
