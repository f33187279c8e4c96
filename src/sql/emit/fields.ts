import { entityOf, recordType } from "../../expr/type.ts";
import type { Entity, Field } from "../../model/entity.ts";
import { entityNamed } from "../../model/lookup.ts";
import { storageOf } from "../../model/storage.ts";
import { columnShape } from "../bounds.ts";
import { and, FALSE, identifier, keyword, render, type Sql, sql } from "../fragment.ts";
import { columnName, foldedColumnName, hasFoldedColumn } from "../names.ts";
import { Frame, type Row } from "./frame.ts";
import { collect, openRelation } from "./lists.ts";
import type { Scope } from "./scope.ts";
import { emptyTerm, masked, recordAt, settled, type Term } from "./term.ts";
import { emitValue } from "./values.ts";
import { isFieldVisible, ownScope } from "./visibility.ts";

export const entityOfTerm = ({ statement }: Scope, record: Term): Entity =>
  entityNamed(statement.model, entityOf(record.type));

/** A `many` or a `via`: records that are found through an index. */
export const isRelation = ({ statement }: Scope, field: Field): boolean =>
  field.origin.kind === "via" || storageOf(statement.model, field) === "links";

export const columnOf = (row: Row, field: Field): Sql => sql`${row.alias}.${identifier(columnName(field))}`;

/** A column that holds ids, from which a path can go on by a join. */
export const referenceAt = (frame: Frame, column: Sql, entity: Entity): Term => ({
  sql: column,
  type: recordType(entity.name),
  bound: 0n,
  column: { frame, key: render(column).text },
});

/** The record's row, where it is in a frame or can be joined to one. A join leaves the planner free to start at either end. */
export function joinedRow(scope: Scope, record: Term): Row | undefined {
  return record.row ?? record.column?.frame.lookUp(entityOfTerm(scope, record), record.sql, record.column.key);
}

/** Adds the record's row to a frame, which has no rows if there is no such record. */
export function addRecord(scope: Scope, frame: Frame, record: Term): Row {
  const row = frame.addRecords(entityOfTerm(scope, record));
  frame.require(sql`(${row.id} = ${settled(record).sql})`);
  return row;
}

/** Whether the record exists and passes a test. */
export function testRecord(scope: Scope, record: Term, test: (row: Row) => Sql): Sql {
  const row = joinedRow(scope, record);
  if (row !== undefined) return and(record.when, row.exists, test(row));
  const frame = new Frame(scope.statement);
  frame.require(test(addRecord(scope, frame, record)));
  return sql`EXISTS (${frame.select([keyword("1")])})`;
}

export function readField(scope: Scope, record: Term, field: Field): Term {
  if (isRelation(scope, field)) return collect(scope, field.type, (frame) => openRelation(scope, frame, record, field));
  const row = joinedRow(scope, record);
  if (row !== undefined) return masked(readFromRow(scope, row, field), record.when);
  const frame = new Frame(scope.statement);
  const value = settled(readFromRow(scope, addRecord(scope, frame, record), field));
  return { ...value, sql: sql`(${frame.select([value.sql])})` };
}

/**
 * Even a stored value says that its row must exist. That lets SQLite start from the far end of a path, and keeps
 * PostgreSQL from trying what can raise on rows that the join does not reach.
 */
function readFromRow(scope: Scope, row: Row, field: Field): Term {
  const { statement } = scope;
  const visible = and(row.exists, isFieldVisible(scope, row, field));
  if (visible === FALSE) return emptyTerm(statement.dialect, field.type);
  if (field.origin.kind === "computed" && storageOf(statement.model, field) === "derived") {
    return masked(emitValue(field.origin.expr, ownScope(statement, row)), visible);
  }
  return masked(storedValue(scope, row, field), visible);
}

function storedValue({ statement: { model } }: Scope, row: Row, field: Field): Term {
  const column = columnOf(row, field);
  if (field.type.kind === "record") return referenceAt(row.frame, column, entityNamed(model, field.type.entity));
  const folded = hasFoldedColumn(field) ? sql`${row.alias}.${identifier(foldedColumnName(field))}` : undefined;
  return { ...columnShape(model, field), sql: column, folded };
}

/** A field of the row that a statement is about. */
export const readOwnField = (scope: Scope, row: Row, field: Field): Term => readField(scope, recordAt(row), field);
