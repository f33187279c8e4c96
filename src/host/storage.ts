import { randomBytes } from "node:crypto";
import { mkdtemp, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, parse } from "node:path";
import type { Limits } from "../adapters/limits.ts";
import type { SqliteOptions } from "../adapters/sqlite/database.ts";
import type { Database } from "../engine/context/ports.ts";
import { CommandFailure } from "./failure.ts";

// Each adapter is imported only when it is used, so that no command pays for loading the other's driver.

export interface StorageOptions {
  readonly data?: string;
  readonly database?: string;
}

const DATABASE_FILE = "database.sqlite";

/** `--data` wins over `DATABASE_URL`, which may be set for another program. `NINEFOLD_DATA` yields to both. */
function locate(specPath: string, { data, database }: StorageOptions): { url: string } | { directory: string } {
  if (data !== undefined && database !== undefined) throw new CommandFailure("Give --data or --database, not both.", 2);
  if (data === "") throw new CommandFailure("--data needs a directory.", 2);
  const url = database ?? (data === undefined ? process.env.DATABASE_URL || undefined : undefined);
  const { dir, name } = parse(specPath);
  return url === undefined ? { directory: data ?? (process.env.NINEFOLD_DATA || join(dir, `${name}.data`)) } : { url };
}

/** Throws `DatabaseUnusable`. */
export async function openStorage(
  specPath: string,
  options: StorageOptions,
  limits?: Partial<Limits>,
): Promise<Database> {
  const place = locate(specPath, options);
  return "url" in place ? openServer(place.url, limits) : openDirectory(place.directory, limits);
}

/** Refuses a database that was never set up, and creates nothing, so that a mistyped `--data` does not pass for it. */
export async function openExistingStorage(
  specPath: string,
  options: StorageOptions,
  limits?: Partial<Limits>,
): Promise<Database> {
  const place = locate(specPath, options);
  const neverSetUp = new CommandFailure(
    `${"url" in place ? "The database" : place.directory} holds no application. Check --data or --database. ` +
      "If it is new, `ninefold migrate` sets it up.",
  );
  if ("directory" in place && (await isMissing(join(place.directory, DATABASE_FILE)))) throw neverSetUp;
  const { inspect } = await import("../schema/setup/inspection.ts");
  const database = await openStorage(specPath, options, limits);
  try {
    if (await inspect(database, database.dialect)) return database;
    throw neverSetUp;
  } catch (error) {
    await database.close();
    throw error;
  }
}

/** Any other obstacle is left for the adapter to put into words. */
const isMissing = (file: string): Promise<boolean> =>
  stat(file).then(
    ({ size }) => size === 0,
    (error: NodeJS.ErrnoException) => error.code === "ENOENT",
  );

interface ThrowawayOptions extends Pick<StorageOptions, "database"> {
  /** A SQLite file to start from. */
  readonly copyOf?: Uint8Array;
}

/** An empty database beside whatever else is stored, of which `close` leaves nothing. */
export async function openThrowawayStorage({ database, copyOf }: ThrowawayOptions = {}): Promise<Database> {
  if (database !== undefined)
    return openServer(database, { schema: `ninefold_throwaway_${randomBytes(8).toString("hex")}` });
  const directory = await newDirectory();
  if (copyOf) await writeFile(join(directory, DATABASE_FILE), copyOf);
  const opened = await openDirectory(directory, { throwaway: true });
  return { ...opened, close: () => opened.close().finally(() => remove(directory)) };
}

/** The file of a new SQLite database, as the work leaves it. */
export async function throwawayFileAfter(work: (database: Database) => Promise<unknown>): Promise<Uint8Array> {
  const directory = await newDirectory();
  try {
    const database = await openDirectory(directory, { throwaway: true });
    await work(database).finally(() => database.close());
    return await readFile(join(directory, DATABASE_FILE));
  } finally {
    await remove(directory);
  }
}

const newDirectory = (): Promise<string> => mkdtemp(join(tmpdir(), "ninefold-"));
const remove = (directory: string): Promise<void> => rm(directory, { recursive: true, force: true });

async function openServer(url: string, options?: Partial<Limits> & { schema?: string }): Promise<Database> {
  const { openPostgres } = await import("../adapters/postgres/database.ts");
  return openPostgres(url, { ...options, poolSize: process.env.DATABASE_POOL_SIZE });
}

async function openDirectory(directory: string, options?: SqliteOptions): Promise<Database> {
  const { openSqlite } = await import("../adapters/sqlite/database.ts");
  return openSqlite(join(directory, DATABASE_FILE), options);
}
