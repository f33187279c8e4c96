import { updating } from "../../engine/storage/update-many.ts";
import { textType } from "../../expr/type.ts";
import { type Field, serialOf } from "../../model/field.ts";
import { anyShape } from "../../sql/bounds.ts";
import { quote, tableName } from "../../sql/names.ts";
import { ORDER_PREFIX, orderColumnName, orderColumnsOf, orderPrefixOf } from "../../sql/order-column.ts";
import { fieldShape } from "../setup/shape.ts";
import { DerivedColumns } from "./derived-columns.ts";
import type { Migration } from "./migration.ts";
import type { EntityMove } from "./moves.ts";

/** A migration sorts by the texts themselves, and brings their sort keys up to date once all values are in place. */
export class OrderColumns extends DerivedColumns {
  /** The fields whose texts and keys are as they were, though they or their entity may have another name. */
  readonly #intact = new Set<Field>();

  constructor(migration: Migration) {
    const { model, dialect } = migration;
    const type = dialect.columnType(textType, false);
    super(migration, ORDER_PREFIX, (entity) =>
      [...orderColumnsOf(model, entity).values()].map(({ name }) => [name, type]),
    );
  }

  override async add(): Promise<void> {
    const { model, plan } = this.migration;
    for (const owner of this.migration.continued) await this.#followRenames(owner);
    await super.add();
    if (this.unwanted.some(({ name }) => !name.startsWith(orderPrefixOf(model))))
      plan.steps.push(`Put texts in the order of ${model.options.locale}.`);
  }

  async fill(): Promise<void> {
    if (this.migration.plan.obstacles.length > 0) return;
    for (const owner of this.migration.moves.entities) await this.#fillTable(owner);
  }

  async #followRenames({ entity, fields }: EntityMove): Promise<void> {
    const { model } = this.migration;
    const present = await this.columnsIn(entity);
    for (const { field, sources, reuses, converts } of fields) {
      const [source, wanted] = [sources[0]?.stored, orderColumnsOf(model, entity).get(field)?.name];
      if (!source || !wanted || !reuses || converts || field.origin.kind !== "input" || serialOf(field)) continue;
      const former = orderColumnName(model, source);
      if (former !== wanted) {
        // Where a name passes from one field to another, so would the name of an index. Those keys are made afresh.
        if (!present.has(former) || present.has(wanted) || entity.fields.has(source.name)) continue;
        await this.alter(entity, `RENAME COLUMN ${quote(former)} TO ${quote(wanted)}`);
      }
      this.#intact.add(field);
    }
  }

  async #fillTable({ entity, fields }: EntityMove): Promise<void> {
    const { connection, dialect, model, changed } = this.migration;
    // A field that takes the name of another finds that one's keys in its column.
    const isCarriedOver = (field: Field): boolean =>
      this.#intact.has(field) || (!changed.has(field) && fields.some((move) => move.field === field && move.reuses));
    const outdated = [...orderColumnsOf(model, entity)].filter(
      ([field, { name }]) => this.isNew(entity, name) || !isCarriedOver(field),
    );
    if (outdated.length === 0) return;
    const columns = outdated.map(([, { name }]) => ({ name, shape: anyShape(textType) }));
    const update = updating(dialect, quote(tableName(entity)), columns);
    const areNew = columns.every(({ name }) => this.isNew(entity, name));
    const shapes = outdated.map(([field]) => fieldShape(model, field));
    const rewriting = this.migration.indexes.rewriting(
      entity,
      columns.map(({ name }) => name),
    );
    for await (const rows of this.migration.table(entity.name).batches(shapes)) {
      const keyed = rows
        .filter(({ values }) => !areNew || values.some((value) => value !== null))
        .map(({ id, values }) => [id, ...outdated.map(([, { cell }], at) => cell(values[at] ?? null))]);
      await rewriting(rows.length, keyed.length);
      if (keyed.length > 0) await update.run(connection, keyed);
    }
  }
}
