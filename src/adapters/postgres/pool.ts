import pg from "pg";
import type { Connection, SqlValue } from "../../runtime/ports.ts";
import { closing, type Limits, overloaded } from "../limits.ts";
import { requireNoNul } from "../statement.ts";
import { ConnectionLost, translated } from "./errors.ts";
import { CONNECT_MS, type Server } from "./server.ts";
import { StatementNames } from "./statement-names.ts";

/** A server that is silent for this much longer than its own time limits allow is taken to be gone. */
const GRACE_MS = 5_000;

const { INT2, INT4, INT8, BOOL, BYTEA } = pg.types.builtins;
const PARSERS = new Map<number, (text: string) => SqlValue>([
  [INT2, BigInt],
  [INT4, BigInt],
  [INT8, BigInt],
  [BOOL, (text) => text === "t"],
  [BYTEA, (text) => Buffer.from(text.slice("\\x".length), "hex")],
]);

/** Everything else stays text, so that no date or decimal passes through a `Date` or a float. */
const types = { getTypeParser: (type: number) => PARSERS.get(type) ?? String } as pg.CustomTypesConfig;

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
      types,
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

/** One connection, on which statements run one at a time. It throws the port's exceptions. */
export class Session implements Connection {
  readonly #client: pg.PoolClient;
  readonly #names: StatementNames;
  readonly #limits: Limits;
  #silenceMs: number | undefined;
  #broken: ConnectionLost | undefined;

  constructor(client: pg.PoolClient, names: StatementNames, limits: Limits) {
    this.#client = client;
    this.#names = names;
    this.#limits = limits;
    this.#silenceMs = limits.queryMs + GRACE_MS;
  }

  async query(text: string, parameters: readonly SqlValue[] = []): Promise<SqlValue[][]> {
    for (const value of parameters) requireNoNul(value);
    return this.#send(text, [...parameters], this.#names.nameFor(text));
  }

  /** Runs statements without parameters in one round trip. Gives the rows of the last. */
  script(...statements: string[]): Promise<SqlValue[][]> {
    return this.#send(statements.join("; "));
  }

  /** For work that may lift the server's time limit, such as building an index. */
  waitIndefinitely(): void {
    this.#silenceMs = undefined;
  }

  /** A broken connection is closed, which also rolls back what it had begun. */
  release(): void {
    this.#client.release(this.#broken);
  }

  /** Never throws: where the rollback fails, closing the connection has the same effect. */
  async rollBack(): Promise<void> {
    await this.script("ROLLBACK").catch((error) => {
      this.#broken ??= new ConnectionLost(error);
    });
  }

  async #send(text: string, values?: SqlValue[], name?: string): Promise<SqlValue[][]> {
    if (this.#broken !== undefined) throw this.#broken;
    const query = { text, values, name, rowMode: "array" as const, query_timeout: this.#silenceMs };
    try {
      const results = await this.#client.query<SqlValue[]>(query);
      return [results].flat().at(-1)?.rows ?? [];
    } catch (error) {
      const meaning = translated(error, this.#limits);
      if (meaning instanceof ConnectionLost) this.#broken = meaning;
      throw meaning;
    }
  }
}
