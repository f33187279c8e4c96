import { type ChildProcess, spawn } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { vi } from "vitest";
import { cleanUpLater, freshDirectory } from "./databases.ts";
import { V8_FLAGS } from "./v8-flags.ts";

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

export interface Ended {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Setting {
  readonly env?: Record<string, string>;
  readonly stdin?: string;
  /** Another copy of the built command. */
  readonly command?: string;
}

/** The built `ninefold` in a child process, which is killed if it outlives the test. */
export class Child {
  stdout = "";
  stderr = "";
  readonly ended: Promise<Ended>;
  readonly #process: ChildProcess;

  constructor(args: readonly string[], { env, stdin, command = CLI }: Setting = {}) {
    const child = spawn(process.execPath, [...V8_FLAGS, command, ...args], { env: { ...process.env, ...env } });
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text: string) => {
        this[name] += text;
      });
    }
    // A command that fails early never reads its input.
    child.stdin.on("error", () => undefined).end(stdin);
    this.#process = child;
    this.ended = new Promise((resolve) => {
      child.once("close", (status) => resolve({ status, stdout: this.stdout, stderr: this.stderr }));
    });
    cleanUpLater(() => this.stop("SIGKILL"));
  }

  /** The first URL that it prints. */
  async url(): Promise<string> {
    await vi.waitUntil(() => this.stdout.includes("\n") || this.#process.exitCode !== null, { timeout: 45_000 });
    const url = /http:\/\/[\w.]+:\d+/.exec(this.stdout)?.[0];
    if (url === undefined) throw new Error(`ninefold printed no URL: ${this.stdout}${this.stderr}`);
    return url;
  }

  stop(signal: NodeJS.Signals = "SIGTERM"): Promise<Ended> {
    this.#process.kill(signal);
    return this.ended;
  }
}

export const ninefold = (args: readonly string[], setting?: Setting): Promise<Ended> => new Child(args, setting).ended;

/** Writes `app.md` into a directory of its own. */
export async function specificationFile(source: string): Promise<string> {
  const path = join(await freshDirectory(), "app.md");
  await writeFile(path, source);
  return path;
}
