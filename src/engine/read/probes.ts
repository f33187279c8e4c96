import { isIn, thisRecord, variable } from "../../expr/build.ts";
import { type Expr, THIS } from "../../expr/tree.ts";
import { listType, recordType } from "../../expr/type.ts";
import { nodesOf } from "../../expr/walk.ts";
import type { Entity } from "../../model/entity.ts";
import { searchedOf } from "../../model/searched.ts";
import { Frame } from "../../sql/emit/frame.ts";
import { orderBy } from "../../sql/emit/lists.ts";
import { emitSearch, entriesPointedTo } from "../../sql/emit/search.ts";
import type { Sifting, Statement } from "../../sql/emit/statement.ts";
import { recordAt } from "../../sql/emit/term.ts";
import { scopeFor } from "../../sql/emit/values.ts";
import { joined, sql } from "../../sql/fragment.ts";
import type { SearchTerm } from "../../sql/search-terms.ts";
import type { Context } from "../context/context.ts";
import { type Prepared, prepare } from "../storage/plans.ts";
import { countUpToMost } from "./chain-walk.ts";
import {
  arePickedByField,
  boundsOn,
  type Criteria,
  filtersOf,
  isNarrowed,
  lacksStart,
  openMatches,
  type Records,
  reachesBeyondRow,
  termsOf,
} from "./criteria.ts";
import { followsIndex, indexedOptions, keepToStretch, type Order, wholeOrderTerms } from "./order.ts";

// The statements that try a list's criteria on a sample of its records.

/** The variable with the sample's ids. No author can write this name. */
export const SAMPLE = "$sample";

/** One shape of list. */
export interface SiftedList {
  readonly entity: Entity;
  readonly criteria: Criteria;
  /** Absent where all that match are wanted, as for a count. */
  readonly page?: { readonly order: Order; readonly length: number };
}

/** The ids of those sampled records that `open` gives, in the list's order. */
function prepareSample(
  context: Context,
  order: Order | undefined,
  sifting: Sifting,
  open: (statement: Statement) => Records,
): Prepared {
  return prepare(context, (statement) => {
    statement.sifting = sifting;
    statement.mayScan = true;
    const records = open(statement);
    const { frame, row, scope } = records;
    const { name } = row.entity;
    frame.admit(scope.condition(isIn(thisRecord(name), variable(listType(recordType(name)), SAMPLE))));
    return { sql: frame.select([row.id], orderBy(order ? wholeOrderTerms(records, order) : [])) };
  });
}

/** With no regard for grants. Nothing of what it finds reaches the caller. */
function openAll(statement: Statement, entity: Entity, words: readonly SearchTerm[], bounds: readonly Expr[]): Records {
  const frame = new Frame(statement);
  const row = frame.addRecords(entity);
  const scope = scopeFor(statement, "all", [[THIS, recordAt(row)]]);
  for (const bound of bounds) frame.require(scope.condition(bound));
  if (words.length > 0) frame.require(emitSearch(scope, row, words, []));
  return { frame, row, scope };
}

/** Each selects the sampled records that pass something. Those whose answer could change no plan are absent. */
export interface Probes {
  /** Within the bounds that filters set to the first key, if the page could be filled by going through its index. */
  readonly inOrder?: Prepared;
  readonly isBounded: boolean;
  /** More than their own columns picks the records. */
  readonly isIndirect: boolean;
  /** Nothing else does, so no index has them side by side. */
  readonly isScattered: boolean;
  /** Selects no sample, but so many of the first records in that index. */
  readonly head?: (length: number) => Prepared;
  /** They pass all but the search and those bounds, so gathering would meet them. Absent if there is neither. */
  readonly gathered?: Prepared;
  readonly matching?: Prepared;
  readonly withWords?: Prepared;
  /** They pass all but the search. */
  readonly narrowed?: Prepared;
  readonly readable?: Prepared;
  /** Selects no sample, but for each term how many of the records pointed to have it, up to `MOST_COUNTED`. */
  readonly pointedTo?: Prepared;
  /** For each of a search's terms, if it has several. */
  readonly terms: readonly { readonly length: number; readonly plan: Prepared }[];
}

function headOf(context: Context, entity: Entity, order: Order, bounds: readonly Expr[]): (length: number) => Prepared {
  const plans = new Map<number, Prepared>();
  const stretch = { empties: false, resumed: false };
  return (length) => {
    const plan =
      plans.get(length) ??
      prepare(context, (statement) => {
        statement.mayScan = true;
        const records = openAll(statement, entity, [], bounds);
        const byFirstKey = { ...order, fields: order.fields.slice(0, 1) };
        const { sorting } = keepToStretch(records, byFirstKey, stretch);
        return { sql: records.frame.select([records.row.id], sql`${sorting} LIMIT ${length}`) };
      });
    plans.set(length, plan);
    return plan;
  };
}

function pointedToBy(context: Context, entity: Entity, terms: readonly SearchTerm[]): Prepared | undefined {
  const plan = prepare(context, (statement) => {
    statement.mayScan = true;
    const entries = terms.map((term) => entriesPointedTo(statement, searchedOf(statement.model, entity), term));
    // A planner that expects many would read the whole table in the hope of stopping early.
    const counts = entries.map((selects) =>
      countUpToMost(sql`SELECT id FROM (${joined(selects, " UNION ALL ")}) AS entries${statement.dialect.fewIds}`),
    );
    return { sql: sql`SELECT ${joined(counts)}`, mayHaveAll: entries.every(({ length }) => length > 0) };
  });
  return plan.mayHaveAll ? plan : undefined;
}

/** Only such a bound is a range of an index. It reads nothing but the key, which matters since probes see all records. */
const isFixedBound = (bound: Expr): boolean =>
  nodesOf(bound).filter(({ kind }) => ["field", "query", "records", "can"].includes(kind)).length === 1;

export function probesFor(context: Context, { entity, criteria, page }: SiftedList): Probes | undefined {
  if (criteria.picksFew) return undefined;
  const { model, database } = context.app;
  const words = termsOf(model, criteria.q ?? "");
  const order =
    page && (followsIndex(model, entity, page.order) || indexedOptions(model, entity, page.order))
      ? page.order
      : undefined;
  const mayGather = lacksStart(context, entity, criteria);
  const isIndirect = reachesBeyondRow(context, entity, criteria);
  const isScattered = isIndirect && !arePickedByField(context, entity, criteria);
  // A planner with statistics knows the share that a path leaves, but not where it lies among a field's values, and little of words.
  const isBlind = !database.dialect.hasStatistics || words.length > 0 || (isScattered && !!order?.fields.length);
  const maySiftAll = mayGather || (isBlind && isIndirect);
  const mayNarrow = words.length > 0 && isNarrowed(context, entity, criteria);
  const [mayWalk, hasTerms] = [order !== undefined && (maySiftAll || words.length > 0), words.length > 1];
  if (!mayWalk && !mayGather && !mayNarrow && !hasTerms) return undefined;

  const passing = (some: Criteria): Prepared =>
    prepareSample(context, undefined, "all", (statement) => openMatches(statement, entity, some, true));
  const having = (terms: readonly SearchTerm[], by?: Order, within: readonly Expr[] = []): Prepared =>
    prepareSample(context, by, "words", (statement) => openAll(statement, entity, terms, within));
  const filters = filtersOf(model, entity, criteria);
  const bounds = boundsOn(filters, order?.fields[0]?.expr).filter(isFixedBound);
  const unbounded = { limits: criteria.limits, conditions: filters.filter((filter) => !bounds.includes(filter)) };
  return {
    inOrder: mayWalk ? having([], order, bounds) : undefined,
    head: order && followsIndex(model, entity, order) ? headOf(context, entity, order, bounds) : undefined,
    isBounded: bounds.length > 0,
    isIndirect,
    isScattered,
    gathered: mayWalk && maySiftAll && words.length + bounds.length > 0 ? passing(unbounded) : undefined,
    matching: mayWalk && maySiftAll ? passing(criteria) : undefined,
    withWords: words.length > 0 && (mayWalk || mayNarrow) ? having(words) : undefined,
    narrowed: mayNarrow ? passing({ ...criteria, q: "" }) : undefined,
    readable: mayGather ? passing({}) : undefined,
    pointedTo: words.length > 0 ? pointedToBy(context, entity, words) : undefined,
    terms: (hasTerms ? words : []).map((term) => ({ length: term.word.text.length, plan: having([term]) })),
  };
}
