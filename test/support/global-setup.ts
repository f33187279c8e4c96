import type { TestProject } from "vitest/node";
import { bundleThreads } from "../../scripts/bundle.mjs";
import { roomInMemory } from "./memory.ts";
import { Cluster, plainSql } from "./postgres-cluster.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** The URLs of the run's two databases. */
    postgres: { c: string; language: string };
  }
}

export default async function setUp(project: TestProject): Promise<(() => Promise<void>) | undefined> {
  await bundleThreads();
  if (process.env.NINEFOLD_TEST_ENGINE === "sqlite") return undefined;
  const cluster = await Cluster.create({ parent: roomInMemory(), settings: { max_wal_size: "256MB" } });
  await plainSql(cluster.url(), "CREATE DATABASE language TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'de-DE'");
  // Compressing the functions with Unicode's tables takes a fifth of each set-up. A server built without LZ4 refuses.
  await plainSql(cluster.url(), "ALTER ROLE ALL SET default_toast_compression = lz4").catch(() => undefined);
  project.provide("postgres", { c: cluster.url(), language: cluster.url("language") });
  return () => cluster.remove();
}
