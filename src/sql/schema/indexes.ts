import { type Expr, THIS } from "../../expr/tree.ts";
import { hasTrait } from "../../expr/value-types.ts";
import type { Entity, Rule } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { keptFields } from "../../model/kept.ts";
import { fieldNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { hasEntity, sortedBy } from "../../model/screen.ts";
import { isFollowed, isSearchedValue } from "../../model/searched.ts";
import type { Dialect } from "../dialect.ts";
import { keptColumnName } from "../kept-column.ts";
import {
  columnName,
  foldedColumnName,
  hasFoldedColumn,
  hashOf,
  linkTableName,
  quote,
  shortened,
  tableName,
} from "../names.ts";
import { orderColumnsOf } from "../order-column.ts";
import type { SystemTable } from "../system-table.ts";
import { lengthOf, overlapsOf } from "./intervals.ts";
import {
  type ColumnTest,
  fieldOf,
  grantedFlags,
  grantedReferences,
  lookedUpFields,
  requiredFields,
} from "./lookups.ts";
import { lookedUpEnds, lookedUpFlags, lookedUpPairs, lookedUpRanges } from "./query-keys.ts";
import { isPicked, type ScreenKey, screenKeys } from "./screen-keys.ts";
import { columnFields, indexableFields, linkFields } from "./tables.ts";

/** Marks the indexes that Ninefold manages. Those that an operator adds are left alone. */
export const INDEX_PREFIX = "_index.";

/** An entry of a PostgreSQL B-tree holds 2,704 bytes, and a folded column may take 1,024 of them. */
const MOST_TEXTS_IN_KEY = 2;
const MOST_OTHERS_IN_KEY = 6;

/** Each index costs every insertion something. A table of measurements is not worth that, and is read through instead. */
const MOST_NUMBERS_INDEXED = 12;

export interface Index {
  readonly table: string;
  readonly columns: readonly string[];
  /** For text of any length, which on PostgreSQL only a hash index can take. */
  readonly hashed?: boolean;
  /** It goes by this formula of its columns, and so draws no query for their own values away from its plan. */
  readonly formula?: string;
  /** It has only the rows whose last column is so. */
  readonly only?: ColumnTest["wants"];
  /** Its last column before the id runs downwards, and still has its empties at the end. */
  readonly descending?: boolean;
}

/** The same definition always gives the same name, so indexes can be compared by name. */
const indexName = (index: Index): string =>
  shortened(`${INDEX_PREFIX}${index.table}.${index.columns.join(".")}.${hashOf(JSON.stringify(index))}`);

export const createIndex = (dialect: Dialect, index: Index): string =>
  `CREATE INDEX ${quote(indexName(index))} ON ${quote(index.table)} ${keyOf(dialect, index)}`;

/** Spelt as a query spells them, or SQLite would not know that the index serves. */
const TESTS = { set: "", unset: " IS NOT TRUE", empty: " IS NULL", filled: " IS NOT NULL" };

function keyOf(dialect: Dialect, { columns, hashed, formula, only, descending }: Index): string {
  const downwards = descending ? columns.at(-2) : undefined;
  const names = columns.map((column) => quote(column) + (column === downwards ? " DESC NULLS LAST" : "")).join(", ");
  if (only) return `(${names}) WHERE ${columns.map(quote).at(-1)}${TESTS[only]}`;
  if (formula === undefined) return `${hashed ? "USING hash " : ""}(${names})`;
  // With the bare columns, by which a migration finds the index in the catalogue.
  return dialect.name === "sqlite" ? `(${formula}, ${names})` : `(${formula}) INCLUDE (${names})`;
}

export const dropIndex = (name: string): string => `DROP INDEX ${quote(name)}`;

/** Every index that the specification has a use for, by name. */
export function indexesOf(dialect: Dialect, model: Model, systemTables: readonly SystemTable[]): Map<string, Index> {
  const [lookedUp, pairs] = [lookedUpFields(model), [...lookedUpPairs(model), ...lookedUpRanges(model)]];
  const indexes = [
    ...[...model.entities.values()].flatMap((entity) => [
      ...lookUpKeys(model, entity, lookedUp, pairs).map((key) => indexOn(dialect, model, entity, key, "lookUp")),
      ...orderKeys(model, entity).map(({ fields, only }) =>
        narrowed(indexOn(dialect, model, entity, fields, "order"), only),
      ),
      ...lookedUpEnds(model, entity)
        .filter(({ fields }) => fields.every(isAmong(indexableFields(model, entity))))
        .map(({ fields, descending }) => {
          const index = indexOn(dialect, model, entity, fields, "lookUp");
          // Read backwards, an index of PostgreSQL's gives the empties first.
          return descending && dialect.name === "postgres" ? { ...index, descending } : index;
        }),
      ...searchedNumbers(model, entity).map((field) => ({
        table: tableName(entity),
        columns: [columnName(field)],
        // A search finds a number whatever its sign.
        formula: `abs(${quote(columnName(field))})`,
      })),
      ...overlapsOf(model)
        .filter((overlap) => overlap.entity === entity)
        .flatMap((overlap) => [
          indexOn(dialect, model, entity, overlap.key.filter(isAmong(indexableFields(model, entity))), "lookUp"),
          {
            table: tableName(entity),
            columns: [overlap.starts, overlap.ends].map(columnName),
            formula: lengthOf(dialect, overlap),
          },
        ]),
      ...linkFields(model, entity).map((field) => ({
        table: linkTableName(entity, field),
        columns: ["target_id", "source_id"],
      })),
    ]),
    ...systemTables.flatMap(({ name, indexes = [], sparseIndexes = [] }) => [
      ...indexes.map((columns) => ({ table: name, columns })),
      ...sparseIndexes.map((columns): Index => ({ table: name, columns, only: "filled" })),
    ]),
  ];
  return new Map(indexes.map((index) => [indexName(index), index]));
}

/** Computed ones have an index anyway. */
function searchedNumbers(model: Model, entity: Entity): Field[] {
  const numbers = columnFields(model, entity).filter(
    (field) => field.type.kind === "number" && field.origin.kind === "input" && isSearchedValue(field),
  );
  return numbers.length > MOST_NUMBERS_INDEXED ? [] : numbers;
}

/** The fields whose order an index gives. */
export const sortKeysOf = (model: Model, entity: Entity): readonly Field[] => sortKeysIn(model)(entity);

const sortKeysIn = memoize((model: Model) =>
  memoize((entity: Entity): Field[] => {
    const panels = model.panels.filter(hasEntity).filter((panel) => panel.entity === entity.name);
    const sorted = new Set([...panels.flatMap(sortedBy), isPicked(model, entity) && entity.titleField]);
    return indexableFields(model, entity).filter((field) => {
      if (field.type.kind === "text") return sorted.has(field.name) && orderColumnsOf(model, entity).has(field);
      // Choices sort in the order of their declaration.
      return field.type.kind !== "choice" && (sorted.has(field.name) || field.origin.kind === "computed");
    });
  }),
);

function lookUpKeys(model: Model, entity: Entity, lookedUp: ReadonlySet<Field>, pairs: readonly Field[][]): Field[][] {
  const [fields, sortKeys] = [indexableFields(model, entity), sortKeysOf(model, entity)];
  // A picker looks for what is typed among the serials too.
  const isTyped = (field: Field): boolean => field.origin.kind === "serial" && isPicked(model, entity);
  // What people sort by, they also filter by, and a picker looks for a typed title.
  const isSorted = (field: Field): boolean => sortKeys.includes(field) && !isLongText(field);
  const isSearched = (field: Field): boolean =>
    isFollowed(model, field) || (field.type.kind === "choice" && isSearchedValue(field));
  const wanted = (field: Field) =>
    isTyped(field) || isSearched(field) || lookedUp.has(field) || isAlwaysLookedUp(field) || isSorted(field);
  const ruleKeys = entity.rules.map((rule) => ruleKey(model, rule, fields));
  // Queues, boards and "waiting for you" want the few open records among the many that a person may read.
  const state = entity.states.length > 0 ? [fieldNamed(entity, "state")] : [];
  const queues = state.flatMap((field) => grantedReferences(model, entity).map((reference) => [reference, field]));
  return [
    ...fields.filter(wanted).map((field) => [field]),
    ...ruleKeys.filter((key) => key.length > 0),
    ...[...pairs, ...queues].filter((key) => key[0] !== key[1] && key.every(isAmong(fields))),
  ];
}

/** Each ends in the field whose order it gives. */
function orderKeys(model: Model, entity: Entity): ScreenKey[] {
  const [owners, sortKeys] = [ownersOf(model, entity), sortKeysOf(model, entity)];
  const ownLists = owners.flatMap((owner) => sortKeys.map((field) => [...new Set([owner, field])]));
  const general = [...sortKeys.map((field) => [field]), ...ownLists].map((fields) => ({ fields }));
  const granted = grantedFlags(model, entity).map((only) => ({ fields: [], only }));
  return [
    ...general,
    ...granted,
    ...screenKeys(model, entity, owners, sortKeys),
    ...lookedUpFlags(model, entity),
  ].filter(({ fields }) => fields.every(isAmong(indexableFields(model, entity))));
}

/** The tested field is a column too, by which a migration finds the index in the catalogue. */
function narrowed(index: Index, test: ColumnTest | undefined): Index {
  const tested = test && columnName(test.field);
  if (tested === undefined || index.columns.includes(tested)) return index;
  return { table: index.table, columns: [...new Set([...index.columns, "id", tested])], only: test?.wants };
}

const isAmong =
  (fields: readonly Field[]) =>
  (field: Field | undefined): boolean =>
    fields.some((one) => one === field);

/** The references by which a grant lets people read their own records, and so the start of every list of theirs. */
const ownersOf = (model: Model, { grants }: Entity): Field[] =>
  grants
    .flatMap(({ operation, where }) => (operation === "read" ? requiredFields(model, where, THIS) : []))
    .filter(({ type }) => type.kind === "record");

/** Deleting a record looks for references to it, a download for its file, a guest for their link, and boards and timers go by state. */
const isAlwaysLookedUp = ({ name, type, origin }: Field): boolean =>
  origin.kind === "builtIn" ? name === "state" : origin.kind === "link" || hasTrait(type, "pointer");

const isLongText = (field: Field): boolean => field.type.kind === "text" && !hasFoldedColumn(field);

function ruleKey(model: Model, { check }: Rule, indexable: readonly Field[]): Field[] {
  if (check.kind === "condition") return [];
  const fieldsOf = (keys: readonly Expr[]): Field[] => [
    ...new Set(keys.flatMap((key) => indexable.filter((field) => field === fieldOf(model, key, THIS)))),
  ];
  const keys = fieldsOf(check.keys);
  const texts = keys.filter((field) => field.type.kind === "text" && !isLongText(field)).slice(0, MOST_TEXTS_IN_KEY);
  const others = keys.filter(({ type }) => type.kind !== "text").slice(0, MOST_OTHERS_IN_KEY);
  const short = keys.filter((field) => texts.includes(field) || others.includes(field));
  // By the end, since most intervals lie in the past and few end after a new one starts.
  const key = check.kind === "noOverlap" ? [...short, ...fieldsOf([check.ends])] : short;
  return key.length > 0 ? key : keys.slice(0, 1);
}

function indexOn(
  dialect: Dialect,
  model: Model,
  entity: Entity,
  key: readonly Field[],
  use: "lookUp" | "order",
): Index {
  const table = tableName(entity);
  const columns = key.map((field, at) => {
    const order = use === "order" && at === key.length - 1 ? orderColumnsOf(model, entity).get(field) : undefined;
    if (order) return order.name;
    const kept = keptFields(model).get(field);
    if (kept) return keptColumnName(model, kept);
    return hasFoldedColumn(field) ? foldedColumnName(field) : columnName(field);
  });
  // Pages go by id within a key. SQLite ends every index with it anyway.
  if (dialect.name === "sqlite") return { table, columns };
  return use === "lookUp" && key.some(isLongText)
    ? { table, columns, hashed: true }
    : { table, columns: [...columns, "id"] };
}
