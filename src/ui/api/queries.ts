import { keepPreviousData, QueryClient, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { EntityView } from "../../protocol/app.ts";
import type { Page, RecordJson, Totals, Why } from "../../protocol/wire.ts";
import { hasCode, isOffline } from "./failure.ts";
import { type ListQuery, listRecords, readRecord, readTotals, readWhy, type TotalsQuery } from "./records.ts";

/** A query whose key starts with this is fetched again after every change. */
export const DATA = "data";
export const APP = "app";

export const queryClient = new QueryClient({
  defaultOptions: {
    // A server on this machine or network is there even when the browser calls itself offline.
    queries: {
      networkMode: "always",
      retry: (failures, error) => failures < 2 && (isOffline(error) || hasCode(error, "BUSY")),
    },
    mutations: { networkMode: "always" },
  },
});

/**
 * Fetches again whatever is on the screen. Effects, computed fields and permissions reach across entities in ways
 * that the browser is not told of, so any change may touch any query.
 */
export const refreshData = (): Promise<void> => queryClient.invalidateQueries({ queryKey: [DATA] });

export const useRecords = (entity: EntityView, query: ListQuery): UseQueryResult<Page<RecordJson>> =>
  useQuery({
    queryKey: [DATA, entity.name, "list", query],
    queryFn: ({ signal }) => listRecords(entity, query, signal),
    placeholderData: keepPreviousData,
  });

export const useRecord = (entity: EntityView, id: number): UseQueryResult<RecordJson> =>
  useQuery({ queryKey: [DATA, entity.name, "record", id], queryFn: () => readRecord(entity, id) });

export const useWhy = (entity: EntityView, id: number): UseQueryResult<Why> =>
  useQuery({ queryKey: [DATA, entity.name, "why", id], queryFn: () => readWhy(entity, id) });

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
