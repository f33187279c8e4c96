import { Plus } from "lucide-react";
import { type ReactNode, useId, useMemo, useState } from "react";
import type { AppView, EntityView, FieldView } from "../../../protocol/app.ts";
import type { RecordJson, Why } from "../../../protocol/wire.ts";
import { useApp, useIsPublic } from "../../data/app-context.ts";
import type { Filter } from "../../data/filters.ts";
import { listPath } from "../../data/paths.ts";
import { useRecords } from "../../data/queries.ts";
import { isEmpty, valueAt } from "../../data/record-json.ts";
import { MOST_COUNTED } from "../../data/records.ts";
import { filterExpression } from "../../fields/filter-expression.ts";
import {
  type Column,
  columnsAt,
  holdersOf,
  isLongText,
  listableColumns,
  selectionFor,
  targetOf,
  usualColumns,
} from "../../fields/values/column.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { namingFields } from "../../fields/values/value-text.ts";
import { Button, ButtonLink } from "../../kit/button.tsx";
import { LoadingOrError } from "../../kit/feedback.tsx";
import { countText } from "../table/count-text.ts";
import { followRowLink, isNumeric, RecordCells } from "../table/record-cells.tsx";
import { Conversation } from "./conversation.tsx";
import type { Relation } from "./relations.ts";

interface RelatedListProps {
  readonly relation: Relation;
  /** Of the page's record. */
  readonly id: number;
  readonly why: Why | undefined;
  readonly onAdd: () => void;
}

export function RelatedList({ relation, id, why, onAdd }: RelatedListProps): ReactNode {
  const { app, words, formats } = useDisplay();
  const { entity, link, list } = relation;
  const { records, columns, prose, canAdd, path, showMore } = useRelated(relation, id, why);
  const headingId = useId();
  const page = records.data;
  const isPlainLink = link.label === targetOf(app, link)?.label;
  const isPublic = useIsPublic();
  if (!list && !link.parent && (isPublic || !page?.items.length)) return null;
  if (isPublic && !canAdd && page?.items.length === 0) return null;

  function body(): ReactNode {
    if (page === undefined) return <LoadingOrError error={records.error} onRetry={records.refetch} />;
    if (page.items.length === 0) return <p className="related-empty">{words.record.noneYet}</p>;
    if (prose) return <Conversation entity={entity} text={prose} columns={columns} records={page.items} />;
    return <RelatedTable entity={entity} columns={columns} records={page.items} labelledBy={headingId} />;
  }

  return (
    <section className="record-section stack">
      <header className="related-header row">
        <h2 id={headingId}>{list?.label ?? entity.plural}</h2>
        {!list && !link.parent && !isPlainLink && (
          <span className="muted">{words.record.through({ field: link.label })}</span>
        )}
        {!isPublic && !!page?.items.length && <span className="muted numeric">{countText(formats, page)}</span>}
        {canAdd && (
          <Button variant="quiet" icon={Plus} onClick={onAdd}>
            {words.form.add({ entity: entity.label })}
          </Button>
        )}
      </header>
      {body()}
      {page?.next && (
        <div>
          {showMore ? (
            <Button onClick={showMore}>{words.common.showMore}</Button>
          ) : (
            <ButtonLink to={path}>{words.common.showAll}</ButtonLink>
          )}
        </div>
      )}
    </section>
  );
}

interface RelatedTableProps {
  readonly entity: EntityView;
  readonly columns: readonly Column[];
  readonly records: readonly RecordJson[];
  readonly labelledBy: string;
}

function RelatedTable({ entity, columns, records, labelledBy }: RelatedTableProps): ReactNode {
  return (
    <div className="table-scroller scroller">
      <table className="table related-table" aria-labelledby={labelledBy}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.path} scope="col" data-numeric={isNumeric(column) || undefined}>
                {column.label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {records.map((record) => (
            <tr key={record.id} onClick={followRowLink}>
              <RecordCells entity={entity} columns={columns} record={record} />
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

const isFilledIn = (column: Column, records: readonly RecordJson[]): boolean =>
  records.flatMap((record) => holdersOf(record, column)).some((holder) => !isEmpty(valueAt(holder, column.field.name)));

const SHOWN = { parts: 100, others: 10 };
const MOST_COLUMNS = { parts: 8, others: 6 };

/** Records that are no parts show the `Fields` of their own list, since the author has said there what matters. */
function relatedColumns(app: AppView, entity: EntityView, link: FieldView): Column[] {
  if (link.parent) return usualColumns(entity, MOST_COLUMNS.parts, link.name);
  const list = app.pages
    .flatMap(({ panels }) => panels.filter((panel) => panel.entity !== undefined))
    .find((panel) => panel.entity === entity.name && panel.shows.kind === "list" && panel.fields.length > 0);
  const named = columnsAt(app, entity, list?.fields.filter((path) => path.split(".")[0] !== link.name) ?? []);
  return named.length > 0 ? named : usualColumns(entity, MOST_COLUMNS.others, link.name);
}

/** `prose` is set where the records are mostly one long text each, such as messages, which are read rather than scanned. */
function layoutOf(app: AppView, entity: EntityView, link: FieldView): { columns: Column[]; prose?: Column } {
  const all = link.parent ? listableColumns(entity).filter(({ field }) => field !== link) : [];
  const text = all.find(({ field }) => field.origin === "input" && field.type.kind === "text");
  return text && isLongText(text.field)
    ? { columns: all, prose: text }
    : { columns: relatedColumns(app, entity, link) };
}

function useRelated({ entity, link, list }: Relation, id: number, why: Why | undefined) {
  const app = useApp();
  const { maxPage } = app;
  const isPublic = useIsPublic();
  const [limit, setLimit] = useState(Math.min(maxPage, link.parent ? SHOWN.parts : SHOWN.others));
  const filter: Filter = { path: link.name, operator: "is", values: [String(id)] };
  const { columns, prose } = useMemo(() => layoutOf(app, entity, link), [app, entity, link]);
  const { fields, expand } = selectionFor(columns);
  const records = useRecords(entity, {
    where: filterExpression(filter, link),
    fields: [...new Set([...namingFields(entity), ...fields])],
    expand,
    sort: [link.parent ? "id" : "-id"],
    limit,
    count_up_to: MOST_COUNTED,
  });

  const open = why !== undefined && !why.closed.includes(list?.name ?? "");
  return {
    records,
    columns: isPublic ? columns.filter((column) => isFilledIn(column, records.data?.items ?? [])) : columns,
    prose,
    canAdd: open && entity.may.create && link.creatable && (list !== undefined || link.parent),
    path: listPath(entity, { filters: [filter] }),
    // Absent once as many are shown as one page may hold.
    showMore: (link.parent || isPublic) && limit < maxPage ? () => setLimit(maxPage) : undefined,
  };
}
