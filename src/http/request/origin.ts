import { isIPv4, isIPv6 } from "node:net";
import type { FastifyRequest } from "fastify";
import { refused } from "../../engine/context/refusal.ts";
import { msg } from "../../messages/message.ts";
import { declaresJson } from "./json-body.ts";

/**
 * Refuses a request that a page of another origin made a browser send. Where the headers do not say who sent it,
 * it passes only if another origin could not have sent it without asking first, which this server never allows.
 */
export function requireSameOrigin(request: FastifyRequest, publicUrl: URL | undefined): void {
  const { "sec-fetch-site": site, origin } = request.headers;
  if (site === undefined && origin === undefined) {
    if (request.method !== "POST" || declaresJson(request)) return;
    throw refused("FORBIDDEN", msg("http.noOrigin"));
  }
  const isOurs =
    site === undefined
      ? origin === publicUrl?.origin || origin?.replace(/^https?:\/\//, "") === request.host
      : site === "same-origin" || site === "none";
  if (!isOurs) throw refused("FORBIDDEN", msg("http.otherSite"));
}

/** A page that points its own name at this server has a matching `Host` too, so that counts only on loopback. */
export function requireNoOtherOrigin({ headers: { origin, host = "" } }: FastifyRequest, own: string): void {
  if (origin === undefined || origin === own || (origin === `http://${host}` && isLoopbackHost(host))) return;
  throw refused("FORBIDDEN", msg("http.otherSite"));
}

const isLoopbackHost = (host: string): boolean => isLoopback(host.replace(/:\d+$/, ""));

export function isLoopback(host: string): boolean {
  const name = host.toLowerCase();
  return ["localhost", "::1", "[::1]"].includes(name) || (isIPv4(name) && name.startsWith("127."));
}

const FORWARDING_HEADER = /^(?:forwarded|via|x-forwarded(?:-.*)?|x-original-.*|(?:.*-)?(?:real|client|connecting)-ip)$/;

/** Whether it comes straight from this machine: through no proxy that says so, and from no page of another origin. */
export function isLocalRequest({ headers, socket }: FastifyRequest): boolean {
  const { host = "", origin, "sec-fetch-site": site = "none" } = headers;
  return (
    isLoopback((socket.remoteAddress ?? "").replace(/^::ffff:/, "")) &&
    isLoopbackHost(host) &&
    !Object.keys(headers).some((name) => FORWARDING_HEADER.test(name)) &&
    (origin === undefined || origin === `http://${host}`) &&
    (site === "same-origin" || site === "none")
  );
}

/** A demo lets anyone in. A page elsewhere could reach it by pointing its own name at 127.0.0.1, but not hide that name. */
export function requireLoopbackHost(request: FastifyRequest, publicUrl: URL | undefined): void {
  const { host = "" } = request.headers;
  if (isLoopbackHost(host) || host === publicUrl?.host) return;
  throw refused("FORBIDDEN", msg("http.demoHost"));
}

/** An IPv6 subscriber has a whole /64 to choose from, so that is what counts as one client. */
export function clientOf(address: string): string {
  if (!address.includes(":")) return address;
  // Some proxies add the client's port, which changes with each connection.
  const plain = address.replace(/^(?:([\d.]+):\d+|\[(.*)\](?::\d+)?)$/, "$1$2").replace(/^::ffff:(?=\d+\.)/i, "");
  if (!isIPv6(plain)) return plain;
  const [head = [], tail = []] = plain.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return groups
    .slice(0, 4)
    .map((group) => Number.parseInt(group, 16).toString(16))
    .join(":");
}
