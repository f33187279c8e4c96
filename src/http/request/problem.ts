import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { finished } from "node:stream/promises";
import type { FastifyReply, FastifyRequest } from "fastify";
import { type Application, readersLanguage } from "../../engine/context/application.ts";
import { asRefusal, type Fault, type Refused, refused } from "../../engine/context/refusal.ts";
import { reword } from "../../engine/write/error-messages.ts";
import { RateLimited } from "../../features/accounts/rate-limits.ts";
import { formatMessage } from "../../messages/format.ts";
import { msg } from "../../messages/message.ts";
import type { Language } from "../../model/language.ts";
import { LIMITS } from "../../model/limits.ts";
import type { FieldError, Problem } from "../../protocol/wire.ts";
import { badRequest } from "../../service/input.ts";
import { cameTooSlowly } from "./request-body.ts";

const PROBLEM_TYPE = "application/problem+json; charset=utf-8";
const DRAIN_MS = 2000;

const BUG: Fault = { code: "INTERNAL_ERROR", status: 500, message: msg("http.bug") };

/** A write may break a rule on every one of its records, and a message may quote a field. */
const MOST_FAULTS = 1_000;

/** With the first faults, as many as fit in an answer. */
function problemOf(faults: readonly Fault[], language: Language): Problem {
  const { status, code } = faults[0] ?? BUG;
  const errors: (FieldError & Pick<Fault, "request">)[] = [];
  let characters = 0;
  for (const { code, field = null, message, request } of faults) {
    const text = formatMessage(message, language);
    characters += text.length;
    if (errors.length > 0 && characters > LIMITS.pageCharacters) break;
    errors.push({ code, field, message: text, request });
  }
  const sentences = errors.map(({ request, message }) =>
    request === undefined ? message : `requests[${request}]: ${message}`,
  );
  return { status, code, title: STATUS_CODES[status] ?? "Refused", detail: [...new Set(sentences)].join(" "), errors };
}

/** Rewording may read the database, and the fault may be that the database is away. */
async function worded(app: Application, { faults }: Refused): Promise<Problem> {
  const shown = faults.slice(0, MOST_FAULTS);
  return problemOf(await reword(app, shown).catch(() => shown), readersLanguage(app));
}

/** Fastify's own refusals, in the catalogue's terms. */
function frameworkRefusal(error: unknown): Refused | undefined {
  if (!(error instanceof Error && "statusCode" in error && Number(error.statusCode) < 500)) return undefined;
  switch ("code" in error && error.code) {
    case "FST_ERR_CTP_INVALID_MEDIA_TYPE":
      return badRequest(msg("http.contentType"));
    case "FST_ERR_BAD_URL":
      return badRequest(msg("http.pathEncoding"));
    case "FST_ERR_MAX_PARAM_LENGTH":
      return refused("NOT_FOUND", msg("http.noPath"));
    default:
      return badRequest(msg("http.unreadable", { cause: error.message }));
  }
}

/** Of a bug, the caller learns nothing and the log everything. */
export async function problemFor(
  app: Application,
  { method, trace, language }: FastifyRequest,
  error: unknown,
): Promise<Problem> {
  const refusal = asRefusal(error) ?? frameworkRefusal(error);
  if (refusal === undefined) trace.error({ err: error, method, path: trace.path }, "A request failed");
  const asked = { ...app, language };
  const problem = refusal === undefined ? problemOf([BUG], readersLanguage(asked)) : await worded(asked, refusal);
  trace.code = problem.code;
  return problem;
}

/** Answers any failure as RFC 9457 has it. */
export async function sendProblem(app: Application, reply: FastifyReply, error: unknown): Promise<FastifyReply> {
  const problem = await problemFor(app, reply.request, error);

  // A download that failed before its first byte has already described itself.
  for (const header of ["content-length", "content-disposition", "etag", "location"]) reply.removeHeader(header);
  if (problem.status !== 416) reply.removeHeader("content-range");
  if (problem.status === 401) reply.header("www-authenticate", "Bearer");
  if (problem.code === "BUSY") reply.header("retry-after", 1);
  if (error instanceof RateLimited) reply.header("retry-after", error.retryAfterSeconds);
  if (!(await drained(reply.request.raw))) reply.header("connection", "close");
  return reply
    .code(problem.status)
    .type(PROBLEM_TYPE)
    .header("cache-control", "no-store")
    .send(JSON.stringify(problem));
}

/** Many clients read no answer until they have sent their whole body, and would see only a broken connection. */
async function drained(request: IncomingMessage): Promise<boolean> {
  if (!request.complete) {
    await finished(request.unpipe().resume(), { signal: AbortSignal.timeout(DRAIN_MS) }).catch(() => undefined);
  }
  return request.complete;
}

/** For bytes that Node could not read as HTTP, so that there is no request to reply to. */
export async function refuseConnection(app: Application, code: string, socket: Duplex): Promise<void> {
  if (code === "ECONNRESET" || socket.destroyed) return;
  const refusal =
    code === "HPE_HEADER_OVERFLOW"
      ? refused("TOO_LARGE", msg("http.headers"))
      : code === "ERR_HTTP_REQUEST_TIMEOUT"
        ? cameTooSlowly()
        : badRequest(msg("http.notHttp"));
  const problem = await worded(app, refusal);
  // Node reports every further piece of the same request as well.
  if (!socket.writable) return;
  const body = JSON.stringify(problem);
  const head = [
    `HTTP/1.1 ${problem.status} ${problem.title}`,
    `Content-Type: ${PROBLEM_TYPE}`,
    `Content-Length: ${Buffer.byteLength(body)}`,
    "Connection: close",
  ];
  socket.end(`${head.join("\r\n")}\r\n\r\n${body}`);
  setTimeout(() => socket.destroy(), DRAIN_MS).unref();
}
