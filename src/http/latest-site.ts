import { StaleInstance } from "../engine/storage/current-model.ts";
import type { Site } from "../service/site.ts";

const MOST_ATTEMPTS = 5;

/**
 * Under `--watch`, a new version can overtake a read: by migrating the data, or by closing the last demo's database.
 * The read is then made again, on the version that has taken over.
 */
export async function readOnLatestSite<Result>(
  site: () => Site,
  read: (site: Site, attempt: number) => Promise<Result>,
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    await site().catchUp?.();
    const current = site();
    try {
      return await read(current, attempt);
    } catch (error) {
      const isStale = error instanceof StaleInstance && current.catchUp !== undefined;
      if (attempt === MOST_ATTEMPTS || !(isStale || site().app !== current.app)) throw error;
    }
  }
}
