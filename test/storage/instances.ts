import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { cleanUpLater } from "../support/databases.ts";
import { Client } from "../support/http-client.ts";
import { V8_FLAGS } from "../support/v8-flags.ts";

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

export const ADMIN = { email: "ada@example.com", password: "correct horse battery" };

/** `ninefold run` as a process of its own. */
export class Instance {
  readonly #process: ChildProcess;
  readonly #closed: Promise<unknown>;
  /** Its standard error so far. */
  log = "";
  url = "";
  /** From the link that creates the first Admin. */
  setupToken: string | undefined;

  private constructor(args: readonly string[], environment: Record<string, string>, launcher: readonly string[]) {
    const node = [process.execPath, ...V8_FLAGS];
    const [program = "", ...words] = [...launcher, ...node, CLI, "run", ...args, "--port", "0", "--json"];
    this.#process = spawn(program, words, {
      env: { ...process.env, ...environment },
    });
    this.#closed = once(this.#process, "close");
    this.#process.stderr?.on("data", (text) => {
      this.log += text;
    });
    cleanUpLater(() => this.kill());
  }

  /** Rejects with the exit status and what it printed, if it ends instead of serving. A `launcher` must `exec` the words after it. */
  static async start(
    args: readonly string[],
    environment: Record<string, string> = {},
    launcher: readonly string[] = [],
  ): Promise<Instance> {
    const instance = new Instance(args, environment, launcher);
    for await (const line of createInterface(instance.#process.stdout as NodeJS.ReadableStream)) {
      const { url, setup } = JSON.parse(line);
      return Object.assign(instance, { url, setupToken: setup?.split("#")[1] });
    }
    await instance.#closed;
    throw new Error(`exit ${instance.#process.exitCode}: ${instance.log}`);
  }

  get pid(): number {
    return this.#process.pid as number;
  }

  async kill(): Promise<void> {
    this.#process.kill("SIGKILL");
    await this.#closed;
  }

  /** Gives the exit status. */
  async stop(): Promise<number | null> {
    this.#process.kill("SIGTERM");
    await this.#closed;
    return this.#process.exitCode;
  }

  /** Creates the first account, with these roles too, and signs it in. */
  async firstAdmin(roles: readonly string[] = []): Promise<Client> {
    const anyone = new Client(this.url);
    await anyone.ok("POST /api/auth/setup", { token: this.setupToken, name: "Ada", ...ADMIN });
    const { token, user } = await anyone.ok("POST /api/auth/sign-in", ADMIN);
    const admin = anyone.withToken(token);
    await admin.ok(`PATCH /api/records/user/${user.id}`, { roles: ["Admin", ...roles] });
    return admin;
  }
}
