import { valueToJson } from "../../expr/value-types.ts";
import { LIMITS } from "../../model/limits.ts";
import { fieldNamed } from "../../model/lookup.ts";
import type { Context } from "../context/context.ts";
import { ASKED, FORGOTTEN, type StoredChanges } from "../history/stored-changes.ts";
import type { Entry } from "../workspace/record-cache.ts";
import { PastValues } from "./past-values.ts";

const STEPS = "SELECT id, changes FROM _history WHERE entity = $1 AND record_id = $2 AND id > $3 ORDER BY id LIMIT 200";

/** Blanks the fields in every step of the record, and the answers that repeat them. Gives the values that were there. */
export async function eraseHistory(context: Context, entry: Entry, fields: readonly string[]): Promise<PastValues> {
  const past = new PastValues(context.app.model.options);
  const types = fields.map((name) => [name, fieldNamed(entry.entity, name).type] as const);
  // A migration fills fields without a step.
  for (const [name, type] of types) past.add(type, valueToJson(type, entry.before?.get(name) ?? null));
  for await (const { changes } of stepsOf(context, entry)) {
    for (const [name, type] of types)
      if (Object.hasOwn(changes, name)) for (const json of changes[name] ?? []) past.add(type, json);
  }

  for await (const { id, changes } of stepsOf(context, entry)) {
    const isForgotten = (name: string): boolean =>
      name.startsWith(ASKED)
        ? fields.includes(name.slice(ASKED.length)) || past.showIn(JSON.stringify(changes[name]?.[1]), false)
        : fields.includes(name);
    const names = Object.keys(changes).filter(isForgotten);
    if (names.length === 0) continue;
    const blanked = { ...changes, ...Object.fromEntries(names.map((name) => [name, FORGOTTEN])) };
    await context.connection.query("UPDATE _history SET changes = $2 WHERE id = $1", [id, JSON.stringify(blanked)]);
  }
  return past;
}

/** A token may well be named after its owner, and history keeps that name for the steps on any record. */
export async function eraseTokenNames({ connection }: Context, user: number): Promise<void> {
  await connection.query("UPDATE _history SET by_token = NULL WHERE actor_id = $1 AND by_token IS NOT NULL", [user]);
}

async function* stepsOf(
  { connection }: Context,
  { entity, id }: Entry,
): AsyncGenerator<{ id: number; changes: StoredChanges }> {
  for (let after = 0; ; ) {
    const rows = await connection.query(STEPS, [entity.name, id, after], { mostCharacters: LIMITS.pageCharacters });
    if (rows.length === 0) return;
    for (const [step, changes] of rows) {
      after = Number(step);
      yield { id: after, changes: JSON.parse(String(changes)) as StoredChanges };
    }
  }
}
