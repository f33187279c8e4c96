import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { AppView, EntityView } from "../../../protocol/app.ts";
import type { RecordJson } from "../../../protocol/wire.ts";
import { useApp } from "../../data/app-context.ts";
import { DATA } from "../../data/queries.ts";
import { type ListQuery, listFirst, listRecords, MOST_COUNTED, readTotals, type Scope } from "../../data/records.ts";

// However long a list is, the browser holds one window of it, around the rows on the screen. So a live update costs
// the same at the end of 100,000 rows as at the start.

const STEP = 50;
const WINDOW = 3 * STEP;
const IDS_ONLY = { fields: ["id"], expand: [], titles: false, actions: false, editable: false };

export interface RowWindow {
  /** The position of the first of the `items` in the whole list. */
  readonly offset: number;
  readonly items: readonly RecordJson[];
  /** Of the whole list. Until that `isCounted`, it has at least this many. */
  readonly count: number;
  readonly isCounted: boolean;
  /** The same for the windows of all lists that have the same records. */
  readonly scope: string;
  /** The cursor that leads to the first of the `items`. */
  readonly after?: string;
  /** The same for the windows of one query at one offset. */
  readonly order: string;
}

interface RowsResult extends Pick<UseQueryResult, "error" | "isPlaceholderData" | "refetch"> {
  readonly rows: RowWindow | undefined;
}

/** By position, the cursor that leads to it. */
type Cursors = Map<number, string | undefined>;

/** Where the window starts that has this row in its middle third. */
export const windowAround = (row: number): number => Math.max(0, Math.floor(row / STEP) - 1) * STEP;

/** The rows do not wait for a long count. It follows in a request of its own. */
export function useRowWindow(entity: EntityView, query: ListQuery, offset: number): RowsResult {
  const app = useApp();
  const reader = useMemo(() => windowReader(app, entity, query), [app, entity, query]);
  const { data, error, isPlaceholderData, refetch } = useQuery({
    queryKey: [DATA, entity.name, "window", query, offset],
    queryFn: ({ signal }) => reader(offset, signal),
    placeholderData: keepPreviousData,
    gcTime: offset === 0 ? undefined : 0,
  });
  // The rows of another query may stand in for a while, and must not get this one's count.
  const isWanted = data?.isCounted === false && data.scope === JSON.stringify(scopeOf(query));
  const { data: totals } = useQuery({
    queryKey: [DATA, entity.name, "count", scopeOf(query)],
    queryFn: ({ signal }) => readTotals(entity, { ...scopeOf(query), value: "count" }, signal),
    enabled: isWanted,
  });
  const count = Number(totals?.items[0]?.value ?? 0);
  // The rows would have brought a smaller count themselves, so that one is from another time, and would hide some.
  const hasCount = isWanted && count > mostCountedIn(query);
  const rows = useMemo(() => (data && hasCount ? { ...data, count, isCounted: true } : data), [data, hasCount, count]);
  return { rows, error, isPlaceholderData, refetch };
}

const scopeOf = ({ panel, where, q, waiting }: Scope): Scope => ({ panel, where, q, waiting });

/** To count even a few of a search's matches can take as long as to find them all. */
const mostCountedIn = ({ q }: Scope): number => (q ? WINDOW : MOST_COUNTED);

function windowReader(
  app: AppView,
  entity: EntityView,
  query: ListQuery,
): (offset: number, signal: AbortSignal) => Promise<RowWindow> {
  const cursors: Cursors = new Map([[0, undefined]]);

  /** The API pages by cursor only, so the way to a distant row is a walk over ids from the nearest known one. */
  async function seek(offset: number, signal: AbortSignal): Promise<number> {
    let position = Math.max(...[...cursors.keys()].filter((known) => known <= offset));
    while (position < offset) {
      const limit = Math.min(app.maxPage, offset - position);
      const { next } = await listRecords(
        entity,
        { ...query, ...IDS_ONLY, limit, after: cursors.get(position) },
        signal,
      );
      if (next === null) break;
      position += limit;
      cursors.set(position, next);
    }
    return position;
  }

  return async (wanted, signal) => {
    const offset = await seek(wanted, signal);
    const after = cursors.get(offset);
    const most = mostCountedIn(query);
    const { items, more, count } = await listFirst(app, entity, { ...query, after, count_up_to: most }, WINDOW, signal);
    const atLeast = Math.max(most + 1, offset + items.length + Number(more));
    // Rows come and go, which shifts what a cursor leads to. At the top, all of them can be found afresh.
    if (offset === 0) for (const position of cursors.keys()) if (position > 0) cursors.delete(position);
    const [scope, order] = [JSON.stringify(scopeOf(query)), JSON.stringify([query, offset])];
    return { offset, items, count: count ?? atLeast, isCounted: count !== undefined, after, scope, order };
  };
}
