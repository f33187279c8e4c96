import { setImmediate as nextTurn } from "node:timers/promises";
import type { Context } from "../../engine/context/context.ts";
import { refused } from "../../engine/context/refusal.ts";
import type { ListShape } from "../../engine/read/listing.ts";
import { streamRecords } from "../../engine/read/records.ts";
import { requireCurrentModel } from "../../engine/storage/current-model.ts";
import { currentCaller } from "../../engine/write/current-caller.ts";
import type { JsonObject } from "../../expr/json.ts";
import { msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import type { DecimalMark } from "../import/input/options.ts";
import { exportColumns } from "./columns.ts";
import { csvOf, csvStyle } from "./csv.ts";
import type { ExportFormat } from "./formats.ts";
import { childrenAmong, labelledColumns } from "./labelled-columns.ts";

export interface ExportQuery extends Omit<ListShape, "expand" | "titles"> {
  readonly format: ExportFormat;
  readonly byteOrderMark?: boolean;
  readonly decimal?: DecimalMark;
  /** A CSV or XLSX file has just the `fields`, as a list shows them. */
  readonly labels?: boolean;
}

/** The records of a list as a file, oldest first unless they are sorted. Refusals come before the first piece. */
export async function exportRecords(
  context: Context,
  entity: Entity,
  { format, byteOrderMark = false, decimal, labels, ...shape }: ExportQuery,
): Promise<AsyncIterable<string | Uint8Array>> {
  const { fields = [] } = shape;
  if (labels && (format === "json" || fields.length === 0)) throw refused("BAD_REQUEST", msg("export.labels"));
  const shown = labels && { titles: true, expand: childrenAmong(context, entity, fields) };
  const list = await streamRecords(context, entity, {
    ...shape,
    ...shown,
    withoutLinks: true,
    sort: shape.sort ?? ["id"],
  });
  const pages = yieldingBetween(context, list.pages);
  if (format === "json") return jsonOf(pages);
  const columns = (labels ? labelledColumns : exportColumns)(context, entity, fields);
  if (format === "csv")
    return csvOf(columns, pages, csvStyle(context.app.model.options.locale, byteOrderMark, decimal));

  const { MOST_SHEET_ROWS, xlsxOf } = await import("./xlsx.ts");
  if (list.count <= MOST_SHEET_ROWS) return xlsxOf(entity.name, columns, pages, context.app.model.options.timeZone);
  const most = MOST_SHEET_ROWS.toLocaleString("en");
  throw refused("TOO_LARGE", msg("export.sheetRows", { most }));
}

/** SQLite answers without waiting, so other requests get their turn only where the export makes way. */
async function* yieldingBetween<Page>({ app, caller }: Context, pages: AsyncIterable<Page>): AsyncGenerator<Page> {
  for await (const page of pages) {
    // An export may outlast the specification, and the roles, that it began under.
    await requireCurrentModel(app);
    if ((await currentCaller(app, caller)) !== caller) throw refused("FORBIDDEN", msg("export.rolesChanged"));
    yield page;
    await nextTurn();
  }
}

/** An array with a record on each line. */
async function* jsonOf(pages: AsyncIterable<readonly JsonObject[]>): AsyncGenerator<string> {
  let separator = "[";
  for await (const page of pages) {
    if (page.length === 0) continue;
    yield `${separator}\n${page.map((record) => JSON.stringify(record)).join(",\n")}`;
    separator = ",";
  }
  yield separator === "[" ? "[]\n" : "\n]\n";
}
