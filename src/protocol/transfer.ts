import * as z from "zod/mini";
import { boolean, described, integer, optionalText, text, textOrNull, texts, type Wire } from "./schema.ts";

const importCountsSchema = z.strictObject({
  created: integer,
  updated: integer,
  unchanged: described(integer, "The rows that stand for a record which already was as they say."),
});
export type ImportCounts = Wire<typeof importCountsSchema>;

export const importOutcomeSchema = z.extend(importCountsSchema, {
  notes: described(texts, "What was assumed about the file or left out of it, and which records break a promise."),
});
export type ImportOutcome = Wire<typeof importOutcomeSchema>;

/** Both are 0 until this instance has begun to write the rows. */
export const importProgressSchema = z.strictObject({ done: integer, rows: integer });
export type ImportProgress = Wire<typeof importProgressSchema>;

/** Without `stored`, nothing was imported and nothing will be. */
export const importCancellationSchema = z.strictObject({ stored: z.optional(importCountsSchema) });
export type ImportCancellation = Wire<typeof importCancellationSchema>;

const columnSchema = z.strictObject({
  header: described(text, "With its position where it is blank or repeated, as `#3` or `Amount #4`."),
  target: described(textOrNull, "A target's path, or `null` for a column that is left out."),
  suggested: optionalText("The target that its header names, whether or not it can be used."),
  reason: described(
    z.optional(z.enum(["derived", "unknown", "forbidden", "repeated"])),
    "Why it is left out, unless that was asked for.",
  ),
});
export type ImportColumn = Wire<typeof columnSchema>;

const targetSchema = z.strictObject({
  path: described(text, "`owner`, or `owner.email` for a reference that is given by that field."),
  label: text,
  keyLabel: optionalText(),
  writable: boolean,
  finds: described(boolean, "Records to update can be found by it."),
});
export type ImportTarget = Wire<typeof targetSchema>;

const rowFaultSchema = z.strictObject({
  row: z.optional(integer),
  column: optionalText(),
  value: optionalText(),
  code: text,
  message: text,
  remedy: described(
    z.optional(z.strictObject({ parameter: text, values: texts })),
    "The parameter that would settle it, and the values that could be right.",
  ),
});
export type RowFault = Wire<typeof rowFaultSchema>;

/** What an import would do, or why it would be refused. */
export const importPreviewSchema = z.extend(importOutcomeSchema, {
  columns: described(z.array(columnSchema), "None if the file could not be read."),
  targets: described(z.array(targetSchema), "Where this caller can put a column's values."),
  rows: described(
    z.array(z.strictObject({ number: integer, cells: texts })),
    "The first rows, with a cell for each column: as it was understood, or else as it is written.",
  ),
  encoding: optionalText("In which a text file was read."),
  header_row: described(z.optional(integer), "The row that was taken for the header, or 0 for none."),
  warning: optionalText("Tells of rows that look like records which the caller can read."),
  faults: z.array(rowFaultSchema),
  complete: described(boolean, "False where it stopped early, for having found too many."),
});
export type ImportPreview = Wire<typeof importPreviewSchema>;
