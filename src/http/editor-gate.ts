import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { ADMIN } from "../model/permissions.ts";
import { EDITOR_PATH } from "../protocol/editor.ts";
import type { Site } from "../service/site.ts";
import type { Admission } from "./admission.ts";
import { readOnLatestSite } from "./latest-site.ts";
import { isLocalRequest } from "./request/origin.ts";
import { pathOf } from "./request/query-string.ts";

/** Says whether it has answered. */
export type EditorHandler = (request: FastifyRequest, reply: FastifyReply) => Promise<boolean>;

/** The editor has no routes. Whatever is not the author's goes on to the router, and so fares as any unknown path. */
export function serveEditor(
  server: FastifyInstance,
  site: () => Site,
  admission: Admission,
  edit: EditorHandler,
): void {
  async function isAuthor(request: FastifyRequest): Promise<boolean> {
    // Browsers name the origin of every write, so one that names none is not from the editor's page.
    if (!isLocalRequest(request) || (request.method !== "GET" && request.headers.origin === undefined)) return false;
    const signIn = await readOnLatestSite(site, (latest) => admission.signInOf(latest, request));
    return signIn?.kind === "device" && signIn.caller.roles.has(ADMIN);
  }

  server.addHook("onRequest", async (request, reply) => {
    const isForEditor = `${pathOf(request.url)}/`.startsWith(`${EDITOR_PATH}/`);
    return isForEditor && (await isAuthor(request)) && (await edit(request, reply)) ? reply : undefined;
  });
}
