import type { Connection, SqlValue } from "../../engine/context/ports.ts";
import { insertion, insertMany } from "../../engine/storage/insert-many.ts";
import { foldedStart } from "../../engine/storage/layout.ts";
import { updating } from "../../engine/storage/update-many.ts";
import { textType } from "../../expr/type.ts";
import { idsOf, type Value } from "../../expr/value.ts";
import { memoize } from "../../model/lookup.ts";
import { anyShape, fieldBound } from "../../sql/bounds.ts";
import type { Dialect, Shape as ValueShape } from "../../sql/dialect.ts";
import { columnName, foldedColumnName, linkTableName, quote, tableName } from "../../sql/names.ts";
import { catalogOf } from "../../sql/schema/catalog.ts";
import { createTable, idColumn, linkTable } from "../../sql/schema/tables.ts";
import type { FieldShape } from "./shape.ts";

/** How many records are in memory at once. They fill whole statements. */
export const BATCH = 256;

/** A record's values, in the order of the fields that go with it. */
export interface ShapedRow {
  readonly id: number;
  readonly values: readonly Value[];
}

interface Column {
  readonly name: string;
  readonly shape: ValueShape;
  readonly definition: string;
  cell(value: Value): SqlValue;
}

export const isLinks = ({ type }: FieldShape): boolean => type.kind === "list" && type.item.kind === "record";

/** None for a `many` field, two for short text, and otherwise one. */
export function columnsOf(dialect: Dialect, field: FieldShape): Column[] {
  if (isLinks(field)) return [];
  const { type, wide } = field;
  const column = (name: string, shape: ValueShape, held: (value: Value) => Value): Column => {
    const encode = dialect.encoder(shape);
    return { name, shape, definition: dialect.columnType(shape.type, wide), cell: (value) => encode(held(value)) };
  };
  const own = column(columnName(field), wide ? anyShape(type) : { type, bound: fieldBound(type) }, (value) => value);
  return field.folded ? [own, column(foldedColumnName(field), anyShape(textType), foldedStart)] : [own];
}

/** An entity's table and link tables, known by a shape and not by a Model. It leaves the word index alone. */
export class ShapedTable {
  readonly name: string;
  readonly #connection: Connection;
  readonly #dialect: Dialect;
  readonly #table: string;
  /** Each is asked for batch after batch. */
  readonly #insertion = memoize((fields: readonly FieldShape[]) =>
    insertion(this.#table, ["id", ...this.#columns(fields).map(({ name }) => quote(name))]),
  );
  readonly #updating = memoize((field: FieldShape) => updating(this.#dialect, this.#table, this.#columns([field])));

  constructor(connection: Connection, dialect: Dialect, entity: string) {
    this.name = entity;
    this.#connection = connection;
    this.#dialect = dialect;
    this.#table = quote(tableName(this));
  }

  // Its structure

  async create(fields: readonly FieldShape[]): Promise<void> {
    const columns = this.#columns(fields).map(({ name, definition }) => `${quote(name)} ${definition}`);
    await this.#run(createTable({ name: tableName(this), columns: [idColumn(this.#dialect), ...columns] }));
    for (const field of fields.filter(isLinks)) await this.addField(field);
  }

  async rename(name: string, fields: readonly FieldShape[]): Promise<void> {
    await this.#run(`ALTER TABLE ${this.#table} RENAME TO ${quote(tableName({ name }))}`);
    for (const field of fields.filter(isLinks)) {
      await this.#run(`ALTER TABLE ${this.#links(field)} RENAME TO ${quote(linkTableName({ name }, field))}`);
    }
  }

  async drop(fields: readonly FieldShape[]): Promise<void> {
    for (const field of fields.filter(isLinks)) await this.dropField(field);
    await this.#run(`DROP TABLE ${this.#table}`);
  }

  async addField(field: FieldShape): Promise<void> {
    if (isLinks(field)) await this.#run(createTable(linkTable(this.#dialect, this, field)));
    for (const { name, definition } of this.#columns([field])) {
      await this.#run(`ALTER TABLE ${this.#table} ADD COLUMN ${quote(name)} ${definition}`);
    }
  }

  async renameField(field: FieldShape, name: string): Promise<void> {
    if (isLinks(field)) {
      await this.#run(`ALTER TABLE ${this.#links(field)} RENAME TO ${quote(linkTableName(this, { name }))}`);
      return;
    }
    for (const nameOf of field.folded ? [columnName, foldedColumnName] : [columnName]) {
      await this.#run(`ALTER TABLE ${this.#table} RENAME COLUMN ${quote(nameOf(field))} TO ${quote(nameOf({ name }))}`);
    }
  }

  async dropField(field: FieldShape): Promise<void> {
    if (isLinks(field)) await this.#run(`DROP TABLE ${this.#links(field)}`);
    for (const { name } of this.#columns([field])) {
      await this.#run(`ALTER TABLE ${this.#table} DROP COLUMN ${quote(name)}`);
    }
  }

  // Its records

  async isEmpty(): Promise<boolean> {
    return (await this.#run(`SELECT id FROM ${this.#table} LIMIT 1`)).length === 0;
  }

  /** Every record, in order of id. A batch may be written before the next is asked for. */
  async *batches(fields: readonly FieldShape[], size = BATCH): AsyncGenerator<ShapedRow[]> {
    const inColumns = fields.filter((field) => !isLinks(field));
    const names = ["id", ...inColumns.map((field) => quote(columnName(field)))].join(", ");
    for (let after = 0; ; ) {
      const rows = await this.#run(`SELECT ${names} FROM ${this.#table} WHERE id > $1 ORDER BY id LIMIT ${size}`, [
        after,
      ]);
      if (rows.length === 0) return;
      const last = Number(rows.at(-1)?.[0]);
      const readers: ((cells: readonly SqlValue[]) => Value)[] = [];
      for (const field of fields) {
        const position = inColumns.indexOf(field) + 1;
        const targets = isLinks(field) ? await this.#targets(field, after, last) : undefined;
        const decode = this.#dialect.decoder(field.type);
        readers.push((cells) => (targets ? (targets.get(Number(cells[0])) ?? []) : decode(cells[position] ?? null)));
      }
      yield rows.map((cells) => ({ id: Number(cells[0]), values: readers.map((read) => read(cells)) }));
      after = last;
    }
  }

  async insert(fields: readonly FieldShape[], rows: readonly ShapedRow[]): Promise<void> {
    const columns = fields.flatMap((field, index) =>
      columnsOf(this.#dialect, field).map(({ cell }) => ({ cell, index })),
    );
    const cells = rows.map(({ id, values }) => [id, ...columns.map(({ cell, index }) => cell(values[index] ?? null))]);
    await this.#insertion(fields).run(this.#connection, cells);
    for (const [index, field] of fields.entries()) {
      if (isLinks(field)) await this.write(field, new Map(rows.map(({ id, values }) => [id, values[index] ?? null])));
    }
  }

  /** Sets one field of at most a batch of records, by id. A `many` field must have been empty. */
  async write(field: FieldShape, values: ReadonlyMap<number, Value>): Promise<void> {
    if (values.size === 0) return;
    if (isLinks(field)) {
      const pairs = [...values].flatMap(([id, value]) => idsOf(value).map((target) => [id, target]));
      return insertMany(this.#connection, this.#links(field), ["source_id", "target_id"], pairs);
    }
    const columns = this.#columns([field]);
    const rows = [...values].map(([id, value]) => [id, ...columns.map((column) => column.cell(value))]);
    await this.#updating(field).run(this.#connection, rows);
  }

  async #targets(field: FieldShape, after: number, last: number): Promise<Map<number, number[]>> {
    const pairs = await this.#run(
      `SELECT source_id, target_id FROM ${this.#links(field)}
       WHERE source_id > $1 AND source_id <= $2 ORDER BY source_id, target_id`,
      [after, last],
    );
    const targets = new Map<number, number[]>();
    for (const [source, target] of pairs) {
      const list = targets.get(Number(source)) ?? [];
      list.push(Number(target));
      targets.set(Number(source), list);
    }
    return targets;
  }

  #columns(fields: readonly FieldShape[]): Column[] {
    return fields.flatMap((field) => columnsOf(this.#dialect, field));
  }

  #links(field: FieldShape): string {
    return quote(linkTableName(this, field));
  }

  #run(text: string, parameters?: readonly SqlValue[]): Promise<SqlValue[][]> {
    return this.#connection.query(text, parameters);
  }
}

/** The highest number that a table's serial column has ever held, deleted rows included. 0 if none. */
export async function lastSerial(
  connection: Connection,
  dialect: Dialect,
  table: string,
  column = "id",
): Promise<number> {
  const [[given] = []] = await connection.query(catalogOf(dialect).lastSerial, [table, column]);
  const [[stored] = []] = await connection.query(`SELECT max(${quote(column)}) FROM ${quote(table)}`);
  return Math.max(Number(given ?? 0), Number(stored ?? 0));
}

/** Makes the column count on from this number, unless it is further already. */
export async function continueSerial(
  connection: Connection,
  dialect: Dialect,
  last: number,
  table: string,
  column = "id",
): Promise<void> {
  const highest = Math.max(last, await lastSerial(connection, dialect, table, column));
  if (highest === 0) return;
  for (const statement of catalogOf(dialect).setLastSerial) await connection.query(statement, [table, column, highest]);
}
