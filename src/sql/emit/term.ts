import { recordType, type Type } from "../../expr/type.ts";
import type { Dialect, Operand } from "../dialect.ts";
import { and, FALSE, guarded, keyword, or, type Sql, sql, TRUE, unless } from "../fragment.ts";
import type { Frame, Row } from "./frame.ts";

/** An expression as SQL, with what the expression around it can make use of. */
export interface Term extends Operand {
  /**
   * The term is empty unless this holds. It is kept apart from `sql` so that a comparison can set it beside a bare
   * column, which an index serves. `sql` alone may be hidden data: all other uses go through `settled`.
   */
  readonly when?: Sql;
  /** The same for every row. */
  readonly constant?: boolean;
  /** `sql` is a column in this frame, so the record that it points to can be joined there. */
  readonly column?: { readonly frame: Frame; readonly key: string };
  /** The record's own row. */
  readonly row?: Row;
  /** A column with the start of this text in folded case. */
  readonly folded?: Sql;
  /** A column with this text's sort key. */
  readonly sortKey?: Sql;
  /** The same value as a bare column, which an index serves, except that it is empty where `sql` raises. */
  readonly orEmpty?: Term;
}

export const settled = ({ sql: value, when = TRUE, type, bound }: Term): Operand => ({
  sql: guarded(when, value),
  type,
  bound,
});

export function masked(term: Term, mask: Sql | undefined): Term {
  const when = and(mask, term.when);
  if (when === TRUE) return term;
  if (!term.sql.raises) return { ...term, when, constant: false };
  return { ...settled({ ...term, when }), orEmpty: term.orEmpty && masked(term.orEmpty, mask) };
}

export function emptyTerm(dialect: Dialect, type: Type): Term {
  const shape = { type, bound: 0n };
  return { ...shape, sql: dialect.typed(keyword("NULL"), shape), when: FALSE, constant: true };
}

export const isPresent = (term: Term): Sql => and(term.when, sql`(${term.sql} IS NOT NULL)`);

export const isAbsent = (term: Term): Sql => or(unless(term.when ?? TRUE), sql`(${term.sql} IS NULL)`);

export const recordAt = (row: Row): Term => ({ sql: row.id, type: recordType(row.entity.name), bound: 0n, row });
