import { useWords } from "../../words/use-words.ts";
import "./editing.css";
import { type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import type { RecordJson } from "../../../protocol/wire.ts";
import { valueAt } from "../../data/record-json.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { fieldText } from "../../fields/values/value-text.ts";
import { messageOf } from "../../kit/failure.ts";
import { toast } from "../../kit/toasts.tsx";
import type { RowWindow } from "../table/row-window.ts";
import type { CellEditing, TablePlan } from "../table/table-parts.ts";
import { type Cell, type CellEdit, cellKey, comparable, isEditable, storedIn, type TypedEdit } from "./cell.ts";
import { CellEditor, type Entered, type Exit } from "./cell-editor.tsx";
import { emptyValue } from "./cell-text.ts";
import { clipboardCell, clipboardRows } from "./clipboard.ts";
import { editText, GridCells, RowRefusals } from "./grid-cells.tsx";
import { ARROWS, cellElement, moveFocus } from "./grid-focus.ts";
import { MOST_PASTED_ROWS, pastedEdits, recordsFrom } from "./paste.ts";
import { LeaveGuard, SaveStatus } from "./save-status.tsx";
import { useSteadyRows } from "./steady-rows.ts";
import { useDocumentEvents } from "./use-document-events.ts";
import { useEditQueue } from "./use-edit-queue.ts";

interface ListEditorProps {
  readonly list: TablePlan;
  readonly rows: RowWindow | undefined;
  /** Draws the table, or what stands in its place. */
  readonly children: (rows: RowWindow | undefined, editing: CellEditing) => ReactNode;
}

interface OpenEditor {
  readonly edit: CellEdit;
  readonly typedOver: boolean;
  readonly touched?: boolean;
}

/** Makes a spreadsheet of a list that has `Edits`. */
export default function ListEditor({ list, rows: fetched, children }: ListEditorProps): ReactNode {
  const display = useDisplay();
  const words = useWords().editing;
  const { entity } = list;
  const typed = useRef<TypedEdit>(null);
  const queue = useEditQueue({ display, words, entity }, `${entity.name} ${list.query.panel?.id}`, typed);
  const root = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState<OpenEditor>();
  const rows = useSteadyRows(list, fetched, root);
  // After Escape, Tab leaves the table, which it would otherwise walk to the end.
  const released = useRef(false);

  function cellAt(element: EventTarget | null): Cell | undefined {
    if (!(element instanceof HTMLElement) || !root.current?.contains(element)) return undefined;
    const [id, name] = element.dataset.cell?.split(" ") ?? [];
    const record = rows?.items.find((item) => item.id === Number(id));
    const field = list.columns.find(({ path }) => path === name)?.field;
    return record && field && { record: queue.newest(record), field };
  }

  /** An unsaved edit hides what is stored, so the record that the person has seen is still that edit's. */
  function enter(edits: readonly CellEdit[]): void {
    const changes = edits.filter(
      (edit) =>
        queue.editAt(edit) ||
        edit.value === undefined ||
        comparable(edit.field, edit.value) !== storedIn(queue.newest(edit.record), edit.field),
    );
    queue.add(changes.map((edit) => ({ ...edit, record: queue.editAt(edit)?.record ?? edit.record })));
  }

  function start(cell: Cell, typedOver = false): void {
    if (open) return;
    const edit: CellEdit = queue.editAt(cell) ?? cell;
    if (cell.field.type.kind === "boolean") {
      enter([{ ...cell, value: (edit.value ?? valueAt(cell.record, cell.field.name)) !== true }]);
      return;
    }
    setOpen({ edit, typedOver });
  }

  function finish({ record, field }: Cell, entered: Entered | undefined, exit: Exit): void {
    setOpen(undefined);
    const earlier = queue.editAt({ record, field });
    if (entered?.value !== undefined || entered?.text !== undefined) enter([{ record, field, ...entered }]);
    else if (entered && exit !== "away" && earlier?.refusal) queue.tryAgain([earlier]);
    if (exit === "away") return;
    const element = cellElement(root.current, cellKey({ record, field }));
    if (element === null) focusStatus();
    else if (exit === "stay" || !moveFocus(element, exit)) element.focus();
  }

  const focusStatus = (): void => root.current?.parentElement?.querySelector<HTMLElement>(".save-status")?.focus();

  async function paste({ record, field }: Cell, block: readonly (readonly string[])[]): Promise<void> {
    if (block.length > MOST_PASTED_ROWS)
      return toast(words.tooManyRows({ most: display.formats.count(MOST_PASTED_ROWS) }), "failure");
    try {
      const records = rows ? await recordsFrom(display, list, rows, record, block.length) : [];
      const { edits, skipped } = pastedEdits(display, list, records, field, block);
      enter(edits);
      if (skipped > 0) toast(words.notPasted({ count: skipped }), "failure");
    } catch (error) {
      toast(`${words.nothingPasted} ${messageOf(error, display.words)}`, "failure");
    }
  }

  // A cell is no input, so the browser may send these to any element.
  useDocumentEvents(["copy", "paste"], (event) => {
    const [cell, data] = [cellAt(document.activeElement), event.clipboardData];
    if (cell === undefined || data === null) return;
    event.preventDefault();
    const edit = queue.editAt(cell);
    if (event.type === "copy")
      data.setData(
        "text/plain",
        clipboardCell(edit ? editText(display, edit) : fieldText(display, cell.field, cell.record)),
      );
    else if (data.types.includes("text/plain")) void paste(cell, clipboardRows(data.getData("text/plain")));
  });

  /** Answers whether the key has done all that it should. */
  function pressOn(cell: Cell, element: HTMLTableCellElement, event: KeyboardEvent): boolean {
    const { key, shiftKey } = event;
    const { field } = cell;
    const edit = queue.editAt(cell);
    if (key === "Tab" && !released.current) return moveFocus(element, shiftKey ? "previous" : "next");
    if (key === "Tab" && !shiftKey) focusStatus();
    else if (key === "Escape" && edit?.refusal) queue.discard([edit]);
    else if (key === "Delete") enter([{ ...cell, value: emptyValue(field) }]);
    else if (["Enter", "F2", " "].includes(key)) start(cell);
    else if (isTyping(event) && field.type.kind !== "boolean") {
      // The control has the focus by the time the browser types the character.
      start(cell, true);
      return false;
    } else return false;
    return true;
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key, target } = event;
    const element = target instanceof Element ? target.closest<HTMLTableCellElement>(".record-row > td") : null;
    if (element === null) return;
    const [cell, arrow] = [cellAt(target), event.altKey ? undefined : ARROWS.get(key)];
    if (arrow) moveFocus(element, arrow);
    else if (key === "Enter" && target === element && !cell)
      (element.querySelector("a") ?? element.parentElement?.querySelector<HTMLElement>(".row-link"))?.click();
    if (arrow || (cell && pressOn(cell, element, event))) event.preventDefault();
    if (key !== "Shift") released.current = key === "Escape" || (released.current && key === "Tab" && event.shiftKey);
  }

  async function isSaved({ id }: RecordJson): Promise<boolean> {
    await queue.save();
    const saved = queue.unsaved.every(({ record }) => record.id !== id);
    if (!saved) toast(words.saveFirst, "failure");
    return saved;
  }

  const editing: CellEditing = {
    tableProps: { role: "grid", onKeyDown },
    cells: (record) => <GridCells list={list} queue={queue} record={record} onOpen={start} />,
    below: (record, span) => <RowRefusals list={list} queue={queue} record={record} span={span} />,
    isSaved,
  };

  const hasEditableCell = list.columns.some(
    ({ path, field }) => list.edits.includes(path) && rows?.items.some((record) => isEditable({ record, field })),
  );

  return (
    <>
      <div ref={root} className="list-editor">
        {children(rows, editing)}
        {open && (
          <CellEditor
            key={cellKey(open.edit)}
            entity={entity}
            edit={open.edit}
            typedOver={open.typedOver}
            root={root}
            typed={typed}
            onTouch={() => setOpen((now) => (now && !now.touched ? { ...now, touched: true } : now))}
            onClose={(entered, exit) => finish(open.edit, entered, exit)}
            onPaste={(block) => void paste(open.edit, block)}
          />
        )}
      </div>
      <SaveStatus entity={entity} queue={queue} hinted={hasEditableCell} />
      <LeaveGuard queue={queue} typing={open?.touched === true} />
    </>
  );
}

/** AltGr, with which many keyboards type, counts as Ctrl and Alt together. */
const isTyping = ({ key, ctrlKey, altKey, metaKey }: KeyboardEvent): boolean =>
  ([...key].length === 1 || ["Backspace", "Dead", "Process"].includes(key)) && !metaKey && (!ctrlKey || altKey);
