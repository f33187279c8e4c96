import { mkdir, open } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { type Database, DatabaseUnusable } from "../../engine/context/ports.ts";
import { TOPICS } from "../../engine/context/topics.ts";
import { sqliteDialect } from "../../sql/sqlite/dialect.ts";
import { closing, codeOf } from "../errors.ts";
import { type Limits, limitsFrom } from "../limits.ts";
import { Listeners } from "../listeners.ts";
import { SqliteConnection } from "./connection.ts";
import { Reads } from "./reads.ts";
import { ScanPool } from "./scans.ts";
import { inSnapshot, keepCopy } from "./snapshots.ts";
import { Writer } from "./writer.ts";

const LOOK_EVERY_MS = 1000;

export interface SqliteOptions extends Partial<Limits> {
  /**
   * The data need not outlast a power cut, so commits do not wait for the disk. It is also so little that starting a
   * thread would take longer than all its scans.
   */
  readonly throwaway?: boolean;
}

/** Opens the file, creating it and its directory, for their owner only, where they are missing. */
export async function openSqlite(path: string, options: SqliteOptions = {}): Promise<Database> {
  const file = resolve(path);
  const limits = limitsFrom(options);
  const [reading, writing] = await connect(file, limits);
  if (options.throwaway) writing.run("PRAGMA synchronous = OFF");
  const reads = new Reads(reading);
  const writer = new Writer(writing, limits, reads.refresh);
  const scans = new ScanPool(file, limits);
  const listeners = new Listeners();
  const watch = watchOtherWriters(writing, () => listeners.tell(TOPICS.imported));
  let closed: Promise<void> | undefined;

  async function close(): Promise<void> {
    clearInterval(watch);
    await scans.close();
    reads.close();
    // Last, since it can fold the write-ahead log into the file only once nobody reads.
    await writer.close();
  }

  const query: Database["query"] = async (text, parameters, given) => {
    if (closed !== undefined) throw closing();
    return reads.run(text, parameters, given?.mostCharacters);
  };

  return {
    dialect: sqliteDialect,
    scans: options.throwaway ? { query } : scans,
    query,
    transaction: (work, locks, requester) => writer.write(work, requester, locks === "everything"),
    snapshot: (work) => inSnapshot(file, limits, work),
    keepCopy: (label) => keepCopy(file, limits, label),
    announce: (message) => listeners.tell(message),
    listen: (listener) => listeners.add(listener),
    close: () => (closed ??= close()),
  };
}

/** What another process announces, such as `ninefold import`, cannot be heard here. That it has committed can be seen. */
function watchOtherWriters(writing: SqliteConnection, onCommit: () => void): NodeJS.Timeout {
  let known: unknown;
  function look(): void {
    try {
      const version = writing.run("PRAGMA data_version")[0]?.[0];
      if (known !== undefined && version !== known) onCommit();
      known = version;
    } catch {
      // The file is busy or failing, which the next request reports. The next look tries again.
    }
  }
  look();
  return setInterval(look, LOOK_EVERY_MS).unref();
}

async function connect(file: string, limits: Limits): Promise<[reads: SqliteConnection, writes: SqliteConnection]> {
  try {
    await createPrivately(file);
    return [new SqliteConnection(file, "read", limits), new SqliteConnection(file, "write", limits)];
  } catch (error) {
    throw new DatabaseUnusable(`Cannot use ${file}: ${reasonFor(error)}.`);
  }
}

async function createPrivately(file: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  try {
    // Never opens a file that exists: closing it would drop the locks that this process holds on it.
    await (await open(file, "wx", 0o600)).close();
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}

function reasonFor(error: unknown): string {
  const code = codeOf(error);
  if (code === "EACCES" || code === "EPERM" || code === "EROFS") return "there is no permission to write there";
  if (code === "EEXIST" || code === "ENOTDIR") return "a file stands where its directory should be";
  const message = error instanceof Error ? error.message : String(error);
  if (message.includes("not a database")) return "it is not a SQLite database";
  if (/malformed|damaged/.test(message)) return "it is damaged, and should be restored from a backup";
  if (message.includes("unable to open")) return "it is not a file that can be read and written";
  return message.replace(/\.$/, "");
}
