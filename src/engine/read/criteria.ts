import { not } from "../../expr/build.ts";
import { printExpr } from "../../expr/print.ts";
import { type Expr, THIS } from "../../expr/tree.ts";
import { conjunctsOf, nodesOf, someNode } from "../../expr/walk.ts";
import type { Variables } from "../../expr/world.ts";
import { msg } from "../../messages/message.ts";
import { grantsFor, isGranted } from "../../model/access.ts";
import type { Entity } from "../../model/entity.ts";
import type { Model } from "../../model/model.ts";
import { namingOpenStates } from "../../model/open-states.ts";
import { waysToRead } from "../../model/ways-to-read.ts";
import { emitCondition } from "../../sql/emit/conditions.ts";
import { Frame, type Row } from "../../sql/emit/frame.ts";
import type { Scope } from "../../sql/emit/scope.ts";
import { emitSearch, isIndexedSearch } from "../../sql/emit/search.ts";
import { amongIds, idsWhere } from "../../sql/emit/search-look-ups.ts";
import type { ChainWalk, Reader, Statement } from "../../sql/emit/statement.ts";
import { recordAt } from "../../sql/emit/term.ts";
import { scopeFor } from "../../sql/emit/values.ts";
import { addVisibleRecords, sifted } from "../../sql/emit/visibility.ts";
import { FALSE, joined, NOTHING, type Sql, sql } from "../../sql/fragment.ts";
import { columnTestIn, grantedFlags, requiredFields } from "../../sql/schema/lookups.ts";
import { type SearchTerm, searchTermsOf } from "../../sql/search-terms.ts";
import type { Context } from "../context/context.ts";
import { refused } from "../context/refusal.ts";
import { prepare } from "../storage/plans.ts";
import { compileFilter, requireShort } from "./filter.ts";
import { isSince, periodOf, withPeriodHint } from "./periods.ts";
import { identityOf } from "./plan-cache.ts";

/** Which of the records that the caller may read are wanted. */
export interface Criteria {
  /** The caller's own expression. */
  readonly where?: string;
  /** On `this`. They see only what the caller may read. */
  readonly conditions?: readonly Expr[];
  /** On `this`. They see all data. */
  readonly limits?: readonly Expr[];
  /** For `conditions` and `limits`. */
  readonly variables?: Variables;
  readonly q?: string;
  /** Texts on `this` in which `q` looks besides the fields. They see only what the caller may read. */
  readonly alsoSearched?: readonly Expr[];
  /** An index lists the few records that pass the `conditions`, so the grants need not lead to them. */
  readonly picksFew?: boolean;
  /** On `this`, and sees all data: one way in which the caller comes to read records, to start from. */
  readonly way?: Expr;
  /** Adds a summary's rows to the frame, in place of the entity's table. */
  readonly source?: (frame: Frame) => Row;
}

/** An entity's records in a statement that is being made. */
export interface Records {
  readonly frame: Frame;
  readonly row: Row;
  /** The caller's, with the record as `this`. */
  readonly scope: Scope;
}

const MAX_SEARCH_WORDS = 32;
const MAX_LIGHT_NODES = 50;

interface Opening {
  readonly source?: Criteria["source"];
  /** A list of ids picks the records. A planner might start from a grant instead, and go through all that it covers. */
  readonly isListed?: boolean;
}

/** Every read starts here, and so none can get past the caller's grants. */
export function openRecords(statement: Statement, entity: Entity, { source, isListed = false }: Opening = {}): Records {
  const frame = new Frame(statement);
  frame.sifts = statement.sifting === "all" || isListed;
  const row = addVisibleRecords(scopeFor(statement, "caller"), frame, entity, source?.(frame));
  return { frame, row, scope: scopeFor(statement, "caller", [[THIS, recordAt(row)]]) };
}

/** `costly` says that the statement will do more for each record than the criteria show. */
export function openMatches(
  statement: Statement,
  entity: Entity,
  criteria: Criteria,
  costly: boolean | "slightly",
  chains: ChainWalk = "down",
): Records {
  statement.chainWalk = chains;
  const { limits = [], q = "", alsoSearched = [] } = criteria;
  const filters = filtersOf(statement.model, entity, criteria);
  statement.period = periodOf(filters);
  const terms = termsOf(statement.model, q);
  const isListed = criteria.picksFew || (alsoSearched.length === 0 && isIndexedSearch(statement, entity, terms));
  const records = openRecords(statement, entity, { source: criteria.source, isListed: isListed || statement.gathers });
  const { frame, row, scope } = records;
  // The grants are still tested on each, so this can only leave records out.
  const gathered = statement.gathers && !criteria.way && !criteria.picksFew ? idsByGrant(statement, entity) : undefined;
  if (criteria.way) frame.require(scope.inside(row).condition(criteria.way));
  if (gathered) frame.require(amongIds(statement, row.id, gathered));
  const emitted = (condition: Expr, within: Scope): Sql =>
    frame.sifts && leavesRow(condition)
      ? sifted(statement, emitCondition(condition, within))
      : emitCondition(condition, within);
  const wanted = [
    ...namingOpenStates(statement.model, filters).map((filter) =>
      withPeriodHint(statement.dialect, emitted(filter, scope), filter, filters),
    ),
    ...namingOpenStates(statement.model, limits.flatMap(conjunctsOf)).map((condition) =>
      emitted(condition, scope.inside(row)),
    ),
    ...(q.trim() === "" ? [] : [searched(records, terms, alsoSearched)]),
  ];
  for (const condition of wanted) frame.require(condition);
  const isQuick = costly !== true && q.trim() === "" && isLight([...filters, ...limits]);
  if (costly || wanted.length > 0) frame.tick(row.summary?.count ?? row.id, isQuick ? "rareTick" : "tick");
  statement.mayScan ||= costly !== false || wanted.length > 0 || !isFoundDirectly(statement.reader, entity);
  return records;
}

/** Whether they take microseconds for a record, whatever it holds. A loop among them has a tick of its own. */
function isLight(conditions: readonly Expr[]): boolean {
  const nodes = conditions.flatMap(nodesOf);
  return nodes.length <= MAX_LIGHT_NODES && nodes.every(({ kind, type }) => kind !== "call" && type.kind !== "text");
}

export const filtersOf = (model: Model, entity: Entity, { where = "", conditions = [] }: Criteria): Expr[] =>
  (where.trim() === "" ? conditions : [...conditions, compileFilter(model, entity, where)]).flatMap(conjunctsOf);

const leavesRow = (condition: Expr): boolean =>
  someNode(
    condition,
    (part) => part.kind === "can" || (part.kind === "field" && (part.of.kind === "field" || part.type.kind === "list")),
  );

/** Whether the records are picked by more than their own columns. */
export const reachesBeyondRow = ({ app, caller }: Context, entity: Entity, criteria: Criteria): boolean =>
  !isFoundDirectly(caller, entity) ||
  [...filtersOf(app.model, entity, criteria), ...(criteria.limits ?? [])].some(leavesRow);

/** Whether a field of their own picks the records, behind which an index may have them in the list's order. */
export function arePickedByField({ app: { model }, caller }: Context, entity: Entity, criteria: Criteria): boolean {
  if (isFoundDirectly(caller, entity) && !readsAll(caller, entity)) return true;
  return [...filtersOf(model, entity, criteria), ...(criteria.limits ?? [])].some(
    (condition) =>
      requiredFields(model, condition, THIS).length > 0 || columnTestIn(model, condition, THIS) !== undefined,
  );
}

/** For each way in which the caller may come to read a record, selects those records. */
export function idsByGrant(statement: Statement, entity: Entity): Sql[] | undefined {
  return waysToRead(statement.model, entity, statement.reader.roles)?.flatMap((way) =>
    idsWhere(scopeFor(statement, "all"), entity, (inside, row) => {
      row.frame.tick(row.id);
      return inside.condition(way);
    }),
  );
}

/**
 * Criteria that have each of these records once between them, for a statement that wants them in no order. Where it
 * gathers, there may be one for each way to read, which spares listing their ids and looking each one up again.
 */
export function partsOf(
  statement: Statement,
  entity: Entity,
  criteria: Criteria,
  stopsEarly = false,
): [Criteria, ...Criteria[]] {
  const { model, reader, dialect, gathers } = statement;
  // SQLite reads a list of ids in the table's order, which makes up for it. A search would be written out for each way.
  const isSplit = gathers && (stopsEarly || dialect.name === "postgres") && !criteria.q;
  const ways = isSplit ? waysToRead(model, entity, reader.roles) : undefined;
  const [first = criteria, ...others] = (ways ?? []).map((way, at, all) => ({
    ...criteria,
    way,
    limits: [...(criteria.limits ?? []), ...all.slice(0, at).map(not)],
  }));
  return [first, ...others];
}

/** Whether a planner would read the whole table, for want of an index that serves all the grants or some filter. */
export function lacksStart(context: Context, entity: Entity, criteria: Criteria): boolean {
  const { model, database } = context.app;
  if (isFoundDirectly(context.caller, entity)) return false;
  const conditions = [...filtersOf(model, entity, criteria), ...(criteria.limits ?? [])];
  const isPicking = (condition: Expr): boolean =>
    requiredFields(model, condition, THIS).some(({ type }) => type.kind !== "boolean") ||
    (condition.kind === "in" && condition.item.type.kind === "record");
  if (conditions.some(isSince) || conditions.some(isPicking)) return false;
  const ways = waysToRead(model, entity, context.caller.roles) ?? [];
  const isQueried = ways.flatMap(conjunctsOf).some(isAmongQueried);
  // SQLite takes no index of flagged records for one side of an `or`.
  const isFlagged = !database.dialect.hasStatistics && grantedFlags(model, entity).length > 0;
  if (!isQueried && !isFlagged && !ways.some(leavesRow)) return false;
  return prepare(context, (statement) => {
    const selects = idsByGrant(statement, entity) ?? [];
    // A single path is a join, which a planner can follow from either end.
    const isHard = selects.length > 1 || isQueried;
    return { sql: NOTHING, isWorthIt: isHard && statement.descents.length === 0 && !joined(selects).raises };
  }).isWorthIt;
}

const isAmongQueried = (part: Expr): boolean => part.kind === "in" && part.list.kind === "query";

/** Whether anything but the search leaves records out. */
export const isNarrowed = ({ app, caller }: Context, entity: Entity, criteria: Criteria): boolean =>
  !readsAll(caller, entity) || filtersOf(app.model, entity, criteria).length + (criteria.limits?.length ?? 0) > 0;

/** The filters that set a bound to this value or to its sort key. An empty one never meets them. */
export function boundsOn(filters: readonly Expr[], value: Expr | undefined): Expr[] {
  if (value === undefined) return [];
  const isValue = (side: Expr): boolean =>
    side.kind === "call" && side.primitive === "collate"
      ? side.args.some(isValue)
      : printExpr(side) === printExpr(value);
  return filters.filter(
    (filter) => filter.kind === "compare" && filter.operator !== "=" && [filter.left, filter.right].some(isValue),
  );
}

/** The same records afresh, but only those that `ids` selects of them, so that nothing more is worked out for the others. */
export function openChosen(matches: Records, ids: Sql): Records {
  const { statement } = matches.scope;
  const frame = new Frame(statement);
  const row = { ...frame.addRecords(matches.row.entity), admitted: matches.row.admitted };
  frame.admit(sql`(${row.id} IN (${ids}))`);
  return { frame, row, scope: scopeFor(statement, "caller", [[THIS, recordAt(row)]]) };
}

/** A search for nothing but punctuation finds nothing. */
const searched = ({ scope, row }: Records, terms: readonly SearchTerm[], texts: readonly Expr[]): Sql =>
  terms.length === 0 ? FALSE : emitSearch(scope, row, terms, texts);

export function termsOf({ options, languages }: Model, q: string): SearchTerm[] {
  if (q === "") return [];
  requireShort("q", q);
  const terms = searchTermsOf(q, [options, ...languages.map(({ locale }) => ({ ...options, locale }))]);
  if (terms.length > MAX_SEARCH_WORDS) throw refused("TOO_LARGE", msg("read.searchWords", { most: MAX_SEARCH_WORDS }));
  return terms;
}

/** Whether the caller may read all the records, or just those that one index lists as theirs. */
function isFoundDirectly(reader: Reader, entity: Entity): boolean {
  const grants = grantsFor(entity, reader.roles, "read");
  return readsAll(reader, entity) || (grants.length === 1 && isOwnership(grants[0]?.where));
}

const readsAll = ({ trusted, roles }: Reader, entity: Entity): boolean =>
  trusted || grantsFor(entity, roles, "read").some(({ where }) => where === undefined);

function isOwnership(where: Expr | undefined): boolean {
  if (where?.kind === "holds") return where.of.kind === "variable";
  if (where?.kind !== "compare" || where.operator !== "=") return false;
  const [mine, other] = where.left.kind === "me" ? [where.left, where.right] : [where.right, where.left];
  return mine.kind === "me" && (other.kind === "field" ? other.of : other).kind === "variable";
}

/** What tells two sets of criteria apart in a cache of plans. */
export const shapeOf = ({ where, conditions, limits, q, alsoSearched, picksFew }: Criteria): unknown[] => [
  picksFew,
  where,
  conditions?.map(identityOf),
  limits?.map(identityOf),
  q,
  alsoSearched?.map(identityOf),
];

export const mayReadSome = ({ caller }: Context, entity: Entity): boolean =>
  caller.trusted || isGranted(entity, caller.roles, "read");

export function requireReadGrant(context: Context, entity: Entity): void {
  if (mayReadSome(context, entity)) return;
  if (context.caller.user === null) throw refused("NOT_SIGNED_IN", msg("read.signIn", { entity }));
  throw refused("FORBIDDEN", msg("read.forbidden", { entity }));
}
