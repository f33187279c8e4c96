import { idsOf, itemsOf, type Value } from "../../expr/value.ts";
import type { Variables } from "../../expr/world.ts";
import { entityNamed } from "../../model/lookup.ts";
import { ME, type Reach } from "../../model/reach.ts";
import { type Cover, coverOf, familyOf, queriedReaches } from "../../plan/lock-covers.ts";
import { type Lock, recordLock } from "../context/ports.ts";
import { yieldIfDue } from "../scheduling/time-slice.ts";
import { causesAmong, keysOf, walkBack } from "./affected-records.ts";
import { type Change, momentsOf } from "./change.ts";
import type { RecordSource } from "./record-source.ts";

/** The locks under which a query's answer stays true until the transaction ends. */
export function locksToRead(
  workspace: RecordSource,
  reaches: readonly Reach[],
  anchors: Variables,
): readonly Lock[] | "everything" {
  const { model } = workspace;
  const locks: Lock[] = [];
  for (const reach of reaches) {
    const cover = coverOf(model, reach);
    const anchor = reach.anchor === ME ? workspace.me : (anchors.get(reach.anchor) ?? null);
    if (cover.kind === "record") {
      locks.push(...idsOf(anchor).map((id) => recordLock(reach.entity, id, false)));
      continue;
    }
    const honoured = queriedReaches(model).get(familyOf(reach))?.fields;
    if (![...reach.fields].every((field) => honoured?.has(field))) return "everything";
    const keys = keysFor(workspace, reach, cover, cover.kind === "field" ? [...reach.fields] : itemsOf(anchor));
    locks.push(...keys.map((key) => ({ key, exclusive: false })));
  }
  return locks;
}

/** The locks that keep other transactions, and their queries, from what these changes alter. */
export async function locksToChange(workspace: RecordSource, changes: readonly Change[]): Promise<Lock[]> {
  const stored = changes.filter(({ entry }) => entry.before !== undefined);
  const keys = new Set(stored.map(({ entry }) => recordLock(entry.entity.name, entry.id, true).key));
  for (const reach of queriedReaches(workspace.model).values()) {
    const causes = await causesAmong(changes, reach);
    if (causes.length === 0) continue;
    await yieldIfDue();
    const cover = coverOf(workspace.model, reach);
    let values: readonly Value[];
    if (cover.kind === "children") values = await walkBack(workspace, reach.steps, causes);
    else if (cover.kind === "key") values = keysOf(workspace, cover.key, momentsOf(causes));
    else values = causes.flatMap(({ fields }) => fields.filter((field) => reach.fields.has(field)));
    for (const key of keysFor(workspace, reach, cover, values)) keys.add(key);
  }
  return [...keys].map((key) => ({ key, exclusive: true }));
}

function keysFor(workspace: RecordSource, reach: Reach, cover: Cover, values: readonly Value[]): string[] {
  if (cover.kind === "key") return values.map((value) => `${cover.name}=${value}`);
  if (cover.kind !== "children") return values.map((field) => `${reach.entity}.${field}`);
  const parent = cover.parent === undefined ? undefined : entityNamed(workspace.model, cover.parent);
  const known = idsOf(values).filter((id) => !parent || !workspace.cache.isNew(parent, id));
  return known.map((id) => `${cover.name}=${id}`);
}
