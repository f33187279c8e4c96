import { Readable } from "node:stream";
import type { FastifyRequest } from "fastify";
import { UNKNOWN_TYPE } from "../../features/files/media-type.ts";
import { msg } from "../../messages/message.ts";
import type { FileJson } from "../../protocol/wire.ts";
import { badRequest } from "../../service/input.ts";
import * as files from "../../service/operations/files.ts";
import { requestedRange } from "../request/byte-range.ts";
import { type Exchange, route } from "../request/route.ts";

/** `storeUpload` counts the file's bytes. Other parts are ignored, so little is kept of them. */
const FORM_LIMITS = { fileSize: Number.POSITIVE_INFINITY, parts: 20, fieldSize: 4096 };

/** Types that a browser would run or apply if a page referred to the download. */
const ACTIVE_TYPE = /html|[/+]xml$|xsl|script|css|wasm|^multipart\//;

export const uploadRoute = route("POST /api/files", files.upload, {
  multipart: true,
  supplies: { files: filesInForm },
  status: 201,
  respond(stored, { reply }) {
    reply.header("location", `/api/files/${stored.id}`);
    return stored;
  },
});

export const downloadRoute = route("GET /api/files/:id", files.download, {
  respond({ file, inline, content }, exchange) {
    const { reply } = exchange;
    // The bytes under an id never change.
    const etag = `"${file.id}"`;
    const range = requestedRange(exchange, file.size, etag);
    reply.headers({ ...fileHeaders(file, inline), etag, "accept-ranges": "bytes" });
    if (range !== undefined) {
      const { start, end } = range;
      reply
        .code(206)
        .headers({ "content-length": end - start, "content-range": `bytes ${start}-${end - 1}/${file.size}` });
    }
    return Readable.from(content(range), { objectMode: false });
  },
});

export const fileHeaders = ({ name, type, size }: Omit<FileJson, "id">, inline: boolean) => ({
  "content-type": ACTIVE_TYPE.test(type) ? UNKNOWN_TYPE : type,
  "content-length": size,
  "content-disposition": disposition(inline ? "inline" : "attachment", name),
  "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'; sandbox",
});

function filesInForm({ request }: Exchange): AsyncIterable<object> {
  if (!request.isMultipart()) throw badRequest(msg("upload.multipart"));
  return partsOf(request);
}

/** HTML has a form send these three escaped, and a percent sign as it is. So no other escape may be undone. */
const unescapedName = (name: string): string => name.replace(/%(?:22|0D|0A)/g, decodeURIComponent);

async function* partsOf(request: FastifyRequest): AsyncGenerator<object> {
  for await (const { filename, mimetype, file } of blamingSender(request.files({ limits: FORM_LIMITS }))) {
    yield { name: unescapedName(filename ?? ""), type: mimetype, bytes: blamingSender(file) };
  }
}

/** The parser's errors are plain ones, which would otherwise pass for bugs. */
async function* blamingSender<Item>(source: AsyncIterable<Item>): AsyncGenerator<Item> {
  try {
    yield* source;
  } catch (error) {
    throw badRequest(msg("upload.unreadable", { cause: error instanceof Error ? error.message : String(error) }));
  }
}

/** RFC 6266: a plain name for old clients, and the real one percent-encoded. */
export function disposition(type: "inline" | "attachment", name: string): string {
  const plain = name.replace(/[^\x20-\x7e]|["\\%;/]/gu, "_");
  const encoded = encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return `${type}; filename="${plain}"; filename*=UTF-8''${encoded}`;
}
