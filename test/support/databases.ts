import { randomBytes } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inject, onTestFinished, TestRunner } from "vitest";
import type { Limits } from "../../src/adapters/limits.ts";
import { openPostgres } from "../../src/adapters/postgres/database.ts";
import { openSqlite } from "../../src/adapters/sqlite/database.ts";
import type { Database } from "../../src/engine/context/ports.ts";
import { roomInMemory } from "./memory.ts";
import { Cluster, plainSql } from "./postgres-cluster.ts";

export type Engine = "sqlite" | "postgres";

export const engines: readonly Engine[] =
  process.env.NINEFOLD_TEST_ENGINE === "sqlite" ? ["sqlite"] : ["sqlite", "postgres"];

export const withPostgres: boolean = engines.includes("postgres");

export interface TestDatabaseOptions extends Partial<Limits> {
  /** PostgreSQL's. The default is a language's, where leaning on the database's own order of text shows soonest. */
  readonly locale?: "c" | "language";
}

const untilEndOfFile: (() => Promise<unknown>)[] = [];

export const cleanUpAfterFile = (cleanUp: () => Promise<unknown>): void => void untilEndOfFile.push(cleanUp);

export async function endFile(): Promise<void> {
  for (const cleanUp of untilEndOfFile.splice(0).reverse()) await cleanUp();
}

/**
 * Runs when the current test ends, or outside a test when the file does: the latest first. Which of several concurrent
 * tests is asking cannot be told, so theirs wait for the file too.
 */
export function cleanUpLater(cleanUp: () => Promise<unknown>): void {
  const test = TestRunner.getCurrentTest();
  if (test === undefined || test.concurrent) cleanUpAfterFile(cleanUp);
  else onTestFinished(async () => void (await cleanUp()));
}

const freshName = (): string => `test_${randomBytes(8).toString("hex")}`;

export async function freshDirectory(parent = tmpdir()): Promise<string> {
  const directory = await mkdtemp(join(parent, "ninefold-test-"));
  cleanUpLater(() => rm(directory, { recursive: true, force: true }));
  return directory;
}

const freshSqlitePath = async (): Promise<string> => join(await freshDirectory(roomInMemory()), "test.sqlite");

/** An empty database, which is closed and dropped when the test or the file ends. */
export async function openTestDatabase(engine: Engine, options: TestDatabaseOptions = {}): Promise<Database> {
  const database =
    engine === "sqlite"
      ? await openSqlite(await freshSqlitePath(), options)
      : await openPostgres(inject("postgres")[options.locale ?? "language"], { ...options, schema: freshName() });
  cleanUpLater(() => database.close());
  return database;
}

/** The URL of an empty PostgreSQL database. `clauses` are those of `CREATE DATABASE`. */
export async function freshDatabaseUrl(clauses = ""): Promise<string> {
  const shared = inject("postgres").c;
  const name = freshName();
  await plainSql(shared, `CREATE DATABASE ${name} TEMPLATE template0 ${clauses}`);
  cleanUpLater(() => plainSql(shared, `DROP DATABASE ${name} WITH (FORCE)`));
  return new URL(name, shared).href;
}

/** The command-line options that name an empty database. */
export async function freshStorageArguments(engine: Engine): Promise<string[]> {
  return engine === "sqlite" ? ["--data", await freshDirectory()] : ["--database", await freshDatabaseUrl()];
}

/** One empty database that can be opened any number of times, as by several instances. */
export async function sharedDatabase(engine: Engine): Promise<(limits?: Partial<Limits>) => Promise<Database>> {
  const address = engine === "sqlite" ? await freshSqlitePath() : await freshDatabaseUrl();
  return async (limits) => {
    const database = await (engine === "sqlite" ? openSqlite : openPostgres)(address, limits);
    cleanUpLater(() => database.close());
    return database;
  };
}

/** A server that a test may stop and start without disturbing the others. */
export async function ownCluster(options?: object): Promise<Cluster> {
  const cluster = await Cluster.create(options);
  cleanUpLater(() => cluster.remove());
  return cluster;
}
