import { fold } from "../../expr/text.ts";
import { listType, recordType, textType } from "../../expr/type.ts";
import type { Value } from "../../expr/value.ts";
import type { Entity, Field } from "../../model/entity.ts";
import { remembered } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { storageOf, storedFields } from "../../model/storage.ts";
import { anyShape, columnShape } from "../../sql/bounds.ts";
import type { Dialect, Shape } from "../../sql/dialect.ts";
import { keyword, render } from "../../sql/fragment.ts";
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
import { searchableFields } from "../../sql/search.ts";
import type { Context } from "../context.ts";

export interface Column {
  /** Quoted, as are the tables. */
  readonly name: string;
  readonly field: Field;
  readonly shape: Shape;
  /** What the column holds for the field's value. */
  holds(value: Value): Value;
}

export interface LinkTable {
  readonly name: string;
  readonly field: Field;
}

/** Where one entity's records are kept. */
export interface Layout {
  readonly dialect: Dialect;
  readonly table: string;
  /** Those that hold the fields' own values, without `id`. */
  readonly valueColumns: readonly Column[];
  /** Those, and the folded ones. */
  readonly columns: readonly Column[];
  readonly linkTables: readonly LinkTable[];
  readonly wordTable: string;
  readonly searchable: readonly Field[];
  /** The shape of a parameter that holds a list of ids. */
  readonly ids: Shape;
  /** A condition: the column is one of the ids in that parameter. */
  among(column: string, parameter: string): string;
}

const layouts = remembered((model: Model) =>
  remembered((dialect: Dialect) => remembered((entity: Entity) => layOut(model, dialect, entity))),
);

export const layoutOf = ({ app }: Context, entity: Entity): Layout => layouts(app.model)(app.database.dialect)(entity);

function layOut(model: Model, dialect: Dialect, entity: Entity): Layout {
  const stored = storedFields(model, entity).filter(({ name }) => name !== "id");
  const inColumns = stored.filter((field) => storageOf(model, field) === "column");
  const valueColumns = inColumns.map((field) => ({
    name: quote(columnName(field)),
    field,
    shape: columnShape(model, field),
    holds: (value: Value) => value,
  }));
  const foldedColumns = inColumns
    .filter(hasFoldedColumn)
    .map((field) => ({ name: quote(foldedColumnName(field)), field, shape: anyShape(textType), holds: foldedStart }));
  const id = anyShape(recordType(entity.name));
  const ids = anyShape(listType(id.type));
  return {
    dialect,
    table: quote(tableName(entity)),
    valueColumns,
    columns: [...valueColumns, ...foldedColumns],
    linkTables: stored
      .filter((field) => storageOf(model, field) === "links")
      .map((field) => ({ name: quote(linkTableName(entity, field)), field })),
    wordTable: quote(searchTableName(entity)),
    searchable: searchableFields(model, entity),
    ids,
    among(column, parameter) {
      const list = { ...ids, sql: dialect.typed(keyword(parameter), ids) };
      return render(dialect.among({ ...id, sql: keyword(column) }, list)).text;
    },
  };
}

export function foldedStart(value: Value): Value {
  if (typeof value !== "string") return null;
  const folded = fold(value);
  return folded.length <= FOLDED_CHARACTERS ? folded : [...folded].slice(0, FOLDED_CHARACTERS).join("");
}
