import {
  type InfiniteData,
  keepPreviousData,
  notifyManager,
  QueryCache,
  QueryClient,
  type UseInfiniteQueryResult,
  type UseQueryResult,
  useInfiniteQuery,
  useQuery,
} from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import type { EntityView } from "../../protocol/app.ts";
import type { HistoryEntry, Page, RecordJson, Totals, Why } from "../../protocol/wire.ts";
import { hasCode, isOffline, isOutOfReach } from "../kit/failure.ts";
import { useApp } from "./app-context.ts";
import { apiPath, type ListQuery, listRecords, readRecord, readTotals, readWhy, type TotalsQuery } from "./records.ts";
import { request } from "./request.ts";

/** A query whose key starts with this is fetched again after every change. */
export const DATA = "data";
export const APP = "app";

export const queryClient = new QueryClient({
  queryCache: new QueryCache({
    // An earlier answer outlasts a failure, but not the right to see it.
    onError(error, query) {
      if (query.queryKey[0] === DATA && isOutOfReach(error)) query.setState({ data: undefined });
    },
  }),
  defaultOptions: {
    // A server on this machine or network is there even when the browser calls itself offline.
    queries: {
      networkMode: "always",
      retry: (failures, error) => failures < 2 && (isOffline(error) || hasCode(error, "BUSY")),
    },
    mutations: { networkMode: "always" },
  },
});

const holds = new Set<Promise<unknown>>();

/**
 * Fetches again whatever is on the screen. Effects, computed fields and permissions reach across entities in ways
 * that the browser is not told of, so any change may touch any query.
 */
export async function refreshData(): Promise<void> {
  while (holds.size > 0) await Promise.allSettled(holds);
  await queryClient.invalidateQueries({ queryKey: [DATA] });
}

/** A write, after which the screen is brought up to date. */
export async function requestChange<Answer>(
  method: "POST" | "PUT" | "DELETE",
  path: string,
  body?: object,
): Promise<Answer> {
  const answer = await request<Answer>(method, path, { body });
  await refreshData();
  return answer;
}

/** Whether anything on the screen is an earlier answer, which stayed there because fetching it again failed. */
export const useIsOutdated = (): boolean => useSyncExternalStore(onQueryChange, isOutdated);

const onQueryChange = (notify: () => void): (() => void) =>
  queryClient.getQueryCache().subscribe(notifyManager.batchCalls(notify));

const isOutdated = (): boolean =>
  queryClient
    .getQueryCache()
    .getAll()
    .filter(({ state: { data, error } }) => data !== undefined && error !== null && !hasCode(error, "NOT_FOUND"))
    .some((query) => query.queryKey[0] === DATA && query.isActive());

/**
 * For a write that may put a record out of reach. News of it can overtake its answer, so nothing asks for that record
 * until `write` has ended, and with it has taken the record off the screen.
 */
export async function withRefreshHeld<Result>(
  entity: EntityView,
  id: number,
  write: () => Promise<Result>,
): Promise<Result> {
  const hold = queryClient
    .cancelQueries({ queryKey: [DATA, entity.name], predicate: ({ queryKey }) => queryKey[3] === id })
    .then(write);
  holds.add(hold);
  try {
    return await hold;
  } catch (error) {
    void refreshData();
    throw error;
  } finally {
    holds.delete(hold);
  }
}

export const useRecords = (entity: EntityView, query: ListQuery): UseQueryResult<Page<RecordJson>> =>
  useQuery({
    queryKey: [DATA, entity.name, "list", query],
    queryFn: ({ signal }) => listRecords(entity, query, signal),
    placeholderData: keepPreviousData,
  });

export const useRecord = (entity: EntityView, id: number): UseQueryResult<RecordJson> =>
  useQuery({
    queryKey: [DATA, entity.name, "record", id],
    queryFn: ({ signal }) => readRecord(entity, id, [], signal),
  });

export const useWhy = (entity: EntityView, id: number): UseQueryResult<Why> =>
  useQuery({ queryKey: [DATA, entity.name, "why", id], queryFn: ({ signal }) => readWhy(entity, id, signal) });

export const useTotals = (entity: EntityView, query: TotalsQuery): UseQueryResult<Totals> =>
  useQuery({
    queryKey: [DATA, entity.name, "totals", query],
    queryFn: ({ signal }) => readTotals(entity, query, signal),
    placeholderData: keepPreviousData,
  });

/** So that a record's page opens with what was just saved, not with what it showed before. */
export function rememberRecord(entity: EntityView, record: RecordJson): void {
  queryClient.setQueryData([DATA, entity.name, "record", record.id], record);
}

/** Oldest first. */
export function useHistory(entity: EntityView, id: number, enabled = true): UseInfiniteQueryResult<HistoryEntry[]> {
  const limit = useApp().maxPage;
  return useInfiniteQuery({
    queryKey: [DATA, entity.name, "history", id],
    enabled,
    initialPageParam: undefined as string | undefined,
    queryFn: ({ pageParam: after, signal }) =>
      request<Page<HistoryEntry>>("GET", `${apiPath(entity, id)}/history`, {
        query: { limit, after, parts: true },
        signal,
      }),
    getNextPageParam: (page) => page.next,
    select: ({ pages }: InfiniteData<Page<HistoryEntry>>) => pages.flatMap((page) => page.items),
  });
}
