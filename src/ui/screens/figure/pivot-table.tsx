import { ChevronLeft, ChevronRight } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, memo, type ReactNode, useMemo, useState } from "react";
import { useNavigate } from "react-router";
import type { Json } from "../../../expr/json.ts";
import type { Total } from "../../../protocol/wire.ts";
import { dayOf } from "../../fields/format/wall-clock.ts";
import { Button } from "../../kit/button.tsx";
import { type Axis, type Figure, keyLabel, pathTo, periodLabel, valueText } from "./figure.ts";
import type { Pivot, Side } from "./pivot.ts";

const AT_A_TIME = { rows: 200, columns: 62 };

/** A row or a column. That of the totals has no key. */
interface Line {
  readonly heading: string;
  /** In full, since a cell is read out with it. */
  readonly label: string;
  readonly key: readonly (readonly [Axis, Json])[];
  readonly total: Json;
}

/** One stop for the Tab key, within which the arrow keys move. */
export function PivotTable({ pivot }: { readonly pivot: Pivot }): ReactNode {
  const { figure, rows, columns } = pivot;
  const { words, display } = figure;
  const navigate = useNavigate();
  const [rowCount, setRowCount] = useState(AT_A_TIME.rows);
  const [start, setStart] = useState<number>();
  const [focused, setFocused] = useState({ row: 0, column: 0 });

  // Of many periods, the latest matter most.
  const lastStart = Math.max(columns.totals.length - AT_A_TIME.columns, 0);
  const first = Math.min(Math.max(start ?? (columns.axis.period ? lastStart : 0), 0), lastStart);
  const down = useMemo(() => linesOf(pivot, rows, 0, rowCount), [pivot, rows, rowCount]);
  const across = useMemo(() => linesOf(pivot, columns, first, AT_A_TIME.columns), [pivot, columns, first]);
  const stop = { row: Math.min(focused.row, down.length - 1), column: Math.min(focused.column, across.length - 1) };
  const drawn = down.map((row, at) => (
    <Row
      key={JSON.stringify(row.key.map(([, key]) => key))}
      pivot={pivot}
      row={row}
      across={across}
      stop={at === stop.row ? stop.column : undefined}
    />
  ));

  /** Thousands of the router's own links would each be drawn again whenever the address changes. */
  function follow(event: MouseEvent): void {
    const path = (event.target as Element).closest("a")?.getAttribute("href");
    if (!path || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    void navigate(path);
  }

  const count = display.formats.count;
  return (
    <>
      {lastStart > 0 && (
        <div className="pivot-paging row">
          <span className="muted" role="status">
            {words.columnsShown({
              first: count(first + 1),
              last: count(first + AT_A_TIME.columns),
              all: count(columns.totals.length),
            })}
          </span>
          <Button
            icon={ChevronLeft}
            aria-label={words.previousColumns}
            aria-disabled={first === 0}
            onClick={() => setStart(first - AT_A_TIME.columns)}
          />
          <Button
            icon={ChevronRight}
            aria-label={words.nextColumns}
            aria-disabled={first === lastStart}
            onClick={() => setStart(first + AT_A_TIME.columns)}
          />
        </div>
      )}
      <div className="pivot-scroller scroller">
        <table
          className="pivot-table"
          // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: a table is the element for a grid
          role="grid"
          aria-readonly
          aria-label={figure.panel.title}
          onClick={follow}
          onKeyDown={moveFocus}
          onFocus={({ target }) => setFocused(placeOf(target) ?? focused)}
        >
          <thead>
            <tr>
              <th scope="col">{rows.axis.by.label}</th>
              {across.map(({ heading, label, key }) => (
                <th key={JSON.stringify(key.map(([, value]) => value))} scope="col" title={label}>
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>{drawn.slice(0, -1)}</tbody>
          <tfoot>{drawn.at(-1)}</tfoot>
        </table>
      </div>
      {rows.totals.length > rowCount && (
        <div>
          <Button onClick={() => setRowCount(rowCount + AT_A_TIME.rows)}>{display.words.common.showMore}</Button>
        </div>
      )}
    </>
  );
}

function linesOf({ figure, total }: Pivot, { axis, totals }: Side, start: number, count: number): Line[] {
  const lines = totals.slice(start, start + count).map((own): Line => {
    const label = keyLabel(figure, axis, own);
    return { heading: shortLabel(figure, axis, own) ?? label, label, key: [[axis, own.key]], total: own.value };
  });
  return [...lines, { heading: figure.words.total, label: figure.words.total, key: [], total }];
}

/** A day or a week goes without its year only in the present one. */
function shortLabel(figure: Figure, { period }: Axis, { key }: Total): string | undefined {
  if (period === undefined || typeof key !== "string") return undefined;
  const isThisYear = key.slice(0, 4) === dayOf(Date.now(), figure.display.app.timeZone).slice(0, 4);
  return isThisYear || period === "month" ? periodLabel(figure, period, key, "heading") : undefined;
}

interface RowProps {
  readonly pivot: Pivot;
  readonly row: Line;
  readonly across: readonly Line[];
  /** The column at which the Tab key stops, if it does so in this row. */
  readonly stop: number | undefined;
}

const Row = memo(function Row({ pivot, row, across, stop }: RowProps): ReactNode {
  const { figure } = pivot;
  return (
    <tr>
      <th scope="row" title={row.label}>
        {row.heading}
      </th>
      {across.map((column, at) => {
        const value = valueAt(pivot, row, column);
        const text = value === undefined ? undefined : valueText(figure, value);
        const path = text && pathTo(figure, ...row.key, ...column.key);
        const tabIndex = at === stop ? 0 : -1;
        return (
          <td key={at} tabIndex={path ? undefined : tabIndex}>
            {path ? (
              <a href={path} tabIndex={tabIndex} aria-label={`${row.label}, ${column.label}: ${text}`}>
                {text}
              </a>
            ) : (
              text && <span>{text}</span>
            )}
          </td>
        );
      })}
    </tr>
  );
});

function valueAt({ cells }: Pivot, row: Line, column: Line): Json | undefined {
  const [[rowKey], [columnKey]] = [row.key, column.key];
  if (rowKey === undefined) return column.total;
  return columnKey === undefined ? row.total : cells.get(rowKey[1])?.get(columnKey[1]);
}

/** Among the cells that hold values, and so without the headings. */
function placeOf(target: EventTarget): { row: number; column: number } | undefined {
  const cell = (target as Element).closest("td");
  const row = cell?.closest("tr");
  return cell && row ? { row: row.rowIndex - 1, column: cell.cellIndex - 1 } : undefined;
}

const PAGE_ROWS = 10;

const MOVES: Readonly<Record<string, readonly [rows: number, columns: number]>> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-PAGE_ROWS, 0],
  PageDown: [PAGE_ROWS, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

/** With Control, Home and End go to the first and the last cell of all. */
function moveFocus(event: KeyboardEvent<HTMLTableElement>): void {
  const [from, move] = [placeOf(event.target), MOVES[event.key]];
  if (from === undefined || move === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [down, right] = move;
  const within = <Item,>(items: ArrayLike<Item>, at: number): Item | undefined =>
    items[Math.min(Math.max(at + 1, 1), items.length - 1)];
  const row = within(event.currentTarget.rows, from.row + (event.ctrlKey && !Number.isFinite(right) ? right : down));
  const cell = row && within(row.cells, from.column + right);
  (cell?.querySelector("a") ?? cell)?.focus({ preventScroll: true });
  cell?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
