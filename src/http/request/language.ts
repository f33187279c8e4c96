import type { FastifyReply } from "fastify";
import type { Application } from "../../engine/context/application.ts";
import { type Languages, languageTagged } from "../../model/language.ts";
import { memoize } from "../../model/lookup.ts";
import { LruCache } from "../../model/lru-cache.ts";
import { SignInCookie } from "./sign-in-cookie.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** The tag of the offered language that it asks for. Once it is admitted, its account's choice has won. */
    language: string | undefined;
  }
}

/** No browser's header is nearly as long. */
const LONGEST_HEADER = 400;

/** These are the same for everyone, and `Vary` would keep them out of caches. */
const STATIC_FILE = /^\/assets\/[^?]*\./;

/** Holds the choice of someone who is not signed in. Unlike a header, it also goes with links and downloads. */
export const languageCookie = (app: Application, publicUrl: URL | undefined): SignInCookie =>
  new SignInCookie(app, publicUrl, "language");

/** Notes what the browser asks for: the choice that was made in it, or else `Accept-Language`. */
export function negotiateLanguage(languages: Languages, cookie: SignInCookie, reply: FastifyReply): void {
  const { request } = reply;
  if (languages.length === 1 || STATIC_FILE.test(request.url)) return;
  const header = (request.headers["accept-language"] ?? "").slice(0, LONGEST_HEADER);
  const accepted = acceptedBy(languages).get(header, () => ({ tag: bestMatch(languages, header) }));
  request.language = accepted.tag;
  reply.header("vary", "Accept-Language, Cookie");
  preferLanguage(languages, reply, cookie.read(request));
}

/** A choice counts only while its language is offered. */
export function preferLanguage(languages: Languages, reply: FastifyReply, chosen: string | undefined): void {
  if (languages.length === 1) return;
  const { request } = reply;
  if (languages.some(({ tag }) => tag === chosen)) request.language = chosen;
  reply.header("content-language", languageTagged(languages, request.language).tag);
}

const acceptedBy = memoize((_: Languages) => new LruCache<{ readonly tag: string | undefined }>(200));

/** For each range in turn: that very tag, then the same language in the same script, then in any. */
function bestMatch(languages: Languages, header: string): string | undefined {
  const offered = languages.map(({ tag }) => ({ tag, full: new Intl.Locale(tag).maximize() }));
  for (const range of rangesIn(header)) {
    const wanted = range.maximize();
    const related = offered.filter(({ full }) => full.language === wanted.language);
    const legible = related.filter(({ full }) => full.script === wanted.script);
    const match =
      related.find(({ tag }) => tag === range.baseName) ??
      legible.find(({ full }) => full.region === wanted.region) ??
      legible.find(({ tag }) => tag === wanted.language) ??
      legible[0] ??
      related[0];
    if (match) return match.tag;
  }
  return undefined;
}

/** The most wanted first, without `*`, those that are refused and whatever is no tag. */
function rangesIn(header: string): Intl.Locale[] {
  const weighted = header.split(",").flatMap((item) => {
    const [, tag, weight = "1"] =
      /^([a-z]{2,3}(?:-[a-z]{4})?(?:-[a-z]{2}|-\d{3})?)(?:-[a-z\d-]+)?(?:\s*;\s*q=([\d.]+))?$/i.exec(item.trim()) ?? [];
    return tag && Number(weight) > 0 ? { range: new Intl.Locale(tag), weight: Number(weight) } : [];
  });
  return weighted.sort((one, other) => other.weight - one.weight).map(({ range }) => range);
}
