import { readFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { negotiate } from "@fastify/accept-negotiator";
import send from "@fastify/send";
import type { FastifyReply } from "fastify";
import { firstWords, type WordsAsset, wordsAsset } from "../features/words/words-file.ts";
import type { Language, Languages } from "../model/language.ts";
import { memoize } from "../model/lookup.ts";
import { FIRST_WORDS } from "../protocol/words.ts";
import { mediaTypeOf } from "./request/media-type.ts";

/** The build leaves compressed copies beside each asset that gains by it. */
const SUFFIXES = { br: ".br", gzip: ".gz" };

// An upgrade may leave a file's size and time as they were, so neither can tell a browser that its copy is current.
const OPTIONS = { etag: false, lastModified: false, cacheControl: false, acceptRanges: false, contentType: false };

const encodingFor = ({ request }: FastifyReply): keyof typeof SUFFIXES | null =>
  negotiate(request.headers["accept-encoding"] ?? "", ["br", "gzip"] as const satisfies string[]);

function builtInterface(): string | undefined {
  try {
    return dirname(createRequire(import.meta.url).resolve("#dist/ui/index.html"));
  } catch {
    return undefined;
  }
}

export async function builtPage(language: Language): Promise<string | undefined> {
  const built = builtInterface();
  if (built === undefined) return undefined;
  const words = firstWords(language);
  const json = JSON.stringify(words).replaceAll("<", "\\u003c");
  return (await readFile(`${built}/index.html`, "utf8"))
    .replace('lang="en"', () => `lang="${words.language}"`)
    .replace("</title>", (end) => `${end}<script type="application/json" id="${FIRST_WORDS}">${json}</script>`);
}

const compressedWords = memoize(({ json }: WordsAsset) => ({
  br: brotliCompressSync(json, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }),
  gzip: gzipSync(json),
}));

/** Sends the interface's words in one of these languages. Gives false if the name is not that of their file. */
export function sendWords(reply: FastifyReply, languages: Languages, name: string, caching: string): boolean {
  const language = languages.find(({ tag }) => name.startsWith(`words/${tag}/`));
  const asset = language && wordsAsset(language);
  if (asset?.path !== name) return false;
  const encoding = encodingFor(reply);
  if (encoding) reply.header("content-encoding", encoding);
  reply.type("application/json; charset=utf-8").headers({ "cache-control": caching, vary: "accept-encoding" });
  reply.send(encoding ? compressedWords(asset)[encoding] : asset.json);
  return true;
}

/** Sends a file of the built interface. Gives false if there is none of that name. */
export async function sendBuiltAsset(
  reply: FastifyReply,
  name: string,
  caching: string,
  built = builtInterface(),
): Promise<boolean> {
  const { raw } = reply.request;
  if (built === undefined) return false;
  // With no validators to compare, a conditional request is answered as a plain one.
  const request = { method: raw.method, headers: {} } as IncomingMessage;
  const open = (suffix = "") => send(request, encodeURI(name + suffix), { ...OPTIONS, root: `${built}/assets` });
  const encoding = encodingFor(reply);
  const compressed = encoding ? await open(SUFFIXES[encoding]) : undefined;
  const file = compressed?.type === "file" ? compressed : await open();
  if (file.type !== "file") return false;
  if (file === compressed) reply.header("content-encoding", encoding);
  reply.type(mediaTypeOf(name));
  reply.code(file.statusCode).headers({ ...file.headers, "cache-control": caching, vary: "accept-encoding" });
  reply.send(file.stream);
  return true;
}
