import { buffer } from "node:stream/consumers";
import yazl from "yazl";
import { APPLICATION, type Caller } from "../../src/engine/context/caller.ts";
import { contextFor } from "../../src/engine/context/context.ts";
import type { Json } from "../../src/expr/json.ts";
import { valueToJson } from "../../src/expr/value-types.ts";
import { type ExportQuery, exportRecords } from "../../src/features/export/export.ts";
import { importInBulk } from "../../src/features/import/bulk/import.ts";
import { sourceOf } from "../../src/features/import/formats/source.ts";
import { type ImportFault, ImportRefused } from "../../src/features/import/input/faults.ts";
import { COMMAND_LINE_LIMITS, type FileLimits, type ImportOptions } from "../../src/features/import/input/options.ts";
import { type ImportSummary, openRowReader, type RowReader } from "../../src/features/import/row-reader.ts";
import { entityNamed, fieldNamed } from "../../src/model/lookup.ts";
import type { Model } from "../../src/model/model.ts";
import type { Parameters } from "../../src/ui/data/request.ts";
import { type InEnglish, inEnglish, type TestApplication } from "../support/application.ts";

export type File = string | Uint8Array;

export function intakeOf(
  model: Model,
  entity: string,
  file: File,
  options: ImportOptions = {},
  limits: FileLimits = COMMAND_LINE_LIMITS,
): Promise<RowReader> {
  const source = sourceOf(typeof file === "string" ? Buffer.from(file) : file);
  return openRowReader({ model, entity: entityNamed(model, entity), caller: APPLICATION, source, options, limits });
}

/** The values that a file's rows are read as, in the API's form. No database is involved. */
export async function valuesIn(...request: Parameters<typeof intakeOf>): Promise<Record<string, Json>[]> {
  const rowReader = await intakeOf(...request);
  rowReader.requireMatchedColumns();
  const rows: Record<string, Json>[] = [];
  const faults: ImportFault[] = [];
  for await (const { submissions } of rowReader.batches()) {
    for (const submission of submissions) {
      const values = [...submission.values].map(([name, value]) => [
        name,
        valueToJson(fieldNamed(rowReader.entity, name).type, value),
      ]);
      rows.push(Object.fromEntries(values));
      faults.push(...submission.faults);
    }
  }
  if (faults.length > 0) throw new ImportRefused(faults);
  return rows;
}

export const load = async (
  { app }: TestApplication,
  entity: string,
  file: File,
  options?: ImportOptions,
): Promise<ImportSummary> => importInBulk(app, await intakeOf(app.model, entity, file, options));

export async function exported(
  { app, entity }: TestApplication,
  name: string,
  query: ExportQuery,
  caller: Caller = APPLICATION,
): Promise<Buffer> {
  const pieces: Buffer[] = [];
  for await (const piece of await exportRecords(contextFor(app, caller), entity(name), query))
    pieces.push(Buffer.from(piece));
  return Buffer.concat(pieces);
}

/** Every record, however many there are. */
export const everyRecord = async (application: TestApplication, name: string): Promise<Record<string, Json>[]> =>
  JSON.parse(String(await exported(application, name, { format: "json" })));

/** It fails the test if the import goes through. */
export async function refusalOf(attempt: Promise<unknown>): Promise<InEnglish<ImportFault>[]> {
  const error = await attempt.then(
    () => new Error("Expected a refusal, but the import went through"),
    (thrown: unknown) => thrown,
  );
  if (error instanceof ImportRefused) return error.faults.map(inEnglish);
  throw error;
}

/** `3 Amount 12x INVALID_VALUE` for each fault. */
export const placesOf = async (attempt: Promise<unknown>): Promise<string[]> =>
  (await refusalOf(attempt)).map(({ row, column, value, code }) =>
    [row, column, value, code].filter(Boolean).join(" "),
  );

export const lines = (count: number, line: (number: number) => string): string =>
  Array.from({ length: count }, (_, at) => `${line(at + 1)}\n`).join("");

export const textCell = (text: string): string => `<c t="inlineStr"><is><t>${text}</t></is></c>`;

/** The styles are: 0 general, 1 a built-in date, 2 a date and time, 3 five digits, 4 an amount, 5 a time, 6 a ZIP+4. */
export const numberCell = (digits: string | number, style = 0): string => `<c s="${style}"><v>${digits}</v></c>`;

const STYLES = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="dd\\.mm\\.yyyy\\ hh:mm"/><numFmt numFmtId="165" formatCode="00000"/>
  <numFmt numFmtId="166" formatCode="[Red]#,##0.00\\ &quot;days&quot;"/>
  <numFmt numFmtId="167" formatCode="00000\\-0000"/></numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
  <cellXfs>${[0, 14, 164, 165, 166, 20, 167].map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs></styleSheet>`;

/** A workbook made by hand, so that it owes nothing to the code that writes exports. Rows are lists of `<c>` elements. */
export function workbook(
  sheets: Record<string, string[][]>,
  { texts = "", properties = "", ending = "", extensions = "", styles = STYLES } = {},
): Promise<Buffer> {
  const parts: Record<string, string> = {};
  const add = (path: string, xml: string): void => {
    parts[path] = xml;
  };
  const names = Object.keys(sheets);
  const relation = (kind: string, id: string): string =>
    `<Relationship Id="${id}" Type="x/${kind}" Target="/xl/${id}.xml"/>`;
  const listed = names.map((name, at) => `<x:sheet name="${name}" r:id="s${at}"/>`).join("");
  const relations = [
    ...names.map((_, at) => relation("worksheet", `s${at}`)),
    relation("styles", "styles"),
    relation("sharedStrings", "texts"),
  ];
  add(
    "xl/workbook.xml",
    `<x:workbook><x:workbookPr ${properties}/><x:sheets>${listed}</x:sheets>${extensions}</x:workbook>`,
  );
  add("_rels/.rels", `<Relationships>${relation("officeDocument", "workbook")}</Relationships>`);
  add("xl/_rels/workbook.xml.rels", `<Relationships>${relations.join("")}</Relationships>`);
  add("xl/styles.xml", styles);
  add("xl/texts.xml", `<sst>${texts}</sst>`);
  for (const [at, rows] of Object.values(sheets).entries()) {
    add(
      `xl/s${at}.xml`,
      `<worksheet><sheetData>${rows.map((cells) => `<row>${cells.join("")}</row>`).join("")}</sheetData>${ending}</worksheet>`,
    );
  }
  return zipped(parts);
}

export function zipped(parts: Record<string, File>): Promise<Buffer> {
  const zip = new yazl.ZipFile();
  for (const [path, content] of Object.entries(parts)) zip.addBuffer(Buffer.from(content), path);
  zip.end();
  return buffer(zip.outputStream);
}
