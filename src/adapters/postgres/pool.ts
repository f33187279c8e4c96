import pg from "pg";
import type { Connection, SqlValue } from "../../runtime/ports.ts";
import { closing, type Limits, overloaded } from "../limits.ts";
import { ConnectionLost } from "./errors.ts";
import { CONNECT_MS, type Server } from "./server.ts";
import { Session } from "./session.ts";
import { StatementNames } from "./statement-names.ts";

/** Connections that are set up alike, opened as they are needed and replaced when they break. */
export class Pool implements Connection {
  readonly #pool: pg.Pool;
  readonly #limits: Limits;
  readonly #names = new StatementNames();
  readonly #connecting = new Set<Promise<unknown>>();
  #closed = false;

  constructor(server: Server, size: number, limits: Limits) {
    this.#limits = limits;
    this.#pool = new pg.Pool({
      ...server.config,
      max: size,
      connectionTimeoutMillis: CONNECT_MS,
      idleTimeoutMillis: 60_000,
      onConnect(client) {
        // Unheard, an error event would end the process. The query that it concerns fails by itself.
        client.on("error", () => {});
        return client.query(sessionSettings(server.schema, limits));
      },
    });
    this.#pool.on("error", () => {}); // An idle connection broke, and the pool has dropped it.
  }

  async query(text: string, parameters?: readonly SqlValue[]): Promise<SqlValue[][]> {
    const session = await this.session();
    try {
      return await session.query(text, parameters);
    } finally {
      session.release();
    }
  }

  /** A connection of one's own, until it is released. */
  async session(): Promise<Session> {
    if (this.#closed) throw closing();
    if (this.#pool.waitingCount >= this.#limits.maxWaiting) throw overloaded();
    const connecting = this.#pool.connect();
    this.#connecting.add(connecting);
    try {
      return new Session(await connecting, this.#names, this.#limits);
    } catch (error) {
      const waitedInVain = error instanceof Error && error.message.startsWith("timeout exceeded");
      throw waitedInVain ? overloaded() : new ConnectionLost(error);
    } finally {
      this.#connecting.delete(connecting);
    }
  }

  forgetStatements(): void {
    this.#names.forget();
  }

  /** Serves those who are waiting first, whom pg's pool would leave waiting for ever. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#connecting);
    await this.#pool.end();
  }
}

function sessionSettings(schema: string, { queryMs, lockMs }: Limits): string {
  const settings = [
    `search_path = ${pg.escapeIdentifier(schema)}`,
    "client_encoding = 'UTF8'",
    "standard_conforming_strings = on",
    "bytea_output = hex",
    "TimeZone = 'UTC'",
    "DateStyle = 'ISO, YMD'",
    "IntervalStyle = postgres",
    // Compiling a long generated query takes far longer than running it.
    "jit = off",
    `statement_timeout = ${queryMs}`,
    `lock_timeout = ${lockMs}`,
    // An instance that hangs must not hold its locks for ever.
    "idle_in_transaction_session_timeout = '60s'",
  ];
  return settings.map((setting) => `SET ${setting}`).join("; ");
}
