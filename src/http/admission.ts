import type { FastifyReply, FastifyRequest } from "fastify";
import { holding, SIGNED_OUT } from "../engine/context/caller.ts";
import { contextFor } from "../engine/context/context.ts";
import { findLink, linkValueIn } from "../engine/context/links.ts";
import { onBehalfOf } from "../engine/context/on-behalf.ts";
import { refused } from "../engine/context/refusal.ts";
import { findSignIn, noteUse, type SignIn } from "../features/accounts/sign-in/sign-ins.ts";
import { digestOf } from "../features/accounts/tokens.ts";
import { callerKey } from "../features/quotas/shares.ts";
import { msg } from "../messages/message.ts";
import { LINK_HEADER } from "../protocol/links.ts";
import type { Site } from "../service/site.ts";
import { RequestLimit } from "./limits/request-limit.ts";
import { Activity } from "./request/activity.ts";
import { deviceOf } from "./request/device.ts";
import { preferLanguage } from "./request/language.ts";
import { clientOf, requireNoOtherOrigin, requireSameOrigin } from "./request/origin.ts";
import { parseQuery } from "./request/query-string.ts";
import { HttpRequester } from "./request/requester.ts";
import type { Exchange, Route } from "./request/route.ts";
import { SignInCookie } from "./request/sign-in-cookie.ts";

/** What every request to the API passes before its route sees it. */
export class Admission {
  readonly #publicUrl: URL | undefined;
  readonly #ownUrl: () => string;
  readonly #cookie: SignInCookie;
  readonly #activity = new Activity();
  readonly #limit = new RequestLimit();

  constructor(site: Site, publicUrl: URL | undefined, ownUrl: () => string) {
    this.#publicUrl = publicUrl;
    this.#ownUrl = ownUrl;
    this.#cookie = new SignInCookie(site.app, publicUrl);
  }

  /** By the cookie alone. */
  async signInOf({ app }: Site, request: FastifyRequest): Promise<SignIn | undefined> {
    const token = this.#cookie.read(request);
    return token === undefined ? undefined : findSignIn(app, digestOf(token));
  }

  /** A request that is admitted `again` is not counted twice. */
  async admit(
    site: Site,
    route: Route,
    request: FastifyRequest,
    reply: FastifyReply,
    again = false,
  ): Promise<Exchange> {
    request.trace.matched = route.path;
    const anonymous = route.signsIn || route.foreign;
    const bearer = anonymous ? undefined : bearerToken(request);
    const bearerOnly = anonymous || route.needsApiToken;
    const token = bearerOnly ? bearer : (bearer ?? this.#cookie.read(request));
    const ridesOnCookie = bearer === undefined && token !== undefined;
    if (route.signsIn || (ridesOnCookie && route.method !== "GET")) requireSameOrigin(request, this.#publicUrl);

    const signIn = token === undefined ? undefined : await findSignIn(site.app, digestOf(token));
    preferLanguage(site.app.model.languages, reply, signIn?.language.chosen);
    const presented = bearerOnly ? undefined : request.headers[LINK_HEADER.toLowerCase()];
    const linkValue = presented ? linkValueIn(site.app, String(presented)) : undefined;
    const link = linkValue === undefined ? undefined : await findLink(site.app, linkValue);
    const caller = holding(signIn?.caller ?? SIGNED_OUT, link);
    const origin = this.#publicUrl?.origin ?? this.#ownUrl();
    const client = clientOf(request.ip ?? "");
    const requester = new HttpRequester(callerKey(caller, client), reply.raw, this.#activity);
    const context = contextFor(onBehalfOf(site.app, requester, request.trace, origin, request.language), caller);
    request.trace.user = context.caller.user;
    if (!again) this.#limit.count(context, client, !!presented && linkValue === undefined);
    // A browser sends a stale cookie unasked, and public pages must still work. A stale token is a client's mistake.
    if (bearer !== undefined && signIn === undefined) throw refused("NOT_SIGNED_IN", msg("account.tokenInvalid"));
    if (route.needsApiToken) requireProgram(request, origin, signIn);
    if (!again) this.#activity.note(requester.key);
    if (signIn) noteUse(site.app, signIn);

    const parameters = parseQuery(route.foreign ? "" : request.url, route.parameters ?? []);
    const path = request.params as Exchange["path"];
    const { app, connection, now } = context;
    return {
      app,
      caller,
      connection,
      now,
      request,
      reply,
      site,
      signIn,
      client,
      device: anonymous ? deviceOf(request) : undefined,
      origin,
      path,
      parameters,
      cookie: this.#cookie,
    };
  }
}

function requireProgram(request: FastifyRequest, origin: string, signIn: SignIn | undefined): void {
  requireNoOtherOrigin(request, origin);
  if (signIn?.kind !== "token") throw refused(signIn ? "FORBIDDEN" : "NOT_SIGNED_IN", msg("http.needsApiToken"));
}

/** Other schemes are left to whichever proxy asked for them. */
export function bearerToken({ headers }: FastifyRequest): string | undefined {
  const header = headers.authorization ?? "";
  return /^bearer(\s|$)/i.test(header) ? header.slice("bearer".length).trim() : undefined;
}
