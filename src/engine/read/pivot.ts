import type { Json } from "../../expr/json.ts";
import type { Type } from "../../expr/type.ts";
import { msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import type { Model } from "../../model/model.ts";
import type { PivotTotals, Total } from "../../protocol/wire.ts";
import { orderBy } from "../../sql/emit/lists.ts";
import type { Statement } from "../../sql/emit/statement.ts";
import { joined, keyword, NOTHING, type Sql, type SqlValue, sql } from "../../sql/fragment.ts";
import { inTextOrder } from "../../sql/order-column.ts";
import type { Context } from "../context/context.ts";
import { refused } from "../context/refusal.ts";
import { run } from "../storage/plans.ts";
import { AnswerBudget, requireAllRows, WHOLE_ANSWER } from "./answer-budget.ts";
import { requireReadGrant, shapeOf } from "./criteria.ts";
import { type Group, jsonReader, type TotalsQuery, titlesOfKeys } from "./grouping.ts";
import { groupingFor } from "./kept-totals.ts";
import { PlanCache } from "./plan-cache.ts";
import { WholePlans } from "./whole-plans.ts";

export interface PivotQuery extends TotalsQuery {
  readonly subtotals?: boolean;
}

export interface PivotTypes {
  readonly rowType: Type;
  readonly columnType: Type;
  readonly valueType: Type;
}

export interface Pivot extends PivotTypes {
  readonly cells: readonly { readonly keys: readonly [Json, Json]; readonly value: Json }[];
  /** These three are empty without `subtotals`. Records are in the order of their titles, if those are asked for. */
  readonly rows: readonly Total[];
  readonly columns: readonly Total[];
  readonly total: Json;
  readonly titles: readonly (ReadonlyMap<Json, string | null> | undefined)[];
}

const MAX_CELLS = 50_000;

/** The parts of the statement's answer, by the number in their first column. */
const PARTS = { cells: 0, rows: 1, columns: 2, total: 3 } as const;

type PivotStatement = PivotTypes & { readonly sql: Sql; readonly isKept?: boolean };

const plans = new PlanCache<WholePlans<PivotStatement>>();

/** Totals by two keys. One statement gives the subtotals too, so they agree with the cells whatever is being written. */
export async function readPivot(context: Context, entity: Entity, query: PivotQuery): Promise<Pivot> {
  requireReadGrant(context, entity);
  const shape = JSON.stringify([entity.name, query.value, query.by, query.subtotals, shapeOf(query)]);
  const make = (statement: Statement): PivotStatement => pivotStatement(statement, entity, query);
  const forms = plans.get(context, shape, () => new WholePlans(context, entity, query, make));
  const plan = await forms.choose(context, query.variables);
  const found = await run(context, plan, query.variables, WHOLE_ANSWER);
  requireAllRows(found, msg("read.groupShorter"));
  const { rowType, columnType, valueType } = plan;
  const [rowOf, columnOf] = [jsonReader(context, rowType), jsonReader(context, columnType)];
  const valueIn = jsonReader(context, valueType);
  const rowsOfPart = (number: number): SqlValue[][] => found.filter(([part]) => Number(part) === number);
  const part = (number: number): Pivot["cells"] =>
    rowsOfPart(number).map(([, , value, row, column]) => ({
      keys: [rowOf(row), columnOf(column)],
      value: valueIn(value),
    }));

  if (rowsOfPart(PARTS.cells).length > MAX_CELLS) throw refused("TOO_LARGE", msg("read.groups", { most: MAX_CELLS }));
  const cells = part(PARTS.cells);
  const titlesAt = (at: 0 | 1, type: Type) =>
    titlesOfKeys(
      context,
      type,
      cells.map(({ keys }) => keys[at]),
    );
  const titles = query.titles ? [await titlesAt(0, rowType), await titlesAt(1, columnType)] : [];
  const subtotals = (number: number, at: 0 | 1): Total[] =>
    byTitle(
      context.app.model,
      part(number).map(({ keys, value }) => ({ key: keys[at], value })),
      titles[at],
    );
  const [rows, columns] = [subtotals(PARTS.rows, 0), subtotals(PARTS.columns, 1)];
  return { rowType, columnType, valueType, cells, rows, columns, total: part(PARTS.total)[0]?.value ?? null, titles };
}

function byTitle(model: Model, totals: Total[], titles: Pivot["titles"][number]): Total[] {
  if (titles === undefined) return totals;
  const titled = totals.map((total) => ({ ...total, title: titles.get(total.key) ?? null }));
  return inTextOrder(model, titled, ({ title }) => title);
}

/** As the API gives it. */
export function pivotAnswer({ cells, rows, columns, total, titles }: Pivot, query: PivotQuery): PivotTotals {
  const budget = new AnswerBudget(msg("read.groupShorter"));
  const items = cells.map(({ keys, value }) => {
    if (!query.titles) return { keys, value };
    const item = { keys, value, titles: keys.map((key, at) => titles[at]?.get(key) ?? null) };
    budget.spend(item);
    return item;
  });
  return query.subtotals ? { items, rows, columns, total } : { items };
}

function pivotStatement(statement: Statement, entity: Entity, query: PivotQuery): PivotStatement {
  const { matches, keys, having, total, valueType, isKept } = groupingFor(statement, entity, query);
  const [row, column] = keys;
  if (row === undefined || column === undefined) throw refused("BAD_REQUEST", msg("read.twoKeys"));

  function select(part: number, groups: readonly Group[]): Sql {
    const place = sql`row_number() OVER (${orderBy(groups.flatMap(({ order }) => order))})`;
    const shown = keys.map((key) => (groups.includes(key) ? key.sql : keyword("NULL")));
    const grouped = groups.length === 0 ? NOTHING : sql` GROUP BY ${joined(groups.map((group) => group.sql))}${having}`;
    return sql`SELECT ${part}, ${place}, ${total}, ${joined(shown)} FROM matches${grouped}`;
  }
  const subtotals = [select(PARTS.rows, [row]), select(PARTS.columns, [column]), select(PARTS.total, [])];
  const parts = joined([select(PARTS.cells, keys), ...(query.subtotals ? subtotals : [])], " UNION ALL ");
  // There are never more rows or columns than cells, so the limit cuts only an answer that is refused.
  const most = (query.subtotals ? 3 * MAX_CELLS : MAX_CELLS) + 1;
  return {
    rowType: row.type,
    columnType: column.type,
    valueType,
    isKept,
    sql: sql`WITH matches AS (${matches}) ${parts} ORDER BY 1, 2 LIMIT ${most}`,
  };
}
