import { itemType } from "../../expr/type.ts";
import { hasTrait } from "../../expr/value-types.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { storageOf } from "../../model/storage.ts";
import { FALSE, identifier, joined, or, type Sql, sql } from "../fragment.ts";
import { columnName, linkTableName, searchTableName, tableName } from "../names.ts";
import { choiceToken, isInWordIndex, tagOf } from "../search.ts";
import type { SearchTerm } from "../search-terms.ts";
import { isSettledByIndex, prefixesOf, type Sought } from "../words.ts";
import { Frame, type Row } from "./frame.ts";
import type { Scope } from "./scope.ts";
import { choicesWith, hasChoice, hasDate, hasInIndexed, hasNumber } from "./search-tests.ts";
import type { Statement } from "./statement.ts";
import type { Route, WordSource } from "./word-sources.ts";

// The records that have a word of a search, from the indexes. Each select gives a column `id`, with no regard for grants.

/** The planner is to start from these. PostgreSQL would take any prefix to be common, and read the index in order. */
export const amongIds = ({ dialect }: Statement, id: Sql, selects: readonly Sql[]): Sql =>
  selects.length === 0 ? FALSE : sql`(${id} IN (${dialect.handful(joined(selects, " UNION ALL "))}))`;

const idsWithTokens = ({ dialect }: Statement, entity: Entity, clauses: readonly (readonly string[])[]): Sql =>
  dialect.words.ids(identifier(searchTableName(entity)), clauses);

const clausesFor = (fields: readonly Field[], sought: Sought): string[][] =>
  prefixesOf(sought).map((prefix) => fields.map((field) => tagOf(field) + prefix));

export function idsWhere(scope: Scope, entity: Entity, test: (inside: Scope, row: Row) => Sql): Sql[] {
  const frame = new Frame(scope.statement);
  const row = frame.addRecords(entity);
  const condition = test(scope.inside(row), row);
  frame.require(condition);
  return condition === FALSE ? [] : [frame.select([row.id])];
}

/** Exactly those with the word in one of these fields, which all have columns. */
export function idsWithValue(scope: Scope, entity: Entity, fields: readonly Field[], term: SearchTerm): Sql[] {
  const { statement } = scope;
  const texts = fields.filter(({ type }) => type.kind === "text");
  const numbers = fields.filter(({ type }) => type.kind === "number");
  const dates = fields.filter(({ type }) => hasTrait(type, "moment"));
  const choices = fields.filter(({ type }) => itemType(type).kind === "choice");
  const isSettled = isSettledByIndex(term.word);
  const prefixes = [
    ...[...(isSettled ? [term.word] : []), ...term.digits].flatMap((sought) => clausesFor(texts, sought).flat()),
    ...choices
      .filter(isInWordIndex)
      .flatMap((field) => choicesWith(statement.model, entity, field, term).map((name) => choiceToken(field, name))),
  ];
  const withWord = (inside: Scope, row: Row): Sql => {
    const candidates = idsWithTokens(statement, entity, clausesFor(texts, term.word));
    row.frame.tick(row.id);
    row.frame.require(amongIds(statement, row.id, [candidates]));
    return hasInIndexed(inside, row, texts, term.word);
  };
  return [
    ...(prefixes.length > 0 ? [idsWithTokens(statement, entity, [prefixes])] : []),
    ...(isSettled || texts.length === 0 ? [] : idsWhere(scope, entity, withWord)),
    ...idsWhere(scope, entity, (inside, row) => or(...numbers.map((field) => hasNumber(inside, row, field, term)))),
    ...idsWhere(scope, entity, (inside, row) => or(...dates.map((field) => hasDate(inside, row, field, term)))),
    ...choices
      .filter((field) => !isInWordIndex(field))
      .flatMap((field) => idsWhere(scope, entity, (inside, row) => hasChoice(inside, row, field, term))),
  ];
}

/** Those from which the route leads to one of the targets. So a new title is written once, and not on each of them. */
export const idsLeadingTo = (statement: Statement, route: Route, targets: Sql): Sql =>
  route.reduceRight((ids, { entity, reference }) => {
    const pointing = (column: string): Sql => amongIds(statement, identifier(column), [ids]);
    return storageOf(statement.model, reference) === "links"
      ? sql`SELECT source_id AS id FROM ${identifier(linkTableName(entity, reference))} WHERE ${pointing("target_id")}`
      : sql`SELECT id FROM ${identifier(tableName(entity))} WHERE ${pointing(columnName(reference))}`;
  }, targets);

/** Of the entity that has the field. Perhaps with more, which lack it. */
export const idsAtSource = (statement: Statement, { entity, field }: WordSource, sought: Sought): Sql =>
  idsWithTokens(statement, entity, clausesFor([field], sought));

/** The same, at the start of the source's route. */
export const idsFromSource = (statement: Statement, source: WordSource, sought: Sought): Sql =>
  idsLeadingTo(statement, source.route, idsAtSource(statement, source, sought));
