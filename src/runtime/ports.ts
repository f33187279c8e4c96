import type { Dialect, SqlValue } from "../sql/dialect.ts";

export type { SqlValue };

export interface Connection {
  /**
   * Runs one statement, whose parameters are `$1`, `$2` and so on. Rows are arrays, and integers in them are bigints.
   * Throws `InvalidValue` where an expression overflows, `QueryTimeout` and `DatabaseBusy`.
   */
  query(text: string, parameters?: readonly SqlValue[]): Promise<SqlValue[][]>;
}

export interface Lock {
  readonly key: string;
  readonly exclusive: boolean;
}

export interface Transaction extends Connection {
  /** An id that no stored record of the entity has had. */
  nextId(entity: string): Promise<number>;
  /**
   * Holds these until the end, and sees all that their earlier holders committed. Where one is taken, the work is
   * abandoned by an exception, which must pass through, and run again. Absent where writes run one at a time anyway.
   */
  readonly lock?: (locks: readonly Lock[] | "everything") => Promise<void>;
}

export interface Database extends Connection {
  readonly dialect: Dialect;
  /** For reads whose cost a caller decides. They keep the main thread free, and are stopped at the time limit. */
  readonly scans: Connection;
  /**
   * Resolves once the work is durable; if it throws, nothing is stored. It may be run more than once, so it
   * changes nothing outside the transaction. `locks` are those known beforehand, to be waited for at the start.
   */
  transaction<Result>(
    work: (transaction: Transaction) => Promise<Result>,
    locks?: readonly Lock[] | "everything",
  ): Promise<Result>;
  /** Tells the listeners of every instance, this one included. Delivery is not guaranteed. */
  announce(message: string): void;
  /** Returns the function that stops listening. */
  listen(listener: (message: string) => void): () => void;
  close(): Promise<void>;
}

/** The database is away or overloaded, and nothing was stored. Callers see `BUSY`. */
export class DatabaseBusy extends Error {}

/** A query ran into its time limit. Callers see `TOO_LARGE`. */
export class QueryTimeout extends Error {}

/** The database cannot be used, for a reason that the operator can mend. The message is one line, fit to print. */
export class DatabaseUnusable extends Error {}

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
}

export interface Log {
  info(facts: object, message: string): void;
  warn(facts: object, message: string): void;
  error(facts: object, message: string): void;
}
