import type { EntityView } from "../../../protocol/app.ts";
import { useIsPublic } from "../../data/app-context.ts";
import type { PlacedPanel } from "../../data/placed-panel.ts";
import { Button } from "../../kit/button.tsx";
import { EmptyState, Loading, LoadingOrError } from "../../kit/feedback.tsx";
import { useDebounced } from "../../kit/use-debounced.ts";
import { useWords } from "../../words/use-words.ts";
import { NewRecordLink } from "../page/new-record-link.tsx";
import { Page } from "../page/page.tsx";
import { Vacant } from "../page/vacant.tsx";
import { type RowWindow, useRowWindow } from "../table/row-window.ts";
import type { CellEditing, Grouping } from "../table/table-parts.ts";
import { BulkBar } from "./bulk-bar.tsx";
import { ListToolbar } from "./list-toolbar.tsx";
import { type List, useList } from "./use-list.ts";
import { useSelection } from "./use-selection.ts";
import { VirtualTable } from "./virtual-table.tsx";
import "./list.css";
import { Inbox, SearchX } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";

const ListEditor = lazy(() => import("../editing/list-editor.tsx"));
const ListGroups = lazy(() => import("./list-groups.tsx"));

interface ListPanelProps {
  readonly entity: EntityView;
  /** Absent for an entity's plain list. */
  readonly panel?: PlacedPanel;
  readonly alone: boolean;
}

export function ListPanel({ entity, panel, alone }: ListPanelProps): ReactNode {
  const list = useList(entity, panel, alone);
  const order = JSON.stringify([list.scope, list.sort]);
  const [scrolled, setScrolled] = useState({ order, offset: 0 });
  // While the scrollbar is being dragged, the places it passes are not worth fetching.
  const settled = useDebounced(scrolled, 40);
  const { rows, error, isPlaceholderData, refetch } = useRowWindow(
    entity,
    list.query,
    settled.order === order ? settled.offset : 0,
  );
  const selection = useSelection(rows, JSON.stringify(list.scope));
  const label = panel?.title ?? entity.plural;

  function body(shown: RowWindow | undefined, editing?: CellEditing): ReactNode {
    if (shown === undefined) return <LoadingOrError error={error} onRetry={refetch} />;
    if (shown.count === 0) return isPlaceholderData ? <Loading /> : <NoRows list={list} />;
    const table = (grouping?: Grouping): ReactNode => (
      <VirtualTable
        label={label}
        list={list}
        rows={shown}
        editing={editing}
        grouping={grouping}
        order={order}
        selection={selection}
        onWindow={(offset) => setScrolled({ order, offset })}
      />
    );
    return list.group ? (
      <ListGroups list={list} group={list.group}>
        {table}
      </ListGroups>
    ) : (
      table()
    );
  }

  return (
    <div className="list stack" data-alone={alone || undefined} aria-busy={isPlaceholderData}>
      <ListToolbar list={list} rows={rows} savedAs={panel ? `${entity.name}: ${panel.title}` : entity.name} />
      <Suspense fallback={<Loading />}>
        {list.edits.length > 0 ? (
          <ListEditor list={list} rows={rows}>
            {body}
          </ListEditor>
        ) : (
          body(rows)
        )}
      </Suspense>
      <BulkBar list={list} count={rows?.count ?? 0} isCounted={rows?.isCounted ?? true} selection={selection} />
    </div>
  );
}

export function NoRows({ list }: { readonly list: List }): ReactNode {
  const words = useWords();
  const { entity } = list;
  const isPublic = useIsPublic();
  if (isPublic && !list.narrowed && list.scope.panel?.of !== undefined) return <Vacant />;
  const showAll = (): void => list.change({ q: "", filters: [], within: undefined, waiting: false });
  return (
    <div className="card">
      {list.narrowed ? (
        <EmptyState icon={SearchX} title={words.common.noMatches} hint={words.list.noMatchesHint}>
          <Button onClick={showAll}>{words.list.clearFilters}</Button>
        </EmptyState>
      ) : list.scope.panel?.where ? (
        <EmptyState icon={SearchX} title={words.common.noMatches} />
      ) : (
        <EmptyState icon={Inbox} title={words.list.empty} hint={words.list.emptyHint({ plural: entity.plural })} />
      )}
    </div>
  );
}

/** Every record of an entity that the person may read, whether or not a screen lists it. */
export function EntityListPage({ entity }: { readonly entity: EntityView }): ReactNode {
  return (
    <Page title={entity.plural} actions={<NewRecordLink entity={entity} primary />}>
      <ListPanel entity={entity} alone />
    </Page>
  );
}
