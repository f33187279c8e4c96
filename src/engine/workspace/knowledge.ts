import { evaluate } from "../../expr/evaluate.ts";
import { type Expr, type Primitive, type Query, THIS } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import { InvalidValue, idsOf, sameValue } from "../../expr/value.ts";
import { isVariable, someNode } from "../../expr/walk.ts";
import type { Variables, World } from "../../expr/world.ts";
import { grantsDeciding, grantsFor } from "../../model/access.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { append, entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { type Reach, reachesOf } from "../../model/reach.ts";
import { fieldRead, storageOf } from "../../model/storage.ts";
import { alters, type Footprint } from "../../plan/footprint.ts";
import { listsEntity, type Pushdown } from "../../plan/pushdown.ts";
import type { Context } from "../context/context.ts";
import { VisibleRecords } from "../read/visible-records.ts";
import { eachInSlices, yieldIfDue } from "../scheduling/time-slice.ts";
import { type Provenance, type Source, Tracer } from "./provenance.ts";
import type { Workspace } from "./workspace.ts";

const ADDITIVE: ReadonlySet<Primitive> = new Set(["add", "subtract", "negate", "rescale", "fit"]);

/** A total is followed through this many changed records at most, so that each message of an import is quick. */
const MOST_TERMS = 100;

/**
 * Which values of an uncommitted write its caller could work out for themselves: from what they sent, and from what
 * they may read in the committed data. Only those may be shown, or a write that is never stored would lend its
 * caller the rights that it gives, and the hidden values that it copies.
 */
export class Knowledge {
  /** The data without the write. */
  readonly committed: Context;
  readonly #workspace: Workspace;
  readonly #provenance: Provenance;
  readonly #model: Model;
  readonly #rights: VisibleRecords;

  private constructor(workspace: Workspace, provenance: Provenance) {
    const { context, model } = workspace;
    this.committed = { ...context, caller: provenance.caller, connection: context.app.database };
    this.#workspace = workspace;
    this.#provenance = provenance;
    this.#model = model;
    this.#rights = new VisibleRecords(this.committed);
  }

  /** Absent where nothing is hidden from the caller, or nothing has been written. */
  static async of(workspace: Workspace): Promise<Knowledge | undefined> {
    if (workspace.provenance === undefined) return undefined;
    const knowledge = new Knowledge(workspace, workspace.provenance);
    await knowledge.#spreadTaint();
    return knowledge;
  }

  isNew(entity: Entity, id: number): boolean {
    return this.#provenance.isNew(entity, id) || this.#workspace.cache.isNew(entity, id);
  }

  /** Whether the caller's right to the record, or to its field, is not one that the write would give. */
  async hadRight(entity: Entity, id: number, name?: string): Promise<boolean> {
    return this.isNew(entity, id) || this.#rights.has(entity, id, name);
  }

  /** Looks up the rights to many records at once. */
  async prepare(entity: Entity, ids: readonly number[]): Promise<void> {
    const stored: number[] = [];
    await eachInSlices(ids, (id) => this.isNew(entity, id) || stored.push(id));
    await this.#rights.load(entity, stored);
  }

  /** A new record's id tells how many were made before it, which hidden data may have decided. */
  knowsId(entity: Entity, id: number): boolean {
    const provenance = this.#provenance;
    return !(provenance.tainted.listed.has(entity.name) && this.isNew(entity, id) && provenance.isLateId(entity, id));
  }

  /** Whether the caller could work out the value that the field has now. */
  async knows(entity: Entity, id: number, name: string): Promise<boolean> {
    if (name === "id") return this.knowsId(entity, id);
    const { tainted } = this.#provenance;
    const field = fieldNamed(entity, name);
    const { origin } = field;
    // The real write will make another.
    if (origin.kind === "link") return false;
    const isNew = this.isNew(entity, id);
    if (tainted.changed.has(field) || (isNew && tainted.initial.has(field))) return false;
    const hadRight = await this.hadRight(entity, id, name);
    if (origin.kind === "computed") {
      if (!isNew && hadRight && (await this.#knowsDifference(entity, id, origin.expr))) return true;
      return this.#canEvaluate(origin.expr, new Map([[THIS, id]]), "by queries");
    }
    if (!hadRight) return false;
    if (origin.kind === "via") return this.#knowsChildren(entity, id, field, origin);
    if (!(await this.#knowsTargets(entity, id, field))) return false;
    return isNew || (name !== "version" && name !== "updated_at") || this.#knowsIfEdited(entity, id);
  }

  /** Whether the database may answer a query of the caller's from the uncommitted data, under the rights in it. */
  mayQuery({ expr, reaches }: Pushdown): boolean {
    const { roles } = this.committed.caller;
    const model = this.#model;
    const lendsRight = ({ entity }: Reach): boolean =>
      grantsFor(entityNamed(model, entity), roles, "read").some(({ where }) => where && this.#affects(where));
    const readsUnknown = (part: Expr): boolean => {
      if (part.kind !== "field" && part.kind !== "chain") return false;
      const field = fieldRead(model, part);
      return this.#isTainted(field) || !this.#followsFromKnown(field);
    };
    const isListTainted = ({ entity }: Reach): boolean => this.#provenance.tainted.listed.has(entity);
    const isSameCaller = this.committed.caller === this.#workspace.context.caller;
    return isSameCaller && !reaches.some(lendsRight) && !reaches.some(isListTainted) && !someNode(expr, readsUnknown);
  }

  /** What was worked out from a hidden value is hidden too, and so is whatever was worked out from that. */
  async #spreadTaint(): Promise<void> {
    const pending = new Map(this.#provenance.sources);
    this.#provenance.sources.clear();
    for (let size = 0; size !== pending.size; ) {
      size = pending.size;
      for (const [footprint, sources] of pending) {
        if (altersNothing(footprint) || (await this.knowsAll(sources))) continue;
        this.#provenance.tainted.add(footprint);
        pending.delete(footprint);
      }
    }
  }

  /** Whether the caller could have read all of these for themselves. */
  async knowsAll(sources: readonly Source[]): Promise<boolean> {
    const ids = new Map<string, number[]>();
    await eachInSlices(sources, (source) => "name" in source && append(ids, source.entity, source.id));
    for (const [entity, some] of ids) await this.prepare(entityNamed(this.#model, entity), some);
    for (const source of sources) {
      await yieldIfDue();
      if (!(await this.#knowsSource(source))) return false;
    }
    return true;
  }

  async #knowsSource(source: Source): Promise<boolean> {
    if (source.kind === "random") return false;
    if (source.kind === "query") {
      const { expr, reaches } = source.pushdown;
      if (this.#alwaysKnows(reaches)) return true;
      // Whether an entity has records that are hidden from the caller is hidden too.
      return !listsEntity(expr) && this.#canEvaluate(expr, source.inputs, "record by record");
    }
    const entity = entityNamed(this.#model, source.entity);
    switch (source.kind) {
      case "records":
        return this.#alwaysKnowsField(entity, fieldNamed(entity, "id"));
      case "id":
        return this.knowsId(entity, source.id);
      case "field":
        return this.knows(entity, source.id, source.name);
      case "old":
        return (await this.hadRight(entity, source.id, source.name)) && this.knows(entity, source.id, source.name);
    }
  }

  async #canEvaluate(expr: Expr, variables: Variables, how: "by queries" | "record by record"): Promise<boolean> {
    const sources: Source[] = [];
    const world: World = new Tracer(this.#workspace, (source) => sources.push(source));
    if (how === "record by record") world.shortcut = () => undefined;
    try {
      await evaluate(expr, world, variables);
    } catch (error) {
      if (!(error instanceof InvalidValue)) throw error;
    }
    return this.knowsAll(sources);
  }

  async #knowsTargets(entity: Entity, id: number, { name, type }: Field): Promise<boolean> {
    const target = entityOf(type);
    if (target === undefined || !this.#provenance.tainted.listed.has(target)) return true;
    const ids = idsOf(await this.#workspace.field(entity.name, id, name));
    return ids.every((other) => this.knowsId(entityNamed(this.#model, target), other));
  }

  async #knowsChildren(
    parent: Entity,
    id: number,
    list: Field,
    link: { entity: string; field: string },
  ): Promise<boolean> {
    const entity = entityNamed(this.#model, link.entity);
    if (this.#provenance.tainted.listed.has(entity.name) || this.#isTainted(fieldNamed(entity, link.field)))
      return false;
    const children = idsOf(await this.#workspace.field(parent.name, id, list.name));
    await this.prepare(entity, children);
    for (const child of children) {
      await yieldIfDue();
      if (!(await this.hadRight(entity, child))) return false;
    }
    return true;
  }

  /** The version tells whether a hidden field was given the value that it had, unless its only write changed more. */
  async #knowsIfEdited(entity: Entity, id: number): Promise<boolean> {
    const { written, tainted } = this.#provenance;
    const entry = await this.#workspace.cache.find(entity, id);
    const only = entry === this.#provenance.touched(entity).get(id) ? entry : undefined;
    let knowsAll = true;
    for (const field of entity.fields.values()) {
      if (!written.changed.has(field) && !tainted.changed.has(field)) continue;
      if (!(await this.knows(entity, id, field.name))) knowsAll = false;
      else if (!sameValue(only?.before?.get(field.name) ?? null, only?.values.get(field.name) ?? null)) return true;
    }
    return knowsAll;
  }

  /**
   * Whether the caller could work out how far the write moves a value: not at all, or by terms that they know. So
   * someone who may read how many seats are left is told how many would be, though others' bookings are hidden.
   */
  async #knowsDifference(entity: Entity, id: number, expr: Expr): Promise<boolean> {
    if (!this.#affects(expr)) return true;
    if (expr.kind === "query") return this.#knowsTerms(expr);
    if (expr.kind === "call" && ADDITIVE.has(expr.primitive)) {
      for (const operand of expr.args) if (!(await this.#knowsDifference(entity, id, operand))) return false;
      return true;
    }
    if (expr.kind !== "field" || !isVariable(expr.of, THIS)) return false;
    const { origin } = fieldNamed(entity, expr.name);
    return origin.kind === "computed"
      ? this.#knowsDifference(entity, id, origin.expr)
      : this.knows(entity, id, expr.name);
  }

  async #knowsTerms(query: Query): Promise<boolean> {
    const terms = termsOf(this.#model, query);
    if (terms === undefined) return false;
    const { entity, fields } = terms;
    const touched = [...this.#provenance.touched(entity).keys()];
    if (touched.length > MOST_TERMS || this.#provenance.tainted.listed.has(entity.name)) return false;
    if (fields.some((field) => this.#isTainted(field) || this.#isAffectedByTaint(field))) return false;
    await this.prepare(entity, touched);
    for (const id of touched) {
      for (const { name } of fields)
        if (!(await this.#knowsSource({ kind: "old", entity: entity.name, id, name }))) return false;
    }
    return true;
  }

  // What holds for all records alike, and so needs no look at any.

  #isTainted(field: Field): boolean {
    const { tainted } = this.#provenance;
    return tainted.changed.has(field) || tainted.initial.has(field);
  }

  #isAffectedByTaint({ origin }: Field): boolean {
    return origin.kind === "computed" && alters(this.#model, this.#provenance.tainted, origin.expr);
  }

  #affects(expr: Expr): boolean {
    const { written, tainted } = this.#provenance;
    return alters(this.#model, written, expr) || alters(this.#model, tainted, expr);
  }

  #alwaysKnows(reaches: readonly Reach[]): boolean {
    return reaches.every(({ entity: name, fields }) => {
      const entity = entityNamed(this.#model, name);
      return [...fields].every((field) => this.#alwaysKnowsField(entity, fieldNamed(entity, field)));
    });
  }

  #alwaysKnowsField(entity: Entity, field: Field): boolean {
    const grants = grantsDeciding(entity, this.committed.caller.roles, "read", field.name);
    return (
      grants.some(({ where }) => where === undefined) &&
      !this.#provenance.tainted.listed.has(entity.name) &&
      !this.#isTainted(field) &&
      this.#followsFromKnown(field)
    );
  }

  /** A computed field that the write may change, or that a new record has, could come to show what it reads. */
  #followsFromKnown({ origin }: Field): boolean {
    if (origin.kind !== "computed") return true;
    const reaches = reachesOf(this.#model, origin.expr);
    const isOfNewRecord = reaches.some(({ entity }) => this.#provenance.written.listed.has(entity));
    return !(isOfNewRecord || this.#affects(origin.expr)) || this.#alwaysKnows(reaches);
  }
}

const altersNothing = ({ changed, initial, listed }: Footprint): boolean =>
  changed.size + initial.size + listed.size === 0;

/** For a sum or count in which each record's share follows from its own columns: those columns. */
function termsOf(model: Model, query: Query): { entity: Entity; fields: Field[] } | undefined {
  const { aggregate, source, variable, where, value } = query;
  if ((aggregate !== "sum" && aggregate !== "count") || entityOf(source.type) === undefined) return undefined;
  const entity = entityNamed(model, entityOf(source.type));
  const fields: Field[] = [];
  if (source.kind === "field" && isVariable(source.of, THIS)) {
    const { origin } = fieldRead(model, source);
    if (origin.kind !== "via") return undefined;
    fields.push(fieldNamed(entity, origin.field));
  } else if (source.kind !== "records") return undefined;

  const readsMore = (part: Expr): boolean => {
    if (part.kind === "chain") return true;
    if (part.kind !== "field") return part.kind === "query" || part.kind === "records" || part.kind === "hasRole";
    const field = fieldRead(model, part);
    fields.push(field);
    return !isVariable(part.of, variable) || storageOf(model, field) !== "column";
  };
  return [where, value].some((part) => part && someNode(part, readsMore)) ? undefined : { entity, fields };
}
