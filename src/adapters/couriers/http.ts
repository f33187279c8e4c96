import { type IncomingMessage, request as plainRequest, STATUS_CODES } from "node:http";
import { request as secureRequest } from "node:https";
import type { Attempt, Courier, OutgoingRequest } from "../../runtime/ports.ts";
import { MOST_REPLY_BYTES, networkFault } from "./attempts.ts";

const URL_PARTS = /^(https?:\/\/[^/?#]+)([^#]*)/i;

/** `fetch` would resolve `%2E%2E` in a path, and so let a record's text choose another endpoint. */
export const httpCourier: Courier<OutgoingRequest> = async ({ method, url, headers, body }, signal) => {
  const [, origin = "", rest = ""] = URL_PARTS.exec(url.trim()) ?? [];
  if (!URL.canParse(origin))
    return { result: "failed", reason: "Its URL does not start with http:// or https:// and a host." };
  const path = (rest.startsWith("/") ? rest : `/${rest}`).replace(/[^!-~]+/gu, encodeURIComponent);
  const send = origin.toLowerCase().startsWith("https") ? secureRequest : plainRequest;
  const length = body === undefined ? {} : { "content-length": Buffer.byteLength(body) };
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      send(origin, { method, path, headers: { ...headers, ...length }, signal }, resolve)
        .on("error", reject)
        .end(body);
    });
    return await judge(response).finally(() => response.complete || response.destroy());
  } catch (error) {
    return networkFault(error, signal);
  }
};

async function judge(response: IncomingMessage): Promise<Attempt> {
  const status = response.statusCode ?? 0;
  if (status >= 200 && status < 300) return { result: "answered", reply: await boundedText(response) };
  const reason = `The answer was ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  if (status >= 300 && status < 400) return { result: "failed", reason: `${reason}, and redirects are not followed.` };
  if (status !== 408 && status !== 429 && status < 500) return { result: "failed", reason: `${reason}.` };
  return { result: "interrupted", reason: `${reason}.`, notBeforeMs: retryAfterMs(response.headers["retry-after"]) };
}

async function boundedText(response: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MOST_REPLY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** `Retry-After` is a number of seconds or a date. */
function retryAfterMs(header: string | undefined): number | undefined {
  if (header === undefined) return undefined;
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return wait > 0 ? wait : undefined;
}
