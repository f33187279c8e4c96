import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { Analysis } from "../../analysis/analyse.ts";
import type { Finding } from "../../analysis/reporting/finding.ts";
import type { Checker } from "../server.ts";

/** How long typing must pause before the solver is asked. */
const PAUSE_MS = 300;

interface Job {
  readonly source: string;
  readonly deliver: (findings: readonly Finding[], promises: Analysis["promises"]) => void;
  readonly pause: NodeJS.Timeout;
  isDue: boolean;
}

/** Runs the solver on a thread of its own, one document at a time. */
export class ThreadedChecker implements Checker {
  readonly #onFailure: (error: unknown) => void;
  /** The newest of each document. An older job's findings are dropped. */
  readonly #jobs = new Map<string, Job>();
  #running: { readonly uri: string; readonly job: Job } | undefined;
  #thread: Worker | undefined;

  constructor(onFailure: (error: unknown) => void) {
    this.#onFailure = onFailure;
  }

  check(uri: string, source: string, deliver: Job["deliver"]): void {
    this.forget(uri);
    const pause = setTimeout(() => {
      job.isDue = true;
      this.#startNext();
    }, PAUSE_MS);
    const job: Job = { source, deliver, pause, isDue: false };
    this.#jobs.set(uri, job);
  }

  forget(uri: string): void {
    clearTimeout(this.#jobs.get(uri)?.pause);
    this.#jobs.delete(uri);
  }

  async stop(): Promise<void> {
    for (const uri of this.#jobs.keys()) this.forget(uri);
    await this.#thread?.terminate();
  }

  #startNext(): void {
    const [uri, job] = [...this.#jobs].find(([, { isDue }]) => isDue) ?? [];
    if (this.#running || uri === undefined || job === undefined) return;
    this.#running = { uri, job };
    this.#thread ??= this.#startThread();
    this.#thread.postMessage({ uri, source: job.source });
  }

  #startThread(): Worker {
    const thread = new Worker(createRequire(import.meta.url).resolve("#dist/checker-thread.js"), { execArgv: [] });
    thread.on("message", (analysis: Analysis) => this.#finish(analysis));
    thread.on("error", (error) => {
      this.#thread = undefined;
      this.#onFailure(error);
      this.#finish(undefined);
    });
    return thread;
  }

  #finish(analysis: Analysis | undefined): void {
    const running = this.#running;
    this.#running = undefined;
    if (running && this.#jobs.get(running.uri) === running.job) {
      this.#jobs.delete(running.uri);
      if (analysis) running.job.deliver(analysis.diagnostics, analysis.promises);
    }
    this.#startNext();
  }
}
