import { fold, startOf } from "../../expr/text.ts";
import { listType, recordType } from "../../expr/type.ts";
import type { Value } from "../../expr/value.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { fieldNamed, memoize } from "../../model/lookup.ts";
import { LruCache } from "../../model/lru-cache.ts";
import type { Model } from "../../model/model.ts";
import { storageOf } from "../../model/storage.ts";
import { amongText } from "../../sql/among.ts";
import { anyShape, columnShape } from "../../sql/bounds.ts";
import type { Dialect, Shape } from "../../sql/dialect.ts";
import type { SqlValue } from "../../sql/fragment.ts";
import {
  columnName,
  FOLDED_CHARACTERS,
  foldedColumnName,
  hasFoldedColumn,
  linkTableName,
  quote,
  searchTableName,
  tableName,
} from "../../sql/names.ts";
import { orderColumnsOf } from "../../sql/order-column.ts";
import { searchableFields } from "../../sql/search.ts";
import type { Context } from "../context/context.ts";
import { insertion, RowStatement } from "./insert-many.ts";
import { type Slots, slotsOf } from "./record-values.ts";

export interface Column {
  /** Quoted, as are the tables. */
  readonly name: string;
  readonly field: Field;
  /** What the column holds for the field's value. */
  cell(value: Value): SqlValue;
}

export interface LinkTable {
  readonly name: string;
  readonly field: Field;
}

/** Where one entity's records are kept. */
export interface Layout {
  readonly dialect: Dialect;
  readonly table: string;
  readonly slots: Slots;
  /** Those that hold the fields' own values, without `id`. */
  readonly valueColumns: readonly (Column & { readonly slot: number; decode(cell: SqlValue): Value })[];
  /** Those, the folded ones and the sort keys. */
  readonly columns: readonly Column[];
  readonly linkTables: readonly LinkTable[];
  readonly wordTable: string;
  /** Selects `id` and the `valueColumns` of the record `$1`, or of those in that list. */
  readonly selects: { readonly one: string; readonly many: string };
  /** Takes `id` and the `columns`. */
  readonly addRows: RowStatement;
  readonly addWords: RowStatement;
  /** Takes these columns, and then `id`. */
  update(columns: readonly Column[]): string;
  readonly searchable: readonly Field[];
  /** The shape of a parameter that holds a list of ids. */
  readonly ids: Shape;
  /** A condition: the column is one of the ids in that parameter. */
  among(column: string, parameter: string): string;
}

const layouts = memoize((model: Model) =>
  memoize((dialect: Dialect) => memoize((entity: Entity) => layOut(model, dialect, entity))),
);

export const layoutOf = ({ app }: Context, entity: Entity): Layout => layouts(app.model)(app.database.dialect)(entity);

function layOut(model: Model, dialect: Dialect, entity: Entity): Layout {
  const slots = slotsOf(model, entity);
  const stored = slots.fields.map(({ name }) => fieldNamed(entity, name));
  const inColumns = stored.filter((field) => storageOf(model, field) === "column");
  const valueColumns = inColumns.map((field) => ({
    name: quote(columnName(field)),
    field,
    cell: dialect.encoder(columnShape(model, field)),
    slot: slots.positionOf(field.name),
    decode: dialect.decoder(field.type),
  }));
  const foldedColumns = inColumns
    .filter(hasFoldedColumn)
    .map((field) => ({ name: quote(foldedColumnName(field)), field, cell: foldedStart }));
  const orderColumns = [...orderColumnsOf(model, entity)].map(([field, { name, cell }]) => ({
    name: quote(name),
    field,
    cell,
  }));
  const id = recordType(entity.name);
  const ids = anyShape(listType(id));
  const [table, wordTable] = [quote(tableName(entity)), quote(searchTableName(entity))];
  const columns: Column[] = [...valueColumns, ...foldedColumns, ...orderColumns];
  const among = (column: string, parameter: string): string => amongText(dialect, id, column, parameter);
  /** By the positions of their columns. */
  const updates = new LruCache<string>(100);
  const select = `SELECT ${["id", ...valueColumns.map(({ name }) => name)].join(", ")} FROM ${table} WHERE`;
  return {
    dialect,
    table,
    slots,
    valueColumns,
    columns,
    linkTables: stored
      .filter((field) => storageOf(model, field) === "links")
      .map((field) => ({ name: quote(linkTableName(entity, field)), field })),
    wordTable,
    selects: { one: `${select} id = $1`, many: `${select} ${among("id", "$1")} ORDER BY id` },
    addRows: insertion(table, ["id", ...columns.map(({ name }) => name)], dialect.insert),
    addWords: new RowStatement((tuples) => dialect.words.insert(wordTable, tuples)),
    update: (changed) =>
      updates.get(String.fromCharCode(...changed.map((column) => columns.indexOf(column))), () => {
        const settings = changed.map(({ name }, index) => `${name} = $${index + 1}`);
        return `UPDATE ${table} SET ${settings.join(", ")} WHERE id = $${changed.length + 1}`;
      }),
    searchable: searchableFields(model, entity),
    ids,
    among,
  };
}

export function foldedStart(value: Value): string | null {
  return typeof value === "string" ? startOf(fold(value), FOLDED_CHARACTERS) : null;
}
