import { useWords } from "../../words/use-words.ts";
import "./groups.css";
import { useQueries } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Json } from "../../../expr/json.ts";
import type { RecordJson, Totals } from "../../../protocol/wire.ts";
import { DATA } from "../../data/queries.ts";
import { readTotals } from "../../data/records.ts";
import { FieldValue } from "../../fields/field-value.tsx";
import { useDisplay } from "../../fields/values/display.ts";
import { ErrorNotice } from "../../kit/feedback.tsx";
import { periodLabel } from "../figure/figure.ts";
import { groupKeyOf } from "../table/group-key.ts";
import type { Group, Grouping } from "../table/table-parts.ts";
import { totalsOf } from "./totals.ts";
import { Total, TotalCells } from "./totals-row.tsx";
import type { List } from "./use-list.ts";

interface ListGroupsProps {
  readonly list: List;
  readonly group: Group;
  readonly children: (grouping: Grouping) => ReactNode;
}

const byKey = ({ items }: Totals): Map<string, Json> =>
  new Map(items.map(({ key, value }) => [JSON.stringify(key), value]));

/**
 * A heading stands wherever a row's group differs from that of the row before, so none can be misplaced. Its figures
 * are the server's, over the whole list, with one request for each kind of figure however many groups there are.
 */
export default function ListGroups({ list, group, children }: ListGroupsProps): ReactNode {
  const { app, formats } = useDisplay();
  const { entity, columns, scope } = list;
  const by = group.period ? `${group.period} of ${group.column.path}` : group.column.path;
  const wanted = [
    "count",
    ...columns.flatMap((one) => totalsOf(list.totals, one).map((kind) => `${kind}(${one.path})`)),
  ];
  const answers = useQueries({
    queries: wanted.map((value) => ({
      queryKey: [DATA, entity.name, "groups", scope, by, value],
      queryFn: ({ signal }: { signal: AbortSignal }) => readTotals(entity, { ...scope, by, value }, signal),
      select: byKey,
    })),
  });
  const figure = (value: string, key: string): Json | undefined => answers[wanted.indexOf(value)]?.data?.get(key);
  const firstTotalled = columns.findIndex((column) => totalsOf(list.totals, column).length > 0);
  const lead = Number(list.selectable);

  function label(record: RecordJson): ReactNode {
    const count = figure("count", groupKeyOf(app, group, record));
    return (
      <span className="group-label">
        <GroupName group={group} record={record} />
        {count !== undefined && <span className="group-count numeric">{formats.count(Number(count))}</span>}
      </span>
    );
  }

  function above(record: RecordJson, before: RecordJson | undefined): ReactNode {
    const key = groupKeyOf(app, group, record);
    if (before && groupKeyOf(app, group, before) === key) return null;
    // Subtotals stand under their columns, so those of the first one leave the name no room beside them.
    const from = firstTotalled > 0 ? firstTotalled : columns.length;
    const subtotals = (start: number): ReactNode => (
      <TotalCells
        list={list}
        from={start}
        total={(column, kind) => (
          <Total key={kind} {...{ column, kind }} value={figure(`${kind}(${column.path})`, key)} />
        )}
      />
    );
    return (
      <>
        <tr className="group-row">
          <th scope="rowgroup" colSpan={lead + from}>
            {label(record)}
          </th>
          {subtotals(from)}
        </tr>
        {firstTotalled === 0 && (
          <tr className="group-row">
            {list.selectable && <td className="select-cell" />}
            {subtotals(0)}
          </tr>
        )}
      </>
    );
  }

  return (
    <>
      <ErrorNotice error={answers.find(({ isLoadingError }) => isLoadingError)?.error} />
      {children({ count: answers[0]?.data?.size ?? 0, above, label })}
    </>
  );
}

function GroupName({ group, record }: { readonly group: Group; readonly record: RecordJson }): ReactNode {
  const [display, words] = [useDisplay(), useWords().figure];
  const { column, period } = group;
  const key = JSON.parse(groupKeyOf(display.app, group, record)) as Json;
  const { kind } = column.field.type;
  // "Yes" or "3" says nothing by itself.
  const needsLabel = key === null || kind === "boolean" || kind === "number" || kind === "elapsed";
  function value(): ReactNode {
    if (key === null) return display.words.common.notSet;
    return period ? (
      periodLabel({ display, words }, period, String(key), "full")
    ) : (
      <FieldValue column={column} record={record} variant="plain" />
    );
  }
  return (
    <span className="truncate">
      {needsLabel && `${column.label}: `}
      {value()}
    </span>
  );
}
