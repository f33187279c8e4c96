import { setMaxListeners } from "node:events";
import type { Application } from "../../engine/context/application.ts";
import { type Attempt, autocommit } from "../../engine/context/ports.ts";
import { asRefusal } from "../../engine/context/refusal.ts";
import { TOPICS } from "../../engine/context/topics.ts";
import { type BackgroundLoop, startLoop } from "../../engine/outbox/background-loop.ts";
import { requireCurrentModel } from "../../engine/storage/current-model.ts";
import { HOUR_MS } from "../../expr/zone.ts";
import { type Message, msg } from "../../messages/message.ts";
import { storedMessage } from "../../messages/stored.ts";
import type { OutgoingCall } from "../../model/call.ts";
import { documentsOf } from "../../model/document-calls.ts";
import type { Model } from "../../model/model.ts";
import { AccessTokens } from "./access-tokens.ts";
import { concludeAttempt, mostAttempts, parkCall } from "./retries.ts";
import { CallSender, type DeliveryOptions } from "./sender.ts";
import { findCall, type StoredCall } from "./stored-calls.ts";

/** For each call of the specification, so that one slow receiver holds up only its own. */
const AT_ONCE = { http: 8, email: 4, notify: 8, code: 2, document: 2 } as const;
const USUAL_TIMEOUT_MS = 15_000;
const TIMEOUT_WITH_DOCUMENTS_MS = 60_000;
/** What a lease allows, beyond the time-out, for storing the outcome. */
const LEASE_MARGIN_MS = 15_000;
const GRACE_AT_STOP_MS = 5000;
/** Stripe and others forget an idempotency key after a day, and would then pay again. */
const KEY_KNOWN_MS = 23 * HOUR_MS;

// `due_at` is also the lease: while an instance is at work on a call, it says when another may take over.
// An attempt counts as unconfirmed before it is made, so one that a crash cuts off stays so.
const LEASE = `
  UPDATE _calls SET attempts = attempts + 1, unconfirmed = coalesce(unconfirmed, 0) + 1, due_at = $3, error = NULL
  WHERE id = $1 AND status = 'waiting' AND due_at <= $2 RETURNING attempts`;
const PARK_CUT_OFF = `
  UPDATE _calls SET status = 'parked', error = coalesce(error, $4)
  WHERE id = $1 AND status = 'waiting' AND due_at <= $2 AND attempts >= $3 AND unconfirmed > 0 RETURNING id`;
// An Admin's retry starts the count of attempts afresh, and so is made.
const PARK_TOO_LATE = `
  UPDATE _calls SET status = 'parked', error = $4
  WHERE id = $1 AND status = 'waiting' AND due_at <= $2 AND created_at < $3 AND attempts > 0 AND unconfirmed > 0
  RETURNING id`;
const SOONEST = `
  SELECT id, due_at, attempts FROM _calls WHERE status = 'waiting' AND name = $1 ORDER BY due_at, id LIMIT $2`;

/** Makes the waiting calls, each at least once. Any number of instances may run one. */
export class Outbox {
  readonly #app: Application;
  readonly #options: DeliveryOptions;
  readonly #tokens: AccessTokens;
  readonly #underWay = new Map<OutgoingCall, Set<Promise<void>>>();
  readonly #stopping = new AbortController();
  readonly #loop: BackgroundLoop | undefined;

  constructor(app: Application, options: DeliveryOptions) {
    this.#app = app;
    this.#options = options;
    this.#tokens = new AccessTokens(app);
    setMaxListeners(0, this.#stopping.signal);
    for (const call of app.model.calls.values()) {
      if (
        call.kind === "notify" ||
        call.kind === "document" ||
        (call.kind !== "inbound" && options.transports[call.kind])
      )
        this.#underWay.set(call, new Set());
    }
    if (this.#underWay.size > 0) this.#loop = startLoop(app, TOPICS.calls, () => this.#startDue());
  }

  /** Calls that do not finish soon are broken off, and left due for whichever instance runs next. */
  async stop(): Promise<void> {
    await this.#loop?.stop();
    const grace = setTimeout(() => this.#stopping.abort(), GRACE_AT_STOP_MS);
    await Promise.all([...this.#underWay.values()].flatMap((running) => [...running]));
    clearTimeout(grace);
  }

  /** Returns how long to sleep. */
  async #startDue(): Promise<number> {
    const { database, clock } = this.#app;
    let sleep = Infinity;
    for (const [call, running] of this.#underWay) {
      const free = AT_ONCE[call.kind] - running.size;
      for (const [id, dueAt, made] of free > 0 ? await database.query(SOONEST, [call.name, free]) : []) {
        const wait = Number(dueAt) - clock.now();
        sleep = Math.min(sleep, wait);
        if (wait > 0) break;
        const attempts = await this.#lease(call, Number(id), Number(made));
        if (attempts !== undefined) this.#start(call, running, Number(id), attempts);
      }
    }
    return sleep;
  }

  /** Gives the number of the attempt that is this instance's to make. A crash does not earn a call a further one. */
  async #lease(call: OutgoingCall, id: number, made: number): Promise<number | undefined> {
    const { database, clock, log } = this.#app;
    const [now, most] = [clock.now(), mostAttempts(call)];
    const parks = async (statement: string, limit: number, reason: Message): Promise<boolean> =>
      (await autocommit(database).query(statement, [id, now, limit, storedMessage(reason)])).length > 0;
    const reliesOnKey = made > 0 && (call.kind === "http" || call.kind === "code");
    if (
      (call.kind !== "notify" && made >= most && (await parks(PARK_CUT_OFF, most, msg("call.cutOff")))) ||
      (reliesOnKey && (await parks(PARK_TOO_LATE, now - KEY_KNOWN_MS, msg("call.tooLate"))))
    ) {
      log.warn({ call: call.name, id, attempts: made }, "A call is parked, since its outcome is unknown");
      return undefined;
    }
    const [row] = await autocommit(database).query(LEASE, [
      id,
      now,
      now + timeoutOf(this.#app.model, call) + LEASE_MARGIN_MS,
    ]);
    return row && Number(row[0]);
  }

  #start(call: OutgoingCall, running: Set<Promise<void>>, id: number, attempts: number): void {
    const work = this.#make(call, id, attempts)
      .catch((error: unknown) => this.#giveUp(call, id, attempts, error))
      .finally(() => {
        running.delete(work);
        this.#loop?.wake();
      });
    running.add(work);
  }

  async #make(call: OutgoingCall, id: number, attempts: number): Promise<void> {
    const stored = await findCall(this.#app.database, id);
    if (stored?.status !== "waiting") return;
    await requireCurrentModel(this.#app);
    const attempt = await this.#attempt(call, stored);
    await concludeAttempt(this.#app, call, { ...stored, attempts }, attempt, this.#stopping.signal.aborted);
  }

  async #attempt(call: OutgoingCall, stored: StoredCall): Promise<Attempt> {
    const limit = new AbortController();
    const abort = (): void => limit.abort();
    const timer = setTimeout(abort, timeoutOf(this.#app.model, call));
    this.#stopping.signal.addEventListener("abort", abort);
    try {
      return await new CallSender(this.#app, this.#options, this.#tokens, stored).attempt(call, limit.signal);
    } finally {
      clearTimeout(timer);
      this.#stopping.signal.removeEventListener("abort", abort);
    }
  }

  /** If the database is away, the lease runs out and the call is made again. A bug would only recur, so it parks it. */
  async #giveUp({ name }: OutgoingCall, id: number, attempts: number, error: unknown): Promise<void> {
    const { log } = this.#app;
    const refusal = asRefusal(error);
    if (refusal) return log.warn({ call: name, id, reason: refusal.message }, "A call's outcome could not be stored");
    log.error({ call: name, id, err: error }, "A call failed in Ninefold, so it is parked");
    await parkCall(this.#app, id, attempts, msg("call.bug")).catch(() => undefined);
  }
}

function timeoutOf(model: Model, call: OutgoingCall): number {
  const attaches = call.kind === "email" && call.attach.length + call.documents.length > 0;
  const mayPrint = call.kind === "document" || (attaches && documentsOf(model).length > 0);
  return call.timeoutMs ?? (mayPrint ? TIMEOUT_WITH_DOCUMENTS_MS : USUAL_TIMEOUT_MS);
}
