import { Stream } from "node:stream";
import type { FastifyReply, FastifyRequest } from "fastify";
import { refused } from "../engine/context/refusal.ts";
import { roleChangesSeen, whileCurrent } from "../engine/storage/current-model.ts";
import { findAccount } from "../features/accounts/account.ts";
import { callerKey } from "../features/quotas/shares.ts";
import { msg } from "../messages/message.ts";
import type { Site } from "../service/site.ts";
import type { Admission } from "./admission.ts";
import { readOnLatestSite } from "./latest-site.ts";
import { UnsentAnswers } from "./limits/unsent-answers.ts";
import { BodyMemory } from "./request/body-memory.ts";
import { withBody } from "./request/request-body.ts";
import { type Exchange, JSON_TYPE, type Route } from "./request/route.ts";
import { WriteGate } from "./write-gate.ts";

const MOST_ATTEMPTS = 5;

/** Takes a request to its route and the answer back, both within the caller's share of memory. */
export class Dispatcher {
  /** Writes pass it only under `--watch`. */
  readonly gate = new WriteGate();
  readonly #site: () => Site;
  readonly #admission: Admission;
  readonly #stallMs: number;
  readonly #bodies = new BodyMemory();
  readonly #unsent: UnsentAnswers;

  constructor(site: () => Site, admission: Admission, stallMs: number) {
    this.#site = site;
    this.#admission = admission;
    this.#stallMs = stallMs;
    this.#unsent = new UnsentAnswers(3 * stallMs);
  }

  async dispatch(route: Route, request: FastifyRequest, reply: FastifyReply): Promise<unknown> {
    reply.header("cache-control", "no-store");
    const isRead = route.method === "GET";
    const { catchUp } = this.#site();
    const { caller, body } = await (catchUp
      ? this.#answerWhileWatching(route, request, reply, catchUp)
      : this.#answer(route, request, reply, 1));
    if (body === undefined) return reply.sent ? undefined : reply.code(204).send();
    if (body instanceof Stream || body instanceof Uint8Array) return body;

    if (typeof body !== "string" && !reply.hasHeader("content-type")) reply.type(JSON_TYPE);
    const text = typeof body === "string" ? body : JSON.stringify(body);
    if (isRead) this.#unsent.requireRoomFor(caller, text.length);
    this.#unsent.hold(caller, reply.raw, text.length);
    return text;
  }

  /** For a request whose body turns out to ask for a read. It has been counted, and now meets all that a `GET` does. */
  async read(route: Route, request: FastifyRequest, reply: FastifyReply): Promise<string> {
    const { caller, body } = await this.#answer(route, request, reply, 2);
    const text = typeof body === "string" ? body : JSON.stringify(body);
    this.#unsent.requireRoomFor(caller, text.length);
    return text;
  }

  /** A request waits for the version that the data is for. */
  async #answerWhileWatching(
    route: Route,
    request: FastifyRequest,
    reply: FastifyReply,
    catchUp: () => Promise<void>,
  ): Promise<{ caller: string; body: unknown }> {
    if (route.method === "GET")
      return readOnLatestSite(this.#site, (_site, attempt) => this.#answer(route, request, reply, attempt));
    await catchUp();
    return this.gate.pass(() => this.#answer(route, request, reply, 1));
  }

  async #answer(
    route: Route,
    request: FastifyRequest,
    reply: FastifyReply,
    attempt: number,
  ): Promise<{ caller: string; body: unknown }> {
    const { app } = this.#site();
    const isRead = route.method === "GET";
    const seen = roleChangesSeen(app);
    const { exchange, caller, body } = await this.#admitted(route, request, reply, attempt > 1, async (exchange) => {
      const caller = callerKey(exchange.caller, exchange.client);
      const body = await (isRead ? route.answer(exchange) : this.#answerWithBody(route, exchange, caller));
      return { exchange, caller, body };
    });
    // Roles are read before the data, and the two together must be of one state. Streams see to that as they go.
    const mayBeOutdated = isRead && roleChangesSeen(app) !== seen && !reply.sent && !(body instanceof Stream);
    const admitted = mayBeOutdated ? exchange.signIn?.account : undefined;
    if (!admitted || (await findAccount(app, admitted.id))?.version === admitted.version) return { caller, body };
    if (attempt === MOST_ATTEMPTS) throw refused("BUSY", msg("account.changing"));
    return this.#answer(route, request, reply, attempt + 1);
  }

  #admitted<Result>(
    route: Route,
    request: FastifyRequest,
    reply: FastifyReply,
    again: boolean,
    answer: (exchange: Exchange) => Promise<Result>,
  ): Promise<Result> {
    const site = this.#site();
    const kind = route.method === "GET" ? "read" : route.transacts ? "transaction" : "write";
    return whileCurrent(site.app, kind, async () =>
      answer(await this.#admission.admit(site, route, request, reply, again)),
    );
  }

  #answerWithBody(route: Route, exchange: Exchange, caller: string): Promise<unknown> {
    const { request, reply } = exchange;
    const isUpload = !!route.multipart;
    // A body may take minutes to come, and a right that is taken away meanwhile must count.
    const staysAdmitted = isUpload || request.raw.complete;
    // Whatever a write has stored is answered, so it is refused now or not at all.
    if (!route.signsIn) this.#unsent.requireRoomFor(caller);
    return withBody(request, { share: this.#bodies.shareFor(caller), isUpload, stallMs: this.#stallMs }, () =>
      staysAdmitted ? route.answer(exchange) : this.#admitted(route, request, reply, true, route.answer),
    );
  }
}
