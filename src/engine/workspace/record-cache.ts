import { andThen } from "../../expr/answer.ts";
import { sameValue, type Value } from "../../expr/value.ts";
import type { Answer } from "../../expr/world.ts";
import { msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import { keptFields } from "../../model/kept.ts";
import { append } from "../../model/lookup.ts";
import type { Context } from "../context/context.ts";
import { type Guard, recordLock } from "../context/ports.ts";
import { refused } from "../context/refusal.ts";
import { eachChunk, eachInSlices, yieldIfDue } from "../scheduling/time-slice.ts";
import { KeptValues, type RowChange } from "../storage/kept-values.ts";
import type { RecordValues } from "../storage/record-values.ts";
import { deleteRows, insertRows, loadRows, updateRow } from "../storage/rows.ts";
import { KnownRows } from "./known-rows.ts";
import { countLoaded } from "./loaded-text.ts";

/** Keeps one statement short, and what it gives small. */
const IDS_PER_LOAD = 128;

const ENTRIES_PER_YIELD = 64;

/** Some of a record's stored fields, or all. */
export type Values = ReadonlyMap<string, Value>;

/** A record as one transaction sees it. */
export interface Entry {
  readonly entity: Entity;
  readonly id: number;
  /** Absent for a record that this transaction creates. */
  readonly before: RecordValues | undefined;
  /** A deleted record keeps its last values, so that later effects can still read them. */
  values: RecordValues;
  /** A draft is still being admitted: no query finds it, and it may yet be dropped. */
  phase: "draft" | "live" | "deleted";
}

/** The fields that differ between two moments. Coming into being, or ceasing to, changes all of them. */
export const changedFields = (before: RecordValues | undefined, after: RecordValues | undefined): readonly string[] =>
  before && after ? before.differences(after) : ((before ?? after)?.slots.namesWithId ?? []);

/** Those of the given fields that the record has other values in. */
export function fieldsAltered(values: RecordValues, changes: Values): string[] {
  const altered: string[] = [];
  changes.forEach((value, name) => {
    if (!sameValue(values.get(name) ?? null, value)) altered.push(name);
  });
  return altered;
}

/** The record's values, unless it does not exist (any more). */
export const liveValues = (entry: Entry): RecordValues | undefined =>
  entry.phase === "live" ? entry.values : undefined;

/**
 * The records that a transaction has met. Each is locked before it is read, and read once. Changes stay here until
 * a query needs them or the transaction ends, so that a record is usually written by a single statement.
 */
export class RecordCache {
  /** Every record that was created, changed or deleted, in order of first change. */
  readonly touched = new Set<Entry>();
  /** How many it may touch: what the transaction has left of MAX_TOUCHED. An import on the command line lifts it. */
  mostTouched: number;
  /** Absent where there are no kept columns to attend to. */
  kept: KeptValues | undefined;
  readonly #context: Context;
  readonly #guard: Guard;
  readonly #entries = new Map<Entity, Map<number, Entry | null>>();
  #knownRows: KnownRows | undefined;
  /** What the database holds for each record that it is behind on. */
  readonly #unwritten = new Map<Entry, RecordValues | undefined>();
  /** Kept from when it is first asked for. Until then it is all that were touched. */
  #recent: Set<Entry> | undefined;

  constructor(context: Context, guard: Guard) {
    this.mostTouched = context.app.model.options.maxTouched;
    this.#context = context;
    this.#guard = guard;
    const keeps = !context.app.ignoresKept && keptFields(context.app.model).size > 0;
    this.kept = keeps ? new KeptValues(context, guard, (entity, id) => this.isNew(entity, id)) : undefined;
  }

  /**
   * Goes on from the transaction's previous cache, which must have stored its changes and must make no more.
   * That spares reading again what has been read and left as it was.
   */
  follow(previous: RecordCache): void {
    this.#knownRows = previous.#knownRows ?? previous.#unchangedRows();
    if (previous.kept?.waits) this.kept = previous.kept;
  }

  #unchangedRows(): KnownRows {
    const rows = new KnownRows();
    for (const entries of this.#entries.values()) {
      for (const entry of entries.values()) {
        if (entry?.before && !this.touched.has(entry)) rows.add(entry.entity, entry.id, entry.before);
      }
    }
    return rows;
  }

  /** Deleted records and drafts too. */
  find(entity: Entity, id: number): Answer<Entry | undefined> {
    const known = this.#atHand(entity, id);
    if (known !== undefined) return known ?? undefined;
    return this.#fetch(entity, [id]).then(() => this.known(entity, id));
  }

  load(entity: Entity, ids: readonly number[]): Answer<Entry[]> {
    const missing = ids.filter((id) => this.#atHand(entity, id) === undefined);
    const entries = this.#of(entity);
    const found = (): Entry[] =>
      ids.map((id) => entries.get(id)).filter((entry) => entry !== null && entry !== undefined);
    return missing.length === 0 ? found() : this.#fetch(entity, [...new Set(missing)]).then(found);
  }

  /** `null` if it is known not to exist. */
  #atHand(entity: Entity, id: number): Entry | null | undefined {
    const entry = this.#of(entity).get(id);
    const values = entry === undefined ? this.#knownRows?.get(entity, id) : undefined;
    return values ? this.#addStored(entity, id, values) : entry;
  }

  async #fetch(entity: Entity, ids: readonly number[]): Promise<void> {
    const entries = this.#of(entity);
    for (let start = 0; start < ids.length; start += IDS_PER_LOAD) {
      const some = ids.slice(start, start + IDS_PER_LOAD);
      if (this.#guard.lock) await this.#guard.lock(some.map((id) => recordLock(entity.name, id, false)));
      const rows = await loadRows(this.#context, entity, some);
      for (const id of some) entries.set(id, null);
      for (const { id, values } of rows) {
        countLoaded(this.#context, entity, id, values);
        this.#knownRows?.add(entity, id, values);
        this.#addStored(entity, id, values);
      }
    }
  }

  #addStored(entity: Entity, id: number, values: RecordValues): Entry {
    const entry: Entry = { entity, id, before: values, values, phase: "live" };
    this.#of(entity).set(id, entry);
    return entry;
  }

  /** The record, if it is at hand. */
  known(entity: Entity, id: number): Entry | undefined {
    return this.#entries.get(entity)?.get(id) ?? undefined;
  }

  /** Whether it has been looked for. */
  has(entity: Entity, id: number): boolean {
    return this.#of(entity).has(id);
  }

  /** Whether this transaction created the record, so that no other can know of it. */
  isNew(entity: Entity, id: number): boolean {
    const entry = this.known(entity, id);
    return !!entry && entry.before === undefined;
  }

  /** Makes a record known that the database does not hold. */
  addDraft(entity: Entity, id: number, values: RecordValues): Entry {
    const entry: Entry = { entity, id, before: undefined, values, phase: "draft" };
    this.#of(entity).set(id, entry);
    return entry;
  }

  /** Gives a record its next values, or with none deletes it. */
  put(entry: Entry, values: RecordValues | undefined): Answer<void> {
    return andThen(this.touched.has(entry) ? undefined : this.#claim(entry), () => {
      this.touched.add(entry);
      this.#knownRows?.forget(entry.entity, entry.id);
      if (!this.#unwritten.has(entry)) this.#unwritten.set(entry, liveValues(entry));
      this.#recent?.add(entry);
      entry.values = values ?? entry.values;
      entry.phase = values ? "live" : "deleted";
    });
  }

  #claim({ entity, id, before }: Entry): Answer<void> {
    if (this.touched.size >= this.mostTouched) {
      const { maxTouched } = this.#context.app.model.options;
      throw refused("TOO_LARGE", msg("write.tooManyRecords", { most: maxTouched }));
    }
    if (before) return this.#guard.lock?.([recordLock(entity.name, id, true)]);
  }

  /** The records that have been changed since this was last asked. */
  takeRecent(): Entry[] {
    const recent = [...(this.#recent ?? this.touched)];
    this.#recent = new Set();
    return recent;
  }

  /** Brings the database up to date: for the named entities, or for all and then the kept columns too. */
  flush(only?: ReadonlySet<string>): Answer<void> {
    return andThen(this.#writeRows(only), () => (only ? undefined : this.kept?.refresh()));
  }

  /** At the end of a write. It is a flush, except that the kept columns may wait. */
  store(): Answer<void> {
    return andThen(this.#writeRows(undefined), () => (this.kept?.isDue ? this.kept.refresh() : undefined));
  }

  #writeRows(only: ReadonlySet<string> | undefined): Answer<void> {
    const { kept } = this;
    if (this.#unwritten.size === 0) return;
    if (kept === undefined) return this.#write(only);
    return this.#rowChanges(only)
      .then((changes) => kept.beforeWriting(changes))
      .then(() => this.#write(only));
  }

  async #rowChanges(only: ReadonlySet<string> | undefined): Promise<RowChange[]> {
    const changes: RowChange[] = [];
    await eachInSlices(this.#unwritten, ([entry, from]) => {
      const [{ entity, id }, to] = [entry, liveValues(entry)];
      if ((from || to) && (!only || only.has(entity.name)))
        changes.push({ entity, id, from, to, fields: changedFields(from, to) });
    });
    return changes;
  }

  async #write(only: ReadonlySet<string> | undefined): Promise<void> {
    const inserts = new Map<Entity, Entry[]>();
    const deletes = new Map<Entity, number[]>();
    let passed = 0;
    for (const [entry, stored] of this.#unwritten) {
      if (++passed % ENTRIES_PER_YIELD === 0) await yieldIfDue();
      const { entity, id } = entry;
      if (only && !only.has(entity.name)) continue;
      this.#unwritten.delete(entry);
      const values = liveValues(entry);
      if (stored && values) {
        if (changedFields(stored, values).length === 0) continue;
        await updateRow(this.#context, entity, { id, values: stored }, { id, values });
      } else if (values) append(inserts, entity, entry);
      else if (stored) append(deletes, entity, id);
    }
    for (const [entity, entries] of inserts)
      await eachChunk(entries, (some) => insertRows(this.#context, entity, some));
    for (const [entity, ids] of deletes) await deleteRows(this.#context, entity, ids);
  }

  #of(entity: Entity): Map<number, Entry | null> {
    let entries = this.#entries.get(entity);
    if (entries === undefined) {
      entries = new Map();
      this.#entries.set(entity, entries);
    }
    return entries;
  }
}
