import type { Application } from "../runtime/application.ts";
import type { Parts } from "../runtime/migration/migrate.ts";
import { openStorage, type StorageOptions } from "./storage.ts";

/** Gives one command a specification and its database, as it is. */
export async function withStoredParts<Result>(
  path: string,
  options: StorageOptions,
  work: (parts: Parts) => Promise<Result>,
): Promise<Result> {
  const [{ loadModel }, { readSettings, standardErrorLog, systemClock }] = await Promise.all([
    import("./specification-file.ts"),
    import("./environment.ts"),
  ]);
  const model = await loadModel(path);
  const [{ settings }, log] = [readSettings(model), standardErrorLog()];
  const database = await openStorage(path, options);
  try {
    return await work({ model, database, clock: systemClock, log, settings });
  } finally {
    await database.close();
  }
}

/** Opens the stored data for the length of one command. One that `onlyLooks` must not disturb a running server. */
export function withStoredApplication<Result>(
  path: string,
  options: StorageOptions & { readonly onlyLooks?: boolean },
  work: (app: Application) => Promise<Result>,
): Promise<Result> {
  return withStoredParts(path, options, async (parts) => {
    const [{ requireUndisturbed }, { openApplication }] = await Promise.all([
      import("../runtime/migration/in-use.ts"),
      import("../runtime/setup/open.ts"),
    ]);
    if (options.onlyLooks) await requireUndisturbed(parts);
    return work(await openApplication(parts));
  });
}
