import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Connection, SqlValue } from "../../runtime/ports.ts";
import { closing, overloaded } from "../limits.ts";
import { type ReaderSetup, type Scan, type ScanReply, type ScanRequest, unpackFailure } from "./scan-messages.ts";

/** At least two, so that one slow scan never holds up all the others. */
const MAX_THREADS = Math.min(Math.max(availableParallelism(), 2), 4);

interface Job {
  readonly scan: Scan;
  readonly resolve: (rows: SqlValue[][]) => void;
  readonly reject: (error: unknown) => void;
}

/** Runs reads on worker threads, which are started as they are needed. */
export class ScanPool implements Connection {
  readonly #setup: ReaderSetup;
  /** Each thread, with the job that it is on. */
  readonly #threads = new Map<Worker, Job | undefined>();
  readonly #waiting: Job[] = [];
  #closed = false;

  constructor(setup: ReaderSetup) {
    this.#setup = setup;
  }

  query(text: string, parameters: readonly SqlValue[] = []): Promise<SqlValue[][]> {
    if (this.#closed) return Promise.reject(closing());
    if (this.#waiting.length >= this.#setup.limits.maxWaiting) return Promise.reject(overloaded());
    return new Promise((resolve, reject) => {
      this.#waiting.push({ scan: { text, parameters }, resolve, reject });
      this.#dispatch();
    });
  }

  /** Lets running scans finish, since a thread cannot be stopped safely inside the driver. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const job of this.#waiting.splice(0)) job.reject(closing());
    const exits = [...this.#threads.keys()].map((thread) => {
      send(thread, "close");
      return new Promise((resolve) => thread.once("exit", resolve));
    });
    await Promise.all(exits);
  }

  #dispatch(): void {
    const job = this.#waiting[0];
    const thread = job && this.#freeThread();
    if (job === undefined || thread === undefined) return;
    this.#threads.set(thread, this.#waiting.shift());
    send(thread, job.scan);
  }

  #freeThread(): Worker | undefined {
    for (const [thread, job] of this.#threads) if (job === undefined) return thread;
    return this.#threads.size < MAX_THREADS ? this.#startThread() : undefined;
  }

  #startThread(): Worker {
    const entry = createRequire(import.meta.url).resolve("#dist/sqlite-reader.js");
    const thread = new Worker(entry, { workerData: this.#setup, execArgv: [] });
    thread.on("message", (reply: ScanReply) => this.#finish(thread, reply));
    thread.on("error", (error) => this.#lose(thread, error));
    return thread;
  }

  #finish(thread: Worker, reply: ScanReply): void {
    const job = this.#threads.get(thread);
    if ("rows" in reply) job?.resolve(reply.rows);
    else job?.reject(unpackFailure(reply.failure));
    this.#threads.set(thread, undefined);
    if (!this.#closed) thread.unref();
    this.#dispatch();
  }

  #lose(thread: Worker, error: unknown): void {
    this.#threads.get(thread)?.reject(error);
    this.#threads.delete(thread);
    this.#dispatch();
  }
}

/** A thread keeps the process alive only while it has something to do. */
function send(thread: Worker, request: ScanRequest): void {
  thread.ref();
  thread.postMessage(request);
}
