import { QUOTIENT_SCALE } from "../../../expr/decimal.ts";
import { commaList, type Message, msg } from "../../../messages/message.ts";
import { readFile } from "../formats/file.ts";
import { type Reading, shownText } from "../formats/grid.ts";
import type { Source } from "../formats/source.ts";
import { ImportRefused } from "../input/faults.ts";
import { COMMAND_LINE_LIMITS, type DecimalMark, type FileOptions, NO_HEADER } from "../input/options.ts";
import { findTable, type Table } from "../table/table.ts";
import { entityName } from "./names.ts";
import { Profile } from "./profile.ts";

/** One table of a file, and the entity that it suggests. */
export interface Sample {
  readonly file: string;
  readonly entity: string;
  readonly table: Table;
  readonly columns: readonly SampleColumn[];
  /** The decimal mark of the columns that do not show theirs. */
  readonly decimal: DecimalMark;
  /** What an import needs to read the same table in the same way. */
  options: FileOptions;
  /** What was assumed or left out. */
  readonly notes: Message[];
}

export interface SampleColumn {
  readonly index: number;
  readonly header: string;
  readonly profile: Profile;
  /** Set once it has turned out that not every cell fits the type that they suggest. */
  staysText?: boolean;
}

/** The names that spreadsheets give a new sheet. */
const UNNAMED_SHEET = /^(?:sheet|tabelle|feuil(?:le)?|hoja|foglio|blad|planilha|лист)\s*\d*$/i;

/** `title` is the file's name without its folder and ending. */
export async function samplesIn(
  file: string,
  title: string,
  source: Source,
  given: FileOptions = {},
): Promise<Sample[]> {
  const reading = await readFile(source, given, COMMAND_LINE_LIMITS);
  const sheets = reading.grids.filter(({ sheet, opening }) => sheet !== undefined && opening.length > 0);
  const samples: Sample[] = [];
  for (const grids of sheets.length > 1 ? sheets.map((grid) => [grid]) : [reading.grids]) {
    const found = await recordsIn({ ...reading, grids }, given);
    const { table, columns, firstRow, lastRow } = found;
    const { sheet } = table.grid;
    const { decimal, isAssumed } = decimalMarkIn(table, columns, given);
    const options = {
      ...given,
      sheet: sheets.length > 1 ? sheet : given.sheet,
      headerRow: given.headerRow ?? headerRowFor(table),
      firstRow,
      lastRow,
      decimal: isAssumed ? decimal : given.decimal,
    };
    const notes = [...table.notes];
    if (firstRow !== undefined && given.firstRow === undefined) notes.push(msg("draft.firstRow", { row: firstRow }));
    if (lastRow !== undefined && given.lastRow === undefined) notes.push(msg("draft.lastRow", { row: lastRow }));
    if (isAssumed) notes.push(msg("draft.decimal", { way: decimal }));
    const tooFine = columns.filter(({ profile }) => profile.holdsNumbers && profile.numbers.hasTooManyPlaces);
    if (tooFine.length > 0)
      notes.push(
        msg("draft.places", { count: tooFine.length, first: shownText(tooFine[0]?.header), most: QUOTIENT_SCALE }),
      );
    const entity = entityName(sheet === undefined || UNNAMED_SHEET.test(sheet) ? title : sheet);
    samples.push({ file, entity, table, columns, decimal, options, notes });
  }
  // A sheet without rows beside others is a cover or a note.
  const covers = samples.filter(({ columns }) => columns.every(({ profile }) => profile.isEmpty));
  const tables = samples.filter((sample) => !covers.includes(sample));
  const names = commaList(covers.map(({ table }) => msg("quoted", { text: table.grid.sheet ?? "" })));
  if (covers.length > 0) tables[0]?.notes.push(msg("draft.covers", { sheets: names }));
  return tables.length > 0 ? tables : samples;
}

/** Nothing where an import cannot miss it, and for a table without a header below a title, which it finds as here. */
function headerRowFor({ grid, headerRow, opening }: Table): number | undefined {
  if (grid.headerRow !== undefined || headerRow === 1) return undefined;
  return headerRow !== NO_HEADER || opening[0]?.number === 1 ? headerRow : undefined;
}

/** Leaves out the units, totals or notes that an import would ask about. */
async function recordsIn(
  reading: Reading,
  options: FileOptions,
): Promise<FileOptions & { table: Table; columns: SampleColumn[] }> {
  try {
    const table = findTable(reading, options, () => false);
    return { ...options, table, columns: await profiled(table) };
  } catch (error) {
    const remedy = error instanceof ImportRefused ? error.faults[0]?.remedy : undefined;
    if (remedy?.option !== "firstRow" && remedy?.option !== "lastRow") throw error;
    return recordsIn(reading, { ...options, [remedy.option]: Number(remedy.values[0]) });
  }
}

async function profiled(table: Table): Promise<SampleColumn[]> {
  const columns = table.headers.map((header, index) => ({ index, header, profile: new Profile(header) }));
  for await (const { rows } of table.batches()) {
    for (const { cells } of rows) {
      // A column without a header may have its first value anywhere.
      while (columns.length < Math.min(cells.length, table.mostCells)) {
        const profile = new Profile("");
        profile.see(undefined);
        columns.push({ index: columns.length, header: "", profile });
      }
      for (const { index, profile } of columns) profile.see(cells[index]);
    }
  }
  return columns.filter(({ header, profile }) => header !== "" || !profile.isEmpty);
}

/** `isAssumed` where some column needs it, and an import would not come to it by itself. */
function decimalMarkIn(
  { grid, format }: Table,
  columns: readonly SampleColumn[],
  given: FileOptions,
): { decimal: DecimalMark; isAssumed: boolean } {
  const numbers = columns.filter(({ profile }) => profile.holdsNumbers).map(({ profile }) => profile.numbers);
  const shown = numbers.find(({ mark }) => mark !== undefined)?.mark;
  const decimal = given.decimal ?? shown ?? (grid.delimiter === ";" ? "comma" : "point");
  const isObvious = decimal === "point" && columns.length > 1 && (grid.delimiter === "," || format === "json");
  return { decimal, isAssumed: !given.decimal && !isObvious && numbers.some(({ isInDoubt }) => isInDoubt) };
}
