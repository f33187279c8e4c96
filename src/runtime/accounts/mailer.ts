import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { Application } from "../application.ts";
import type { Courier, Mail } from "../ports.ts";
import { type Letter, mailOf } from "./letters.ts";

const ATTEMPT_MS = 20_000;
const WAITS_MS = [1000, 10_000, 60_000, 300_000];

/**
 * Sends mail about accounts. It holds links that open them, so unlike other mail it is never stored: it is tried a few
 * times from memory, and if it is lost, the person asks again.
 */
export class AccountMailer {
  readonly #app: Application;
  readonly #courier: Courier<Mail>;
  readonly #underWay = new Set<Promise<unknown>>();
  readonly #stopping = new AbortController();

  constructor(app: Application, courier: Courier<Mail>) {
    this.#app = app;
    this.#courier = courier;
  }

  /** `compose` runs after the answer has left, so whatever it finds out cannot show in how long that took. */
  sendLater(compose: () => Promise<Letter | undefined>): void {
    const sending = nextTurn()
      .then(compose)
      .then((letter) => letter && this.#deliver(letter))
      .catch((error: unknown) => this.#app.log.error({ err: error }, "Could not prepare a mail about an account"))
      .finally(() => this.#underWay.delete(sending));
    this.#underWay.add(sending);
  }

  /** Resolves when nothing is waiting to be sent. */
  async settled(): Promise<void> {
    await Promise.all(this.#underWay);
  }

  /** Lets first attempts finish, and makes no further ones. */
  stop(): Promise<void> {
    this.#stopping.abort();
    return this.settled();
  }

  async #deliver(letter: Letter): Promise<void> {
    const mail = mailOf(this.#app.model, letter);
    const send = () => this.#courier(mail, AbortSignal.timeout(ATTEMPT_MS));
    let attempt = await send();
    for (const waitMs of WAITS_MS) {
      if (attempt.result !== "interrupted" || !(await this.#wait(waitMs))) break;
      attempt = await send();
    }
    if (attempt.result === "answered") return;
    this.#app.log.warn({ kind: letter.kind, reason: attempt.reason }, "Could not send a mail about an account");
  }

  /** False if it was cut short. Each wait has a signal of its own, since Node warns of many listeners on one. */
  #wait(ms: number): Promise<boolean> {
    return sleep(ms, true, { signal: AbortSignal.any([this.#stopping.signal]) }).catch(() => false);
  }
}
