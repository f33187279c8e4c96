import { type Expr, THIS } from "../../expr/tree.ts";
import { recordType } from "../../expr/type.ts";
import { msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import type { Model } from "../../model/model.ts";
import { anyShape } from "../../sql/bounds.ts";
import { compared } from "../../sql/emit/comparison.ts";
import { inputTerm } from "../../sql/emit/constants.ts";
import { orderBy } from "../../sql/emit/lists.ts";
import { sortTerms } from "../../sql/emit/order.ts";
import type { Statement } from "../../sql/emit/statement.ts";
import { isAbsent, isPresent, settled, type Term } from "../../sql/emit/term.ts";
import { emitValue } from "../../sql/emit/values.ts";
import { and, or, type Sql, sql, TRUE } from "../../sql/fragment.ts";
import { isScreenOrder, walkedOptions } from "../../sql/schema/choice-orders.ts";
import { sortKeysOf } from "../../sql/schema/indexes.ts";
import { fieldOf } from "../../sql/schema/lookups.ts";
import { refused } from "../context/refusal.ts";
import type { Records } from "./criteria.ts";
import { compilePath } from "./filter.ts";
import { compileKey, parseGroupKey } from "./grouping.ts";

export interface Order {
  /** Texts that the collation takes for equal sort as one, unless the field `groups`. */
  readonly fields: readonly { readonly expr: Expr; readonly descending: boolean; readonly groups: boolean }[];
  /** The direction of `id`, which ends every order. */
  readonly newestFirst: boolean;
}

export interface Key {
  readonly term: Term;
  readonly descending: boolean;
}

/**
 * The records whose leading key is empty come last in both directions, which no index gives in one pass. So they are a
 * stretch of their own, read once the others run out.
 */
export interface Stretch {
  readonly empties: boolean;
  /** It starts after a record's keys. */
  readonly resumed: boolean;
  /**
   * The first key is a choice, and each of its options has stretches of its own, which the second key leads. This one
   * has the records with `OPTION`, or those with none.
   */
  readonly option?: "given" | "none";
}

const MAX_SORT_FIELDS = 8;

export const OPTION = "$option";
export const AFTER_ID = "$after";
export const afterKey = (index: number): string => `$after${index}`;

/** The keys of `group` come first, and keep together the records that a total by them would count as one. */
export function orderOf(model: Model, entity: Entity, sort: readonly string[], group: readonly string[] = []): Order {
  if (Math.max(sort.length, group.length) > MAX_SORT_FIELDS)
    throw refused("TOO_LARGE", msg("read.sortFields", { most: MAX_SORT_FIELDS }));
  // Days in their order are in the order of their weeks too, and for days there may be an index.
  const isImplied = (written: string): boolean => {
    const { by, period } = parseGroupKey(written.replace(/^[-+]/, "").trim());
    return period !== undefined && sort[0] === (written.startsWith("-") ? `-${by}` : by);
  };
  const all = [...group, ...sort].map((written, index) => {
    const groups = index < group.length;
    const path = written.replace(/^[-+]/, "").trim();
    const expr = groups ? compileKey(model, entity, path) : compilePath(model, entity, path, "sort");
    if (expr.type.kind === "duration") throw refused("BAD_REQUEST", msg("read.sortDuration", { path }));
    return { expr, path, descending: written.startsWith("-"), groups };
  });
  const fields = all.filter((_, index) => index !== group.length - 1 || !isImplied(group[index] ?? ""));
  const byId = fields.findIndex(({ path }) => path === "id");
  if (byId === -1) return { fields, newestFirst: sort.length === 0 };
  return { fields: fields.slice(0, byId), newestFirst: fields[byId]?.descending === true };
}

/** Whether an index gives the records in the order of the first key. */
export function followsIndex(model: Model, entity: Entity, { fields: [first] }: Order): boolean {
  return first === undefined || sortKeysOf(model, entity).some((key) => key === fieldOf(model, first.expr, THIS));
}

/** Whether the first key is a choice, and a screen has given it an index with the key that follows, if any does. */
export const followsScreen = (model: Model, entity: Entity, { fields }: Order): boolean =>
  isScreenOrder(
    model,
    entity,
    fields.slice(0, 2).map(({ expr }) => fieldOf(model, expr, THIS)),
  );

/** If the first key is a choice, and an index has each option's records in their order: the options, as they were declared. */
export function indexedOptions(model: Model, entity: Entity, order: Order): readonly string[] | undefined {
  const [first, second] = order.fields;
  const isIndexed = second === undefined || followsScreen(model, entity, order);
  return first && isIndexed ? walkedOptions(model, fieldOf(model, first.expr, THIS)) : undefined;
}

/** The first key's own value, where the stretch goes by option. */
const choiceOf = ({ scope }: Records, { fields: [first] }: Order, { option }: Stretch): Term | undefined =>
  first && option ? emitValue(first.expr, scope) : undefined;

/** Where the keys begin that differ within the stretch's option. */
const leadOf = ({ option }: Stretch): number => (option ? 1 : 0);

export const keysOf = ({ scope }: Records, order: Order): Key[] =>
  order.fields.flatMap(({ expr, descending, groups }) => {
    const emitted = emitValue(expr, scope);
    const value = emitted.orEmpty ?? emitted;
    const { sql, type, bound, when } = value;
    const exact = groups && type.kind === "text" ? [{ sql, type, bound, when }] : [];
    return [...sortTerms(scope.statement, value), ...exact].map((term) => ({ term, descending }));
  });

const isBare = (term: Term | undefined): term is Term =>
  term !== undefined && !term.constant && (term.when ?? TRUE) === TRUE;

const directed = (value: Sql, descending: boolean): Sql => (descending ? sql`${value} DESC` : value);

/** Leaves out the records of other stretches, and gives the `ORDER BY` for the rest. */
export function keepToStretch(records: Records, order: Order, stretch: Stretch): { keys: Key[]; sorting: Sql } {
  const keys = keysOf(records, order);
  records.frame.require(isInStretch(records, order, keys, stretch));
  return { keys, sorting: orderBy(orderTerms(records, order, keys, stretch)) };
}

function orderTerms(records: Records, order: Order, keys: readonly Key[], stretch: Stretch): Sql[] {
  const [{ scope, row }, { empties }] = [records, stretch];
  const { dialect, model, period, sortsFirst } = scope.statement;
  const choice = choiceOf(records, order, stretch);
  const leading = keys.slice(leadOf(stretch));
  const isIndexed = choice !== undefined || followsIndex(model, row.entity, order);
  const isBackward = empties || leading[0] === undefined ? order.newestFirst : leading[0].descending;
  // These are the same throughout. Naming them keeps PostgreSQL to their index, away from going through all records by id.
  const same = (dialect.hasStatistics && isIndexed ? [choice, empties ? leading[0]?.term : undefined] : []).flatMap(
    (term) => (isBare(term) ? directed(dialect.ordered(term), isBackward) : []),
  );
  const terms = leading.flatMap(({ term, descending }, index) => {
    if (term.constant || (index === 0 && empties)) return [];
    // The leading key is visible and not empty throughout, so it can stand bare, as an index needs it.
    const value = directed(dialect.ordered(index === 0 ? term : settled(term)), descending);
    return [index > 0 ? sql`${value} NULLS LAST` : value];
  });
  // PostgreSQL takes matches to be spread evenly, and would walk the whole past. No index starts with this term.
  const seeksRecent = dialect.hasStatistics && period === "recent" && !empties && isBare(leading[0]?.term);
  return [...(sortsFirst || seeksRecent ? [sql`${row.id} > 0`] : same), ...terms, directed(row.id, order.newestFirst)];
}

/** The `ORDER BY` terms for all stretches at once. */
export function wholeOrderTerms(records: Records, order: Order): Sql[] {
  const { scope, row } = records;
  const terms = keysOf(records, order).flatMap(({ term, descending }) => {
    const value = scope.statement.dialect.ordered(settled(term));
    return term.constant ? [] : [sql`${directed(value, descending)} NULLS LAST`];
  });
  return [...terms, directed(row.id, order.newestFirst)];
}

const givenAs = ({ dialect }: Statement, like: Term, name: string): Term =>
  inputTerm(dialect, anyShape(like.type), ({ variables }) => variables.get(name) ?? null);

/** Whether the id comes after that of the record at which a stretch is resumed. */
export function isPastLastId(statement: Statement, entity: Entity, column: Sql, { newestFirst }: Order): Sql {
  const id = { ...anyShape(recordType(entity.name)), sql: column };
  return compared(statement, id, newestFirst ? "<" : ">", givenAs(statement, id, AFTER_ID));
}

/** Whether a record is in the stretch. */
function isInStretch(records: Records, order: Order, keys: readonly Key[], stretch: Stretch): Sql {
  const { scope, row } = records;
  const { statement } = scope;
  const [first, ...others] = keys
    .map((key, index) => ({ ...key, last: givenAs(statement, key.term, afterKey(index)) }))
    .slice(leadOf(stretch));
  const isBeyond = (term: Term, descending: boolean, last: Term): Sql =>
    compared(statement, term, descending ? "<" : ">", last);

  const winsTie = others.reduceRight(
    (later, { term, descending, last }) =>
      or(
        isBeyond(term, descending, last),
        and(isAbsent(term), isPresent(last)),
        and(or(compared(statement, term, "=", last), and(isAbsent(term), isAbsent(last))), later),
      ),
    isPastLastId(statement, row.entity, row.id, order),
  );

  const inOption = hasOption(records, order, stretch);
  if (first === undefined || stretch.empties)
    return and(inOption, first && isAbsent(first.term), stretch.resumed ? winsTie : TRUE);
  const { term, descending, last } = first;
  const bare = { ...term, when: undefined };
  const start = stretch.resumed ? compared(statement, bare, descending ? "<=" : ">=", last) : isPresent(bare);
  const isPastTies = stretch.resumed ? or(isBeyond(bare, descending, last), winsTie) : TRUE;
  return and(inOption, term.when, statement.dialect.leading(start), isPastTies);
}

function hasOption(records: Records, order: Order, stretch: Stretch): Sql {
  const { statement } = records.scope;
  const choice = choiceOf(records, order, stretch);
  if (choice === undefined) return TRUE;
  if (stretch.option === "none") return isAbsent(choice);
  // After an equality, PostgreSQL would drop the option from the order.
  const operators = statement.dialect.hasStatistics ? ([">=", "<="] as const) : (["="] as const);
  return and(...operators.map((operator) => compared(statement, choice, operator, givenAs(statement, choice, OPTION))));
}
