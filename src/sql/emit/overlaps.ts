import type { Query } from "../../expr/tree.ts";
import { keyword, type Sql, sql, TRUE } from "../fragment.ts";
import { quote, tableName } from "../names.ts";
import { lengthOf, overlapIn, overlapsOf } from "../schema/intervals.ts";
import type { Row } from "./frame.ts";
import { columnOf } from "./records.ts";
import type { Scope } from "./scope.ts";

/** Follows from an item's overlapping some period, and gives the index on its end a second bound. */
export function endsInReach(query: Query, scope: Scope, item: Row | undefined): Sql {
  const { model, dialect } = scope.statement;
  const overlap = overlapIn(model, query);
  const isIndexed = overlapsOf(model).some(({ starts, ends }) => starts === overlap?.starts && ends === overlap.ends);
  // How long a caller waits must not tell them of hidden records.
  if (!overlap || !isIndexed || !item || scope.visibility !== "all") return TRUE;
  const until = scope.value(overlap.until).sql;
  if (until.raises) return TRUE;
  const longest = keyword(`(SELECT max(${lengthOf(dialect, overlap)}) FROM ${quote(tableName(overlap.entity))})`);
  const ends = columnOf(item, overlap.ends);
  // A length below zero could lead to before PostgreSQL's first day. SQLite has no day after its last.
  if (dialect.name === "postgres") return sql`(${ends} <= ${until} + greatest(${longest}, '0'))`;
  if (overlap.ends.type.kind !== "date") return sql`(${ends} <= ${until} + ${longest})`;
  return sql`(${ends} <= coalesce(date(julianday(${until}) + ${longest}), '9999-12-31'))`;
}
