import type { Model } from "../model/model.ts";
import type { Clock, Database, Log } from "./ports.ts";

/** A specification joined to its data. It holds no state of its own, so any number of instances can share a database. */
export interface Application {
  readonly model: Model;
  readonly database: Database;
  readonly clock: Clock;
  readonly log: Log;
  /** The values of `env` and `secret` constants. */
  readonly settings: ReadonlyMap<string, string>;
  /** A random key that the database keeps, for sealing cursors. */
  readonly sealingKey: Uint8Array;
}
