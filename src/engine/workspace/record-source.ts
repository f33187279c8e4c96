import type { Expr } from "../../expr/tree.ts";
import type { Value } from "../../expr/value.ts";
import type { Answer, Variables, World } from "../../expr/world.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import type { Model } from "../../model/model.ts";
import type { Pushdown } from "../../plan/pushdown.ts";
import type { Change } from "./change.ts";
import type { Entry, RecordCache, Values } from "./record-cache.ts";

/** What a workspace's helpers ask of it. The Workspace class describes each member. */
export interface RecordSource extends World {
  readonly model: Model;
  readonly cache: RecordCache;
  lookUp(expr: Expr, variables: Variables): Promise<Value>;
  query(pushdown: Pushdown, inputs: Variables): Answer<Value>;
  pointingAt(entity: Entity, field: Field, targets: readonly number[]): Promise<number[]>;
  valueFor(entry: Entry, expr: Expr): Answer<Value>;
  assign(entry: Entry, changes: Values): Answer<void>;
  lockForChanges(changes: readonly Change[]): Answer<void>;
}
