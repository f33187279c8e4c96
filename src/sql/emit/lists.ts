import { MAX_LIST } from "../../expr/sequences.ts";
import type { Expr, Query } from "../../expr/tree.ts";
import { booleanType, entityOf, integerType, isOrderedList, itemType, type Type } from "../../expr/type.ts";
import { conjunctsOf } from "../../expr/walk.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import { namingOpenStates } from "../../model/open-states.ts";
import { fieldRead } from "../../model/storage.ts";
import { ROWS } from "../bounds.ts";
import { guarded, identifier, isShort, joined, NOTHING, type Sql, sql } from "../fragment.ts";
import { linkTableName } from "../names.ts";
import { computed } from "./calls.ts";
import { Frame } from "./frame.ts";
import { endsInReach } from "./overlaps.ts";
import { addRecord, columnOf, entityOfTerm, isRelation, joinedRow, referenceAt } from "./records.ts";
import type { Scope } from "./scope.ts";
import { isPresent, recordAt, settled, type Term } from "./term.ts";
import { addVisibleRecords, isAlwaysVisible, isFieldVisible } from "./visibility.ts";

/**
 * A list has two forms. As a value it is an array, which can be stored, bound and chosen by an `if`. As a source it
 * is the rows of a frame, one for each item, which is what queries run over.
 */
export interface Source {
  /** Never empty. */
  readonly item: Term;
  /** `ORDER BY` terms that give the list's own order. */
  readonly order: readonly Sql[];
}

export const orderBy = (terms: readonly Sql[]): Sql => (terms.length === 0 ? NOTHING : sql` ORDER BY ${joined(terms)}`);

/** Adds the list's items to the frame. */
export function openList(expr: Expr, scope: Scope, frame: Frame): Source {
  const { model } = scope.statement;
  if (expr.kind === "records") return openEntity(scope, frame, entityNamed(model, expr.entity));
  if (expr.kind === "query" && expr.aggregate === "collect") return openCollection(expr, scope, frame);
  if (expr.kind === "field" && isRelation(scope, fieldRead(model, expr))) {
    return openRelation(scope, frame, scope.value(expr.of), fieldRead(model, expr));
  }
  return openValue(scope, frame, scope.value(expr));
}

/** Turns a source into a value. */
export function collect(scope: Scope, type: Type, open: (frame: Frame) => Source): Term {
  const frame = new Frame(scope.statement);
  const source = open(frame);
  const item = settled(source.item);
  const select = frame.select([sql`${item.sql} AS v`], orderBy(source.order));
  return { type, bound: 0n, sql: scope.statement.dialect.collected(select, { ...item, type: itemType(type) }) };
}

/** The list as a value, which is measured row by row first, so that one past the limits is never built. */
export function boundedList(expr: Expr, scope: Scope): Term {
  const { statement } = scope;
  const frame = new Frame(statement);
  const item = settled(openList(expr, scope, frame).item);
  const length = item.type.kind === "text" ? sql`length(${item.sql})` : sql`0`;
  const lengths = frame.select([sql`${length} AS n`], sql` LIMIT ${MAX_LIST.items + 1}`);
  const sizes = [sql`count(*)`, sql`coalesce(sum(n), 0)`].map((size) => ({
    sql: size,
    type: integerType,
    bound: ROWS,
  }));
  const fits = computed(statement, "listFits", sizes, booleanType);
  const list = settled(scope.value(expr));
  return { ...list, sql: guarded(sql`(SELECT ${fits.sql} FROM (${lengths}) AS ${statement.nextAlias()})`, list.sql) };
}

/** Turns a value into a source. */
function openValue({ statement }: Scope, frame: Frame, list: Term): Source {
  const value = settled(list);
  // A table function may run before any `WHERE`.
  const safe = value.sql.raises ? { ...value, sql: guarded(frame.admission, value.sql) } : value;
  const { table, item, position } = statement.dialect.items(safe, statement.nextAlias());
  frame.add(table);
  frame.tick(position);
  const entity = entityOf(item.type);
  return {
    item: entity === undefined ? item : referenceAt(frame, item.sql, entityNamed(statement.model, entity)),
    order: [position],
  };
}

function openEntity(scope: Scope, frame: Frame, entity: Entity): Source {
  const row = addVisibleRecords(scope, frame, entity);
  frame.tick(row.id);
  scope.statement.mayScan = true;
  return { item: recordAt(row), order: [row.id] };
}

/** The ids in a readable `many` all show, as a single reference does. The children of a `via` must be readable. */
export function openRelation(scope: Scope, frame: Frame, record: Term, field: Field): Source {
  const owner = entityOfTerm(scope, record);
  const target = entityNamed(scope.statement.model, entityOf(field.type));
  const ownerId = visibleOwner(scope, frame, record, field);
  const belongs = (column: Sql): void => {
    const condition = scope.statement.dialect.passedBy("few", sql`(${column} = ${ownerId})`);
    if (isShort(ownerId)) frame.admit(condition);
    else frame.require(condition);
  };

  if (field.origin.kind !== "via") {
    const links = addLinks(scope, frame, owner, field);
    belongs(links.source);
    return { item: referenceAt(frame, links.target, target), order: [links.target] };
  }
  const back = fieldNamed(target, field.origin.field);
  const child = addVisibleRecords(scope, frame, target);
  frame.tick(child.id);
  // Being listed here gives away what the child's own field holds.
  frame.admit(isFieldVisible(scope, child, back));
  if (back.type.kind === "record") belongs(columnOf(child, back));
  else {
    const links = addLinks(scope, frame, target, back);
    frame.admit(sql`(${links.source} = ${child.id})`);
    belongs(links.target);
  }
  return { item: recordAt(child), order: [child.id] };
}

/** The record's id, with the frame limited to where its field can be seen. */
function visibleOwner(scope: Scope, frame: Frame, record: Term, field: Field): Sql {
  frame.admit(record.when);
  if (isAlwaysVisible(scope, entityOfTerm(scope, record), field)) return record.sql;
  const row = joinedRow(scope, record) ?? addRecord(scope, frame, record);
  frame.admit(isFieldVisible(scope, row, field));
  return row.id;
}

export interface Links {
  readonly table: Sql;
  readonly source: Sql;
  readonly target: Sql;
}

export function linksOf({ statement }: Scope, entity: Entity, field: Field): Links {
  const alias = statement.nextAlias();
  const table = sql`${identifier(linkTableName(entity, field))} AS ${alias}`;
  return { table, source: sql`${alias}.source_id`, target: sql`${alias}.target_id` };
}

function addLinks(scope: Scope, frame: Frame, entity: Entity, field: Field): Links {
  const links = linksOf(scope, entity, field);
  frame.add(links.table);
  frame.tick(links.target);
  return links;
}

/** A query's source, limited by its `where`, and the scope in which its variable is the item. */
export function openQuery(query: Query, outer: Scope, frame: Frame): Source & { readonly scope: Scope } {
  const source = openList(query.source, outer, frame);
  const scope = outer.with(query.variable, source.item);
  for (const conjunct of namingOpenStates(outer.statement.model, conjunctsOf(query.where)))
    frame.require(scope.condition(conjunct));
  frame.require(endsInReach(query, scope, source.item.row));
  return { ...source, scope };
}

/** The order in which `first` and `collect` take a query's items. */
export function queryOrder(query: Query, scope: Scope, { item, order }: Source): Sql[] {
  const { dialect } = scope.statement;
  const keys = query.order.flatMap(({ key, descending }) => {
    const term = scope.value(key);
    if (term.constant) return [];
    const ordered = dialect.ordered(settled(term));
    return [descending ? sql`${ordered} DESC NULLS LAST` : sql`${ordered} NULLS LAST`];
  });
  if (isOrderedList(query.source.type)) return [...keys, ...order];
  return item.constant ? keys : [...keys, dialect.ordered(settled(item))];
}

function openCollection(query: Query, outer: Scope, frame: Frame): Source {
  const { scope, item, order: ownOrder } = openQuery(query, outer, frame);
  const order = [...new Set([...queryOrder(query, scope, { item, order: ownOrder }), ...ownOrder])];
  if (query.value === undefined) return { item, order };
  if (query.value.type.kind === "list") {
    const inner = openList(query.value, scope, frame);
    return { item: inner.item, order: [...order, ...inner.order] };
  }
  const { when, ...value } = scope.value(query.value);
  frame.admit(when);
  frame.require(isPresent(value));
  // A row of this frame that is not admitted may be one whose computed value must not even be tried.
  return { item: value.sql.raises ? settled({ ...value, when: frame.admission }) : value, order };
}
