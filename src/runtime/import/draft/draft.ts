import { RESERVED_WORDS } from "../../../expr/syntax/syntax.ts";
import { USER } from "../../../expr/tree.ts";
import { labelOf, slugOf } from "../../../model/label.ts";
import { ADMIN, ANYONE, MEMBER } from "../../../model/permissions.ts";
import { skeletonOf } from "../cells/words.ts";
import { readFile } from "../formats/file.ts";
import type { Source } from "../formats/source.ts";
import { COMMAND_LINE_LIMITS } from "../options.ts";
import { findTable, type Table } from "../table.ts";
import { Profile } from "./profile.ts";

/** One table of a file, and the entity that it suggests. */
export interface Sample {
  readonly file: string;
  /** Set where the file has several. */
  readonly sheet?: string;
  readonly entity: string;
  readonly columns: readonly { readonly header: string; readonly profile: Profile }[];
}

export interface DraftField {
  readonly name: string;
  readonly type: string;
  readonly header: string;
  readonly required: boolean;
}

export interface DraftEntity extends Omit<Sample, "columns"> {
  readonly fields: readonly DraftField[];
}

const BUILT_IN_FIELDS = ["id", "version", "created_at", "created_by", "updated_at"];
const BUILT_IN_NAMES = [USER, ADMIN, MEMBER, ANYONE];
const LONGEST_NAME = 60;

/** The names that spreadsheets give a new sheet. */
const UNNAMED_SHEET = /^(?:sheet|tabelle|feuil(?:le)?|hoja|foglio|blad|planilha|лист)\s*\d*$/i;

/** `title` is the file's name without its folder and ending. */
export async function samplesIn(file: string, title: string, source: Source): Promise<Sample[]> {
  const reading = await readFile(source, {}, COMMAND_LINE_LIMITS);
  const sheets = reading.grids.filter(({ sheet, opening }) => sheet !== undefined && opening.length > 0);
  const samples: Sample[] = [];
  for (const grids of sheets.length > 1 ? sheets.map((grid) => [grid]) : [reading.grids]) {
    const table = findTable({ ...reading, grids }, {}, () => false);
    const { sheet } = table.grid;
    const entity = entityName(sheet === undefined || UNNAMED_SHEET.test(sheet) ? title : sheet);
    samples.push({ file, sheet: sheets.length > 1 ? sheet : undefined, entity, columns: await profiled(table) });
  }
  return samples;
}

async function profiled(table: Table): Promise<Sample["columns"]> {
  const columns = table.headers.map((header) => ({ header, profile: new Profile() }));
  for await (const { rows } of table.batches()) {
    for (const { cells } of rows) for (const [at, { profile }] of columns.entries()) profile.see(cells[at]);
  }
  return columns.filter(({ header }) => header !== "");
}

const wordsIn = (text: string): string[] =>
  slugOf(
    text
      .normalize("NFKC")
      .slice(0, LONGEST_NAME)
      .replace(/[^\p{L}\p{N}\p{M}]+/gu, " "),
  )
    .split("-")
    .filter((word) => word !== "");

function entityName(title: string): string {
  const name = wordsIn(title)
    .map((word) => word.replace(/^./u, (first) => first.toUpperCase()))
    .join("")
    .replace(/^\P{L}+/u, "");
  const singular = name
    .replace(/ies$/, "y")
    .replace(/(ss|x|ch|sh)es$/, "$1")
    .replace(/(?<=..[^sui])s$/, "");
  return singular === "People" ? "Person" : singular || "Item";
}

function unusedName(wanted: string, taken: Set<string>, joint: string): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}${joint}${number}`;
  taken.add(name);
  return name;
}

/** In an order in which they can be imported: each after those that it points to. */
export function draftEntities(samples: readonly Sample[]): DraftEntity[] {
  const taken = new Set(BUILT_IN_NAMES);
  const named = samples.map((sample) => ({
    ...sample,
    entity: unusedName(BUILT_IN_NAMES.includes(sample.entity) ? "Person" : sample.entity, taken, ""),
  }));
  const withIds = named.filter((sample) => idColumnOf(sample) !== undefined).map(({ entity }) => entity);
  const drafts = named.map(({ columns, ...sample }) => ({
    ...sample,
    fields: fieldsOf({ ...sample, columns }, withIds),
  }));

  const ordered = new Set<DraftEntity>();
  const visited = new Set<DraftEntity>();
  const place = (draft: DraftEntity): void => {
    if (visited.has(draft)) return;
    visited.add(draft);
    drafts.filter(({ entity }) => draft.fields.some(({ type }) => type === entity)).forEach(place);
    ordered.add(draft);
  };
  drafts.forEach(place);
  return [...ordered];
}

const idColumnOf = ({ entity, columns }: Sample): Sample["columns"][number] | undefined =>
  columns.find(
    ({ header, profile }) =>
      ["id", skeletonOf(`${entity}id`)].includes(skeletonOf(header)) && profile.holdsIds && profile.isAlwaysFilled,
  );

function fieldsOf(sample: Sample, withIds: readonly string[]): DraftField[] {
  const taken = new Set([...BUILT_IN_FIELDS, ...RESERVED_WORDS]);
  const idColumn = idColumnOf(sample);
  const fields: DraftField[] = [];
  for (const { header, profile } of sample.columns.filter((column) => column !== idColumn)) {
    const target = profile.holdsIds
      ? withIds.find((entity) => skeletonOf(`${entity}id`) === skeletonOf(header))
      : undefined;
    const words = wordsIn(target ?? header).join("_") || "column";
    const wanted =
      taken.has(words) && !fields.some(({ name }) => name === words)
        ? `${wordsIn(sample.entity).join("_")}_${words}`
        : words;
    const name = unusedName(/^\p{L}/u.test(wanted) ? wanted : `column_${wanted}`, taken, "_");
    const hasTitle = fields.some(({ type }) => type === "text");
    const type = target ?? profile.type(name, hasTitle);
    fields.push({ name, type, header, required: type === "text" && !hasTitle && profile.isAlwaysFilled });
  }
  return fields;
}

const inCell = (text: string): string => text.replace(/[^\p{L}\p{N}\p{M}().,:%/&#?€$£-]+/gu, " ").trim();

/** Section 3, with the other sections open. A header that says more than its field's name becomes the label. */
export function specificationOf(title: string, entities: readonly DraftEntity[]): string {
  const tables = entities.map(({ entity, fields }) => {
    const rows = fields.map(({ name, type, header, required }) => {
      const isSaid = [name, `${name}id`].some((spelling) => skeletonOf(spelling) === skeletonOf(header));
      return `| ${name} | ${type} | ${required ? "required" : ""} | ${isSaid ? "" : inCell(header)} |`.replaceAll(
        "  ",
        " ",
      );
    });
    return [`### ${entity}`, "", "| Field | Type | Options | Label |", "|---|---|---|---|", ...rows].join("\n");
  });
  const advice =
    "<!-- Drafted from your data: check the types, and mark what is required or unique.\n" +
    "While the other sections are open, every entity has a list, and only an Admin may use it. -->";
  const heading = `# ${labelOf(wordsIn(title).join("_")) || "Application"}`;
  return `${[heading, advice, "## 3. Entities and their fields", ...tables].join("\n\n")}\n`;
}
