import type { Field } from "../../model/field.ts";
import { type Kept, keptFields } from "../../model/kept.ts";
import { entityNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { storageOf } from "../../model/storage.ts";
import { columnShape } from "../bounds.ts";
import { and, FALSE, guarded, identifier, raising, type Sql, sql } from "../fragment.ts";
import { failureColumnName, keptColumnName, keptShape } from "../kept-column.ts";
import { foldedColumnName, hasFoldedColumn } from "../names.ts";
import { orderColumnsOf } from "../order-column.ts";
import { Frame, type Row } from "./frame.ts";
import { collect, openRelation } from "./lists.ts";
import { addRecord, columnOf, isRelation, joinedRow, referenceAt } from "./records.ts";
import type { Scope } from "./scope.ts";
import { emptyTerm, masked, recordAt, settled, type Term } from "./term.ts";
import { isFieldVisible } from "./visibility.ts";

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
    const kept = statement.ignoresKept ? undefined : keptFields(statement.model).get(field);
    return masked(kept ? keptValue(scope, row, kept) : scope.inside(row).value(field.origin.expr), visible);
  }
  const value = storedValue(scope, row, field);
  return masked(row.summary ? { ...value, row: row.summary.target(field) } : value, visible);
}

function storedValue({ statement: { model } }: Scope, row: Row, field: Field): Term {
  const column = columnOf(row, field);
  if (field.type.kind === "record") return referenceAt(row.frame, column, entityNamed(model, field.type.entity));
  const folded = hasFoldedColumn(field) ? sql`${row.alias}.${identifier(foldedColumnName(field))}` : undefined;
  const order = orderColumnsOf(model, row.entity).get(field);
  const sortKey = order && sql`${row.alias}.${identifier(order.name)}`;
  return { ...columnShape(model, field), sql: column, folded, sortKey };
}

/** Fails where the formula did when the value was last worked out, and with the same message. */
export function keptValue({ statement: { model, dialect } }: Scope, row: Row, kept: Kept): Term {
  const shape = keptShape(model, kept);
  const [column, reason] = keptCells(model, row, kept);
  const failure = guarded(sql`${reason} IS NOT NULL`, dialect.typed(sql`nf_fail(${reason})`, shape));
  return { ...shape, sql: raising(sql`coalesce(${column}, ${failure})`), orEmpty: { ...shape, sql: column } };
}

/** The columns of the value and of its failure. */
export const keptCells = (model: Model, { alias, summary }: Row, kept: Kept): [Sql, Sql] => [
  summary?.column(kept.field) ?? sql`${alias}.${identifier(keptColumnName(model, kept))}`,
  sql`${alias}.${identifier(failureColumnName(kept))}`,
];

/** A field of the row that a statement is about. */
export const readOwnField = (scope: Scope, row: Row, field: Field): Term => readField(scope, recordAt(row), field);
