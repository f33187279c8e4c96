import type { Expr, Operation } from "../../expr/tree.ts";
import { conjunctsOf } from "../../expr/walk.ts";
import { grantsDeciding, grantsFor } from "../../model/access.ts";
import { canonicalPrint } from "../../model/canonical.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { memoize } from "../../model/lookup.ts";
import type { Grant } from "../../model/permissions.ts";
import { and, FALSE, opaque, or, type Sql, sql, TRUE } from "../fragment.ts";
import type { Frame, Row } from "./frame.ts";
import type { Scope } from "./scope.ts";
import type { Statement } from "./statement.ts";

const partsOf = memoize(({ where }: Grant) => new Map(conjunctsOf(where).map((part) => [canonicalPrint(part), part])));

/**
 * A condition that is to be tested on each row. A planner with statistics sees through `opaque`, and if it takes few rows
 * to pass, it reads the whole table rather than an index in order.
 */
export const sifted = ({ dialect, sifting }: Statement, holds: Sql): Sql =>
  dialect.hasStatistics && sifting === "all" && holds !== TRUE && holds !== FALSE
    ? sql`coalesce(${holds}, FALSE)`
    : opaque(holds);

/** What all the grants ask for stands outside their `OR`, where a planner can start from it. */
function anyGrantHolds(scope: Scope, row: Row, grants: readonly Grant[]): Sql {
  if (grants.some(({ where }) => where === undefined)) return TRUE;
  const emitted = ([text, part]: [string, Expr]): Sql => {
    const holds = row.grants.get(text) ?? scope.inside(row).condition(part);
    row.grants.set(text, holds);
    return holds;
  };
  const possible = grants.map((grant) => [...partsOf(grant)].map(emitted)).filter((parts) => !parts.includes(FALSE));
  const common = possible[0]?.filter((part) => possible.every((parts) => parts.includes(part))) ?? [];
  const holds = and(...common, or(...possible.map((parts) => and(...parts.filter((part) => !common.includes(part))))));
  return row.frame.sifts ? sifted(scope.statement, holds) : holds;
}

/** Whether the caller has the right, on a row that exists. */
export function isPermitted(scope: Scope, row: Row, operation: Operation, field?: string): Sql {
  const { roles, trusted } = scope.statement.reader;
  return trusted ? TRUE : anyGrantHolds(scope, row, grantsDeciding(row.entity, roles, operation, field));
}

export const isRowVisible = (scope: Scope, row: Row): Sql =>
  scope.visibility === "all" || row.admitted ? TRUE : isPermitted(scope, row, "read");

/** Whether the field can be seen on every record of the entity. */
export const isAlwaysVisible = ({ statement, visibility }: Scope, entity: Entity, field: Field): boolean =>
  visibility === "all" ||
  grantsDeciding(entity, statement.reader.roles, "read", field.name).some(({ where }) => where === undefined);

/** Where this holds, the row is visible too. */
export function isFieldVisible(scope: Scope, row: Row, field: Field): Sql {
  if (scope.visibility === "all") return TRUE;
  const grants = grantsFor(row.entity, scope.statement.reader.roles, "read");
  if (row.admitted && grants.every(({ fields }) => fields.has(field.name))) return TRUE;
  return isPermitted(scope, row, "read", field.name);
}

/** Adds an entity's records to a frame: those that can be seen, and no others. */
export function addVisibleRecords(scope: Scope, frame: Frame, entity: Entity, row = frame.addRecords(entity)): Row {
  frame.admit(isRowVisible(scope, row));
  return { ...row, admitted: scope.visibility === "caller" };
}

/** The same for fields that the same grants cover, and which are therefore visible on the same records. */
export function visibilityKey({ statement, visibility }: Scope, entity: Entity, field: Field): string {
  const grants = visibility === "all" ? [] : grantsFor(entity, statement.reader.roles, "read");
  return grants.map(({ fields }) => Number(fields.has(field.name))).join("");
}
