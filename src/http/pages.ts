import type { FastifyInstance, FastifyReply } from "fastify";
import { refused } from "../engine/context/refusal.ts";
import { assetsOf } from "../features/look/assets.ts";
import { msg } from "../messages/message.ts";
import { languageTagged } from "../model/language.ts";
import type { Model } from "../model/model.ts";
import { INERT_POLICY } from "./security-headers.ts";

/** An asset's name holds the hash of its content, so a browser's copy cannot go stale. */
const FOR_GOOD = "public, max-age=31536000, immutable";

/** Loaded by the first browser, so that it adds nothing to the server's start. */
const staticFiles = () => import("./static-files.ts");

/** Serves the built interface: its assets, and its one page at every other path. */
export function servePages(server: FastifyInstance, model: () => Model): void {
  server.get<{ Params: { "*": string } }>("/assets/*", async ({ params: { "*": name } }, reply) => {
    // A specification may have pages under /assets too.
    if (!name.includes(".")) return sendPage(reply, model());
    const own = assetsOf(model().look).files.get(name);
    if (own !== undefined) {
      const type = own.mediaType === "text/css" ? "text/css; charset=utf-8" : own.mediaType;
      return reply
        .type(type)
        .headers({ "cache-control": FOR_GOOD, "content-security-policy": INERT_POLICY })
        .send(own.bytes);
    }
    const { sendBuiltAsset, sendWords } = await staticFiles();
    if (sendWords(reply, model().languages, name, FOR_GOOD) || (await sendBuiltAsset(reply, name, FOR_GOOD)))
      return reply;
    throw refused("NOT_FOUND", msg("http.noAsset"));
  });
  // Programs ask there what a server offers, as an MCP client does about OAuth, and would take a page for the answer.
  server.get("/.well-known/*", (_request, reply) => reply.callNotFound());
  server.get("/*", (_request, reply) => sendPage(reply, model()));
}

/** The look is in the page's head, so the browser draws nothing without it. */
export async function sendPage(reply: FastifyReply, { look, languages }: Model): Promise<FastifyReply> {
  const built = await (await staticFiles()).builtPage(languageTagged(languages, reply.request.language));
  if (built === undefined) throw refused("NOT_FOUND", msg("http.notBuilt"));
  const { logo, styleSheets } = assetsOf(look).view;
  const links = styleSheets.map((href) => `<link rel="stylesheet" href="${href}" data-look>`).join("");
  const page = built
    .replace(/(?<=<link rel="icon" href=")[^"]*/, (usual) => logo ?? usual)
    .replace("</head>", (end) => links + end);
  return reply.type("text/html; charset=utf-8").header("cache-control", "no-cache").send(page);
}
