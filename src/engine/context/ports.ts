import { MessageError } from "../../messages/format.ts";
import type { Message } from "../../messages/message.ts";
import type { Dialect } from "../../sql/dialect.ts";
import type { SqlValue } from "../../sql/fragment.ts";

export type { SqlValue };

/** Whom a request is served for. */
export interface Requester {
  /** Requests with the same key share one part of whatever is scarce: a user's, or a client's while signed out. */
  readonly key: string;
  /** Fires if the client leaves before it has its answer. The reason is a refusal, fit to throw. */
  readonly signal: AbortSignal;
  /** By `performance.now()`, until when other callers count as using the server. */
  readonly othersActiveUntil?: number;
  /** For each run of a write that took long, with the time that it had the database, its waiting left out. */
  noteLargeWrite?(ms: number): void;
  /** The sum of those. */
  readonly largeWriteMs?: number;
}

export interface QueryOptions {
  /** Once the rows hold more text than this, one more is given and the rest may be left out. See `rowsThatFit`. */
  readonly mostCharacters?: number;
  /** The query takes its turn within their share, and a scan ends when they leave. */
  readonly requester?: Requester;
  /** It changes no row, so in a transaction it may travel behind a request for locks without waiting for the answer. */
  readonly readOnly?: boolean;
}

export const READ_ONLY: QueryOptions = { readOnly: true };

export interface Connection {
  /**
   * Runs one statement, whose parameters are `$1`, `$2` and so on. Rows are arrays, and integers in them are bigints.
   * Throws `InvalidValue` where an expression overflows, `QueryTimeout` and `DatabaseBusy`.
   */
  query(text: string, parameters?: readonly SqlValue[], options?: QueryOptions): Promise<SqlValue[][]>;
  /**
   * Runs a statement in its turn without waiting for it, which saves a round trip. If it fails, so do the next query
   * and the transaction. Absent outside transactions, and where there is no round trip to save.
   */
  readonly send?: (text: string, parameters: readonly SqlValue[]) => Promise<void>;
}

export interface Lock {
  readonly key: string;
  readonly exclusive: boolean;
}

export const recordLock = (entity: string, id: number, exclusive: boolean): Lock => ({
  key: `${entity}#${id}`,
  exclusive,
});

export interface Transaction extends Connection {
  /** An id that no stored record of the entity has had. */
  nextId(entity: string): Promise<number>;
  /**
   * Holds these until the end, and later statements see all that their earlier holders committed. Like `send`, it need
   * not wait. Where one is taken, the work is abandoned by an exception, here or at a later statement, and whatever it
   * comes to, it is run again. Absent where writes run one at a time anyway.
   */
  readonly lock?: (locks: readonly Lock[] | "everything") => Promise<void>;
  /** From here on the work does not give way to other callers' writes, since it could not be sent in smaller parts. */
  readonly insist?: () => void;
  /**
   * Promises that the next statement is a read, and the last, and that the work fails only if it does. The commit then
   * travels with it. Absent where there is no round trip to save.
   */
  readonly commitAfterNext?: () => void;
  /** After the commit, wipes what has been deleted from the log, and from this word index. Absent where none can. */
  readonly purge?: (wordTable: string | undefined) => void;
}

/** What keeps other writes away. Empty where writes run one at a time, and outside a transaction. */
export type Guard = Pick<Transaction, "lock" | "insist">;

/** Its own `query` only reads. A statement that writes needs a `transaction`, or `autocommit`. */
export interface Database extends Connection {
  readonly dialect: Dialect;
  /** For reads whose cost a caller decides. They keep the main thread free, and are stopped at the time limit. */
  readonly scans: Connection;
  /**
   * Resolves once the work is durable; if it throws, nothing is stored. It may be run more than once, so it
   * changes nothing outside the transaction. `locks` are those known beforehand, to be waited for at the start.
   * A requester's work that keeps other callers waiting is rolled back, and run again after them.
   */
  transaction<Result>(
    work: (transaction: Transaction) => Promise<Result>,
    locks?: readonly Lock[] | "everything",
    requester?: Requester,
  ): Promise<Result>;
  /** Reads the data as it is at the first query, for however long that takes, while others go on writing. */
  snapshot<Result>(work: (connection: Connection) => Promise<Result>): Promise<Result>;
  /** Copies what is committed to a new file beside the database, and gives its path. Absent on a server. */
  keepCopy?(label: string): Promise<string>;
  /** Call it around a change of columns. Absent where prepared statements follow such changes by themselves. */
  forgetStatements?(): void;
  /** Tells the listeners of every instance, this one included. Delivery is not guaranteed. */
  announce(message: string): void;
  /** Returns the function that stops listening. */
  listen(listener: (message: string) => void): () => void;
  close(): Promise<void>;
}

/** Runs each statement in a transaction of its own. */
export const autocommit = (database: Database): Connection => ({
  query: (text, parameters) => database.transaction((transaction) => transaction.query(text, parameters)),
});

/** The database is away or overloaded, and nothing was stored. Callers see `BUSY`. */
export class DatabaseBusy extends MessageError {}

/** A query ran into its time limit. Callers see `TOO_LARGE`. */
export class QueryTimeout extends MessageError {}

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

/** How one attempt at a call went. For a mail, that holds for each recipient who was not `turnedAway`. */
export type Attempt = {
  /** The answer's text, unless it was too long to keep. Of a fault, only the start. It may echo a secret. */
  readonly reply?: string;
  readonly turnedAway?: readonly TurnedAway[];
  /** What was sent to sign in besides the specification's secrets, and so may be echoed too. */
  readonly credentials?: readonly string[];
} & ({ readonly result: "answered" } | FailedAttempt);

export interface FailedAttempt {
  /** After `interrupted` another attempt may do better, though not before `notBeforeMs` have passed. */
  readonly result: "failed" | "interrupted";
  /** Fit to store and show: it quotes nothing that was sent or received. */
  readonly reason: Message;
  /** The receiver may have carried it out all the same. */
  readonly unconfirmed?: boolean;
  /** Of an HTTP answer. */
  readonly status?: number;
  readonly notBeforeMs?: number;
}

export interface TurnedAway extends FailedAttempt {
  readonly address: string;
}

export interface OutgoingRequest {
  readonly method: string;
  /** Sent as it is: `%2E%2E` in its path is not taken for `..`. */
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

export interface Mail {
  /** The same for each attempt, so that receivers can drop a repeat. */
  readonly id: string;
  readonly to: readonly string[];
  readonly subject: string;
  readonly text: string;
  readonly html: string;
  readonly attachments?: readonly { readonly name: string; readonly type: string; readonly bytes: Uint8Array }[];
}

export interface CodeCall {
  /** Relative to the specification. */
  readonly module: string;
  readonly exported: string;
  /** JSON. */
  readonly argument: string;
  readonly idempotencyKey: string;
}

/** Gives up when the signal fires, and never throws. */
export type Transport<Message> = (message: Message, signal: AbortSignal) => Promise<Attempt>;

/** The ways out of the process. Calls of a kind that has none stay waiting. */
export interface Transports {
  readonly http?: Transport<OutgoingRequest>;
  readonly email?: Transport<Mail>;
  readonly code?: Transport<CodeCall>;
}

/** The random values that tie a provider's answer to the browser that asked for it. */
export interface Challenge {
  readonly state: string;
  readonly nonce: string;
  /** For PKCE. */
  readonly verifier: string;
}

/** Who someone is, on a provider's word. `issuer` and `subject` name them for good; an address can change hands. */
export interface Identity {
  readonly issuer: string;
  readonly subject: string;
  readonly name?: string;
  /** With `past` proof it was theirs once. Each `reason` is for the log. */
  readonly address:
    | { readonly proof: "current"; readonly email: string }
    | { readonly proof: "past"; readonly email: string; readonly reason: string }
    | { readonly proof: "none"; readonly reason: string };
  /** `absent` counts as none, since providers leave out an empty list. `unknown` must not. */
  readonly groups:
    | { readonly kind: "listed"; readonly names: readonly string[] }
    | { readonly kind: "absent" | "unknown"; readonly reason: string };
}

/** Single sign-on. Both throw an `Error` whose message is fit to log. */
export interface IdentityProvider {
  /** With `afresh`, the provider does not go by whoever is still signed in there. */
  authorizationUrl(callback: string, challenge: Challenge, afresh: boolean): Promise<string>;
  /** `url` is the callback with the provider's answer in its query. */
  identify(url: URL, challenge: Challenge): Promise<Identity>;
}
