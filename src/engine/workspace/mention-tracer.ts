import { andThen } from "../../expr/answer.ts";
import { variable } from "../../expr/build.ts";
import { evaluate } from "../../expr/evaluate.ts";
import { type Expr, type Query, THIS } from "../../expr/tree.ts";
import { itemType, listType } from "../../expr/type.ts";
import { isEmpty, itemsOf, type Value } from "../../expr/value.ts";
import { someNode } from "../../expr/walk.ts";
import type { Answer, Variables } from "../../expr/world.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, fieldNamed, memoize } from "../../model/lookup.ts";
import { Mentions } from "../storage/mentions.ts";
import { Tracer } from "./provenance.ts";
import type { Workspace } from "./workspace.ts";

/** Whether a query's result is made of its items' own values. A count or a total shows none of them. */
const QUOTES_ITEMS: Readonly<Record<Query["aggregate"], boolean>> = {
  count: false,
  exists: false,
  all: false,
  sum: false,
  avg: false,
  min: true,
  max: true,
  first: true,
  collect: true,
};

/** A workspace that notes the fields whose values may show in what is worked out from it. */
export class MentionTracer extends Tracer {
  readonly mentions = new Mentions();
  /** Those of the mentions that were read through `old`. */
  readonly former = new Mentions();
  readonly #workspace: Workspace;

  constructor(workspace: Workspace) {
    super(workspace, () => {});
    this.#workspace = workspace;
  }

  override async field(entity: string, id: number, name: string): Promise<Value> {
    const value = await this.#workspace.field(entity, id, name);
    if (!isEmpty(value)) await this.note(entity, id, name);
    return value;
  }

  override async oldField(entity: string, id: number, name: string): Promise<Value> {
    const value = await this.#workspace.oldField(entity, id, name);
    if (isEmpty(value)) return value;
    // What a computed field was made from is no longer to be had, so its record's former values all count.
    const own = entityNamed(this.#workspace.model, entity);
    const isComputed = fieldNamed(own, name).origin.kind === "computed";
    for (const each of isComputed ? own.fields.keys() : [name]) {
      this.former.add(entity, id, each);
      await this.note(entity, id, each);
    }
    return value;
  }

  note(entity: string, id: number, name: string): Promise<void> {
    return this.noteAll(entityNamed(this.#workspace.model, entity), id, [name]);
  }

  /** A computed field mentions what its formula does. */
  async noteAll(entity: Entity, id: number, names: readonly string[]): Promise<void> {
    for (const name of names) {
      const field = fieldNamed(entity, name);
      const { origin } = field;
      if ((origin.kind !== "input" && origin.kind !== "computed") || this.mentions.has(entity.name, id, name)) continue;
      this.mentions.add(entity.name, id, name);
      if (origin.kind === "computed" && !isTotal(field)) await evaluate(origin.expr, this, new Map([[THIS, id]]));
    }
  }

  /** The database does not say which records gave the result, so it is asked for them as well. */
  override shortcut(expr: Expr, variables: Variables): Answer<Value> | undefined {
    const result = super.shortcut(expr, variables);
    if (result === undefined || expr.kind !== "query" || !QUOTES_ITEMS[expr.aggregate]) return result;
    return andThen(result, async (value) => {
      if (!isEmpty(value)) await this.#traceItems(expr, variables);
      return value;
    });
  }

  async #traceItems(query: Query & Expr, variables: Variables): Promise<void> {
    const { source, value } = query;
    const item = itemType(source.type);
    if (item.kind !== "record") await evaluate(source, this, variables);
    if (value === undefined || value.kind === "variable") return;
    const items = itemsOf(await evaluate(itemsBehind(query), this.#workspace, variables));
    for (const each of items) await evaluate(value, this, new Map(variables).set(query.variable, each));
  }
}

/** Working it out again would read every one of its children. */
const isTotal = memoize(
  ({ type, origin }: Field): boolean =>
    type.kind === "number" &&
    origin.kind === "computed" &&
    someNode(origin.expr, (part) => part.kind === "query" && !QUOTES_ITEMS[part.aggregate]),
);

/** The query for the items whose values this one gives. */
const itemsBehind = memoize((query: Query & Expr): Expr => {
  const { aggregate, source, value } = query;
  const item = itemType(source.type);
  const items = { ...query, value: variable(item, query.variable) };
  if (aggregate === "collect") return { ...items, type: listType(item) };
  const order = aggregate === "first" || !value ? query.order : [{ key: value, descending: aggregate === "max" }];
  return { ...items, aggregate: "first", order, type: item };
});
