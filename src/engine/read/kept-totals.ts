import type { Expr } from "../../expr/tree.ts";
import type { Entity } from "../../model/entity.ts";
import { aggregated, COUNT } from "../../sql/emit/queries.ts";
import type { Statement } from "../../sql/emit/statement.ts";
import { identifier, NOTHING, type Sql, sql } from "../../sql/fragment.ts";
import { summaryWords } from "../../sql/summary/dialects.ts";
import { labelOf } from "../../sql/summary/kept-totals.ts";
import { TotalsSql } from "../../sql/summary/statements.ts";
import type { Context } from "../context/context.ts";
import { type Prepared, prepare } from "../storage/plans.ts";
import type { Criteria } from "./criteria.ts";
import { keptTotalsOf } from "./declared-totals.ts";
import { type Grouping, groupsOf, openGrouping, type Question, questionOf, type TotalsQuery } from "./grouping.ts";
import { type SummaryMatches, summaryMatches } from "./summary-matches.ts";

/** The question is put twice, and that must not make a statement too large that would have fitted. */
const LONGEST_SQL = 20_000;

/** From a summary where one gives the same answer, and otherwise from the records. */
export function groupingFor(statement: Statement, entity: Entity, query: TotalsQuery): Grouping {
  const question = questionOf(statement.model, entity, query);
  return keptGrouping(statement, question) ?? openGrouping(statement, question);
}

/** `null` where no summary gives the same count as the records. */
export function keptCountPlan(context: Context, entity: Entity, criteria: Criteria): Prepared | null {
  const plan = prepare(context, (statement) => {
    const kept = keptGrouping(statement, { entity, criteria, by: [] });
    return { sql: kept ? sql`SELECT ${kept.total} FROM (${kept.matches}) AS matches` : NOTHING };
  });
  return plan.text === "" ? null : plan;
}

function keptGrouping(statement: Statement, question: Question): Grouping | undefined {
  const totals = statement.ignoresKept ? undefined : keptTotalsOf(statement.model).get(question.entity);
  if (totals === undefined) return undefined;
  for (const summary of totals.summaries) {
    const keeps = (value: Expr): boolean => summary.dimensions.has(labelOf(value));
    const kept = summaryMatches(statement, question, identifier(summary.table), keeps);
    if (!kept || kept.select.size > LONGEST_SQL || ![...kept.dimensions.values()].every(keeps)) continue;
    if (kept.measure && !totals.measures.has(labelOf(kept.measure.value))) return undefined;
    const since = summaryMatches(statement, question, new TotalsSql(statement, totals).corrections(), keeps);
    statement.mayScan = true;
    return since && groupingOver(statement, question, kept, sql`${kept.select} UNION ALL ${since.select}`);
  }
  return undefined;
}

const sumOf = (column: Sql): Sql => sql`coalesce(sum(${column}), 0)`;

const countIn = (column: Sql): Sql => sql`CAST(${sumOf(column)} AS bigint)`;

function groupingOver(statement: Statement, question: Question, kept: SummaryMatches, matches: Sql): Grouping {
  const [{ figure }, { measure, tallies }] = [question, kept];
  const count = countIn(sql`matches.n`);
  // A group whose records have all left it since the last fold still has rows, which cancel out.
  const having = sql` HAVING ${count} > 0`;
  const groups = { matches, keys: groupsOf(statement, kept.keys), having, isKept: true };
  if (!figure || !measure || !tallies) return { ...groups, total: count, valueType: COUNT.type };
  const values = { type: figure.of.type, bound: measure.bound, sql: NOTHING };
  const { sql: total } = aggregated(statement, figure.aggregate, values, figure.type, {
    count: countIn(tallies.filled),
    sum: (result) => summaryWords(statement.dialect).whole(tallies.parts.map(sumOf), result),
  });
  if (tallies.failed === undefined) return { ...groups, total, valueType: figure.type };
  // Only the records know why a value failed, and reading them raises that.
  const plain = openGrouping(statement, question);
  const failure = sql`(SELECT ${plain.total} FROM (${plain.matches}) AS matches)`;
  const checked = sql`CASE WHEN ${sumOf(tallies.failed)} > 0 THEN ${failure} ELSE ${total} END`;
  return { ...groups, total: checked, valueType: figure.type };
}
