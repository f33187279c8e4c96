import type { FastifyInstance } from "fastify";
import { refused } from "../engine/context/refusal.ts";
import { requireCurrentModel } from "../engine/storage/current-model.ts";
import { isSameSecret } from "../features/delivery/signatures.ts";
import { msg } from "../messages/message.ts";
import type { Site } from "../service/site.ts";
import { bearerToken } from "./admission.ts";
import { readOnLatestSite } from "./latest-site.ts";
import type { Metrics } from "./metrics.ts";
import { sendPage } from "./pages.ts";
import type { EventStreams } from "./routes/event-streams.ts";

export interface Monitoring {
  readonly metrics: Metrics;
  admits(token: string): boolean;
}

/** Without a token nothing is counted, and the library is not even loaded. */
export async function monitoringWith(token: string | undefined): Promise<Monitoring | undefined> {
  if (!token) return undefined;
  const { Metrics } = await import("./metrics.ts");

  return { metrics: new Metrics(), admits: (given) => isSameSecret(given, token) };
}

/** The routes for those who watch the server. They pass no sign-in and no limit. */
export function serveMonitors(
  server: FastifyInstance,
  site: () => Site,
  streams: EventStreams,
  monitoring: Monitoring | undefined,
): void {
  server.get("/healthz", async (_request, reply) => {
    await readOnLatestSite(site, ({ app }) => requireCurrentModel(app));
    reply.header("cache-control", "no-store");
    return { status: "ok" };
  });

  server.get("/metrics", async (request, reply) => {
    const { app } = site();
    const token = bearerToken(request);
    // A specification may have a screen here, and browsers send no bearer token.
    if (token === undefined && app.model.panels.some(({ route }) => route === "/metrics"))
      return sendPage(reply, app.model);
    if (monitoring === undefined) throw refused("NOT_FOUND", msg("http.noRoute"));
    if (!monitoring.admits(token ?? "")) throw refused("NOT_SIGNED_IN", msg("http.metricsToken"));
    const text = await monitoring.metrics.render(app, streams.size);
    reply.type(monitoring.metrics.contentType).header("cache-control", "no-store");
    return text;
  });
}
