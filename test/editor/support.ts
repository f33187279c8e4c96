import { request } from "node:http";
import { ALL_SECTIONS, headingOf } from "../../src/compiler/markdown/layouts.ts";
import { Child } from "../support/command-line.ts";

const sections = ALL_SECTIONS.slice(0, 9).map((kind) => `${headingOf(kind)}\n\nnot shown`);

/** It ends without a line ending. */
export const ALL_OPEN = ["# Specification: Blank", "Nothing is decided yet.", ...sections].join("\n\n");

export interface Sending {
  readonly body?: unknown;
  readonly headers?: Record<string, string | undefined>;
}

/** A browser's page on this machine. Unlike `fetch`, it can send any header. */
export class Visitor {
  readonly url: string;
  cookie: string | undefined;
  /** The address that its requests come from. */
  localAddress: string | undefined;

  constructor(url: string) {
    this.url = url;
  }

  send(line: string, { body, headers }: Sending = {}): Promise<{ status?: number; headers: object; text: string }> {
    const [method, path] = line.split(" ");
    const all = { origin: this.url, cookie: this.cookie, "content-type": "application/json", ...headers };
    const given = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
    return new Promise((resolve, reject) => {
      const options = { method, headers: given, agent: false, localAddress: this.localAddress };
      const sent = request(this.url + path, options, async (response) => {
        this.cookie = response.headers["set-cookie"]?.[0]?.split(";")[0] ?? this.cookie;
        const text = Buffer.concat(await response.toArray()).toString();
        resolve({ status: response.statusCode, headers: response.headers, text });
      });
      sent.on("error", reject).end(body === undefined || body instanceof Buffer ? body : JSON.stringify(body));
    });
  }

  async ok(line: string, body?: unknown) {
    const { status = 0, text } = await this.send(line, { body });
    if (status >= 300) throw new Error(`${line} gave ${status}: ${text}`);
    return JSON.parse(text || "null");
  }

  async save(text: string, consent?: string) {
    const { file } = await this.ok("GET /_/edit/api/state");
    return this.ok("POST /_/edit/api/save", { text, base: file.version, consent });
  }
}

export const ADA = { name: "Ada", email: "ada@example.com", password: "a long enough password" };

export async function run(path: string, ...flags: string[]): Promise<{ child: Child; url: string; setup: string }> {
  const child = new Child(["run", path, "--port", "0", "--json", ...flags]);
  await child.url();
  return { child, ...JSON.parse(child.stdout) };
}

/** Starts the command, and signs in as the first Admin. */
export async function runAsAdmin(path: string, ...flags: string[]): Promise<Visitor> {
  const { url, setup } = await run(path, ...flags);
  const admin = new Visitor(url);
  await admin.ok("POST /api/auth/setup", { ...ADA, token: setup.split("#")[1] });
  return admin;
}
