import type { JsonObject } from "../../expr/json.ts";
import type { AppView, EntityView } from "../../protocol/app.ts";
import type { Page, PivotTotals, RecordJson, Totals, Why } from "../../protocol/wire.ts";
import { type RequestOptions, request } from "./request.ts";

/** Which records a row of the screens shows, on the page as it now stands. */
export interface PanelScope {
  readonly id: number;
  /** The page's record, where the row shows one of its lists. */
  readonly of?: number;
  /** What the page's filters add. */
  readonly where?: string;
}

/** What narrows both a list and its totals. */
export type Scope = {
  readonly panel?: PanelScope;
  readonly where?: string;
  readonly q?: string;
  readonly waiting?: boolean;
};

export type ListQuery = Scope & {
  readonly fields?: readonly string[];
  readonly expand?: readonly string[];
  readonly sort?: readonly string[];
  /** Like `sort`, and ahead of it. They may be periods. */
  readonly group?: readonly string[];
  readonly limit?: number;
  readonly after?: string;
  readonly count?: boolean;
  /** Like `count`, but it may be left out if more than this many match. */
  readonly count_up_to?: number;
  /** On unless it is false. */
  readonly titles?: boolean;
  /** Adds `_actions` to each item. */
  readonly actions?: boolean;
  /** Adds `_editable` to each item. */
  readonly editable?: boolean;
};

export type TotalsQuery = Scope & { readonly value?: string; readonly by?: string };

type WriteOptions = Pick<RequestOptions, "version" | "idempotencyKey">;

/** How far a screen has records counted while its rows wait. */
export const MOST_COUNTED = 1000;

const TITLES = { titles: true };

export const apiPath = (entity: EntityView, id?: number): string =>
  `/records/${encodeURIComponent(entity.slug)}${id === undefined ? "" : `/${id}`}`;

/** A query as the API takes it. Whatever asks for a panel's records goes through here, and so obeys the page. */
export function scopeParameters<Query extends Scope>({ panel, where, ...rest }: Query) {
  const both = panel?.where && where ? `(${panel.where}) and (${where})` : panel?.where || where;
  return { ...rest, panel: panel?.id, of: panel?.of, where: both };
}

export const listRecords = (entity: EntityView, query: ListQuery, signal?: AbortSignal): Promise<Page<RecordJson>> =>
  request("GET", apiPath(entity), { query: { ...TITLES, ...scopeParameters(query) }, signal });

export const readRecord = (
  entity: EntityView,
  id: number,
  expand?: readonly string[],
  signal?: AbortSignal,
): Promise<RecordJson> => request("GET", apiPath(entity, id), { query: { ...TITLES, expand }, signal });

export const readWhy = (entity: EntityView, id: number, signal?: AbortSignal): Promise<Why> =>
  request("GET", `${apiPath(entity, id)}/why`, { signal });

export const readTotals = (entity: EntityView, query: TotalsQuery, signal?: AbortSignal): Promise<Totals> =>
  request("GET", `/totals/${encodeURIComponent(entity.slug)}`, {
    query: { ...TITLES, ...scopeParameters(query) },
    signal,
  });

/** With its subtotals. */
export const readPivot = (
  entity: EntityView,
  query: TotalsQuery,
  signal?: AbortSignal,
): Promise<Required<PivotTotals>> =>
  request("GET", `/totals/${encodeURIComponent(entity.slug)}`, {
    query: { ...TITLES, ...scopeParameters(query), subtotals: true },
    signal,
  });

export const createRecord = (entity: EntityView, values: JsonObject, options?: WriteOptions): Promise<RecordJson> =>
  request("POST", apiPath(entity), { query: TITLES, body: values, ...options });

export const updateRecord = (
  entity: EntityView,
  id: number,
  values: JsonObject,
  options?: WriteOptions,
): Promise<RecordJson> => request("PATCH", apiPath(entity, id), { query: TITLES, body: values, ...options });

export interface RecordUpdate {
  readonly id: number;
  readonly version: number;
  readonly values: JsonObject;
}

/** All or none. */
export async function updateRecords(
  entity: EntityView,
  updates: readonly RecordUpdate[],
  idempotencyKey: string,
): Promise<RecordJson[]> {
  const requests = updates.map(({ id, version, values }) => ({
    method: "PATCH",
    path: `/api${apiPath(entity, id)}`,
    body: values,
    version,
  }));
  const options = { query: TITLES, body: { requests }, idempotencyKey };
  return (await request<{ results: RecordJson[] }>("POST", "/batch", options)).results;
}

export const deleteRecord = (entity: EntityView, id: number, options?: WriteOptions): Promise<void> =>
  request("DELETE", apiPath(entity, id), options);

export const takeAction = (
  entity: EntityView,
  id: number,
  action: string,
  values: JsonObject,
  options?: WriteOptions,
): Promise<RecordJson> =>
  request("POST", `${apiPath(entity, id)}/actions/${encodeURIComponent(action)}`, {
    query: TITLES,
    body: values,
    ...options,
  });

export const takeApplicationAction = (
  action: string,
  values: JsonObject,
  options?: WriteOptions,
): Promise<JsonObject> => request("POST", `/actions/${encodeURIComponent(action)}`, { body: values, ...options });

export const readApplicationWhy = (signal?: AbortSignal): Promise<Pick<Why, "actions">> =>
  request("GET", "/actions", { signal });

export interface FirstRecords {
  readonly items: readonly RecordJson[];
  readonly more: boolean;
  /** If the query asks for it. */
  readonly count?: number;
}

const UNCOUNTED = { count: false, count_up_to: undefined };

/** The first records from the query's `after`, over as many pages as it takes to have the wanted number. */
export async function listFirst(
  { maxPage }: AppView,
  entity: EntityView,
  query: ListQuery,
  wanted: number,
  signal?: AbortSignal,
): Promise<FirstRecords> {
  const items: RecordJson[] = [];
  let { after } = query;
  let count: number | undefined;
  do {
    const limit = Math.min(wanted - items.length, maxPage);
    const page = await listRecords(entity, { ...query, limit, after, ...(items.length > 0 && UNCOUNTED) }, signal);
    count ??= page.count;
    items.push(...page.items);
    after = page.next ?? undefined;
  } while (after !== undefined && items.length < wanted);
  return { items, more: after !== undefined, count };
}
