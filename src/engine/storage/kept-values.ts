import { magnitude } from "../../expr/decimal.ts";
import { entityOf } from "../../expr/type.ts";
import { InvalidValue, idsOf, type Value } from "../../expr/value.ts";
import type { Entity } from "../../model/entity.ts";
import { type Kept, type KeptField, type KeptSum, keptColumns, keptFields } from "../../model/kept.ts";
import { entityNamed, fieldNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { NOWHERE, type Reach } from "../../model/reach.ts";
import { referrers, targetsOf, WANTED } from "../../plan/finders.ts";
import { LARGEST } from "../../sql/bounds.ts";
import type { Context } from "../context/context.ts";
import { type Guard, recordLock } from "../context/ports.ts";
import { compute } from "./compute.ts";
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
 * that they reach, and takes the shares of the items among those out of their sums. `refresh` adds them in again.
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
  /** For a field its records, and for a sum its items. */
  readonly #stale = new Map<Kept, Set<number> | "all">();
  /** By owner, what has yet to be added to a sum's column. */
  readonly #differences = new Map<KeptSum, Map<number, bigint>>();
  /** The owners whose sums no difference can put right, since a share or the sum itself has failed. */
  readonly #unsound = new Map<KeptSum, Set<number>>();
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
      const start = kept.kind === "sum" ? kept.items : kept.entity;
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
      if (kept.kind === "sum" && added.length > 0) await this.#addShares(kept, added, -1n);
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
    for (const column of [...kept.sums, kept]) this.#stale.set(column, "all");
    return this.#refresh(kept);
  }

  async #refresh(kept: KeptField): Promise<void> {
    for (const sum of kept.sums) {
      const items = this.#takeStale(sum);
      if (items === undefined) continue;
      if (items === "all") await this.#clear(sum);
      await this.#addShares(sum, items, 1n);
      await this.#storeDifferences(sum);
      await this.#addUpUnsound(sum);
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

  // Sums

  async #addShares(sum: KeptSum, items: Iterable<number> | "all", sign: bigint): Promise<void> {
    for await (const ids of slicesOf(this.#context, sum.items, items)) {
      const differences = this.#differences.get(sum) ?? new Map<number, bigint>();
      this.#differences.set(sum, differences);
      for (const [owner, share] of await readShares(this.#context, sum, ids)) {
        if (owner === null) continue;
        if (share instanceof InvalidValue) this.#noteUnsound(sum, Number(owner));
        else if (typeof share === "bigint")
          differences.set(Number(owner), (differences.get(Number(owner)) ?? 0n) + sign * share);
      }
      if (items === "all" && differences.size > MOST_LISTED) await this.#storeDifferences(sum);
    }
  }

  /** A write that leaves a sum as it was does not even lock its owner. */
  async #storeDifferences(sum: KeptSum): Promise<void> {
    const differences = this.#differences.get(sum) ?? new Map<number, bigint>();
    this.#differences.delete(sum);
    const owners = [...differences.keys()].filter((id) => differences.get(id) !== 0n);
    await this.#lock(sum.entity, owners, true);
    for await (const ids of slicesOf(this.#context, sum.entity, owners)) {
      const moved: [number, Value][] = [];
      for (const [id, stored, hasFailed] of await readStored(this.#context, sum, ids)) {
        const total = (typeof stored === "bigint" ? stored : 0n) + (differences.get(Number(id)) ?? 0n);
        if (hasFailed || magnitude(total) > LARGEST) this.#noteUnsound(sum, Number(id));
        else moved.push([Number(id), total]);
      }
      await writeKept(this.#context, sum, moved);
    }
    this.#noteMoved(sum, owners);
  }

  #noteUnsound(sum: KeptSum, owner: number): void {
    this.#unsound.set(sum, (this.#unsound.get(sum) ?? new Set<number>()).add(owner));
  }

  async #addUpUnsound(sum: KeptSum): Promise<void> {
    const owners = this.#unsound.get(sum);
    if (owners === undefined) return;
    this.#unsound.delete(sum);
    await this.#lock(sum.entity, [...owners], true);
    for await (const ids of slicesOf(this.#context, sum.entity, owners)) await recompute(this.#context, sum, ids);
    this.#noteMoved(sum, owners);
  }

  #noteMoved(sum: KeptSum, owners: Iterable<number>): void {
    const kept = this.#fieldOf(sum);
    const stale = this.#stale.get(kept) ?? new Set<number>();
    if (stale !== "all") for (const id of owners) this.#stale.set(kept, stale.add(id));
  }

  async #clear(sum: KeptSum): Promise<void> {
    this.#differences.delete(sum);
    this.#stale.set(this.#fieldOf(sum), "all");
    for await (const ids of slicesOf(this.#context, sum.entity, "all")) {
      const filled = (await readStored(this.#context, sum, ids)).filter(
        ([, stored, failed]) => stored !== null || failed,
      );
      await writeKept(
        this.#context,
        sum,
        filled.map(([id]) => [Number(id), null]),
      );
    }
  }

  #fieldOf({ field }: KeptSum): KeptField {
    const kept = keptFields(this.#context.app.model).get(field);
    if (kept === undefined) throw new Error(`${field.name} has a kept sum, yet is not kept`);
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
