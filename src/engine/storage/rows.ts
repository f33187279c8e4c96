import { idsOf, sameValue, type Value } from "../../expr/value.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import type { SqlValue } from "../../sql/fragment.ts";
import { indexedTokens } from "../../sql/search.ts";
import type { Context } from "../context/context.ts";
import { type Connection, READ_ONLY } from "../context/ports.ts";
import { mapInSlices } from "../scheduling/time-slice.ts";
import { execute, insertMany } from "./insert-many.ts";
import { type Column, type Layout, type LinkTable, layoutOf } from "./layout.ts";
import { RecordValues } from "./record-values.ts";

// Stored records, with no regard for permissions. Link tables, folded columns and the word index follow each change.

export interface Row {
  readonly id: number;
  /** Every stored field but `id`. */
  readonly values: ReadonlyMap<string, Value>;
}

export interface LoadedRow extends Row {
  readonly values: RecordValues;
}

const valueIn = (row: Row, field: Field): Value => row.values.get(field.name) ?? null;

const cellOf = (row: Row, column: Column): SqlValue => column.cell(valueIn(row, column.field));

/** A condition on a column of ids, and its one parameter, `$1`. */
function withIds(layout: Layout, column: string, ids: readonly number[]): [string, SqlValue[]] {
  if (ids.length === 1) return [`${column} = $1`, [...ids]];
  return [layout.among(column, "$1"), [layout.dialect.encoder(layout.ids)(ids)]];
}

/** Those that exist, in order of id. */
export async function loadRows(context: Context, entity: Entity, ids: readonly number[]): Promise<LoadedRow[]> {
  if (ids.length === 0) return [];
  const layout = layoutOf(context, entity);
  const { dialect, selects, slots, valueColumns, linkTables } = layout;
  const found = await (ids.length === 1
    ? context.connection.query(selects.one, ids, READ_ONLY)
    : context.connection.query(selects.many, [dialect.encoder(layout.ids)(ids)], READ_ONLY));
  const rows = found.map((cells) => {
    const values = slots.fields.map((): Value => null);
    valueColumns.forEach(({ slot, decode }, index) => {
      values[slot] = decode(cells[index + 1] ?? null);
    });
    return { id: Number(cells[0]), values };
  });
  for (const links of rows.length > 0 ? linkTables : []) {
    const targets = await loadLinks(context.connection, layout, links, ids);
    for (const { id, values } of rows) values[slots.positionOf(links.field.name)] = targets.get(id) ?? [];
  }
  return rows.map(({ id, values }) => ({ id, values: new RecordValues(slots, values) }));
}

/** Of the records that agree in these columns, only one. */
export async function oneOfEachKind(
  context: Context,
  entity: Entity,
  ids: readonly number[],
  fields: readonly Field[],
): Promise<number[]> {
  const layout = layoutOf(context, entity);
  const [wanted, parameters] = withIds(layout, "id", ids);
  const columns = layout.valueColumns.filter(({ field }) => fields.includes(field)).map(({ name }) => name);
  const select = `SELECT min(id) FROM ${layout.table} WHERE ${wanted}${columns.length > 0 ? ` GROUP BY ${columns}` : ""}`;
  return (await context.connection.query(select, parameters, READ_ONLY)).map(([id]) => Number(id));
}

async function loadLinks(
  connection: Connection,
  layout: Layout,
  links: LinkTable,
  ids: readonly number[],
): Promise<Map<number, number[]>> {
  const [wanted, parameters] = withIds(layout, "source_id", ids);
  const select = `SELECT source_id, target_id FROM ${links.name} WHERE ${wanted} ORDER BY source_id, target_id`;
  const targets = new Map<number, number[]>();
  for (const [source, target] of await connection.query(select, parameters, READ_ONLY)) {
    const list = targets.get(Number(source)) ?? [];
    list.push(Number(target));
    targets.set(Number(source), list);
  }
  return targets;
}

export async function insertRows(context: Context, entity: Entity, rows: readonly Row[]): Promise<void> {
  const layout = layoutOf(context, entity);
  const { connection } = context;
  const cells = await mapInSlices(rows, (row) => {
    const own: SqlValue[] = [row.id];
    for (const column of layout.columns) own.push(cellOf(row, column));
    return own;
  });
  await layout.addRows.run(connection, cells);
  for (const links of layout.linkTables) {
    const pairs = rows.flatMap((row) =>
      [...new Set(idsOf(valueIn(row, links.field)))].map((target) => [row.id, target]),
    );
    await insertMany(connection, links.name, LINK_COLUMNS, pairs);
  }
  await indexWords(connection, layout, rows);
}

const LINK_COLUMNS = ["source_id", "target_id"];

/** Writes only what differs. */
export async function updateRow(context: Context, entity: Entity, before: Row, after: Row): Promise<void> {
  const layout = layoutOf(context, entity);
  const { connection } = context;
  const changed = (field: Field): boolean => !sameValue(valueIn(before, field), valueIn(after, field));

  const columns = layout.columns.filter(({ field }) => changed(field));
  if (columns.length > 0) {
    const parameters = [...columns.map((column) => cellOf(after, column)), after.id];
    await execute(connection, layout.update(columns), parameters);
  }
  for (const links of layout.linkTables) {
    if (changed(links.field)) await updateLinks(connection, layout, links, before, after);
  }
  if (layout.searchable.some(changed)) {
    await forgetWords(connection, layout, [after.id]);
    await indexWords(connection, layout, [after]);
  }
}

async function updateLinks(
  connection: Connection,
  layout: Layout,
  links: LinkTable,
  before: Row,
  after: Row,
): Promise<void> {
  const had = new Set(idsOf(valueIn(before, links.field)));
  const has = new Set(idsOf(valueIn(after, links.field)));
  const removed = [...had].filter((target) => !has.has(target));
  if (removed.length > 0) {
    const [wanted, parameters] = withIds(layout, "target_id", removed);
    await execute(connection, `DELETE FROM ${links.name} WHERE ${wanted} AND source_id = $2`, [
      ...parameters,
      after.id,
    ]);
  }
  const added = [...has].filter((target) => !had.has(target)).map((target) => [after.id, target]);
  await insertMany(connection, links.name, LINK_COLUMNS, added);
}

/** With their own links. Whatever points to them is the caller's to deal with. */
export async function deleteRows(context: Context, entity: Entity, ids: readonly number[]): Promise<void> {
  if (ids.length === 0) return;
  const layout = layoutOf(context, entity);
  const { connection } = context;
  for (const links of layout.linkTables) await remove(connection, layout, links.name, "source_id", ids);
  if (layout.searchable.length > 0) await forgetWords(connection, layout, ids);
  await remove(connection, layout, layout.table, "id", ids);
}

async function remove(
  connection: Connection,
  layout: Layout,
  table: string,
  column: string,
  ids: readonly number[],
): Promise<void> {
  const [wanted, parameters] = withIds(layout, column, ids);
  await execute(connection, `DELETE FROM ${table} WHERE ${wanted}`, parameters);
}

const forgetWords = (connection: Connection, layout: Layout, ids: readonly number[]): Promise<void> =>
  remove(connection, layout, layout.wordTable, layout.dialect.words.key, ids);

async function indexWords(
  connection: Connection,
  { dialect, addWords, searchable }: Layout,
  rows: readonly Row[],
): Promise<void> {
  const entries: SqlValue[][] = [];
  await mapInSlices(rows, ({ id, values }) => {
    for (const entry of dialect.words.entries(indexedTokens(searchable, values))) entries.push([id, entry]);
  });
  await addWords.run(connection, entries);
}
