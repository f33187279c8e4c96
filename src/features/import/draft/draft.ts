import { skeletonOf } from "../../../expr/cell-words.ts";
import { labelOf } from "../../../expr/label.ts";
import { RESERVED_WORDS } from "../../../expr/syntax/syntax.ts";
import { USER } from "../../../expr/tree.ts";
import { DEFAULT_CURRENCY } from "../../../model/currency.ts";
import { ADMIN, ANYONE, MEMBER } from "../../../model/permissions.ts";
import { unusedName, wordsIn } from "./names.ts";
import type { DraftType } from "./profile.ts";
import type { Sample, SampleColumn } from "./sample.ts";

/** Where a column's cells point: to the ids of a table, or to one of its other columns. */
interface Link {
  readonly entity: string;
  readonly key?: SampleColumn;
}

export interface DraftField extends DraftType {
  readonly name: string;
  readonly column: SampleColumn;
  /** Where the header says more than the name. */
  readonly label: string;
  readonly required: boolean;
  readonly unique: boolean;
  /** For a reference that is not given by id: the column that it is given by. */
  readonly key?: SampleColumn;
}

export interface DraftEntity {
  readonly entity: string;
  readonly sample: Sample;
  readonly fields: readonly DraftField[];
  readonly idColumn?: SampleColumn;
  /** The first that any of the files names. */
  readonly currency: string;
}

const BUILT_IN_FIELDS = ["id", "version", "created_at", "created_by", "updated_at"];
const BUILT_IN_NAMES = [USER, ADMIN, MEMBER, ANYONE];

type Named = Pick<Sample, "entity" | "columns">;

/** What is settled already, where the entities join a specification. */
export interface Surroundings {
  readonly names?: readonly string[];
  readonly currency?: string;
}

/** In an order in which they can be imported: each after those that it points to. */
export function draftEntities(samples: readonly Sample[], surroundings: Surroundings = {}): DraftEntity[] {
  const taken = new Set([...BUILT_IN_NAMES, ...(surroundings.names ?? [])]);
  const named = samples.map((sample) => ({
    sample,
    columns: sample.columns,
    entity: unusedName(BUILT_IN_NAMES.includes(sample.entity) ? "Person" : sample.entity, taken, ""),
  }));
  const links = linksAmong(named);
  const [firstCurrency = DEFAULT_CURRENCY] = samples.flatMap((sample) => [
    ...sample.columns.flatMap(({ profile }) => profile.currency ?? []),
    ...currenciesIn(sample),
  ]);
  const { currency = firstCurrency } = surroundings;
  const drafts = named.map(
    ({ entity, sample }): DraftEntity => ({
      entity,
      sample,
      currency,
      idColumn: idColumnOf({ ...sample, entity }),
      fields: fieldsOf({ ...sample, entity }, links, currency),
    }),
  );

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

const CURRENCY_HEADER = /currenc|curr$|ccy|w(?:ä|ae)hrung|devise|moneda|valuta|měna|waluta/i;

/** Those that its rows name in a column of their own. */
const currenciesIn = ({ columns }: Named): string[] =>
  columns.flatMap(({ header, profile }) => (CURRENCY_HEADER.test(header) ? profile.currencyCodes : []));

const idColumnOf = ({ entity, columns }: Named): SampleColumn | undefined =>
  columns.find(
    ({ header, profile }) => ["id", skeletonOf(`${entity}id`)].includes(skeletonOf(header)) && profile.isIdColumn,
  );

/** A column points to the table that its header starts with: by id, or to a column that has all its values. */
function linksAmong(samples: readonly Named[]): Map<SampleColumn, Link> {
  const links = new Map<SampleColumn, Link>();
  for (const sample of samples) {
    for (const column of sample.columns.filter((one) => one !== idColumnOf(sample))) {
      const header = skeletonOf(column.header);
      for (const other of samples.filter(({ entity }) => header.startsWith(skeletonOf(entity)))) {
        const [{ entity }, ids] = [other, idColumnOf(other)];
        const holdsItsIds = ids && column.profile.holdsIds && !column.profile.strays(ids.profile);
        if (holdsItsIds && header === skeletonOf(`${entity}id`)) links.set(column, { entity });
        const isNamed = ({ header: own }: SampleColumn): boolean =>
          [entity, own, entity + own].some((name) => skeletonOf(name) === header);
        const key = other.columns.find((one) => isNamed(one) && column.profile.pointsInto(one.profile));
        if (key && other !== sample && !links.has(column) && !links.has(key)) {
          links.set(column, { entity, key: key === ids ? undefined : key });
        }
      }
    }
  }
  return links;
}

function fieldsOf(sample: Sample, links: ReadonlyMap<SampleColumn, Link>, own: string): DraftField[] {
  const keys = new Set([...links.values()].map(({ key }) => key));
  const taken = new Set([...BUILT_IN_FIELDS, ...RESERVED_WORDS]);
  const idColumn = idColumnOf(sample);
  const currency = currenciesIn(sample).every((one) => one === own) ? own : undefined;
  const fields: DraftField[] = [];
  for (const column of sample.columns.filter((one) => one !== idColumn)) {
    const { header, profile, index } = column;
    const { entity: target, key } = links.get(column) ?? {};
    const words = wordsIn(target ?? header).join("_") || `column_${index + 1}`;
    const wanted =
      taken.has(words) && !fields.some(({ name }) => name === words)
        ? `${wordsIn(sample.entity).join("_")}_${words}`
        : words;
    const name = unusedName(/^\p{L}/u.test(wanted) ? wanted : `column_${wanted}`, taken, "_");
    const hasTitle = fields.some(({ type }) => type === "text");
    const unique = keys.has(column);
    const suggested = profile.type(name, { decimal: sample.decimal, currency, mayBeChoice: hasTitle });
    // A key is matched as it is written.
    const isText = column.staysText || (unique && suggested.type !== "email");
    const type = target ? { type: target } : isText ? { type: profile.textType } : suggested;
    const required = type.type === "text" && !hasTitle && profile.isAlwaysFilled;
    const isSaid = key || [name, `${name}id`].some((spelling) => skeletonOf(spelling) === skeletonOf(header));
    const isRepeated = fields.some((field) => field.column.header === header);
    fields.push({ ...type, name, column, label: isSaid || isRepeated ? "" : inCell(header), required, unique, key });
  }
  return fields;
}

const inCell = (text: string): string => text.replace(/[^\p{L}\p{N}\p{M}().,:%/&#?€$£-]+/gu, " ").trim();

export function rowOf(field: DraftField): Record<"Field" | "Type" | "Options" | "Label", string> {
  const options = [field.required && "required", field.unique && "unique", field.display].filter(Boolean).join(", ");
  return { Field: field.name, Type: field.type, Options: options, Label: field.label };
}

/** Section 3 and the currency. */
export function specificationOf(title: string, entities: readonly DraftEntity[]): string {
  const tables = entities.map(({ entity, fields }) => {
    const rows = fields.map((field) => `| ${Object.values(rowOf(field)).join(" | ")} |`.replaceAll("  ", " "));
    return [`### ${entity}`, "", "| Field | Type | Options | Label |", "|---|---|---|---|", ...rows].join("\n");
  });
  const advice =
    "<!-- Drafted from your data: check the types, and mark what is required or unique.\n" +
    "While the other sections are open, every entity has a list, and only an Admin may use it. -->";
  const heading = `# ${labelOf(wordsIn(title).join("_")) || "Application"}`;
  const currency = entities[0]?.currency ?? DEFAULT_CURRENCY;
  const constants =
    currency === DEFAULT_CURRENCY
      ? []
      : ["## 9. Constants", `| Name | Value |\n|---|---|\n| CURRENCY | "${currency}" |`];
  return `${[heading, advice, "## 3. Entities and their fields", ...tables, ...constants].join("\n\n")}\n`;
}
