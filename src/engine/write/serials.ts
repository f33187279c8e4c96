import { inTurn } from "../../expr/answer.ts";
import { normalize } from "../../expr/text.ts";
import { type Expr, THIS } from "../../expr/tree.ts";
import type { Answer } from "../../expr/world.ts";
import { msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import { type Field, serialOf } from "../../model/field.ts";
import { memoize } from "../../model/lookup.ts";
import { ruleCondition } from "../../model/rule-condition.ts";
import type { Template } from "../../model/template.ts";
import { footprintOfField } from "../../plan/footprint.ts";
import { serialsOn } from "../../plan/transitions.ts";
import type { Lock } from "../context/ports.ts";
import { refused } from "../context/refusal.ts";
import { fillPlain } from "../outbox/template.ts";
import { execute } from "../storage/insert-many.ts";
import type { Entry } from "../workspace/record-cache.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** The counters are indexed by their prefix, and an index entry has a size limit. */
const LONGEST_PREFIX = 500;

const NEXT_NUMBER = `
  INSERT INTO _serials (entity, field, prefix, last_number) VALUES ($1, $2, $3, 1)
  ON CONFLICT (entity, field, prefix) DO UPDATE SET last_number = _serials.last_number + 1
  RETURNING last_number`;

const SET_NUMBER = "UPDATE _serials SET last_number = $4 WHERE entity = $1 AND field = $2 AND prefix = $3";

interface Counter {
  readonly key: readonly string[];
  readonly stored: number;
  last: number;
}

/** Only a workspace's first number from a counter takes a statement. */
const countersOf = new WeakMap<Workspace, Map<string, Counter>>();

/** Each text around the number has a counter of its own. */
export const counterName = (prefix: string, suffix: string): string =>
  suffix === "" ? prefix : `${prefix}{}${suffix}`;

const serialLock = (entity: Entity, field: Field): Lock => ({
  key: `serial:${entity.name}.${field.name}`,
  exclusive: true,
});

export const creationSerialLocks = memoize((entity: Entity): readonly Lock[] =>
  serialsOn(entity, undefined).map((field) => serialLock(entity, field)),
);

/**
 * Gives the record these serials, unless it has them already.
 * The counter is a row in the same transaction, so a write that fails uses no number. `storeCounters` must follow.
 */
export async function assignSerials(workspace: Workspace, entry: Entry, fields: readonly Field[]): Promise<void> {
  const { entity } = entry;
  for (const field of fields) {
    const pattern = serialOf(field);
    if (pattern === undefined || entry.values.get(field.name) !== null) continue;
    const world = workspace.deciding(footprintOfField(field));
    const filled = (part: Template): Promise<string> =>
      fillPlain(part, world, new Map([[THIS, entry.id]]), workspace.model.options);
    const prefix = fixedText(pattern.prefix) ?? (await filled(pattern.prefix));
    const suffix = fixedText(pattern.suffix) ?? (await filled(pattern.suffix));
    if (prefix.length + suffix.length > LONGEST_PREFIX) {
      throw refused("INVALID_VALUE", msg("write.serialTooLong", { field, most: LONGEST_PREFIX }));
    }
    await workspace.lock([serialLock(entity, field)]);
    const counter = counterName(prefix, suffix);
    const isFree = freeCondition(entity, field);
    do {
      const number = await nextNumber(workspace, [entity.name, field.name, counter]);
      const serial = `${prefix}${String(number).padStart(pattern.digits, "0")}${suffix}`;
      await workspace.assign(entry, new Map([[field.name, normalize(serial)]]));
    } while (isFree && !(await workspace.holdsFor(entry, isFree, undefined, world)));
  }
}

/** Nothing if the template has a hole. */
const fixedText = memoize((template: Template): string | undefined =>
  template.every((part) => part.kind === "text") ? template.map(({ text }) => text).join("") : undefined,
);

async function nextNumber(workspace: Workspace, key: readonly string[]): Promise<number> {
  const counters = countersOf.get(workspace) ?? new Map<string, Counter>();
  const known = counters.get(String(key));
  if (known) return ++known.last;
  const stored = Number((await workspace.context.connection.query(NEXT_NUMBER, key))[0]?.[0]);
  countersOf.set(workspace, counters.set(String(key), { key, stored, last: stored }));
  return stored;
}

export function storeCounters(workspace: Workspace): Answer<void> {
  const counters = countersOf.get(workspace);
  if (counters === undefined) return;
  countersOf.delete(workspace);
  const moved = [...counters.values()].filter(({ stored, last }) => last > stored);
  return inTurn(moved, ({ key, last }) => execute(workspace.context.connection, SET_NUMBER, [...key, last]));
}

/**
 * An editable serial's counter passes over the values that callers gave, when it comes to them. If those raised it
 * instead, one mistyped number would move all later ones. Asking the `unique` rule also takes that rule's locks.
 */
function freeCondition(entity: Entity, { name, origin }: Field): Expr | undefined {
  if (origin.kind !== "input") return undefined;
  const rule = entity.rules.find(({ check, field }) => check.kind === "unique" && field === name);
  return rule && ruleCondition(entity, rule);
}
