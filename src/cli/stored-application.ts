import type { Application } from "../runtime/application.ts";
import { openStorage, type StorageOptions } from "./storage.ts";

/** Opens a specification's stored data for the length of one command. */
export async function withStoredApplication<Result>(
  path: string,
  options: StorageOptions,
  work: (app: Application) => Promise<Result>,
): Promise<Result> {
  const [{ loadModel }, { readSettings, standardErrorLog, systemClock }, { openApplication }] = await Promise.all([
    import("./specification-file.ts"),
    import("./environment.ts"),
    import("../runtime/setup/open.ts"),
  ]);
  const model = await loadModel(path);
  const { settings } = readSettings(model);
  const database = await openStorage(path, options);
  try {
    return await work(
      await openApplication({ model, database, clock: systemClock, log: standardErrorLog(), settings }),
    );
  } finally {
    await database.close();
  }
}
