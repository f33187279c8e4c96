import { entityOf } from "../../expr/type.ts";
import { InvalidValue, idsOf, type Value } from "../../expr/value.ts";
import type { Entity } from "../../model/entity.ts";
import { type Kept, type KeptAggregate, type KeptField, keptColumns, keptFields } from "../../model/kept.ts";
import { entityNamed, fieldNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { NOWHERE, type Reach } from "../../model/reach.ts";
import { referrers, targetsOf, WANTED } from "../../plan/finders.ts";
import type { Context } from "../context/context.ts";
import { type Guard, recordLock } from "../context/ports.ts";
import { compute } from "./compute.ts";
import { combined, type Difference, moved, movesNothing } from "./differences.ts";
import { readShares, readStored, recompute, slicesOf, writeKept } from "./kept-rows.ts";
import type { Row } from "./rows.ts";

/** Past this many ids, a column is worked out afresh for all records, which needs no list of them. */
const MOST_LISTED = 100_000;

/** If each change reaches more records than this, a smaller request would not make the work small. */
const MANY_FOR_EACH = 1_000;

const MOST_WAITING = 100_000;

/** Ends a preview, which does better to start again and work from the formulas. */
export class ReachesFar extends Error {}

/** A row that is about to be written. `from` is absent if it is inserted, and `to` if it is deleted. */
export interface RowChange {
  readonly entity: Entity;
  readonly id: number;
  readonly from: Row["values"] | undefined;
  readonly to: Row["values"] | undefined;
  readonly fields: readonly string[];
}

/**
 * Keeps the kept columns true to the stored rows. Before rows are written, it walks back from them to the values
 * that they reach, and notes the shares of the items among those. `refresh` moves each aggregate by how they have changed.
 *
 * Each record on the way back is locked exclusively, and whoever points a reference at a record locks it shared.
 * So two writes that bear on one value or share always meet at some record, and no query needs a lock of its own.
 *
 * A formula that fails, as by an overflow, refuses no write. Its failure is kept, for whoever reads the value.
 */
export class KeptValues {
  /**
   * Set by an import, which hands this on from each workspace to the next. A total that all its rows move is then
   * written once, and not for each. Until it has called `refresh`, kept columns may be read only through a workspace.
   */
  waits = false;
  readonly #context: Context;
  readonly #guard: Guard;
  readonly #isNew: (entity: Entity, id: number) => boolean;
  /** For a field its records, and for an aggregate its items. */
  readonly #stale = new Map<Kept, Set<number> | "all">();
  /** By owner, what has yet to move an aggregate's column. */
  readonly #differences = new Map<KeptAggregate, Map<number, Difference>>();
  /** The owners whose aggregates no difference can put right, as when a share has failed. */
  readonly #unsound = new Map<KeptAggregate, Set<number>>();
  #refreshing: Promise<void> | undefined;

  constructor(context: Context, guard: Guard = {}, isNew = (_entity: Entity, _id: number) => false) {
    this.#context = context;
    this.#guard = guard;
    this.#isNew = isNew;
  }

  async beforeWriting(changes: readonly RowChange[]): Promise<void> {
    const { model } = this.#context.app;
    if (this.#guard.lock) await this.#lockTargets(changes);
    for (const kept of keptColumns(model)) {
      const stale = this.#stale.get(kept) ?? new Set<number>();
      if (stale === "all") continue;
      const start = kept.kind === "aggregate" ? kept.items : kept.entity;
      for (const { entity, id, from } of changes) if (entity === start && from === undefined) stale.add(id);
      const reached = await this.#reachedBy(changes, kept.reaches);
      if (reached === "all" || reached.size > MANY_FOR_EACH * changes.length) {
        if (this.#context.app.refreshesFew) throw new ReachesFar();
        this.#guard.insist?.();
      }
      if (reached === "all") {
        await this.#guard.lock?.("everything");
        this.#stale.set(kept, "all");
        continue;
      }
      const added = [...reached].filter((id) => !stale.has(id));
      for (const id of added) stale.add(id);
      if (stale.size > 0) this.#stale.set(kept, stale);
      if (kept.kind === "aggregate" && added.length > 0) await this.#noteShares(kept, added, "before");
    }
  }

  get isStale(): boolean {
    return this.#stale.size > 0;
  }

  /** Whether to refresh at the end of a write. Waiting takes memory for each stale record. */
  get isDue(): boolean {
    if (!this.waits) return true;
    return [...this.#stale.values()].reduce((sum, ids) => sum + (ids === "all" ? 0 : ids.size), 0) > MOST_WAITING;
  }

  /** Once the database has all the changes. Queries that are asked at once must all wait for the one refresh. */
  async refresh(): Promise<void> {
    while (this.#refreshing) await this.#refreshing;
    if (this.#stale.size === 0) return;
    // If it fails, it stays: what it has taken is no longer noted as stale, so no later one could succeed.
    this.#refreshing = this.#refreshAll();
    await this.#refreshing;
    this.#refreshing = undefined;
  }

  async #refreshAll(): Promise<void> {
    for (const kept of keptFields(this.#context.app.model).values()) await this.#refresh(kept);
  }

  /** Works one field out for every record, once those that it reads are right. The caller holds every lock. */
  fill(kept: KeptField): Promise<void> {
    for (const column of [...kept.aggregates, kept]) this.#stale.set(column, "all");
    return this.#refresh(kept);
  }

  async #refresh(kept: KeptField): Promise<void> {
    for (const aggregate of kept.aggregates) {
      const items = this.#takeStale(aggregate);
      if (items === undefined) continue;
      if (items === "all") await this.#clear(aggregate);
      await this.#noteShares(aggregate, items, "after");
      await this.#storeDifferences(aggregate);
      await this.#recomputeUnsound(aggregate);
    }
    const records = this.#takeStale(kept);
    if (records === undefined) return;
    for await (const ids of slicesOf(this.#context, kept.entity, records)) await recompute(this.#context, kept, ids);
  }

  #takeStale(kept: Kept): Set<number> | "all" | undefined {
    const stale = this.#stale.get(kept);
    this.#stale.delete(kept);
    return stale;
  }

  // Aggregates

  async #noteShares(aggregate: KeptAggregate, items: Iterable<number> | "all", side: keyof Difference): Promise<void> {
    for await (const ids of slicesOf(this.#context, aggregate.items, items)) {
      const differences = this.#differences.get(aggregate) ?? new Map<number, Difference>();
      this.#differences.set(aggregate, differences);
      for (const [owner, share] of await readShares(this.#context, aggregate, ids)) {
        if (owner === null) continue;
        const difference = differences.get(Number(owner)) ?? { before: null, after: null };
        differences.set(Number(owner), difference);
        if (share instanceof InvalidValue) this.#noteUnsound(aggregate, Number(owner));
        else difference[side] = combined(aggregate, difference[side], share ?? null);
      }
      if (items === "all" && differences.size > MOST_LISTED) await this.#storeDifferences(aggregate);
    }
  }

  /** A write that leaves an aggregate as it was does not even lock its owner. */
  async #storeDifferences(aggregate: KeptAggregate): Promise<void> {
    const differences = this.#differences.get(aggregate) ?? new Map<number, Difference>();
    this.#differences.delete(aggregate);
    const owners = [...differences].flatMap(([id, difference]) => (movesNothing(aggregate, difference) ? [] : id));
    await this.#lock(aggregate.entity, owners, true);
    for await (const ids of slicesOf(this.#context, aggregate.entity, owners)) {
      const values: [number, Value][] = [];
      for (const [id, stored = null, hasFailed] of await readStored(this.#context, aggregate, ids)) {
        const value = hasFailed ? undefined : moved(aggregate, stored, differences.get(Number(id)) as Difference);
        if (value === undefined) this.#noteUnsound(aggregate, Number(id));
        else values.push([Number(id), value]);
      }
      await writeKept(this.#context, aggregate, values);
    }
    this.#noteMoved(aggregate, owners);
  }

  #noteUnsound(aggregate: KeptAggregate, owner: number): void {
    this.#unsound.set(aggregate, (this.#unsound.get(aggregate) ?? new Set<number>()).add(owner));
  }

  async #recomputeUnsound(aggregate: KeptAggregate): Promise<void> {
    const owners = this.#unsound.get(aggregate);
    if (owners === undefined) return;
    this.#unsound.delete(aggregate);
    await this.#lock(aggregate.entity, [...owners], true);
    for await (const ids of slicesOf(this.#context, aggregate.entity, owners))
      await recompute(this.#context, aggregate, ids);
    this.#noteMoved(aggregate, owners);
  }

  #noteMoved(aggregate: KeptAggregate, owners: Iterable<number>): void {
    const kept = this.#fieldOf(aggregate);
    const stale = this.#stale.get(kept) ?? new Set<number>();
    if (stale !== "all") for (const id of owners) this.#stale.set(kept, stale.add(id));
  }

  async #clear(aggregate: KeptAggregate): Promise<void> {
    this.#differences.delete(aggregate);
    this.#stale.set(this.#fieldOf(aggregate), "all");
    for await (const ids of slicesOf(this.#context, aggregate.entity, "all")) {
      const filled = (await readStored(this.#context, aggregate, ids)).filter(
        ([, stored, failed]) => stored !== null || failed,
      );
      await writeKept(
        this.#context,
        aggregate,
        filled.map(([id]) => [Number(id), null]),
      );
    }
  }

  #fieldOf({ field }: KeptAggregate): KeptField {
    const kept = keptFields(this.#context.app.model).get(field);
    if (kept === undefined) throw new Error(`${field.name} has a kept aggregate, yet is not kept`);
    return kept;
  }

  // What a change reaches

  async #reachedBy(changes: readonly RowChange[], reaches: readonly Reach[]): Promise<Set<number> | "all"> {
    const reached = new Set<number>();
    for (const reach of reaches) {
      const causes = changes.filter((change) => disturbs(change, reach));
      if (causes.length === 0) continue;
      const ids = reach.anchor === NOWHERE ? "all" : await this.#walkBack(reach, causes);
      if (ids === "all") return ids;
      for (const id of ids) reached.add(id);
    }
    return reached;
  }

  /** Goes by the rows as they still are: wherever the way will differ, that step is a change itself. */
  async #walkBack({ steps }: Reach, causes: readonly RowChange[]): Promise<Set<number> | "all"> {
    const context = this.#context;
    const { model } = context.app;
    let ids = new Set(causes.map(({ id }) => id));
    for (const [taken, step] of steps.toReversed().entries()) {
      if (step.kind === "match" || step.kind === "all") return "all";
      const entity = entityNamed(model, step.entity);
      const field = fieldNamed(entity, step.field);
      const next = new Set<number>();
      if (step.kind === "backward" && taken === 0) {
        for (const { from, to } of causes) {
          for (const values of [from, to]) for (const id of idsOf(values?.get(field.name) ?? null)) next.add(id);
        }
      } else {
        const finder = step.kind === "forward" ? referrers(entity, field).list : targetsOf(entity)(field);
        for await (const slice of slicesOf(context, entity, ids)) {
          for (const id of idsOf(await compute(context, finder, new Map([[WANTED, slice]]), "all"))) next.add(id);
          if (next.size > MOST_LISTED) return "all";
        }
      }
      ids = next;
      await this.#lock(step.kind === "forward" ? entity : entityNamed(model, entityOf(field.type)), [...ids], true);
    }
    return ids;
  }

  async #lockTargets(changes: readonly RowChange[]): Promise<void> {
    const { model } = this.#context.app;
    for (const { entity, to, fields } of changes) {
      for (const name of fields) {
        if (!followedReferences(model).has(`${entity.name}.${name}`)) continue;
        const target = entityNamed(model, entityOf(fieldNamed(entity, name).type));
        await this.#lock(target, idsOf(to?.get(name) ?? null), false);
      }
    }
  }

  async #lock(entity: Entity, ids: readonly number[], exclusive: boolean): Promise<void> {
    if (this.#guard.lock === undefined) return;
    const locks = ids.filter((id) => !this.#isNew(entity, id)).map((id) => recordLock(entity.name, id, exclusive));
    if (locks.length > 0) await this.#guard.lock(locks);
  }
}

/** Nothing points to a record before it is created, except that an import's rows may point to later ones. */
function disturbs({ entity, from, fields }: RowChange, reach: Reach): boolean {
  if (entity.name !== reach.entity) return false;
  const last = reach.steps.at(-1);
  if (from === undefined && last?.kind === "forward" && last.entity !== entity.name) return false;
  return fields.some((field) => reach.fields.has(field));
}

const followedReferences = memoize((model: Model): ReadonlySet<string> => {
  const steps = keptColumns(model).flatMap(({ reaches }) => reaches.flatMap((reach) => reach.steps));
  return new Set(steps.flatMap((step) => (step.kind === "forward" ? `${step.entity}.${step.field}` : [])));
});
