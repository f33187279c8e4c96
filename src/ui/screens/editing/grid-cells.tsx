import { CircleAlert, Maximize2 } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { Link } from "react-router";
import type { RecordJson } from "../../../protocol/wire.ts";
import { recordPath } from "../../data/paths.ts";
import { valueAt } from "../../data/record-json.ts";
import { FieldValue } from "../../fields/field-value.tsx";
import type { Column } from "../../fields/values/column.ts";
import { type Display, useDisplay } from "../../fields/values/display.ts";
import { fieldText, titleOf } from "../../fields/values/value-text.ts";
import { Button } from "../../kit/button.tsx";
import { useWords } from "../../words/use-words.ts";
import { leadingColumn, RecordCell } from "../table/record-cells.tsx";
import type { TablePlan } from "../table/table-parts.ts";
import { type Cell, type CellEdit, cellKey, isEditable } from "./cell.ts";
import type { EditQueue } from "./edit-queue.ts";

interface RowProps {
  readonly list: TablePlan;
  readonly queue: EditQueue;
  readonly record: RecordJson;
}

interface GridCellsProps extends RowProps {
  readonly onOpen: (cell: Cell) => void;
}

export function GridCells(props: GridCellsProps): ReactNode {
  const { list, record, queue } = props;
  const leading = leadingColumn(list.entity, list.columns);
  return list.columns.map((column) => {
    const cell = { record, field: column.field };
    return list.edits.includes(column.path) && (isEditable(cell) || queue.editAt(cell)) ? (
      <EditableCell key={column.path} {...props} column={column} leading={column === leading} />
    ) : (
      <RecordCell
        key={column.path}
        entity={list.entity}
        column={column}
        record={record}
        leading={column === leading}
        tabIndex={-1}
        aria-readonly
      />
    );
  });
}

/** What the cell holds, saved or not. */
export const editText = (display: Display, { field, value, text }: CellEdit): string =>
  value === undefined ? (text ?? "") : fieldText(display, field, { [field.name]: value === "" ? null : value });

const refusalId = (list: TablePlan, cell: Cell): string =>
  `refusal-${list.query.panel?.id}-${cellKey(cell).replace(" ", "-")}`;

function EditableCell(props: GridCellsProps & { readonly column: Column; readonly leading: boolean }): ReactNode {
  const { list, queue, column, leading, onOpen } = props;
  const display = useDisplay();
  const words = useWords().editing;
  const { entity } = list;
  const { field } = column;
  const record = queue.newest(props.record);
  const cell = { record, field };
  const edit = queue.editAt(cell);
  const isRefused = edit?.refusal !== undefined;
  // As in a spreadsheet, a mouse first selects a cell. A finger has no use for that.
  const opensOnClick = useRef(false);
  const title = titleOf(display, entity, record);

  function content(): ReactNode {
    if (field.type.kind === "boolean" && !(edit && edit.value === undefined)) {
      const checked = (edit ? edit.value : valueAt(record, field.name)) === true;
      const label = `${title}: ${field.label}`;
      return <input type="checkbox" tabIndex={-1} aria-label={label} checked={checked} onChange={() => onOpen(cell)} />;
    }
    if (edit && (edit.value === undefined || edit.value === "" || isRefused)) return editText(display, edit);
    const shown = edit?.value === undefined ? record : { [field.name]: edit.value };
    return <FieldValue column={column} record={shown} variant="plain" />;
  }

  return (
    <RecordCell
      entity={entity}
      column={column}
      record={record}
      leading={leading}
      tabIndex={0}
      data-editable
      data-cell={cellKey(cell)}
      data-unsaved={edit && !isRefused ? true : undefined}
      aria-invalid={isRefused || undefined}
      aria-describedby={isRefused ? refusalId(list, cell) : undefined}
      onPointerDown={({ pointerType, currentTarget }) => {
        opensOnClick.current = pointerType !== "mouse" || document.activeElement === currentTarget;
      }}
      onClick={(event) => {
        event.stopPropagation();
        const hitControl = event.target instanceof Element && event.target.closest("a, input") !== null;
        if (hitControl && field.type.kind === "boolean") event.currentTarget.focus();
        if (opensOnClick.current && !hitControl && field.type.kind !== "boolean") onOpen(cell);
      }}
    >
      {content()}
      {leading && (
        <Link
          className="row-link cell-link"
          to={recordPath(display.app, entity, record.id)}
          aria-label={words.open({ title })}
        >
          <Maximize2 aria-hidden />
        </Link>
      )}
    </RecordCell>
  );
}

/** Right under the row, in plain sight, since a tooltip reaches neither fingers nor keyboards. */
export function RowRefusals({ list, queue, record, span }: RowProps & { readonly span: number }): ReactNode {
  const { words } = useDisplay();
  const refused = list.columns.flatMap(({ path, field }) => {
    const edit = list.edits.includes(path) ? queue.editAt({ record, field }) : undefined;
    return edit?.refusal === undefined ? [] : edit;
  });
  if (refused.length === 0) return null;
  return (
    <tr className="refusal-row">
      <td colSpan={span}>
        <div className="refusals">
          <CircleAlert aria-hidden />
          <div>
            {refused.map((edit) => (
              <p key={edit.field.name} id={refusalId(list, edit)}>
                {!edit.refusal?.includes(edit.field.label) && <strong>{edit.field.label}: </strong>}
                {edit.refusal}
              </p>
            ))}
          </div>
          <div className="row">
            <Button variant="quiet" onClick={() => queue.tryAgain(refused)}>
              {words.common.tryAgain}
            </Button>
            <Button variant="quiet" onClick={() => queue.discard(refused)}>
              {words.form.discard}
            </Button>
          </div>
        </div>
      </td>
    </tr>
  );
}
