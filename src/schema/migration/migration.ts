import type { Context } from "../../engine/context/context.ts";
import type { Connection } from "../../engine/context/ports.ts";
import type { Entry } from "../../engine/workspace/record-cache.ts";
import { Workspace } from "../../engine/workspace/workspace.ts";
import type { Expr } from "../../expr/tree.ts";
import type { Type } from "../../expr/type.ts";
import type { Value } from "../../expr/value.ts";
import { valueInMessage } from "../../expr/value-types.ts";
import { someNode } from "../../expr/walk.ts";
import type { ColumnReader } from "../../features/import/cells/column-reader.ts";
import { shownText } from "../../features/import/formats/grid.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { reachOf } from "../../model/reach.ts";
import type { Dialect } from "../../sql/dialect.ts";
import type { Schema } from "../../sql/schema/schema.ts";
import type { FieldShape } from "../setup/shape.ts";
import { columnsOf, ShapedTable } from "../setup/shaped-table.ts";
import type { EntityMove, Moves, Source } from "./moves.ts";
import { emptyPlan, type Plan } from "./plan.ts";
import { type Rewriting, TableIndexes } from "./table-indexes.ts";

/** One run of a migration, inside its transaction. */
export class Migration {
  readonly context: Context;
  readonly connection: Connection;
  readonly model: Model;
  readonly dialect: Dialect;
  readonly moves: Moves;
  readonly indexes: TableIndexes;
  readonly plan: Plan = emptyPlan();
  /** The entities that continue a stored one. A new one has no records to attend to. */
  readonly continued: readonly EntityMove[];
  /** The fields that may hold other values than those stored under their names before. It grows as they are written. */
  readonly changed = new Set<Field>();

  /** For the texts that are read as an import reads them. History follows the records in that. */
  readonly readers = new Map<Source, ColumnReader | undefined>();

  constructor(context: Context, moves: Moves, schema: Schema) {
    this.context = context;
    this.connection = context.connection;
    this.model = context.app.model;
    this.dialect = context.app.database.dialect;
    this.moves = moves;
    this.indexes = new TableIndexes(this.connection, this.dialect, schema);
    this.continued = moves.entities.filter(({ stored }) => stored !== undefined);
    for (const { entity, stored, fields } of this.continued) {
      for (const { field, sources, converts } of fields) {
        const moved = sources.some((source) => stored?.name !== entity.name || source.stored.name !== field.name);
        if (converts || moved) this.changed.add(field);
      }
    }
  }

  table(entity: string): ShapedTable {
    return new ShapedTable(this.connection, this.dialect, entity);
  }

  rewriting({ entity }: EntityMove, fields: readonly FieldShape[]): Rewriting {
    const columns = fields.flatMap((field) => columnsOf(this.dialect, field).map(({ name }) => name));
    return this.indexes.rewriting(entity, columns);
  }

  /** For a sample in the plan. */
  shown({ type }: { readonly type: Type }, value: Value | undefined): string {
    return shownText(valueInMessage(type, value ?? null, this.model.options.timeZone));
  }

  /** The stored fields that the expressions read. */
  inputsOf(expressions: readonly Expr[]): Field[] {
    return reachOf(this.model, expressions).flatMap(({ entity, fields }) =>
      [...fields].map((name) => fieldNamed(entityNamed(this.model, entity), name)),
    );
  }

  readsChanged(expressions: readonly Expr[]): boolean {
    return this.inputsOf(expressions).some((field) => this.changed.has(field));
  }

  /** What to do first, if the expressions read an `env` constant that is not set: they would come out empty. */
  unsetSetting(expressions: readonly Expr[]): string | undefined {
    const isRead = (name: string) =>
      expressions.some((expr) => someNode(expr, (node) => node.kind === "setting" && node.name === name));
    const name = [...this.model.constants.keys()].find((one) => !this.context.app.settings.has(one) && isRead(one));
    return name && `Set the environment variable ${name}.`;
  }

  /** Every record, in order of id. Each batch has a workspace of its own, which bounds the memory. */
  async *records({ entity }: EntityMove, size?: number): AsyncGenerator<{ workspace: Workspace; entries: Entry[] }> {
    for await (const rows of this.table(entity.name).batches([], size)) {
      const workspace = new Workspace(this.context);
      const ids = rows.map(({ id }) => id);
      yield { workspace, entries: await workspace.cache.load(entity, ids) };
    }
  }
}
