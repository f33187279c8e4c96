import { useQuery } from "@tanstack/react-query";
import type * as Public from "ninefold/ui";
import { useMemo } from "react";
import type { EntityView } from "../../protocol/app.ts";
import type { RecordJson } from "../../protocol/wire.ts";
import { useApp } from "../data/app-context.ts";
import { usePageFilter as useFilterOf } from "../data/page-filter.ts";
import { DATA } from "../data/queries.ts";
import { listFirst, readPivot, readRecord, readTotals, type Scope } from "../data/records.ts";
import { columnAt } from "../fields/values/column.ts";
import { hasCode, messageOf } from "../kit/failure.ts";
import { useWords } from "../words/use-words.ts";
import { entityCalled, requireEntity } from "./entities.ts";
import { failureOf } from "./failure.ts";
import { Condition, isFilter, whereText } from "./filter.ts";

/** Each change reads them all again. */
const MOST_RECORDS = 10_000;

/** One array, so that effects which depend on `items` do not run at every render. */
const NONE: readonly never[] = [];

/**
 * A query's earlier answer is never shown for another, since a component could take last week's rows for this week's.
 * What only the author can mend is thrown while rendering, so that it cannot pass for "no records" and has their line.
 */
function useRead<Answer>(
  name: string,
  key: readonly unknown[],
  enabled: boolean,
  read: (entity: EntityView, signal: AbortSignal) => Promise<Answer>,
): Public.ReadState & { readonly data: Answer | undefined } {
  const [app, words, { noEntity }] = [useApp(), useWords(), useWords().own];
  const { data, error, isLoading } = useQuery({
    queryKey: [DATA, entityCalled(app, name)?.name ?? name, ...key],
    queryFn: async ({ signal }) => read(await requireEntity(app, name, noEntity({ name })), signal),
    enabled,
  });
  if (hasCode(error, "BAD_REQUEST") || hasCode(error, "TOO_LARGE")) throw new Error(messageOf(error, words));
  return { data, isLoading, error: error ? failureOf(error, words) : undefined };
}

function useScope(name: string, { where, q, waiting }: Public.Scope<string>): Scope {
  const app = useApp();
  const entity = entityCalled(app, name);
  return { where: whereText(where, (path) => entity && columnAt(app, entity, path)?.field), q, waiting };
}

const listOf = (given: string | readonly string[] | undefined): string[] =>
  [given ?? []].flat().flatMap((part) => part.split(",").map((item) => item.trim()));

/** A misspelt `where` would otherwise give every record. The API's `titles` passes, since they always come. */
function requireKnown(query: object, known: readonly string[]): void {
  const unknown = Object.keys(query).find(
    (key) => !["where", "q", "waiting", "titles", "enabled", ...known].includes(key),
  );
  if (unknown === undefined) return;
  throw new TypeError(`A query has no \`${unknown}\`. It takes where, q, ${known.join(", ")} and enabled.`);
}

export function useRecords(
  name: string,
  given: Public.RecordsQuery<string, string, string> | string | Public.Filter | null = null,
): Public.RecordsResult<RecordJson> {
  const app = useApp();
  const query = isFilter(given) ? { where: given } : (given ?? {});
  requireKnown(query, ["sort", "fields", "expand", "limit", "actions", "count"]);
  const { actions, count, enabled = true } = query;
  const limit = query.limit ?? undefined;
  if (limit !== undefined && !(Number.isInteger(limit) && limit >= 1 && limit <= MOST_RECORDS)) {
    throw new RangeError(`\`limit\` is a whole number from 1 to ${MOST_RECORDS}, and not ${JSON.stringify(limit)}.`);
  }
  const [sort, fields, expand] = [listOf(query.sort), listOf(query.fields), listOf(query.expand)];
  const asked = { ...useScope(name, query), sort, fields, expand, actions, count };
  const { data, ...state } = useRead(name, ["own list", asked, limit], enabled, (entity, signal) =>
    listFirst(app, entity, asked, limit ?? MOST_RECORDS, signal),
  );
  if (data?.more && limit === undefined) {
    throw new RangeError(
      `Over ${MOST_RECORDS} records of ${name} match. Give a \`where\` or a \`limit\`, or use useTotals.`,
    );
  }
  return { ...state, items: data?.items ?? NONE, hasMore: data?.more ?? false, count: data?.count };
}

export function useRecord(
  name: string,
  id: number | null | undefined,
  options: { readonly expand?: readonly string[] } = {},
): Public.ReadState & { readonly record: RecordJson | undefined } {
  const expand = listOf(options.expand);
  const { data, ...state } = useRead(
    name,
    ["own record", id, expand],
    id !== null && id !== undefined,
    (entity, signal) => readRecord(entity, Number(id), expand, signal),
  );
  return { ...state, record: data };
}

export function useTotals(name: string, query: Public.TotalsQuery<string> = {}): Public.TotalsResult {
  requireKnown(query, ["value", "by"]);
  const by = listOf(query.by);
  const asked = { ...useScope(name, query), value: query.value, by: by.join() };
  const { data, ...state } = useRead(name, ["own totals", asked], query.enabled ?? true, async (entity, signal) => {
    if (by.length > 1) return (await readPivot(entity, asked, signal)).items;
    const { items } = await readTotals(entity, asked, signal);
    return items.map(({ key, title, value }) => ({
      keys: by.map(() => key),
      titles: by.map(() => title ?? null),
      value,
    }));
  });
  const items = useMemo(
    () => data?.map((item) => ({ titles: item.keys.map(() => null), ...item }) as Public.Total) ?? NONE,
    [data],
  );
  return { ...state, items, value: by.length === 0 ? items[0]?.value : undefined };
}

export function usePageFilter(name: string): Public.Filter {
  const where = useFilterOf(entityCalled(useApp(), name)?.name ?? name)?.where;
  return useMemo(() => new Condition(where || "true"), [where]);
}

export const useUser = (): Public.User | null => useApp().account;
