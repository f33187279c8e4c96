import type { IncomingMessage } from "node:http";
import type { FastifyRequest } from "fastify";
import { LIMITS } from "../model/limits.ts";
import { type Refused, refused } from "../runtime/refusal.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** Set while a route answers a request that may have a body. */
    share: Share | undefined;
  }
}

const MEGABYTE = 1024 * 1024;

/** Large bodies stop short of the whole, so that they cannot crowd out ordinary work. */
const MOST_HELD = { forLarge: 64 * MEGABYTE, forSmall: 96 * MEGABYTE };
const SMALL_BYTES = 64 * 1024;

/** An upload is stored as it arrives, so it holds about this much whatever its size. */
const UPLOAD_BYTES = MEGABYTE;

const tooLarge = (): Refused =>
  refused("TOO_LARGE", `A request's body may have ${LIMITS.requestBytes / MEGABYTE} MB at most.`);

/** Bounds what the bodies of all requests under way hold in memory together. */
export class BodyMemory {
  readonly #total = { bytes: 0 };

  /** Reads the body, unless it is an upload, and counts it until `answer` is done, even if the client has left. */
  async holding<Result>(request: FastifyRequest, isUpload: boolean, answer: () => Promise<Result>): Promise<Result> {
    const share = new Share(this.#total);
    const declared = Number(request.headers["content-length"]);
    request.share = share;
    try {
      if (isUpload) share.grow(Math.min(declared || UPLOAD_BYTES, UPLOAD_BYTES));
      else if (declared > LIMITS.requestBytes) throw tooLarge();
      else request.body = await receive(request.raw, share);
      return await answer();
    } finally {
      share.release();
      // A kept-alive connection may refer to its last request for a while.
      request.body = undefined;
    }
  }
}

/** One request's part of the whole. */
export class Share {
  readonly #total: { bytes: number };
  #bytes = 0;

  constructor(total: { bytes: number }) {
    this.#total = total;
  }

  /** Throws `BUSY` if there is no room. */
  grow(bytes: number): void {
    const most = this.#bytes + bytes > SMALL_BYTES ? MOST_HELD.forLarge : MOST_HELD.forSmall;
    if (this.#total.bytes + bytes > most) {
      // At once, so that of several which fill the room together, some get through.
      this.release();
      throw refused("BUSY", "The server is receiving too much at once. Try again in a moment.");
    }
    this.#bytes += bytes;
    this.#total.bytes += bytes;
  }

  release(): void {
    this.#total.bytes -= this.#bytes;
    this.#bytes = 0;
  }
}

/** Bytes count as they arrive, so that announcing a large body and sending none keeps nobody out. */
function receive(stream: IncomingMessage, share: Share): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const pieces: Buffer[] = [];
    let length = 0;
    const fail = (error: unknown): void => {
      stream.off("data", take).off("end", end);
      pieces.length = 0;
      reject(error);
    };
    const take = (piece: Buffer): void => {
      try {
        length += piece.length;
        if (length > LIMITS.requestBytes) throw tooLarge();
        share.grow(piece.length);
        pieces.push(piece);
      } catch (error) {
        fail(error);
      }
    };
    const end = (): void => resolve(Buffer.concat(pieces.splice(0), length));
    const brokeOff = (): void => fail(refused("BAD_REQUEST", "The request broke off before its body's end."));
    if (stream.destroyed) brokeOff();
    else stream.on("data", take).on("end", end).on("error", brokeOff);
  });
}
