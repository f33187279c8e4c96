import { setImmediate as nextTurn } from "node:timers/promises";
import { readersLanguage } from "../../engine/context/application.ts";
import type { Context } from "../../engine/context/context.ts";
import { refused } from "../../engine/context/refusal.ts";
import { keySources, parseGroupKey, type TotalsQuery } from "../../engine/read/grouping.ts";
import { type Pivot, readPivot } from "../../engine/read/pivot.ts";
import type { Json, JsonObject } from "../../expr/json.ts";
import { type Type, textType } from "../../expr/type.ts";
import { valueFromJson, valueText } from "../../expr/value-types.ts";
import { formatMessage } from "../../messages/format.ts";
import { msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import type { Period } from "../../model/screen.ts";
import { choiceLabelsIn, fieldLabelIn } from "../../model/translated-labels.ts";
import { withEveryPeriod } from "../../protocol/every-period.ts";
import type { Total } from "../../protocol/wire.ts";
import type { DecimalMark } from "../import/input/options.ts";
import { type ExportColumn, readableSteps } from "./columns.ts";
import { csvOf, csvStyle } from "./csv.ts";
import type { ExportFormat } from "./formats.ts";
import { asHoursAndMinutes } from "./labelled-columns.ts";

const MOST = { columns: 2_000, cells: 2_000_000 };
const ROWS_AT_A_TIME = 50;

/** Totals by two keys as a sheet: a row for each first key, a column for each second, and their totals last. */
export async function exportPivot(
  context: Context,
  entity: Entity,
  query: TotalsQuery,
  format: ExportFormat,
  decimal?: DecimalMark,
): Promise<AsyncIterable<string | Uint8Array>> {
  if (format === "json") throw refused("BAD_REQUEST", msg("export.pivotFormat"));
  const found = await readPivot(context, entity, { ...query, subtotals: true, titles: true });
  if (found.columns.length > MOST.columns || found.rows.length * found.columns.length > MOST.cells) {
    throw refused("TOO_LARGE", msg("export.pivotSize", MOST));
  }
  const [rowKey = "", columnKey = ""] = keySources(query);
  const pivot = {
    ...found,
    rows: withEveryPeriod(found.rows, parseGroupKey(rowKey).period),
    columns: withEveryPeriod(found.columns, parseGroupKey(columnKey).period),
  };
  const down = headingsOf(context, entity, rowKey, pivot.rowType);
  const across = headingsOf(context, entity, columnKey, pivot.columnType);
  const totalLabel = formatMessage(msg("export.total"), readersLanguage(context.app));

  const values = (header: string, name: string): ExportColumn => {
    const column = { header, type: pivot.valueType, valueIn: (line: JsonObject) => line[name] ?? null };
    return column.type.kind === "elapsed" ? asHoursAndMinutes(column) : column;
  };
  const columns = [
    { header: down.label, type: textType, valueIn: (line: JsonObject) => line.heading ?? null },
    ...pivot.columns.map((total, at) => values(across.nameOf(total), String(at))),
    values(totalLabel, "total"),
  ];
  const pages = linesOf(pivot, down.nameOf, totalLabel);
  if (format === "csv") return csvOf(columns, pages, csvStyle(context.app.model.options.locale, true, decimal));
  const { xlsxOf } = await import("./xlsx.ts");
  return xlsxOf(entity.name, columns, pages, context.app.model.options.timeZone);
}

/** A line holds each value under the place of its column. */
async function* linesOf(
  pivot: Pivot,
  nameOf: (row: Total) => string,
  totalLabel: string,
): AsyncGenerator<JsonObject[]> {
  const places = new Map(pivot.columns.map(({ key }, at) => [key, at]));
  const cellsByRow = new Map(pivot.rows.map(({ key }) => [key, new Map<number | undefined, Json>()]));
  for (const { keys, value } of pivot.cells) cellsByRow.get(keys[0])?.set(places.get(keys[1]), value);
  const lineOf = (row: Total): JsonObject => ({
    ...Object.fromEntries(cellsByRow.get(row.key) ?? []),
    heading: nameOf(row),
    total: row.value,
  });
  for (let start = 0; start < pivot.rows.length; start += ROWS_AT_A_TIME) {
    yield pivot.rows.slice(start, start + ROWS_AT_A_TIME).map(lineOf);
    await nextTurn();
  }
  const columnTotals = Object.fromEntries(pivot.columns.map(({ value }, at): [number, Json] => [at, value]));
  yield [{ ...columnTotals, heading: totalLabel, total: pivot.total }];
}

/** Names that sort as the periods do. A week goes by its first day. */
const PERIOD_NAMES: Readonly<Record<Period, (firstDay: string) => string>> = {
  day: String,
  week: String,
  month: (day) => day.slice(0, 7),
  quarter: (day) => `${day.slice(0, 4)}-Q${Math.ceil(Number(day.slice(5, 7)) / 3)}`,
  year: (day) => day.slice(0, 4),
};

function headingsOf(context: Context, entity: Entity, source: string, type: Type) {
  const { model } = context.app;
  const language = readersLanguage(context.app);
  const { by, period } = parseGroupKey(source);
  const steps = readableSteps(context, entity, by);
  const last = steps.at(-1);
  const labels = last && choiceLabelsIn(model, language, last.owner, last.field);
  return {
    label: steps.map(({ owner, field }) => fieldLabelIn(model, language, owner, field)).join(" › ") || by,
    nameOf({ key, title }: Total): string {
      if (key === null) return formatMessage(msg("export.notSet"), language);
      if (period !== undefined) return PERIOD_NAMES[period](String(key));
      return title ?? labels?.get(String(key)) ?? valueText(type, valueFromJson(type, key), model.options.timeZone);
    },
  };
}
