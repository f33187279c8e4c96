import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { Log } from "../engine/context/ports.ts";
import type { Model } from "../model/model.ts";
import type { PromiseCheck, PromiseVerdict } from "../service/site.ts";

/** Of what `check --json` prints. */
interface Report {
  readonly promises: readonly { line: number; result: PromiseVerdict["result"]; scenario?: string | null }[];
  readonly diagnostics: readonly { line: number; code: string; message: string; hint: string | null }[];
}

/** Runs `check` on a thread of its own, once and only when it is first asked for. The solver ends with the thread. */
export class ThreadedPromiseCheck implements PromiseCheck {
  readonly #model: Model;
  readonly #path: string;
  readonly #log: Log;
  #verdicts: readonly PromiseVerdict[] | undefined;
  #thread: Worker | undefined;

  constructor(model: Model, path: string, log: Log) {
    this.#model = model;
    this.#path = path;
    this.#log = log;
  }

  verdicts(): readonly PromiseVerdict[] | undefined {
    if (this.#model.promises.length + this.#model.invariants.length === 0) return [];
    this.#thread ??= this.#start();
    return this.#verdicts;
  }

  async stop(): Promise<void> {
    await this.#thread?.terminate();
  }

  #start(): Worker {
    const entry = createRequire(import.meta.url).resolve("#dist/promise-thread.js");
    const thread = new Worker(entry, { workerData: { source: this.#model.source, path: this.#path }, execArgv: [] });
    thread.on("message", (json: string) => {
      this.#verdicts = verdictsIn(JSON.parse(json) as Report);
      void thread.terminate();
    });
    thread.on("error", (error) => this.#log.error({ err: error }, "Could not check the promises"));
    thread.on("exit", () => {
      this.#verdicts ??= [];
    });
    return thread;
  }
}

const verdictsIn = ({ promises, diagnostics }: Report): PromiseVerdict[] =>
  promises.map(({ line, result, scenario }) => ({
    line,
    result,
    scenario: scenario ?? undefined,
    // A route round a promise is reported where the route is.
    reasons: diagnostics
      .filter(
        (one) => one.line === line || (one.code === "promise-bypassed" && one.message.includes(` line ${line} is`)),
      )
      // Beside a scenario, the hint only says where the command line has it.
      .flatMap(({ message, hint }) => (hint && !scenario ? [message, hint] : [message])),
  }));
