import { type Application, readersLanguage } from "../../engine/context/application.ts";
import { contextFor } from "../../engine/context/context.ts";
import { QueryTimeout } from "../../engine/context/ports.ts";
import { entityOf } from "../../expr/type.ts";
import { valueInMessage } from "../../expr/value-types.ts";
import { labelIn } from "../../messages/format.ts";
import type { Language } from "../../messages/language.ts";
import { type Message, msg } from "../../messages/message.ts";
import type { ImportPreview } from "../../protocol/transfer.ts";
import { importAsCaller } from "./as-caller.ts";
import { type Column, canBeKey } from "./columns.ts";
import { shownText, showsEncoding } from "./formats/grid.ts";
import { type ImportFault, ImportRefused } from "./input/faults.ts";
import { lookalikesIn } from "./lookalikes.ts";
import {
  type ImportRequest,
  type ImportSummary,
  openRowReader,
  type RowReader,
  type Submission,
} from "./row-reader.ts";

type Layout = Pick<ImportPreview, "columns" | "targets" | "rows" | "encoding" | "header_row">;

export interface Preview extends ImportSummary, Layout {
  readonly faults: readonly ImportFault[];
  readonly complete: boolean;
  readonly warning?: Message;
}

const SHOWN_ROWS = 5;

/** A rehearsal of the import. Columns without a field are left out of it, for the person to see and to match. */
export async function previewImport(app: Application, request: ImportRequest): Promise<Preview> {
  let rowReader: RowReader | undefined;
  let layout: Layout = { columns: [], targets: [], rows: [] };
  try {
    rowReader = await openRowReader(request);
    const { encoding, headerRow, grid } = rowReader.table;
    const header = grid.headerRow === undefined ? headerRow : undefined;
    const targets = targetsOf(rowReader, readersLanguage(app));
    layout = { ...layout, encoding, header_row: header, columns: columnsOf(rowReader), targets };
    layout = { ...layout, rows: await firstRows(rowReader, request.model.options.timeZone) };
    const summary = await importAsCaller(app, request.caller, rowReader);
    const warning = rowReader.key
      ? undefined
      : await lookalikesIn(contextFor(app, request.caller), rowReader).catch(unchecked);
    return { ...layout, ...summary, warning, faults: [], complete: true };
  } catch (error) {
    if (!(error instanceof ImportRefused)) throw error;
    const { faults, complete } = error;
    return { ...layout, created: 0, updated: 0, unchanged: 0, notes: rowReader?.notes ?? [], faults, complete };
  }
}

/** The import needs no such search, so one that takes too long must not keep it from going ahead. */
function unchecked(error: unknown): Message {
  if (error instanceof QueryTimeout) return msg("import.lookalikesUnchecked");
  throw error;
}

const columnsOf = ({ columns, targets, table }: RowReader): Layout["columns"] =>
  columns.map(({ index, header, target, reason }) => ({
    header,
    target: target?.path ?? null,
    suggested: targets.find(table.headers[index] ?? "")?.path,
    reason,
  }));

const targetsOf = ({ targets, options }: RowReader, language: Language): Layout["targets"] =>
  targets.all.map(({ path, field, key }) => ({
    path,
    label: labelIn(language, field),
    keyLabel: key && labelIn(language, key),
    writable: targets.isWritable(field, options.updateBy !== undefined),
    finds:
      canBeKey(field) &&
      (field.name === "id" ||
        field.unique ||
        field.origin.kind === "serial" ||
        (field.type.kind === "text" && !field.type.link)),
  }));

async function firstRows(rowReader: RowReader, timeZone: string): Promise<Layout["rows"]> {
  const shown = ({ cells, values }: Submission, { index, target }: Column): string => {
    const value = target && entityOf(target.field.type) === undefined ? values.get(target.field.name) : undefined;
    return shownText(target && value !== undefined ? valueInMessage(target.field.type, value, timeZone) : cells[index]);
  };
  for await (const { submissions } of rowReader.batches()) {
    const telling = submissions.filter(showsEncoding).slice(0, 2);
    const first = submissions.filter((one, at) => at < SHOWN_ROWS || telling.includes(one));
    return first.map((one) => ({ number: one.number, cells: rowReader.columns.map((column) => shown(one, column)) }));
  }
  return [];
}
