import type { Application } from "../../engine/context/application.ts";
import type { Caller } from "../../engine/context/caller.ts";
import { type Context, contextFor } from "../../engine/context/context.ts";
import { findLink } from "../../engine/context/links.ts";
import { asRefusal } from "../../engine/context/refusal.ts";
import { Listing } from "../../engine/read/listing.ts";
import { readableFieldsOfEach } from "../../engine/read/records.ts";
import { yieldIfDue } from "../../engine/scheduling/time-slice.ts";
import { requireCurrentModel } from "../../engine/storage/current-model.ts";
import { THIS } from "../../expr/tree.ts";
import type { Entity } from "../../model/entity.ts";
import { ME, type Reach } from "../../model/reach.ts";
import { type ReadCondition, readConditions } from "../../model/read-conditions.ts";
import { IdSet } from "./id-set.ts";
import { type ChangedRecords, IDS_PER_READ } from "./visible-changes.ts";

/** What happened to the records of one entity. */
export interface EntityChanges {
  readonly created: Set<number>;
  readonly deleted: Set<number>;
  /** By field, the records in which it changed. */
  readonly updated: Map<string, Set<number>>;
}

/** Sorted once for all watches, each of which then looks only at the fields that its conditions read. */
export function byField(changes: ChangedRecords): Map<string, EntityChanges> {
  const sorted = new Map<string, EntityChanges>();
  for (const [entity, records] of changes) {
    const own: EntityChanges = { created: new Set(), deleted: new Set(), updated: new Map() };
    for (const { id, kind, fields } of records.values()) {
      if (kind !== "updated") own[kind].add(id);
      for (const field of fields) own.updated.set(field, (own.updated.get(field) ?? new Set<number>()).add(id));
    }
    sorted.set(entity, own);
  }
  return sorted;
}

interface Watched {
  readonly condition: ReadCondition;
  /** The records for which it held when last looked at. Absent until that has first succeeded. */
  holdsFor?: IdSet;
  /** Records to look at again. */
  suspects: Set<number>;
  /** Something changed that may bear on any record. `failed` waits for the next tick. */
  rescan?: "due" | "failed";
}

interface Difference {
  readonly gained: readonly number[];
  readonly lost: readonly number[];
}

const NONE: Difference = { gained: [], lost: [] };

/**
 * Remembers which records one user may read, and which groups of their fields, to find those that a change has taken
 * away or given. After the commit nothing else can tell, since the right may have hung on any other record. All that
 * it finds is a difference in what the user can read, so it gives away nothing of a change that is hidden from them.
 */
export class AccessWatch {
  readonly caller: Caller;
  /** Settles once the first look has been taken. What changes before that is not found. */
  readonly ready: Promise<void>;
  readonly #app: Application;
  readonly #watched: readonly Watched[];
  #isReady = false;

  /** The first look is taken in the `opening` context, so that it counts against the share of whoever asked for it. */
  constructor(app: Application, opening: Context) {
    const { caller } = opening;
    this.caller = caller;
    this.#app = app;
    this.#watched = readConditions(app.model, caller.roles).map((condition) => ({ condition, suspects: new Set() }));
    this.ready = this.#takeFirstLook(opening);
  }

  get isDue(): boolean {
    return this.#isReady && this.#watched.some(({ suspects, rescan }) => suspects.size > 0 || rescan === "due");
  }

  /** Notes what to look at again. `changes` are by entity name. */
  notice(changes: ReadonlyMap<string, EntityChanges>): void {
    for (const watched of this.#watched) {
      const { entity, reaches } = watched.condition;
      const own = changes.get(entity.name);
      for (const id of [...(own?.created ?? []), ...(own?.deleted ?? [])]) watched.suspects.add(id);
      for (const reach of reaches) {
        const changed = changedWithin(reach, changes.get(reach.entity));
        if (reach.steps.length === 0 && reach.anchor === THIS) {
          for (const ids of changed) for (const id of ids) watched.suspects.add(id);
        } else if (changed.some((ids) => this.#mayInclude(reach, ids))) watched.rescan = "due";
      }
    }
  }

  /** Records have changed that were not announced one by one. */
  rescan(): void {
    for (const watched of this.#watched) watched.rescan = "due";
  }

  /** Time has passed. */
  tick(): void {
    for (const watched of this.#watched) if (watched.condition.readsClock || watched.rescan) watched.rescan = "due";
  }

  /** The records of which the user can read more, or less, than when this was last asked. It never rejects. */
  async differences(): Promise<(Difference & { entity: Entity })[]> {
    const context = contextFor(this.#app, this.caller);
    const found = [];
    for (const watched of this.#watched)
      found.push({ entity: watched.condition.entity, ...(await this.#look(context, watched)) });
    // The end of a link ends its streams. Telling of each record that goes with it would say when a look was set off.
    const { link } = this.caller;
    const mayBeOver = link !== undefined && found.some(({ lost }) => lost.length > 0);
    return mayBeOver && !(await findLink(this.#app, link.value).catch(() => link)) ? [] : found;
  }

  async #takeFirstLook(context: Context): Promise<void> {
    this.rescan();
    for (const watched of this.#watched) await this.#look(context, watched);
    this.#isReady = true;
  }

  #mayInclude({ anchor, steps }: Reach, ids: ReadonlySet<number>): boolean {
    const { user } = this.caller;
    return anchor === ME && steps.length === 0 ? user !== null && ids.has(user) : ids.size > 0;
  }

  async #look(context: Context, watched: Watched): Promise<Difference> {
    const { condition, holdsFor: before, suspects } = watched;
    const isScan = watched.rescan === "due";
    if (isScan) watched.rescan = undefined;
    watched.suspects = new Set();
    if (!isScan && (before === undefined || suspects.size === 0)) return NONE;
    try {
      const holding = await (isScan ? allHolding(context, condition) : holdingAmong(context, condition, [...suspects]));
      await requireCurrentModel(this.#app);
      if (isScan) watched.holdsFor = holding;
      if (before === undefined) return NONE;
      if (isScan) return { gained: [...holding.without(before)], lost: [...before.without(holding)] };
      const changed = [...suspects].filter((id) => before.put(id, holding.has(id)));
      return { gained: changed.filter((id) => holding.has(id)), lost: changed.filter((id) => !holding.has(id)) };
    } catch (error) {
      if (asRefusal(error) === undefined) this.#app.log.warn({ err: error }, "Could not check rights for live updates");
      watched.rescan ??= "failed";
      return NONE;
    }
  }
}

async function allHolding(context: Context, { entity, where }: ReadCondition): Promise<IdSet> {
  const listing = new Listing(context, entity, { fields: ["id"], limits: [where] }, 1);
  return new IdSet(await listing.ids(context, undefined));
}

async function holdingAmong(context: Context, { entity, field }: ReadCondition, ids: number[]): Promise<IdSet> {
  const holding = new IdSet([]);
  for (let start = 0; start < ids.length; start += IDS_PER_READ) {
    const readable = await readableFieldsOfEach(context, entity, ids.slice(start, start + IDS_PER_READ));
    for (const [id, fields] of readable) holding.put(id, fields.has(field.name));
    await yieldIfDue();
  }
  return holding;
}

/** A new record is at the end of a reference only if that has changed too, and a new user is nobody's `me` yet. */
function changedWithin({ steps, fields }: Reach, changes: EntityChanges | undefined): ReadonlySet<number>[] {
  if (changes === undefined) return [];
  const isSearched = (steps.at(-1)?.kind ?? "forward") !== "forward";
  const updated = [...fields].map((field) => changes.updated.get(field)).filter((ids) => ids !== undefined);
  return [...updated, changes.deleted, ...(isSearched ? [changes.created] : [])];
}
