import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { useIsPublic } from "../../data/app-context.ts";
import { canBeSearched } from "../../fields/values/column.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { Notice } from "../../kit/feedback.tsx";
import { SearchField } from "../../kit/search-field.tsx";
import { useDebounced } from "../../kit/use-debounced.ts";
import type { RowWindow } from "../table/row-window.ts";
import { DisplayMenu } from "./display-menu.tsx";
import { AddFilter, FilterChips } from "./filter-bar.tsx";
import { SavedViews } from "./saved-views.tsx";
import { TransferButtons } from "./transfer-buttons.tsx";
import type { List } from "./use-list.ts";

interface ListToolbarProps {
  readonly list: List;
  readonly rows: RowWindow | undefined;
  /** The key of this list's saved views. Unlike a panel's number, it outlasts changes to other screens. */
  readonly savedAs: string;
}

export function ListToolbar({ list, rows, savedAs }: ListToolbarProps): ReactNode {
  const { words } = useDisplay();
  const isPublic = useIsPublic();
  const isSearched = useHasSearch(list, rows?.count);

  return (
    <>
      <div className="list-toolbar screen-only row">
        {isSearched && <SearchBox q={list.view.q} onSearch={(q) => list.change({ q })} />}
        {!isPublic && (
          <>
            <AddFilter list={list} />
            <span className="list-count" role="status">
              {rows &&
                (rows.isCounted
                  ? words.list.count({ count: rows.count })
                  : words.list.countAbove({ count: rows.count - 1 }))}
            </span>
            <SavedViews list={list} savedAs={savedAs} />
            <DisplayMenu list={list} />
            <TransferButtons list={list} />
          </>
        )}
      </div>
      <FilterChips list={list} />
      {list.dropped && <Notice tone="amber">{words.list.filterDropped}</Notice>}
    </>
  );
}

const SEEN_AT_A_GLANCE = 8;

/** A visitor is not asked to search a handful of records. Once the box is there, it stays. */
export function useHasSearch({ entity, view }: List, count = 0): boolean {
  const isWorthIt = !useIsPublic() || view.q !== "" || count > SEEN_AT_A_GLANCE;
  const [hasBeen, setHasBeen] = useState(false);
  if (isWorthIt && !hasBeen) setHasBeen(true);
  return canBeSearched(entity) && hasBeen;
}

export function SearchBox({ q, onSearch }: { readonly q: string; readonly onSearch: (q: string) => void }): ReactNode {
  const { words } = useDisplay();
  // What is typed shows until it has reached the URL. From then on the URL rules, as it may change in other ways.
  const [typed, setTyped] = useState<string>();
  const settled = useDebounced(typed, 200);
  const search = useEffectEvent(onSearch);
  useEffect(() => {
    if (settled !== undefined) search(settled);
  }, [settled]);
  if (typed === q && settled === q) setTyped(undefined);

  return <SearchField label={words.list.search} value={typed ?? q} onChange={setTyped} />;
}
