import type { Application } from "../engine/context/application.ts";
import { DatabaseUnusable } from "../engine/context/ports.ts";
import { StaleInstance } from "../engine/storage/current-model.ts";
import { readMeta } from "../engine/storage/meta.ts";
import { USER } from "../expr/tree.ts";
import { accountStore } from "../features/account-store.ts";
import { type ApplicationParts, isFor, type MigrationOptions, migrate } from "./migration/migrate.ts";
import { refusalText, sentenceOf } from "./migration/plan.ts";
import { refuseFormer } from "./setup/former-versions.ts";
import { inspect } from "./setup/inspection.ts";
import { ShapedTable } from "./setup/shaped-table.ts";

/**
 * Sets up an empty database, or migrates one to this specification where that loses nothing.
 * Throws `DatabaseUnusable`, having changed nothing, in every other case.
 */
export async function openApplication(
  parts: ApplicationParts,
  options: Pick<MigrationOptions, "mayGoBack" | "allowLoss"> = {},
): Promise<Application> {
  const { status, plan, copy } = await migrate(parts, options);
  if (status === "refused") throw new DatabaseUnusable(refusalText(plan, "ninefold migrate"));
  if (plan.steps.length > 0)
    parts.log.info({ steps: plan.steps, copy }, status === "created" ? "Set up the data" : "Migrated the data");
  for (const warning of plan.warnings) parts.log.warn({ samples: warning.samples }, sentenceOf(warning));
  const meta = await readMeta(parts.database);
  // Another instance may have migrated it again meanwhile.
  if (!isFor(meta, parts.model)) throw new DatabaseUnusable(new StaleInstance().message);
  const generation = Number(meta.get("generation") ?? 0);
  const sealingKey = Buffer.from(meta.get("sealing_key") ?? "", "base64");
  return { ...parts, accountStore, sealingKey, generation, overlapsRuledOut: meta.get("overlaps") === "none" };
}

/**
 * Refuses to go on where opening the database would migrate it under the people who use it: a server with the
 * earlier specification would stop serving. Without accounts, the application is still being written.
 */
export async function refuseMigrationInUse({ database, model }: ApplicationParts): Promise<void> {
  const meta = await inspect(database, database.dialect);
  if (meta === undefined || isFor(meta, model)) return;
  refuseFormer(meta, model);
  if (await new ShapedTable(database, database.dialect, USER).isEmpty()) return;
  throw new DatabaseUnusable(
    "The stored data is for another version of this specification, and this command changes nothing. " +
      "Run `ninefold migrate` first, or give the version that is in use.",
  );
}
