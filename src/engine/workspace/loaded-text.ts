import { msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import { LIMITS } from "../../model/limits.ts";
import { memoize } from "../../model/lookup.ts";
import type { Context } from "../context/context.ts";
import type { Connection } from "../context/ports.ts";
import { refused } from "../context/refusal.ts";
import type { RecordValues } from "../storage/record-values.ts";

/** Smaller records are bounded by their number. */
const LEAST_COUNTED = 1_000;

/** For each transaction. A batch may load one record for each of its requests, and that counts once. */
const loadedThrough = memoize((_: Connection) => ({ records: new Set<string>(), characters: 0 }));

/** Bounds the memory of a request, which can name many large records in a few bytes. Commands have no such limit. */
export function countLoaded({ app, connection }: Context, entity: Entity, id: number, values: RecordValues): void {
  if (app.requester === undefined) return;
  const { characters } = values;
  if (characters < LEAST_COUNTED) return;
  const [loaded, record] = [loadedThrough(connection), `${entity.name} ${id}`];
  if (!loaded.records.has(record)) loaded.characters += characters;
  loaded.records.add(record);
  if (loaded.characters <= LIMITS.loadedCharacters) return;
  const most = LIMITS.loadedCharacters.toLocaleString("en");
  throw refused("TOO_LARGE", msg("write.tooMuchText", { most }));
}
