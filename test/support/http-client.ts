import { type IncomingHttpHeaders, type IncomingMessage, request } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, vi } from "vitest";
import type { ChangeHint, Problem } from "../../src/protocol/wire.ts";

export type Headers = Record<string, string>;

export interface Answer {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly bytes: Buffer;
  /** Parsed, if it is JSON. Tests look into it freely, and their expectations are its type check. */
  readonly body: ReturnType<typeof JSON.parse>;
  /** The status, and for a problem its code: `201`, `403 FORBIDDEN`. */
  readonly outcome: string;
}

/** Speaks through `node:http`, which unlike `fetch` sends any header as it is given. */
export class Client {
  constructor(
    readonly url: string,
    readonly headers: Headers = {},
  ) {}

  with(headers: Headers): Client {
    return new Client(this.url, { ...this.headers, ...headers });
  }

  /** The same caller, at another server. */
  at(url: string): Client {
    return new Client(url, this.headers);
  }

  withToken(token: string): Client {
    return this.with({ authorization: `Bearer ${token}` });
  }

  /** `line` is a method and a path. A string or buffer is sent as it is, and any other body as JSON. */
  async send(line: string, body?: unknown, headers: Headers = {}): Promise<Answer> {
    const response = await this.#start(line, body, headers);
    const bytes = await buffer(response);
    const { "content-type": type = "" } = response.headers;
    const status = response.statusCode ?? 0;
    const parsed = type.includes("json") && bytes.length > 0 ? JSON.parse(bytes.toString()) : undefined;
    if (status >= 400) expectProblem(status, type, parsed);
    const outcome = status >= 400 ? `${status} ${parsed.code}` : String(status);
    return { status, headers: response.headers, bytes, body: parsed, outcome };
  }

  /** The body of an answer that must be a success. */
  async ok(line: string, body?: unknown, headers?: Headers): Promise<Answer["body"]> {
    const answer = await this.send(line, body, headers);
    expect(answer.status, `${line}: ${answer.bytes}`).toBeLessThan(300);
    return answer.body;
  }

  async outcome(line: string, body?: unknown, headers?: Headers): Promise<string> {
    return (await this.send(line, body, headers)).outcome;
  }

  async upload(name: string, content: string | Uint8Array<ArrayBuffer>, type = "text/plain"): Promise<Answer> {
    const form = new FormData();
    form.append("file", new Blob([content], { type }), name);
    return this.sendForm(form);
  }

  async sendForm(form: FormData): Promise<Answer> {
    const encoded = new Response(form);
    const headers = { "content-type": encoded.headers.get("content-type") ?? "" };
    return this.send("POST /api/files", Buffer.from(await encoded.arrayBuffer()), headers);
  }

  async listen(): Promise<EventStream> {
    const response = await this.#start("GET /api/events", undefined, {});
    expect([response.statusCode, response.headers["content-type"]]).toEqual([200, "text/event-stream"]);
    return new EventStream(response);
  }

  #start(line: string, body: unknown, extra: Headers): Promise<IncomingMessage> {
    const [, method, path] = /^(\S+) (.*)$/s.exec(line) ?? [];
    const isRaw = body === undefined || typeof body === "string" || body instanceof Uint8Array;
    const payload = isRaw ? body : JSON.stringify(body);
    const described = payload === undefined ? {} : jsonHeaders(payload);
    const headers = { ...described, ...this.headers, ...extra };
    return new Promise((resolve, reject) => {
      request(this.url, { method, path, headers }, resolve).on("error", reject).end(payload);
    });
  }
}

const jsonHeaders = (payload: string | Uint8Array): Headers => ({
  "content-type": "application/json",
  "content-length": String(Buffer.byteLength(payload)),
});

/** Every failure in every test must be a whole problem document. */
function expectProblem(status: number, type: string, problem: Problem): void {
  expect(type).toContain("application/problem+json");
  expect(problem).toMatchObject({
    status,
    code: problem.errors[0]?.code,
    title: expect.stringMatching(/\w/),
    detail: expect.stringMatching(/\w/),
  });
  for (const error of problem.errors)
    expect(Object.keys(error)).toEqual(expect.arrayContaining(["code", "field", "message"]));
}

export class EventStream {
  readonly #response: IncomingMessage;
  #text = "";
  readonly ended: Promise<unknown>;

  constructor(response: IncomingMessage) {
    this.#response = response;
    this.ended = new Promise((resolve) => response.once("close", resolve));
    response.setEncoding("utf8").on("data", (text: string) => {
      this.#text += text;
    });
    // A server that goes away shows as `ended`.
    response.on("error", () => undefined);
  }

  /** So far: `claim 3` for a hint, and its name for any other event. */
  get events(): string[] {
    return [...this.#text.matchAll(/^(?:event: (.*)\n)?data: (.*)\n\n/gm)].map(([, name, data = ""]) => {
      const hint: ChangeHint = JSON.parse(data);
      return name ?? Object.values(hint).join(" ");
    });
  }

  /** Waits for the event, and gives all so far. */
  async until(event: string): Promise<string[]> {
    await vi.waitUntil(() => this.events.includes(event), { timeout: 30_000, interval: 10 });
    return this.events;
  }

  close(): void {
    this.#response.destroy();
  }
}

export const query = (parameters: Record<string, string | number | boolean>): string =>
  new URLSearchParams(
    Object.entries(parameters).map(([name, value]): [string, string] => [name, String(value)]),
  ).toString();

/** How often each outcome occurred. */
export function tally(answers: readonly Answer[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { outcome } of answers) counts[outcome] = (counts[outcome] ?? 0) + 1;
  return counts;
}
