import { Plus, X } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import {
  asCell,
  cellStart,
  columnAt,
  columnIn,
  type Grid,
  gridOf,
  tableText,
  withCell,
  withColumn,
} from "../../authoring/grid.ts";
import { layoutOf, type Outline, type OutlineSection } from "../../authoring/outline.ts";
import { Button } from "../kit/button.tsx";
import { Additions } from "./additions.tsx";
import { Cell } from "./cell.tsx";
import { changesBetween } from "./changes.ts";
import { completionsAt, type Findings, type Problem } from "./language.ts";
import type { Workbench } from "./workbench.ts";

interface GridsProps {
  readonly workbench: Workbench;
  readonly outline: Outline;
  readonly section: OutlineSection;
  readonly findings?: Findings;
  readonly onShowText: (offset: number) => void;
}

/** One section, with its tables as grids. Whatever else it holds leads to the text. */
export function Grids({ workbench, outline, section, findings, onShowText }: GridsProps): ReactNode {
  const { source } = outline;
  const { kind, blocks } = section;
  return (
    <div className="grids stack" data-open={section.isOpen || undefined}>
      <h2>{kind.title}</h2>
      {blocks.map((block, at) => {
        if (block.kind !== "table" || block.flaw) {
          const className = block.kind === "heading" ? "group-heading" : "passage";
          return (
            <button
              key={at}
              type="button"
              className={className}
              title="Edit as text"
              onClick={() => onShowText(block.span.start)}
            >
              {block.kind === "heading" ? block.title : source.slice(block.span)}
            </button>
          );
        }
        const heading = blocks.slice(0, at).findLast((one) => one.kind === "heading");
        const grid = gridOf(source, block);
        const { start } = block.span;
        function write(next: Grid): void {
          const changes = changesBetween(source.slice(block.span), tableText(next));
          workbench.view.dispatch({
            changes: changes.map(({ from, to, insert }) => ({ from: start + from, to: start + to, insert })),
          });
        }
        return (
          <Table
            key={at}
            name={heading?.title ?? grid.header.join(", ")}
            grid={grid}
            firstRow={source.lineAt(start) + 2}
            columns={layoutOf(source, block, kind)?.columns ?? []}
            {...{ workbench, findings, write }}
          />
        );
      })}
      <Additions {...{ workbench, outline, section }} />
    </div>
  );
}

interface TableProps extends Pick<GridsProps, "workbench" | "findings"> {
  readonly name: string;
  readonly grid: Grid;
  /** The line of the first row. */
  readonly firstRow: number;
  /** All that this kind of table may have. */
  readonly columns: readonly string[];
  readonly write: (grid: Grid) => void;
}

function Table({ name, grid, firstRow, columns, workbench, findings, write }: TableProps): ReactNode {
  const body = useRef<HTMLTableSectionElement>(null);
  const { header, rows } = grid;
  const further = columns.filter((column) => columnIn(grid, column) < 0);
  const focus = (row: number, column: number): void =>
    body.current?.rows[row]?.querySelectorAll("input")[column]?.focus();

  const problemIn = (row: number, column: number): Problem | undefined =>
    findings?.problems.find(({ line, from }) => {
      const written = findings.doc.lineAt(from);
      return line === firstRow + row && columnAt(written.text, from - written.from) === column;
    });

  function complete(row: number, column: number, offset: number): ReturnType<typeof completionsAt> {
    const { doc } = workbench.view.state;
    const { from, to, text } = doc.line(firstRow + row);
    return completionsAt(doc, Math.min(to, from + cellStart(text, column) + offset));
  }

  function addRow(): void {
    flushSync(() => write({ ...grid, rows: [...rows, []] }));
    focus(rows.length, 0);
  }

  return (
    <fieldset className="grid" aria-label={name}>
      <table>
        <thead>
          <tr>
            {header.map((title, column) => (
              <th key={column}>{title}</th>
            ))}
            <td />
          </tr>
        </thead>
        <tbody ref={body}>
          {rows.map((cells, row) => (
            <tr key={row}>
              {header.map((title, column) => (
                <td key={column}>
                  <Cell
                    label={`${title}, row ${row + 1}`}
                    text={cells[column] ?? ""}
                    problem={problemIn(row, column)}
                    onChange={(text) => write(withCell(grid, row, column, asCell(text)))}
                    complete={(offset) => complete(row, column, offset)}
                    onLeave={(step) => focus(row + step, column)}
                  />
                </td>
              ))}
              <td>
                <Button
                  variant="quiet"
                  icon={X}
                  aria-label={`Remove row ${row + 1}`}
                  // The next row moves under the pointer, where a double click would take it too.
                  onClick={({ detail }) => detail < 2 && write({ ...grid, rows: rows.toSpliced(row, 1) })}
                />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <div className="row">
        <Button variant="quiet" icon={Plus} onClick={addRow}>
          Add row
        </Button>
        {further.length > 0 && (
          <select
            className="input quiet-select"
            aria-label="Add column"
            value=""
            onChange={({ target }) => write(withColumn(grid, target.value))}
          >
            <option value="">Add column</option>
            {further.map((column) => (
              <option key={column}>{column}</option>
            ))}
          </select>
        )}
      </div>
    </fieldset>
  );
}
