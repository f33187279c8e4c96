import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { DatabaseBusy, type SqlValue, type Transaction } from "../../runtime/ports.ts";
import { closing, type Limits, lockedTooLong, overloaded } from "../limits.ts";
import { transactionEnded } from "../statement.ts";
import type { SqliteConnection } from "./connection.ts";
import { FileLocked } from "./errors.ts";
import { nextId } from "./ids.ts";

/** A group takes no more writes after this long, so that its first is answered and reads get their turn. */
const GROUP_MS = 20;
const GATHER_ROUNDS = 3;
const LOCK_POLL_MS = 5;
const BULK_CACHE_KB = 32_000;

/** Tells the caller how the write went. It is held back until the commit, on which even a refusal may rest. */
type Answer = () => void;

interface Write {
  readonly run: (transaction: Transaction) => Promise<Answer>;
  readonly fail: (error: unknown) => void;
  /**
   * It shares no commit, and fails by a whole rollback. Rolling back to a savepoint is not enough for work that
   * creates a word index: SQLite keeps the words that were added to it, and writes them out at the commit.
   */
  readonly alone: boolean;
}

/** Runs writes one at a time, and commits those that waited together with one sync. */
export class Writer {
  readonly #connection: SqliteConnection;
  readonly #limits: Limits;
  readonly #endReads: () => void;
  readonly #waiting: Write[] = [];
  #draining: Promise<void> | undefined;
  #inWalMode = false;
  #closed = false;

  /** `endReads` ends this thread's read transaction, which would miss a commit and hold up a checkpoint. */
  constructor(connection: SqliteConnection, limits: Limits, endReads: () => void) {
    this.#connection = connection;
    this.#limits = limits;
    this.#endReads = endReads;
  }

  write<Result>(work: (transaction: Transaction) => Promise<Result>, alone = false): Promise<Result> {
    if (this.#closed) return Promise.reject(closing());
    if (this.#waiting.length >= this.#limits.maxWaiting) return Promise.reject(overloaded());
    return new Promise((resolve, fail) => {
      const run = async (transaction: Transaction): Promise<Answer> => {
        const result = await work(transaction);
        return () => resolve(result);
      };
      this.#waiting.push({ run, fail, alone });
      this.#draining ??= this.#drain();
    });
  }

  /** Finishes the writes that are already waiting. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#draining;
    try {
      // SQLite does this on closing, but the driver puts that off until its statements are garbage-collected.
      if (this.#inWalMode) this.#connection.run("PRAGMA wal_checkpoint(TRUNCATE)");
    } catch (error) {
      if (!(error instanceof DatabaseBusy)) throw error; // The log is as durable as the file.
    } finally {
      this.#connection.close();
    }
  }

  async #drain(): Promise<void> {
    do {
      await this.#gather();
      try {
        await this.#begin();
        await this.#commitGroup();
      } catch (error) {
        for (const write of this.#waiting.splice(0)) write.fail(error);
      }
    } while (this.#waiting.length > 0);
    this.#draining = undefined;
  }

  /** Lets requests that have arrived meanwhile join the group. One takes two turns to get from its socket to here. */
  async #gather(): Promise<void> {
    for (let round = 0, known = 0; round < GATHER_ROUNDS && this.#waiting.length > known; round++) {
      known = this.#waiting.length;
      await nextTurn();
      await nextTurn();
    }
  }

  /** Waits for another process by polling, since SQLite's own wait would stop the whole server. */
  async #begin(): Promise<void> {
    const giveUp = performance.now() + this.#limits.lockMs;
    for (;;) {
      try {
        // Not on opening: a file that is then refused must stay as it was.
        if (!this.#inWalMode) this.#connection.run("PRAGMA journal_mode = WAL");
        this.#inWalMode = true;
        this.#connection.run("BEGIN IMMEDIATE");
        return;
      } catch (error) {
        if (!(error instanceof FileLocked)) throw error;
        if (performance.now() > giveUp) throw lockedTooLong();
        await sleep(LOCK_POLL_MS);
      }
    }
  }

  /**
   * A savepoint makes the word index write out all that it has gathered, which costs more than the write itself.
   * So a group is first run without any, and run again with them only if a write fails after others have succeeded.
   */
  async #commitGroup(): Promise<void> {
    const group: Write[] = [];
    try {
      await this.#commit(this.#takeInto(group), (write) => (write.alone ? this.#inBulk(write) : this.#run(write)));
    } catch (error) {
      if (group.length === 1) group[0]?.fail(error);
      else await this.#commitSeparately(group);
    }
  }

  *#takeInto(group: Write[]): Iterable<Write> {
    const end = performance.now() + GROUP_MS;
    do {
      const [write] = this.#waiting;
      if (write === undefined || (write.alone && group.length > 0)) return;
      this.#waiting.shift();
      group.push(write);
      yield write;
      if (write.alone) return;
    } while (performance.now() < end);
  }

  async #commitSeparately(group: readonly Write[]): Promise<void> {
    try {
      await this.#begin();
      await this.#commit(group, (write) => this.#underSavepoint(write));
    } catch (error) {
      if (group.length === 1) group[0]?.fail(error);
      // One write that overfills the disk must not take the others with it.
      else for (const write of group) await this.#commitSeparately([write]);
    }
  }

  /** Answers every write, or else throws and has stored none. */
  async #commit(writes: Iterable<Write>, run: (write: Write) => Promise<Answer>): Promise<void> {
    const answers: Answer[] = [];
    try {
      for (const write of writes) answers.push(await run(write));
      this.#endReads();
      this.#connection.run("COMMIT");
    } finally {
      if (this.#connection.inTransaction) this.#connection.run("ROLLBACK");
    }
    for (const answer of answers) answer();
  }

  async #run(write: Write): Promise<Answer> {
    const transaction = new SqliteTransaction(this.#connection);
    try {
      return await write.run(transaction);
    } finally {
      transaction.end();
    }
  }

  /** With a larger cache, or else the indexes' pages would go to disk and back for every few rows of an import. */
  async #inBulk(write: Write): Promise<Answer> {
    const [[cacheSize] = []] = this.#connection.run("PRAGMA cache_size");
    this.#connection.run(`PRAGMA cache_size = -${BULK_CACHE_KB}`);
    return this.#run(write).finally(() => this.#connection.run(`PRAGMA cache_size = ${cacheSize}`));
  }

  async #underSavepoint(write: Write): Promise<Answer> {
    let answer: Answer;
    this.#connection.run("SAVEPOINT write");
    try {
      answer = await this.#run(write);
    } catch (error) {
      if (!this.#connection.inTransaction) throw error;
      this.#connection.run("ROLLBACK TO write");
      answer = () => write.fail(error);
    }
    this.#connection.run("RELEASE write");
    return answer;
  }
}

class SqliteTransaction implements Transaction {
  readonly #connection: SqliteConnection;
  #ended = false;
  /** An error such as a full disk, upon which SQLite rolled back the whole group by itself. */
  #fatal: unknown;

  constructor(connection: SqliteConnection) {
    this.#connection = connection;
  }

  async query(text: string, parameters?: readonly SqlValue[]): Promise<SqlValue[][]> {
    return this.run(text, parameters);
  }

  async nextId(entity: string): Promise<number> {
    return nextId(this, entity);
  }

  run(text: string, parameters?: readonly SqlValue[]): SqlValue[][] {
    if (this.#fatal !== undefined) throw this.#fatal;
    if (this.#ended) throw transactionEnded();
    try {
      return this.#connection.run(text, parameters);
    } catch (error) {
      if (!this.#connection.inTransaction) this.#fatal = error;
      throw error;
    }
  }

  /** Throws if the group is lost, even where the work caught that error. */
  end(): void {
    this.#ended = true;
    if (this.#fatal !== undefined) throw this.#fatal;
  }
}
