import { variable } from "../../expr/build.ts";
import { evaluate } from "../../expr/evaluate.ts";
import type { Expr, Query } from "../../expr/tree.ts";
import { entityOf, isLinkType, itemType, listType } from "../../expr/type.ts";
import { InvalidValue, idsOf, type Value } from "../../expr/value.ts";
import { nodesOf } from "../../expr/walk.ts";
import type { Answer, Variables } from "../../expr/world.ts";
import { msg } from "../../messages/message.ts";
import { grantsDeciding, isGranted } from "../../model/access.ts";
import { entityNamed, fieldNamed, memoize } from "../../model/lookup.ts";
import { fieldRead } from "../../model/storage.ts";
import { pushdownOf } from "../../plan/pushdown.ts";
import { type Refused, refused } from "../context/refusal.ts";
import { mayReadSome } from "../read/criteria.ts";
import { MaskedWorld } from "./masked-world.ts";
import type { Workspace } from "./workspace.ts";

/** It never says what is hidden, nor how much. */
export const incomplete = (): Refused => refused("FORBIDDEN", msg("document.forbidden"));

const ROWS = "$rows";

/** Of one list that has to be read record by record. */
const MOST_RECORDS = 50_000;

/**
 * The stored data as a caller may read it, with no gaps: where something would be masked, it refuses instead. All its
 * values come from the read path. Hidden data is consulted for one thing only: whether a list lacks a record.
 */
export class CompleteWorld extends MaskedWorld {
  readonly #masked: MaskedWorld;
  readonly #check: () => Promise<void> | undefined;

  /** `check` is awaited before each read, and may throw to end the work. */
  constructor(workspace: Workspace, check: () => Promise<void> | undefined) {
    super(workspace);
    this.#masked = new MaskedWorld(workspace);
    this.#check = check;
  }

  override async field(entity: string, id: number, name: string): Promise<Value> {
    const { type } = fieldNamed(entityNamed(this.workspace.model, entity), name);
    // A guest's own link tells them nothing.
    if (isLinkType(type) && (await this.holds(entity, id, name))) return this.workspace.field(entity, id, name);
    const value = await this.#readable(entity, id, name);
    const listed = type.kind === "list" ? entityOf(type) : undefined;
    if (listed !== undefined) await this.#requireAll(listed, idsOf(value), this.workspace.field(entity, id, name));
    return value;
  }

  override oldField(entity: string, id: number, name: string): Promise<Value> {
    return this.field(entity, id, name);
  }

  override async records(entity: string): Promise<number[]> {
    const ids = await super.records(entity);
    await this.#requireAll(entity, ids, this.workspace.records(entity));
    return ids;
  }

  override shortcut(expr: Expr, variables: Variables): Answer<Value> | undefined {
    if (this.#hidesNothingFrom(expr)) return super.shortcut(expr, variables);
    if (expr.kind !== "query" || expr.where === undefined || entityOf(expr.source.type) === undefined) return undefined;
    const isStored = expr.source.kind === "records" || expr.source.kind === "field";
    return isStored ? this.#filtered(expr, variables) : undefined;
  }

  async #readable(entity: string, id: number, name: string): Promise<Value> {
    await this.#check();
    const { withheld } = this;
    const value = await super.field(entity, id, name);
    if (this.withheld > withheld) throw incomplete();
    return value;
  }

  /** A hidden record that the filter leaves out anyway is no gap. */
  async #filtered(query: Query & Expr, variables: Variables): Promise<Value> {
    const { model, context } = this.workspace;
    const { source, where } = query;
    const { passing, overRows } = partsOf(query);
    // Without this, the refusal would tell whether some record passes a test of a field that they can never read.
    for (const part of nodesOf(where)) {
      const owner = part.kind === "field" ? entityNamed(model, entityOf(part.of.type)) : undefined;
      if (owner && part.kind === "field" && !isGranted(owner, context.caller.roles, "read", part.name))
        throw incomplete();
    }
    let rows: readonly number[] = [];
    if (source.kind !== "field") rows = idsOf(await evaluate(passing, this.#masked, variables));
    else {
      const id = await evaluate(source.of, this, variables);
      if (typeof id !== "number") return evaluate(overRows, this, new Map(variables).set(ROWS, []));
      rows = idsOf(await this.#readable(String(entityOf(source.of.type)), id, fieldRead(model, source).name));
    }
    await this.#requireAll(String(entityOf(source.type)), rows, evaluate(passing, this.workspace, variables));
    return evaluate(overRows, this, new Map(variables).set(ROWS, rows));
  }

  async #requireAll(entityName: string, visible: readonly number[], all: Value | Promise<Value>): Promise<void> {
    const entity = entityNamed(this.workspace.model, entityName);
    const known = new Set(visible);
    const ids = await Promise.resolve(all).then(idsOf, (error: unknown) => {
      // It may come from a hidden record.
      throw error instanceof InvalidValue ? incomplete() : error;
    });
    if (!mayReadSome(this.workspace.context, entity) || ids.some((id) => !known.has(id))) throw incomplete();
    if (visible.length > MOST_RECORDS) throw refused("TOO_LARGE", msg("document.walk", { most: MOST_RECORDS }));
    await this.#check();
    await this.stored.loadValues(entity, visible);
  }

  /** Then the database may work it out, however many records it has. */
  #hidesNothingFrom(expr: Expr): boolean {
    const { model, context } = this.workspace;
    const pushdown = pushdownOf(model, expr);
    if (pushdown === undefined || context.caller.trusted) return context.caller.trusted;
    const isOpen = (entity: string, field: string): boolean =>
      grantsDeciding(entityNamed(model, entity), context.caller.roles, "read", field).some(({ where }) => !where);
    return (
      pushdown.reaches.every(({ entity, fields }) => ["id", ...fields].every((field) => isOpen(entity, field))) &&
      [...nodesOf(pushdown.expr)].every((part) =>
        part.kind === "field" ? isOpen(String(entityOf(part.of.type)), part.name) : part.kind !== "hasRole",
      )
    );
  }
}

/** The records that pass a query's filter, and the query itself over the variable `ROWS`. */
const partsOf = memoize((query: Query & Expr): { passing: Expr; overRows: Expr } => {
  const item = itemType(query.source.type);
  return {
    passing: { ...query, aggregate: "collect", value: variable(item, query.variable), order: [], type: listType(item) },
    overRows: { ...query, source: variable(query.source.type, ROWS) },
  };
});
