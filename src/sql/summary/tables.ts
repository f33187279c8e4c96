import { textType } from "../../expr/type.ts";
import type { Dialect } from "../dialect.ts";
import { NOTHING } from "../fragment.ts";
import { quote, shortened, tableName } from "../names.ts";
import { createTable } from "../schema/tables.ts";
import { summaryWords, type Trigger } from "./dialects.ts";
import { type KeptTotals, labelOf, type Measure, type Summary } from "./kept-totals.ts";

/** How many records a row stands for. */
export const COUNT_COLUMN = "_count";

/** A summary's dimensions in one text, since a key cannot be made of columns that may be empty. */
export const KEY_COLUMN = "_key";

export const dimensionColumns = ({ dimensions }: Summary): string[] => [...dimensions.keys()].map(shortened);

/** What is added up for one measure. */
export interface Tallies<Item> {
  /** Counts the values that are not empty. */
  readonly filled: Item;
  /** Counts those whose formula has failed, where it can. */
  readonly failed?: Item;
  readonly parts: readonly Item[];
}

export const mapTallies = <From, To>(
  { filled, failed, parts }: Tallies<From>,
  map: (item: From) => To,
): Tallies<To> => ({
  filled: map(filled),
  failed: failed === undefined ? undefined : map(failed),
  parts: parts.map(map),
});

export const listTallies = <Item>({ filled, failed, parts }: Tallies<Item>): Item[] =>
  failed === undefined ? [filled, ...parts] : [filled, failed, ...parts];

export function measureColumns(dialect: Dialect, { value, bound, kept }: Measure): Tallies<string> {
  const parts = summaryWords(dialect).parts({ type: value.type, bound, sql: NOTHING });
  const words = { filled: "count", failed: kept && "failed", parts: parts.map((_, at) => `sum${at}`) };
  return mapTallies<string, string>(words, (word) => shortened(`${word}(${labelOf(value)})`));
}

/** All the columns that are added up. */
export const addedColumns = (dialect: Dialect, { measures }: KeptTotals): string[] => [
  COUNT_COLUMN,
  ...[...measures.values()].flatMap((measure) => listTallies(measureColumns(dialect, measure))),
];

export function tableStatements(dialect: Dialect, totals: KeptTotals): string[] {
  const integer = dialect.name === "sqlite" ? "INTEGER" : "bigint";
  const typeOf = (name: string): string => (name === COUNT_COLUMN ? integer : summaryWords(dialect).partType);
  const table = ({ table: name, dimensions }: Summary, key: string): string =>
    createTable({
      name,
      columns: [
        `${key} PRIMARY KEY`,
        ...[...dimensions].map(([label, { type }]) => `${quote(shortened(label))} ${dialect.columnType(type, false)}`),
        ...addedColumns(dialect, totals).map((column) => `${quote(column)} ${typeOf(column)}`),
      ],
    });
  return [
    createTable({ name: totals.changes, columns: ["step integer", `id ${integer}`] }),
    table(totals.counted, `id ${integer}`),
    ...totals.summaries.map((summary) => table(summary, `${KEY_COLUMN} ${dialect.columnType(textType, false)}`)),
  ];
}

/**
 * A summary by a reference may be long, so whatever picks few records through an index must do so here too. Its dates
 * come next, since they are what adds up with the years.
 */
export const indexStatements = ({ summaries }: KeptTotals): string[] =>
  summaries
    .filter(({ dimensions }) => [...dimensions.values()].some(({ type }) => type.kind === "record"))
    .flatMap(({ table, dimensions }) => {
      const labelsOf = (...kinds: string[]): string[] =>
        [...dimensions].flatMap(([label, { type }]) => (kinds.includes(type.kind) ? label : []));
      return labelsOf("record", "choice").map((label) => {
        const columns = [label, ...labelsOf("date")].map((one) => quote(shortened(one)));
        return `CREATE INDEX ${quote(shortened(`${table}.${label}`))} ON ${quote(table)} (${columns.join(", ")})`;
      });
    });

/** A record cannot come or go while another points to it, so along a path only updates matter. */
export function triggersOf({ name, steps, changes }: KeptTotals): Trigger[] {
  return steps.flatMap(({ number, entity, columns, from }) => {
    const events = [
      ...(from ? [] : (["INSERT", "DELETE"] as const)),
      ...(columns.size > 0 ? (["UPDATE"] as const) : []),
    ];
    return events.map((event) => ({
      name: shortened(`${name}.${event.toLowerCase()}${number}`),
      table: tableName(entity),
      event,
      columns: [...columns],
      changes,
      step: number,
    }));
  });
}
