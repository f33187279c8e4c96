import { emptyType, type Type } from "../../expr/type.ts";
import { msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import type { Total } from "../../protocol/wire.ts";
import { orderBy } from "../../sql/emit/lists.ts";
import type { Statement } from "../../sql/emit/statement.ts";
import { type Sql, sql } from "../../sql/fragment.ts";
import type { Context } from "../context/context.ts";
import { refused } from "../context/refusal.ts";
import { run } from "../storage/plans.ts";
import { requireAllRows, WHOLE_ANSWER } from "./answer-budget.ts";
import { requireReadGrant, shapeOf } from "./criteria.ts";
import { jsonReader, type TotalsQuery, titlesOfKeys } from "./grouping.ts";
import { groupingFor } from "./kept-totals.ts";
import { PlanCache } from "./plan-cache.ts";
import { WholePlans } from "./whole-plans.ts";

const MAX_GROUPS = 10_000;

interface TotalsStatement {
  readonly sql: Sql;
  readonly isKept?: boolean;
  readonly keyType: Type;
  readonly valueType: Type;
}

const plans = new PlanCache<WholePlans<TotalsStatement>>();

/** By one key: an item for each, in the order in which keys sort. Without `by`, one item in all. */
export async function readTotals(context: Context, entity: Entity, query: TotalsQuery): Promise<{ items: Total[] }> {
  requireReadGrant(context, entity);
  const shape = JSON.stringify([entity.name, query.value, query.by, shapeOf(query)]);
  const make = (statement: Statement): TotalsStatement => totalsStatement(statement, entity, query);
  const forms = plans.get(context, shape, () => new WholePlans(context, entity, query, make));
  const plan = await forms.choose(context, query.variables);
  const rows = await run(context, plan, query.variables, WHOLE_ANSWER);
  requireAllRows(rows, msg("read.groupShorter"));
  if (rows.length > MAX_GROUPS) throw refused("TOO_LARGE", msg("read.groups", { most: MAX_GROUPS }));
  const [keyOf, valueIn] = [jsonReader(context, plan.keyType), jsonReader(context, plan.valueType)];
  const items = rows.map(([value, key]) => ({ key: keyOf(key), value: valueIn(value) }));
  const keys = items.map(({ key }) => key);
  const titles = query.titles ? await titlesOfKeys(context, plan.keyType, keys) : undefined;
  return { items: titles ? items.map((item) => ({ ...item, title: titles.get(item.key) ?? null })) : items };
}

function totalsStatement(statement: Statement, entity: Entity, query: TotalsQuery): TotalsStatement {
  const { matches, keys, having, total, valueType, isKept } = groupingFor(statement, entity, query);
  const [key] = keys;
  if (key === undefined)
    return { keyType: emptyType, valueType, isKept, sql: sql`SELECT ${total} FROM (${matches}) AS matches` };
  return {
    keyType: key.type,
    valueType,
    isKept,
    sql: sql`SELECT ${total}, ${key.sql} FROM (${matches}) AS matches GROUP BY ${key.sql}${having}${orderBy(key.order)} LIMIT ${MAX_GROUPS + 1}`,
  };
}
