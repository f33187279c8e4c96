import type { Entity } from "../../model/entity.ts";
import type { Statement } from "../../sql/emit/statement.ts";
import { joined, keyword, type Sql, sql, TRUE } from "../../sql/fragment.ts";
import { type Criteria, idsByGrant, openChosen, openMatches, type Records } from "./criteria.ts";
import { isPastLastId, keepToStretch, type Order, type Stretch } from "./order.ts";

// Listing and sorting a record's id takes a small part of the time that testing it does. So a page of a few candidates
// has them sorted first, and then tests only as many as it needs.

interface Part {
  readonly entity: Entity;
  readonly criteria: Criteria;
  readonly order: Order;
  readonly stretch: Stretch;
}

/** The stretch's first matches. Nothing if no test can be put off until its candidates are sorted. */
export function openFirstMatches(statement: Statement, part: Part, limit: Sql): Records | undefined {
  const candidates = sortedByGrant(statement, part) ?? sortedButForSearch(statement, part);
  if (candidates === undefined) return undefined;
  const { dialect } = statement;
  const sorted = statement.nextAlias();
  // Each meets all the criteria and grants here, so a mistake among the candidates could show nothing.
  const one = openMatches(statement, part.entity, { ...part.criteria, picksFew: true }, true);
  one.frame.admit(sql`(${one.row.id} = ${sorted}.id)`);
  const matches = sql`EXISTS (${one.frame.select([sql`1`], dialect.fence)})`;
  return openChosen(one, sql`SELECT id FROM (${candidates}${dialect.fence}) AS ${sorted} WHERE ${matches}${limit}`);
}

/** The order of ids needs nothing of the records, so these come from indexes alone. */
function sortedByGrant(statement: Statement, { entity, order, stretch }: Part): Sql | undefined {
  const { gathers, sortsFirst, dialect } = statement;
  const selects = gathers && sortsFirst && order.fields.length === 0 ? idsByGrant(statement, entity) : undefined;
  if (!selects?.length) return undefined;
  const isWanted = stretch.resumed ? isPastLastId(statement, entity, keyword("id"), order) : TRUE;
  const direction = keyword(order.newestFirst ? "DESC" : "ASC");
  return sql`SELECT DISTINCT id FROM (${joined(selects, " UNION ALL ")}${dialect.fence}) AS granted WHERE ${isWanted} ORDER BY id ${direction}`;
}

function sortedButForSearch(statement: Statement, { entity, criteria, order, stretch }: Part): Sql | undefined {
  if (!statement.testsWordsLast) return undefined;
  const records = openMatches(statement, entity, { ...criteria, q: "" }, true);
  const { sorting } = keepToStretch(records, order, stretch);
  const sorted = records.frame.select([records.row.id], sorting);
  // A record that cannot be worked out must not fail a search that leaves it out.
  return sorted.raises ? undefined : sorted;
}
