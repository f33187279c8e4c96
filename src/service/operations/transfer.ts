import * as z from "zod/mini";
import { type Application, readersLanguage } from "../../engine/context/application.ts";
import { Refused } from "../../engine/context/refusal.ts";
import type { Idempotency } from "../../engine/write/idempotency.ts";
import { mayNot } from "../../engine/write/permission.ts";
import { EXPORT_FORMATS } from "../../features/export/formats.ts";
import type { UploadOptions } from "../../features/import/as-caller.ts";
import { sourceOf } from "../../features/import/formats/source.ts";
import { type ImportFault, ImportRefused, type OptionHint, placeOf } from "../../features/import/input/faults.ts";
import { DATE_ORDERS, DECIMAL_MARKS, UPLOAD_LIMITS } from "../../features/import/input/options.ts";
import type { ImportRequest } from "../../features/import/row-reader.ts";
import { formatMessage } from "../../messages/format.ts";
import { commaList, followedBy, type Message, msg, orList } from "../../messages/message.ts";
import { isGranted } from "../../model/access.ts";
import type { Language } from "../../model/language.ts";
import { memoize } from "../../model/lookup.ts";
import { described, flag, optionalText, optionalTexts, wholeNumber } from "../../protocol/schema.ts";
import {
  importCancellationSchema,
  importOutcomeSchema,
  importPreviewSchema,
  importProgressSchema,
  type RowFault,
} from "../../protocol/transfer.ts";
import { requireSignIn } from "../authorization.ts";
import { badRequest } from "../input.ts";
import { operation, type RequestContext } from "../operation.ts";
import { RunningImports } from "../running-imports.ts";
import { entityAt, entityToRead, target } from "../target.ts";
import { criteriaOf, FILTER, fields, measure, sort } from "./reads.ts";
import { idempotency } from "./writes.ts";

// The readers and writers of files are loaded by the first request that needs them.

export const exportFile = operation({
  input: {
    ...FILTER,
    format: described(z._default(z.enum(EXPORT_FORMATS), "csv"), "The kind of file."),
    labels: flag("Just the `fields`, as a list shows them. For CSV and XLSX."),
    decimal: described(
      z.optional(z.enum(DECIMAL_MARKS)),
      "For CSV, in place of that of `LOCALE`. A comma brings semicolons between the cells.",
    ),
    fields,
    sort,
    by: optionalText("Two keys, as for totals. The file is then a pivot table, in place of the records."),
    value: measure,
  },
  async run(context, input) {
    const entity = entityToRead(context, input.entity);
    const { format, labels, decimal, fields, sort, by, value } = input;
    if (by ? labels || fields || sort : value) throw badRequest(msg("export.pivotOptions"));
    if (by) {
      const { exportPivot } = await import("../../features/export/pivot-export.ts");
      const query = { ...criteriaOf(context, entity, input), by, value };
      return { entity, format, pieces: await exportPivot(context, entity, query, format, decimal) };
    }
    const options = {
      ...criteriaOf(context, entity, input),
      fields,
      sort,
      format,
      labels,
      decimal,
      byteOrderMark: true,
    };
    const { exportRecords } = await import("../../features/export/export.ts");
    return { entity, format, pieces: await exportRecords(context, entity, options) };
  },
});

const FILE = {
  entity: target,
  file: z.custom<Uint8Array>(),
  columns: optionalTexts(),
  update_by: optionalText(),
  create_missing: optionalTexts(),
  date_order: z.optional(z.enum(DATE_ORDERS)),
  decimal: z.optional(z.enum(DECIMAL_MARKS)),
  years_from: z.optional(wholeNumber(1000)),
  encoding: optionalText(),
  delimiter: optionalText(),
  sheet: optionalText(),
  header_row: z.optional(wholeNumber(0)),
  first_row: z.optional(wholeNumber(1)),
  last_row: z.optional(wholeNumber(1)),
  empty: optionalTexts(),
  short_rows: z.optional(z.enum(["fill"])),
};

const PARAMETERS: Readonly<Record<OptionHint["option"], keyof typeof FILE>> = {
  mapping: "columns",
  updateBy: "update_by",
  createMissing: "create_missing",
  dateOrder: "date_order",
  decimal: "decimal",
  yearsFrom: "years_from",
  encoding: "encoding",
  delimiter: "delimiter",
  sheet: "sheet",
  headerRow: "header_row",
  firstRow: "first_row",
  lastRow: "last_row",
  empty: "empty",
  shortRows: "short_rows",
};

function requestOf(
  { app, caller }: RequestContext,
  input: z.output<z.ZodMiniObject<typeof FILE>>,
  dryRun: boolean,
): ImportRequest {
  const entity = entityAt(app.model, input.entity);
  if (!isGranted(entity, caller.roles, "create") && !isGranted(entity, caller.roles, "update")) {
    throw new Refused([mayNot("create", entity)]);
  }
  const { columns, decimal, encoding, delimiter, sheet, update_by: updateBy, date_order: dateOrder } = input;
  const { years_from: yearsFrom, header_row: headerRow, first_row: firstRow, last_row: lastRow } = input;
  const options = {
    dryRun,
    columns,
    updateBy,
    dateOrder,
    decimal,
    yearsFrom,
    encoding,
    delimiter,
    sheet,
    headerRow,
    firstRow,
    lastRow,
    createMissing: input.create_missing,
    empty: input.empty,
    shortRows: input.short_rows,
  };
  return { model: app.model, entity, caller, source: sourceOf(input.file), options, limits: UPLOAD_LIMITS };
}

const importsOn = memoize((_: Application) => new RunningImports());

const importName = ({ caller }: RequestContext, { key }: Idempotency): string => `${caller.user} ${key}`;

export const importFile = operation({
  authorize: requireSignIn,
  input: { ...FILE, dry_run: flag(), idempotency },
  output: importOutcomeSchema,
  async run(context, input) {
    const request = requestOf(context, input, input.dry_run);
    const [{ openRowReader }, { importAsCaller }] = await Promise.all([
      import("../../features/import/row-reader.ts"),
      import("../../features/import/as-caller.ts"),
    ]);
    try {
      const rowReader = await openRowReader(request);
      rowReader.requireMatchedColumns();
      const idempotency = input.dry_run ? undefined : input.idempotency;
      const run = (options?: UploadOptions) =>
        importAsCaller(context.app, context.caller, rowReader, { ...options, idempotency });
      const running = idempotency ? importsOn(context.site.app).run(importName(context, idempotency), run) : run();
      const { notes, ...counts } = await running;
      return { ...counts, notes: notes.map((note) => formatMessage(note, readersLanguage(context.app))) };
    } catch (error) {
      if (!(error instanceof ImportRefused)) throw error;
      // Section 8's wording would drop the place in the file.
      throw new Refused(error.faults.map((fault) => ({ ...fault, message: withPlace(fault), worded: true })));
    }
  },
});

function withPlace(fault: ImportFault): Message {
  const { message, remedy } = fault;
  const place = placeOf(fault);
  const hint =
    remedy && msg("import.parameterSettles", { option: PARAMETERS[remedy.option], values: orList(remedy.values) });
  return followedBy(
    place.length > 0 ? msg("import.placed", { place: commaList(place), fault: message }) : message,
    hint,
  );
}

export const previewFile = operation({
  authorize: requireSignIn,
  input: FILE,
  output: importPreviewSchema,
  async run(context, input) {
    const request = requestOf(context, input, true);
    const { previewImport } = await import("../../features/import/preview.ts");
    const { faults, warning, ...found } = await previewImport(context.app, request);
    const language = readersLanguage(context.app);
    return {
      ...found,
      notes: found.notes.map((note) => formatMessage(note, language)),
      warning: warning && formatMessage(warning, language),
      faults: faults.map((fault) => rowFault(fault, language)),
    };
  },
});

function rowFault({ row, column, value, code, message, remedy }: ImportFault, language: Language): RowFault {
  const settled = remedy && { parameter: PARAMETERS[remedy.option], values: remedy.values };
  return { row, column, value, code, message: formatMessage(message, language), remedy: settled };
}

/** An import is known by the key that it was sent with. */
function requireKey({ idempotency }: { idempotency?: Idempotency }): Idempotency {
  if (idempotency === undefined) throw badRequest(msg("import.needsKey"));
  return idempotency;
}

export const progress = operation({
  authorize: requireSignIn,
  input: { entity: target, idempotency },
  output: importProgressSchema,
  run: async (context, input) => importsOn(context.site.app).progressOf(importName(context, requireKey(input))),
});

export const cancel = operation({
  authorize: requireSignIn,
  input: { entity: target, idempotency },
  output: importCancellationSchema,
  async run(context, input) {
    importsOn(context.site.app).stop(importName(context, requireKey(input)));
    const { cancelImport } = await import("../../features/import/as-caller.ts");
    return { stored: await cancelImport(context.app, context.caller, requireKey(input)) };
  },
});
