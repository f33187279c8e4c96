import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import type { RecordJson } from "../../../protocol/wire.ts";
import type { Column } from "../../values/column.ts";
import { useWords } from "../../words/use-words.ts";
import { isNumeric } from "./record-cells.tsx";
import { isSortable, type List, sortPath } from "./use-list.ts";
import type { Selection } from "./use-selection.ts";

const SELECT_WIDTH = 40;
const TEXT_WIDTH = 170;
/** What a column without a width of its own may shrink to, before the table scrolls. */
const LEAST_WIDTH = { title: 220, other: 130 };

/** Widths go by type, not content, so that they stand still while rows scroll by. Text shares what is left. */
function typeWidth({ field }: Column): number | undefined {
  if (field.origin === "serial") return 140;
  switch (field.type.kind) {
    case "boolean":
      return 110;
    case "number":
    case "date":
      return 135;
    case "choice":
      return 160;
    case "datetime":
      return 185;
    default:
      return undefined;
  }
}

/** Among many columns of text, the title gets all that is left. */
function widthOf({ entity, columns }: List, column: Column): number | undefined {
  const texts = columns.filter((other) => typeWidth(other) === undefined);
  const title = texts.length > 2 ? texts.find(({ path }) => path === entity.titleField) : undefined;
  return typeWidth(column) ?? (title && column !== title ? TEXT_WIDTH : undefined);
}

export function minimumWidth(list: List): number {
  const least = ({ path }: Column): number => (path === list.entity.titleField ? LEAST_WIDTH.title : LEAST_WIDTH.other);
  return list.columns.reduce((sum, column) => sum + (widthOf(list, column) ?? least(column)), SELECT_WIDTH);
}

interface TableHeadProps {
  readonly list: List;
  readonly rows: readonly RecordJson[];
  readonly selection: Selection;
}

export function TableHead({ list, rows, selection }: TableHeadProps): ReactNode {
  const words = useWords();
  const allSelected = rows.every((row) => selection.has(row));
  return (
    <thead>
      <tr>
        <td className="select-cell" style={{ width: SELECT_WIDTH }}>
          <label>
            <input
              type="checkbox"
              aria-label={words.list.selectAll}
              checked={allSelected}
              onChange={() => (allSelected ? selection.clear() : selection.set(rows, true))}
            />
          </label>
        </td>
        {list.columns.map((column) => (
          <ColumnHeader key={column.path} list={list} column={column} />
        ))}
      </tr>
    </thead>
  );
}

function ColumnHeader({ list, column }: { readonly list: List; readonly column: Column }): ReactNode {
  const [key = ""] = list.sort;
  const direction = key === column.path ? "ascending" : "descending";
  const sorted = sortPath(key) === column.path ? direction : undefined;
  return (
    <th
      scope="col"
      title={column.label}
      aria-sort={sorted}
      data-numeric={isNumeric(column) || undefined}
      style={{ width: widthOf(list, column) }}
    >
      {isSortable(column) ? (
        <button
          type="button"
          onClick={() => list.change({ sort: [sorted === "ascending" ? `-${column.path}` : column.path] })}
        >
          <span className="truncate">{column.label}</span>
          {sorted === "ascending" && <ArrowUp aria-hidden />}
          {sorted === "descending" && <ArrowDown aria-hidden />}
        </button>
      ) : (
        column.label
      )}
    </th>
  );
}
