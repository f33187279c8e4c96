import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { Attempt, OutgoingRequest, Transport } from "../../engine/context/ports.ts";
import { msg, verbatim } from "../../messages/message.ts";
import { MOST_REPLY_BYTES, networkFault } from "./attempts.ts";
import { type Opened, openRequest, send, TunnelRefused } from "./connection.ts";
import type { Proxies } from "./proxies.ts";

const URL_PARTS = /^(https?:\/\/[^/?#]+)([^#]*)/i;
const FAULT_BYTES = 8 * 1024;
const PASSING: ReadonlySet<number> = new Set([407, 408, 409, 425, 429]);
/** 302 and 303 point to the result of what was done. 409 may be about this very call, still running or done already. */
const INCONCLUSIVE: ReadonlySet<number> = new Set([302, 303, 409]);

/** `fetch` would resolve `%2E%2E` in a path, and so let a record's text choose another endpoint. */
export const httpTransportThrough =
  (proxies: Proxies): Transport<OutgoingRequest> =>
  async ({ method, url, headers, body }, signal) => {
    const [, origin = "", rest = ""] = URL_PARTS.exec(url.trim()) ?? [];
    if (!URL.canParse(origin)) return { result: "failed", reason: msg("transport.url") };
    const target = new URL(origin);
    const proxy = proxies(target);
    if (proxy && "unusable" in proxy) return { result: "interrupted", reason: verbatim(proxy.unusable) };
    const path = (rest.startsWith("/") ? rest : `/${rest}`).replace(/[^!-~]+/gu, encodeURIComponent);
    const length: Record<string, number> = body === undefined ? {} : { "content-length": Buffer.byteLength(body) };
    let opened: Opened | undefined;
    try {
      opened = await openRequest(target, proxy, { method, path, headers: { ...headers, ...length }, signal });
      const response = await send(opened.request, body);
      return await judge(response).finally(() => response.complete || response.destroy());
    } catch (error) {
      if (error instanceof TunnelRefused)
        return {
          result: "interrupted",
          reason: msg("transport.proxyAnswer", { status: statusText(error.status) }),
        };
      // Only without a connection is it certain that nothing arrived.
      return { ...networkFault(error, signal), unconfirmed: opened?.isConnected() ?? false };
    }
  };

export const httpTransport = httpTransportThrough(() => undefined);

const statusText = (status: number): string => `${status} ${STATUS_CODES[status] ?? ""}`.trim();

async function judge(response: IncomingMessage): Promise<Attempt> {
  const status = response.statusCode ?? 0;
  if (status >= 200 && status < 300) {
    const body = await readPast(response, MOST_REPLY_BYTES);
    return { result: "answered", reply: body.length > MOST_REPLY_BYTES ? undefined : new TextDecoder().decode(body) };
  }
  const answer = msg(status >= 300 && status < 400 ? "transport.redirect" : "transport.answer", {
    status: statusText(status),
  });
  const retryAfter = response.headers["retry-after"];
  // The status stands, whatever becomes of the body.
  const reply = (await readPast(response, FAULT_BYTES).catch(() => undefined))?.toString("utf8", 0, FAULT_BYTES);
  return {
    result: status >= 500 || PASSING.has(status) || retryAfter !== undefined ? "interrupted" : "failed",
    reason: answer,
    unconfirmed: status >= 500 || INCONCLUSIVE.has(status),
    status,
    notBeforeMs: retryAfterMs(retryAfter),
    reply,
  };
}

/** Stops as soon as it has more than `most` bytes. */
async function readPast(response: IncomingMessage, most: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > most) break;
  }
  return Buffer.concat(chunks);
}

/** `Retry-After` is a number of seconds or a date. */
function retryAfterMs(header: string | undefined): number | undefined {
  if (header === undefined) return undefined;
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return wait > 0 ? wait : undefined;
}
