import { setTimeout as sleep } from "node:timers/promises";
import type { Requester } from "../../engine/context/ports.ts";
import { Refused, refused } from "../../engine/context/refusal.ts";
import { FairSemaphore } from "../../engine/scheduling/fair-share.ts";
import { yieldIfDue } from "../../engine/scheduling/time-slice.ts";
import { msg } from "../../messages/message.ts";
import { MEGABYTE } from "../request/body-memory.ts";
import { rawBody } from "../request/json-body.ts";
import type { Exchange, Route } from "../request/route.ts";

/** Parsing and checking a large body cannot be interrupted, so it has to be rare. */
const BYTES_PER_SECOND = 2 * MEGABYTE;
const LARGE_BYTES = 64 * 1024;
/** A short body can ask for a large write too. Below this it is most likely a person's edit, which never waits. */
const BULK_BYTES = 4 * 1024;
/** A large write holds up the other writers too, so one caller's get a quarter of the time. */
const REST_PER_WRITE_MS = 3;
/** Such a request may have done all the work that a limit allows, and repeating it at once helps nobody. */
const REST_AFTER_TOO_LARGE_MS = 1_000;
const LONGEST_REST_MS = 4_000;

/** Keeps one caller from filling the event loop, whether with many reads at once or with one large request after another. */
export class Pacing {
  readonly #reads = new FairSemaphore({
    permits: Number.POSITIVE_INFINITY,
    share: 8,
    maxWaiting: 5_000,
    busy: () => refused("BUSY", msg("http.underWay")),
  });
  /** By caller, when their next bulky body may be taken up. */
  readonly #readyAt = new Map<string, number>();

  paced(route: Route): Route {
    return { ...route, answer: (exchange) => this.#answer(route, exchange) };
  }

  #answer(route: Route, exchange: Exchange): Promise<unknown> {
    const { requester } = exchange.app;
    if (requester === undefined) return route.answer(exchange);
    if (route.method !== "GET") {
      return this.#answerWrite(route, exchange, requester);
    }
    return this.#reads.run(requester, async () => {
      await yieldIfDue();
      return route.answer(exchange);
    });
  }

  /** A large request stalls the others now and then while it runs, so the next waits for at least as long as it took. */
  async #answerWrite(route: Route, exchange: Exchange, requester: Requester): Promise<unknown> {
    const bytes = rawBody(exchange.request).length;
    const isLarge = bytes >= LARGE_BYTES;
    if (bytes >= BULK_BYTES) await this.#turnFor(requester, isLarge ? bytes : 0);
    const start = performance.now();
    let wasInVain = false;
    try {
      return await route.answer(exchange);
    } catch (error) {
      wasInVain = error instanceof Refused && error.faults.some(({ code }) => code === "TOO_LARGE");
      throw error;
    } finally {
      const restMs = Math.max(
        isLarge ? performance.now() - start : 0,
        wasInVain ? REST_AFTER_TOO_LARGE_MS : 0,
        REST_PER_WRITE_MS * (requester.largeWriteMs ?? 0),
      );
      if (restMs > 0) this.#addRest(requester.key, restMs);
    }
  }

  /** Rests add up, since an edit that turns out large, such as deleting a long list, has not waited for its turn. */
  #addRest(key: string, restMs: number): void {
    const now = performance.now();
    for (const [other, readyAt] of this.#readyAt) if (readyAt <= now) this.#readyAt.delete(other);
    const readyAt = this.#readyAt.get(key) ?? now;
    this.#readyAt.set(key, Math.max(readyAt, Math.min(readyAt + restMs, now + LONGEST_REST_MS)));
  }

  /** The first large body is taken up at once, and the next waits for it. Alone, a caller is never held back. */
  async #turnFor(requester: Requester, bytes: number): Promise<void> {
    const { key } = requester;
    const now = performance.now();
    const startAt = Math.max(now, this.#readyAt.get(key) ?? now);
    if (bytes > 0) this.#readyAt.set(key, startAt + (1000 * bytes) / BYTES_PER_SECOND);
    for (;;) {
      const { othersActiveUntil = 0 } = requester;
      if (othersActiveUntil <= performance.now()) return void this.#readyAt.delete(key);
      const waitMs = Math.min(startAt, othersActiveUntil) - performance.now();
      if (waitMs <= 0) return;
      const { signal } = requester;
      await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}
