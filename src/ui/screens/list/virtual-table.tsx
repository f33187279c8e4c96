import { useVirtualizer } from "@tanstack/react-virtual";
import {
  type KeyboardEvent,
  lazy,
  type ReactNode,
  type RefObject,
  Suspense,
  useEffect,
  useEffectEvent,
  useRef,
} from "react";
import { useNavigationType } from "react-router";
import type { RecordJson } from "../../../protocol/wire.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { titleOf } from "../../fields/values/value-text.ts";
import { Checkbox } from "../../kit/inputs.tsx";
import { useIsPhone } from "../../kit/use-phone.ts";
import { buttonsFor } from "../actions/offered-buttons.ts";
import { followRowLink, RecordCells } from "../table/record-cells.tsx";
import { type RowWindow, windowAround } from "../table/row-window.ts";
import type { CellEditing, Grouping } from "../table/table-parts.ts";
import { useColumnWidths } from "./column-widths.ts";
import { TableHead } from "./table-head.tsx";
import { TotalsRow } from "./totals-row.tsx";
import type { List } from "./use-list.ts";
import type { Selection } from "./use-selection.ts";

const RecordButtons = lazy(() => import("../actions/record-buttons.tsx"));

interface VirtualTableProps {
  readonly label: string;
  readonly list: List;
  readonly rows: RowWindow;
  /** Changes whenever other records, or the same in another order, are listed. */
  readonly order: string;
  readonly selection: Selection;
  readonly editing?: CellEditing;
  readonly grouping?: Grouping;
  /** Told where the window of rows should start. */
  readonly onWindow: (offset: number) => void;
}

const HEIGHT = { row: 40, touchedRow: 48, stackedRow: 64, stackedButtons: 46, group: 36 };

/** Draws only the rows near the screen. Empty rows above and below stand in for the rest. */
export function VirtualTable(props: VirtualTableProps): ReactNode {
  const { label, list, rows, order, selection, editing, grouping, onWindow } = props;
  const isPhone = useIsPhone();
  // Cells that can be edited must all be within reach, so such a table stays one on a phone.
  const isStacked = isPhone && !editing;
  const phoneHeight = isStacked ? HEIGHT.stackedRow : HEIGHT.touchedRow;
  const height = isPhone ? phoneHeight : HEIGHT.row;
  // Headings, refusals and a line of buttons make some records taller than their row.
  const varies = editing !== undefined || grouping !== undefined || (isStacked && list.buttons.length > 0);
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.count,
    getScrollElement: () => scroller.current,
    estimateSize: () => height + Math.round((HEIGHT.group * (grouping?.count ?? 0)) / rows.count),
    overscan: 20,
    useFlushSync: !varies,
  });
  // Its own idea of the position lags behind a jump to the top, which it would then take back.
  virtualizer.shouldAdjustScrollPositionOnItemSizeChange = ({ end }) => end <= (scroller.current?.scrollTop ?? 0);
  const drawn = virtualizer.getVirtualItems();
  const offset = windowAround((drawn[0]?.index ?? 0) + Math.floor(drawn.length / 2));
  const widths = useColumnWidths(list, rows, virtualizer.scrollRect?.width ?? 0);
  const reportWindow = useEffectEvent(onWindow);

  useEffect(() => reportWindow(offset), [offset]);
  // The virtualizer keeps the sizes that it was last told.
  useEffect(() => virtualizer.measure(), [virtualizer, height, order]);
  useScrollMemory(scroller, `${label} ${order}`, rows.isCounted);

  const recordAt = (index: number): RecordJson | undefined => rows.items[index - rows.offset];
  const topRecord = virtualizer.scrollOffset ? recordAt(virtualizer.range?.startIndex ?? 0) : undefined;
  const span = list.columns.length + Number(list.selectable) + Number(list.buttons.length > 0);

  return (
    <div ref={scroller} className="table-scroller scroller">
      <table
        className={isStacked ? "table list-table stacked-table" : "table list-table"}
        aria-label={label}
        aria-rowcount={grouping || !rows.isCounted ? -1 : rows.count + 1}
        style={{ minWidth: isStacked ? undefined : widths.least }}
        onKeyDown={moveBetweenRows}
        {...editing?.tableProps}
      >
        <TableHead
          list={list}
          rows={rows.items}
          selection={selection}
          widths={widths}
          currentGroup={topRecord && grouping?.label(topRecord)}
        />
        <Gap height={drawn[0]?.start ?? 0} />
        {drawn.map(({ index, size }) => {
          const record = recordAt(index);
          if (record === undefined) return <PendingRow key={`pending ${index}`} height={size} span={span} />;
          const measure = (body: HTMLElement | null): void => {
            if (body) virtualizer.resizeItem(index, body.offsetHeight);
          };
          const hasButtonLine = isStacked && buttonsFor(list.entity, record, list.buttons).length > 0;
          return (
            <tbody key={record.id} ref={varies ? measure : undefined}>
              {grouping?.above(record, recordAt(index - 1))}
              <Row
                {...props}
                index={index}
                height={height + (hasButtonLine ? HEIGHT.stackedButtons : 0)}
                record={record}
              />
              {editing?.below(record, span)}
            </tbody>
          );
        })}
        <Gap height={virtualizer.getTotalSize() - (drawn.at(-1)?.end ?? 0)} />
        <TotalsRow list={list} />
      </table>
    </div>
  );
}

const Gap = ({ height }: { readonly height: number }): ReactNode =>
  height > 0 && (
    <tbody inert>
      <tr className="table-gap" style={{ height }} />
    </tbody>
  );

const PendingRow = ({ height, span }: { readonly height: number; readonly span: number }): ReactNode => (
  <tbody inert>
    <tr style={{ height }}>
      <td colSpan={span}>
        <span className="skeleton" />
      </td>
    </tr>
  </tbody>
);

interface RowProps extends Pick<VirtualTableProps, "list" | "selection" | "editing" | "grouping"> {
  readonly index: number;
  readonly height: number;
  readonly record: RecordJson;
}

function Row({ index, height, list, record, selection, editing, grouping }: RowProps): ReactNode {
  const display = useDisplay();
  const { words } = display;
  const { entity, columns, buttons } = list;
  const selected = selection.has(record);
  return (
    <tr
      className="record-row"
      aria-rowindex={grouping ? undefined : index + 2}
      data-selected={selected || undefined}
      style={{ height }}
      onClick={followRowLink}
    >
      {list.selectable && (
        <td className="select-cell">
          <Checkbox
            className="select-box"
            aria-label={words.list.select({ title: titleOf(display, entity, record) })}
            checked={selected}
            onChange={() => selection.set([record], !selected)}
          />
        </td>
      )}
      {editing ? editing.cells(record) : <RecordCells entity={entity} columns={columns} record={record} />}
      {buttons.length > 0 && (
        <td className="buttons-cell">
          <Suspense>
            <RecordButtons entity={entity} record={record} names={buttons} isReady={editing?.isSaved} />
          </Suspense>
        </td>
      )}
    </tr>
  );
}

/** Within the rows, the arrows (or j and k) move, and x selects. */
function moveBetweenRows(event: KeyboardEvent): void {
  const row = event.target instanceof Element ? event.target.closest(".record-row") : null;
  if (row === null || event.ctrlKey || event.metaKey || event.altKey) return;
  const focusLink = (other: Element | null | undefined): void =>
    other?.querySelector<HTMLElement>(".row-link")?.focus();
  if (event.key === "ArrowDown" || event.key === "j") focusLink(row.parentElement?.nextElementSibling);
  else if (event.key === "ArrowUp" || event.key === "k") focusLink(row.parentElement?.previousElementSibling);
  else if (event.key === "x") row.querySelector("input")?.click();
  else return;
  event.preventDefault();
}

const positions = new Map<string, number>();

/**
 * A list starts at the top whenever `key` changes, except that going back to it returns to where it was left. Until it
 * `isCounted`, it may be too short for that.
 */
function useScrollMemory(scroller: RefObject<HTMLElement | null>, key: string, isCounted: boolean): void {
  const start = useRef<{ wanted: number; reached: number }>(undefined);
  const navigation = useNavigationType();
  const startingPosition = useEffectEvent(() => (navigation === "POP" ? positions.get(key) : undefined) ?? 0);
  useEffect(() => {
    const element = scroller.current;
    if (element === null) return undefined;
    const remember = (): void => void positions.set(key, element.scrollTop);
    const wanted = startingPosition();
    element.scrollTo({ top: wanted });
    start.current = { wanted, reached: element.scrollTop };
    remember();
    element.addEventListener("scroll", remember);
    return () => element.removeEventListener("scroll", remember);
  }, [scroller, key]);
  useEffect(() => {
    if (!isCounted || start.current === undefined) return;
    const { wanted, reached } = start.current;
    start.current = undefined;
    const top = scroller.current?.scrollTop ?? 0;
    // Whoever has gone elsewhere in the meantime stays there.
    if (top >= reached && top < wanted) scroller.current?.scrollTo({ top: wanted });
  }, [scroller, isCounted]);
}
