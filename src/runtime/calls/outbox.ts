import { setMaxListeners } from "node:events";
import type { OutgoingCall } from "../../model/call.ts";
import type { Application } from "../application.ts";
import { type BackgroundLoop, startLoop } from "../background-loop.ts";
import type { Attempt } from "../ports.ts";
import { asRefusal } from "../refusal.ts";
import { TOPICS } from "../topics.ts";
import { findCalls, type StoredCall } from "./log.ts";
import { applyOutcome, type Outcome, outcomeOfReply, parkCall } from "./outcome.ts";
import { type Outside, Sending } from "./sending.ts";

/** For each call of the specification, so that one slow receiver holds up only its own. */
const AT_ONCE = { http: 8, email: 4, notify: 8, code: 2 } as const;
/** Enough to last through some hours of trouble. Own code that throws will mostly throw again. */
const USUAL_ATTEMPTS = { http: 15, email: 15, notify: 15, code: 3 } as const;
const USUAL_TIMEOUT_MS = 15_000;
/** What a lease allows, beyond the time-out, for storing the outcome. */
const LEASE_MARGIN_MS = 15_000;
const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 60 * 60 * 1000;
const LONGEST_RETRY_AFTER_MS = 24 * LONGEST_WAIT_MS;
const GRACE_AT_STOP_MS = 5000;

// `due_at` is also the lease: while an instance is at work on a call, it says when another may take over.
const LEASE = `
  UPDATE _calls SET attempts = attempts + 1, due_at = $3, error = NULL WHERE id = $1 AND status = 'waiting' AND due_at <= $2
  RETURNING attempts`;
const POSTPONE = "UPDATE _calls SET due_at = $3, error = $4 WHERE id = $1 AND status = 'waiting' AND attempts = $2";
const SOONEST = "SELECT id, due_at FROM _calls WHERE status = 'waiting' AND name = $1 ORDER BY due_at, id LIMIT $2";

/** Doubles with each attempt. The jitter keeps calls that failed together from coming back together. */
export const backOffMs = (attempts: number, random: number = Math.random()): number =>
  Math.round(Math.min(FIRST_WAIT_MS * 2 ** (attempts - 1), LONGEST_WAIT_MS) * (0.75 + random / 2));

/** Makes the waiting calls, each at least once. Any number of instances may run one. */
export class Outbox {
  readonly #app: Application;
  readonly #outside: Outside;
  readonly #underWay = new Map<OutgoingCall, Set<Promise<void>>>();
  readonly #stopping = new AbortController();
  readonly #loop: BackgroundLoop | undefined;

  constructor(app: Application, outside: Outside) {
    this.#app = app;
    this.#outside = outside;
    setMaxListeners(0, this.#stopping.signal);
    for (const call of app.model.calls.values()) {
      if (call.kind === "notify" || (call.kind !== "inbound" && outside.couriers[call.kind]))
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
      for (const [id, dueAt] of free > 0 ? await database.query(SOONEST, [call.name, free]) : []) {
        const wait = Number(dueAt) - clock.now();
        sleep = Math.min(sleep, wait);
        if (wait > 0) break;
        const now = clock.now();
        const [[attempts] = []] = await database.query(LEASE, [
          Number(id),
          now,
          now + timeoutOf(call) + LEASE_MARGIN_MS,
        ]);
        if (attempts !== undefined) this.#start(call, running, Number(id), Number(attempts));
      }
    }
    return sleep;
  }

  #start(call: OutgoingCall, running: Set<Promise<void>>, id: number, attempts: number): void {
    const work = this.#make(call, id, attempts)
      .catch((error: unknown) => this.#giveUp(call, id, error))
      .finally(() => {
        running.delete(work);
        this.#loop?.wake();
      });
    running.add(work);
  }

  async #make(call: OutgoingCall, id: number, attempts: number): Promise<void> {
    const app = this.#app;
    const [stored] = await findCalls(app.database, "WHERE id = $1", [id]);
    if (stored === undefined) return;
    const attempt = await this.#attempt(call, stored);
    const facts = { call: call.name, id, attempts, reason: attempt.result === "answered" ? undefined : attempt.reason };
    const stopping = this.#stopping.signal.aborted;

    if (attempt.result === "interrupted" && (stopping || attempts < (call.attempts ?? USUAL_ATTEMPTS[call.kind]))) {
      const asked = Math.min(attempt.notBeforeMs ?? 0, LONGEST_RETRY_AFTER_MS);
      const wait = stopping ? 0 : Math.max(backOffMs(attempts), asked);
      await app.database.query(POSTPONE, [id, attempts, app.clock.now() + wait, attempt.reason]);
      app.log.warn(facts, "A call will be tried again");
      return;
    }
    const outcome: Outcome =
      attempt.result === "answered" ? outcomeOfReply(call, attempt.reply) : { failure: attempt.reason };
    const refusal = await applyOutcome(app, stored, outcome);
    if (refusal) app.log.warn({ ...facts, code: refusal.faults[0]?.code }, "A call is parked");
    else if (attempt.result === "answered") app.log.info(facts, "A call was made");
    else app.log.warn(facts, "A call failed");
  }

  async #attempt(call: OutgoingCall, stored: StoredCall): Promise<Attempt> {
    const limit = new AbortController();
    const abort = (): void => limit.abort();
    const timer = setTimeout(abort, timeoutOf(call));
    this.#stopping.signal.addEventListener("abort", abort);
    try {
      return await new Sending(this.#app, this.#outside, stored).attempt(call, limit.signal);
    } finally {
      clearTimeout(timer);
      this.#stopping.signal.removeEventListener("abort", abort);
    }
  }

  /** If the database is away, the lease runs out and the call is made again. A bug would only recur, so it parks it. */
  async #giveUp({ name }: OutgoingCall, id: number, error: unknown): Promise<void> {
    const { log } = this.#app;
    const refusal = asRefusal(error);
    if (refusal) return log.warn({ call: name, id, reason: refusal.message }, "A call's outcome could not be stored");
    log.error({ call: name, id, err: error }, "A call failed in Ninefold, so it is parked");
    await parkCall(this.#app, id, "Ninefold failed while making it. The log has the details.").catch(() => undefined);
  }
}

const timeoutOf = (call: OutgoingCall): number => call.timeoutMs ?? USUAL_TIMEOUT_MS;
