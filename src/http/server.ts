import type { AddressInfo } from "node:net";
import multipart from "@fastify/multipart";
import fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import { fault, Refused, refused } from "../engine/context/refusal.ts";
import { msg } from "../messages/message.ts";
import { LIMITS } from "../model/limits.ts";
import type { Site } from "../service/site.ts";
import { Admission } from "./admission.ts";
import { apiRoutes } from "./api.ts";
import { Dispatcher } from "./dispatcher.ts";
import type { EditorHandler } from "./editor-gate.ts";
import { limitConnections } from "./limits/connection-limit.ts";
import { Pacing } from "./limits/pacing.ts";
import { mcpRoute } from "./mcp/route.ts";
import type { Metrics } from "./metrics.ts";
import { monitoringWith, serveMonitors } from "./monitoring.ts";
import { servePages } from "./pages.ts";
import { languageCookie, negotiateLanguage } from "./request/language.ts";
import { requireLoopbackHost } from "./request/origin.ts";
import { refuseConnection, sendProblem } from "./request/problem.ts";
import { pathOf } from "./request/query-string.ts";
import type { Route } from "./request/route.ts";
import { Trace, type Traced } from "./request/trace.ts";
import { EventStreams } from "./routes/event-streams.ts";
import { securityHeaders } from "./security-headers.ts";

export interface ServerOptions {
  readonly host: string;
  /** 0 takes any free one. */
  readonly port: number;
  /** Where people reach the server, if that is through a proxy. */
  readonly publicUrl?: URL;
  /** The addresses or ranges whose `X-Forwarded-For` is believed, separated by commas. */
  readonly trustProxy?: string;
  /** Opens `/metrics` to those who send it. */
  readonly metricsToken?: string;
  /** For how long a request's body may stall. */
  readonly stallMs?: number;
  /** Answers the author's requests under `/_/edit`. */
  readonly editor?: EditorHandler;
}

export interface Server {
  /** Where it listens, without a closing slash. */
  readonly url: string;
  /** Requests that have begun finish with the site that they began with. */
  replace(site: Site): void;
  /** Writes that have begun finish first, and those that come meanwhile wait for the site that `change` leaves. */
  betweenWrites(change: () => Promise<void>): Promise<void>;
  /** Takes no more requests, and resolves when those under way have been answered. */
  close(): Promise<void>;
}

const RECEIVE_MS = 10 * 60 * 1000;
const HEADERS_MS = 30_000;
const STALL_MS = 10_000;
/** Each holds buffers before it has said who it is. */
const MOST_CONNECTIONS = 10_000;
const CLOSE_MS = LIMITS.queryMs;

export async function startServer(initial: Site, options: ServerOptions): Promise<Server> {
  let site = initial;
  const monitoring = await monitoringWith(options.metricsToken);
  const server = createFastify(() => site, options, monitoring?.metrics);
  const streams = new EventStreams(site.app);
  const admission = new Admission(site, options.publicUrl, () => url);
  if (options.editor) (await import("./editor-gate.ts")).serveEditor(server, () => site, admission, options.editor);
  const dispatcher = new Dispatcher(() => site, admission, options.stallMs ?? STALL_MS);
  serveApi(server, dispatcher, apiRoutes(streams));
  servePages(server, () => site.app.model);
  serveMonitors(server, () => site, streams, monitoring);
  await server.listen({ host: options.host, port: options.port });
  const url = urlOf(options.host, server.server.address() as AddressInfo);
  return {
    url,
    replace(next) {
      site = next;
      streams.follow(next.app);
    },
    betweenWrites: (change) => dispatcher.gate.closeFor(change),
    close: () => closeGently(server, streams),
  };
}

function createFastify(site: () => Site, { publicUrl, trustProxy }: ServerOptions, metrics?: Metrics): FastifyInstance {
  const { common, page } = securityHeaders(publicUrl);
  const count = (traced: Traced): void => metrics?.count(traced);
  const choice = languageCookie(site().app, publicUrl);
  const begin = (reply: FastifyReply): void => {
    reply.request.trace = new Trace(site().app.log, reply, count);
    reply.headers(reply.request.url.startsWith("/api/") ? common : page);
    negotiateLanguage(site().app.model.languages, choice, reply);
  };
  const server = fastify({
    requestTimeout: RECEIVE_MS,
    http: { maxHeaderSize: LIMITS.headerBytes, headersTimeout: HEADERS_MS, connectionsCheckingInterval: STALL_MS },
    trustProxy: trustProxy ?? false,
    // Its 503 is not a problem document, and a request that has arrived may as well be answered.
    return503OnClosing: false,
    // `parseQuery` reads the query string, more strictly.
    routerOptions: { maxParamLength: 2000, querystringParser: () => ({}) },
    // Operations check their own input, so the build leaves Fastify's compilers out.
    schemaController: { compilersFactory: { buildValidator: noSchemas, buildSerializer: noSchemas } },
    frameworkErrors(error, _request, reply) {
      begin(reply);
      void sendProblem(site().app, reply, error);
    },
    clientErrorHandler: (error, socket) => void refuseConnection(site().app, error.code, socket),
  });
  limitConnections(server.server, MOST_CONNECTIONS);
  server.decorateRequest("trace");
  server.decorateRequest("share");
  server.decorateRequest("language");
  server.addHook("onRequest", (request, reply, done) => {
    begin(reply);
    if (site().people) requireLoopbackHost(request, publicUrl);
    done();
  });
  // `withBody` reads bodies once the caller is known, and routes parse them.
  server.removeAllContentTypeParsers();
  server.addContentTypeParser("*", (_request, _body, done) => done(null));
  server.setErrorHandler((error, _request, reply) => sendProblem(site().app, reply, error));
  server.setNotFoundHandler(noSuchRoute);
  return server;
}

function noSchemas(): never {
  throw new Error("Routes check their own input, and have no schemas");
}

function serveApi(server: FastifyInstance, dispatcher: Dispatcher, plainRoutes: readonly Route[]): void {
  const pacing = new Pacing();
  const routes = [
    ...plainRoutes,
    mcpRoute((read, { request, reply }) => dispatcher.read(pacing.paced(read), request, reply)),
  ];
  const add = (scope: FastifyInstance, route: Route): void => {
    const paced = pacing.paced(route);
    scope.route({
      method: route.method,
      url: route.path,
      handler: (request, reply) => dispatcher.dispatch(paced, request, reply),
    });
  };
  for (const route of routes) if (!route.multipart) add(server, route);
  server.register(async (scope) => {
    await scope.register(multipart);
    for (const route of routes) if (route.multipart) add(scope, route);
  });
  for (const path of ["/api", "/api/*"]) server.all(path, (request, reply) => refuseUnmatched(routes, request, reply));
}

/** Tells a wrong method from a wrong path. */
async function refuseUnmatched(routes: readonly Route[], request: FastifyRequest, reply: FastifyReply): Promise<never> {
  const given = pathOf(request.url).split("/");
  const fits = (parts: readonly string[]): boolean =>
    parts.length === given.length && parts.every((part, index) => part.startsWith(":") || part === given[index]);
  const methods = new Set<string>(routes.filter(({ path }) => fits(path.split("/"))).map(({ method }) => method));
  // The router also passes over a route if a part of the path is too long.
  if (methods.size === 0 || methods.has(request.method)) return noSuchRoute();
  const allowed = [...methods].join(", ");
  reply.header("allow", allowed);
  throw new Refused([
    { ...fault("BAD_REQUEST", msg("http.method", { allowed, method: request.method })), status: 405 },
  ]);
}

async function noSuchRoute(): Promise<never> {
  throw refused("NOT_FOUND", msg("http.noRoute"));
}

function urlOf(host: string, { port }: AddressInfo): string {
  if (host === "0.0.0.0" || host === "::") return `http://localhost:${port}`;
  return `http://${host.includes(":") ? `[${host}]` : host}:${port}`;
}

async function closeGently(server: FastifyInstance, streams: EventStreams): Promise<void> {
  // A kept-alive connection would otherwise stay open after its last answer.
  const idle = setInterval(() => server.server.closeIdleConnections(), 50);
  const overdue = setTimeout(() => server.server.closeAllConnections(), CLOSE_MS);
  try {
    await Promise.all([server.close(), streams.close()]);
  } finally {
    clearInterval(idle);
    clearTimeout(overdue);
  }
}
