import { andThen } from "../../expr/answer.ts";
import type { OwnFunction } from "../../expr/own-function.ts";
import { type Expr, type Operation, USER } from "../../expr/tree.ts";
import type { Value } from "../../expr/value.ts";
import type { Answer, Variables, World } from "../../expr/world.ts";
import type { Entity } from "../../model/entity.ts";
import { append, fieldNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { ANYONE, MEMBER } from "../../model/permissions.ts";
import { type Footprint, FootprintBuilder } from "../../plan/footprint.ts";
import { inputsFor, type Pushdown, pushdownOf } from "../../plan/pushdown.ts";
import type { Caller } from "../context/caller.ts";
import { yieldIfDue } from "../scheduling/time-slice.ts";
import type { Entry } from "./record-cache.ts";
import type { RecordSource } from "./record-source.ts";

/** Something that the specification read with the application's authority. */
export type Source =
  | { readonly kind: "field" | "old"; readonly entity: string; readonly id: number; readonly name: string }
  | { readonly kind: "id"; readonly entity: string; readonly id: number }
  | { readonly kind: "random" }
  | { readonly kind: "records"; readonly entity: string }
  | { readonly kind: "query"; readonly pushdown: Pushdown; readonly inputs: Variables };

/**
 * What a caller's transaction has written, and what it read in order to. Noting that is cheap. It is looked at only
 * if something is to be shown before the commit, which `Knowledge` decides.
 */
export class Provenance {
  /** As they are in the committed data. */
  readonly caller: Caller;
  readonly written: FootprintBuilder;
  /** By what depends on them, the sources that have not been looked at yet. */
  readonly sources = new Map<Footprint, Source[]>();
  /** By id, the record as the first write to touch it met it. */
  readonly #touched = new Map<Entity, Map<number, Entry>>();
  /** The entities that may have gained records by a step that read something. */
  readonly #decidedLists = new Set<string>();
  /** The first id that each of those has given out since. */
  readonly #firstLateIds = new Map<Entity, number>();
  readonly #model: Model;
  #tainted: FootprintBuilder | undefined;

  constructor(model: Model, caller: Caller) {
    this.caller = caller;
    this.written = new FootprintBuilder(model);
    this.#model = model;
  }

  /** What has been found to depend on data that is hidden from the caller. */
  get tainted(): FootprintBuilder {
    this.#tainted ??= new FootprintBuilder(this.#model);
    return this.#tainted;
  }

  isNew(entity: Entity, id: number): boolean {
    const first = this.#touched.get(entity)?.get(id);
    return first !== undefined && first.before === undefined;
  }

  touched(entity: Entity): ReadonlyMap<number, Entry> {
    return this.#touched.get(entity) ?? new Map();
  }

  /** Also where the values stay as they were: that they do may be hidden too. */
  noteAssignment(entry: Entry, names: Iterable<string>): void {
    if (this.#touch(entry)) return;
    for (const name of names) {
      const field = fieldNamed(entry.entity, name);
      if (field.origin.kind !== "computed") this.written.changed.add(field);
    }
  }

  /** The record is created or deleted. */
  noteListing(entry: Entry): void {
    this.#touch(entry);
    this.written.listed.add(entry.entity.name);
  }

  noteSource(footprint: Footprint, source: Source): void {
    if (!this.sources.has(footprint)) for (const name of footprint.listed) this.#decidedLists.add(name);
    append(this.sources, footprint, source);
  }

  noteNewId(entity: Entity, id: number): void {
    if (this.#decidedLists.has(entity.name) && !this.#firstLateIds.has(entity)) this.#firstLateIds.set(entity, id);
  }

  /** Whether the id counts records of this write that may or may not have been made. */
  isLateId(entity: Entity, id: number): boolean {
    return id >= (this.#firstLateIds.get(entity) ?? Number.POSITIVE_INFINITY);
  }

  /** Tells whether the record is new. */
  #touch(entry: Entry): boolean {
    const records = this.#touched.get(entry.entity) ?? new Map<number, Entry>();
    const first = records.get(entry.id) ?? entry;
    this.#touched.set(entry.entity, records.set(entry.id, first));
    return first.before === undefined;
  }
}

/** A workspace that notes what is read from it. */
export class Tracer implements World {
  readonly now: number;
  readonly timeZone: string;
  readonly me: number | null;
  readonly pause = yieldIfDue;
  readonly #workspace: RecordSource;
  readonly #note: (source: Source) => void;

  constructor(workspace: RecordSource, note: (source: Source) => void) {
    this.now = workspace.now;
    this.timeZone = workspace.timeZone;
    this.me = workspace.me;
    this.#workspace = workspace;
    this.#note = note;
  }

  field(entity: string, id: number, name: string): Answer<Value> {
    this.#note({ kind: "field", entity, id, name });
    return this.#workspace.field(entity, id, name);
  }

  oldField(entity: string, id: number, name: string): Answer<Value> {
    this.#note({ kind: "old", entity, id, name });
    return this.#workspace.oldField(entity, id, name);
  }

  records(entity: string): Answer<readonly number[]> {
    this.#note({ kind: "records", entity });
    return this.#workspace.records(entity);
  }

  hasRole(user: number, role: string): Answer<boolean> {
    const isPlain = user === this.me || role === ANYONE || role === MEMBER;
    if (!isPlain) this.#note({ kind: "field", entity: USER, id: user, name: "roles" });
    return this.#workspace.hasRole(user, role);
  }

  can(operation: Operation, entity: string, id: number, field: string | undefined): Answer<boolean> {
    return this.#workspace.can(operation, entity, id, field);
  }

  holds(entity: string, id: number, link: string): Answer<boolean> {
    return this.#workspace.holds(entity, id, link);
  }

  noteRandom(): void {
    this.#note({ kind: "random" });
  }

  tellsId(entity: string, id: number): boolean {
    this.#note({ kind: "id", entity, id });
    return true;
  }

  invoke(own: OwnFunction, args: readonly Value[]): Answer<Value> {
    return this.#workspace.invoke(own, args);
  }

  setting(name: string): string | null {
    return this.#workspace.setting(name);
  }

  shortcut(expr: Expr, variables: Variables): Answer<Value> | undefined {
    const pushdown = pushdownOf(this.#workspace.model, expr);
    if (pushdown === undefined) return undefined;
    return andThen(inputsFor(pushdown, this, variables), (inputs) => {
      this.#note({ kind: "query", pushdown, inputs });
      return this.#workspace.query(pushdown, inputs);
    });
  }
}
