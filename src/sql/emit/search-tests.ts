import { allOf, anyOf, compare, fieldOf, isIn, literal, thisRecord } from "../../expr/build.ts";
import { powerOfTen } from "../../expr/decimal.ts";
import { instantAt } from "../../expr/time.ts";
import { type Expr, THIS } from "../../expr/tree.ts";
import { itemType, scaleOf } from "../../expr/type.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { keptFields } from "../../model/kept.ts";
import type { Model } from "../../model/model.ts";
import { storageOf } from "../../model/storage.ts";
import { choiceLabelsIn } from "../../model/translated-labels.ts";
import { and, FALSE, identifier, or, type Sql, sql } from "../fragment.ts";
import { searchTableName } from "../names.ts";
import { tagOf } from "../search.ts";
import type { SearchTerm, TypedNumber } from "../search-terms.ts";
import { hasSought, type Sought } from "../words.ts";
import { compared } from "./comparison.ts";
import { literalTerm } from "./constants.ts";
import { readOwnField } from "./fields.ts";
import type { Row } from "./frame.ts";
import { columnOf } from "./records.ts";
import type { Scope } from "./scope.ts";
import { recordAt, type Term } from "./term.ts";
import { sourcesOf } from "./word-sources.ts";

// Whether one record's values have a word of a search, at a cost that does not depend on other records.

/** The choices with the word in their labels. Any language will do, so one plan serves all readers. */
export function choicesWith(model: Model, entity: Entity, field: Field, { word }: SearchTerm): string[] {
  const labels = model.languages.flatMap((language) => [...choiceLabelsIn(model, language, entity, field)]);
  return [...new Set(labels.filter(([, label]) => hasSought(label, word)).map(([name]) => name))];
}

/** Digits would be found across the texts that a formula joins, and so in none of their indexes. */
export const soughtInDerived = (model: Model, entity: Entity, field: Field, { word, digits }: SearchTerm): Sought[] => [
  word,
  ...digits.filter((sought) => sourcesOf(model, entity, field, sought) !== undefined),
];

export const isWorkedOut = (model: Model, field: Field): boolean =>
  storageOf(model, field) === "derived" && !(field.type.kind === "number" && keptFields(model).has(field));

/** From a number of units up to one that is too many: `12.5` stands for 12.50 to 12.59. */
type Range = readonly [from: bigint, before: bigint];

/** A number without a column is worked out on every record. So it is left to searches that plainly are for an amount. */
export function rangesFor(model: Model, field: Field, { numbers }: SearchTerm): Range[] {
  const scale = scaleOf(field.type);
  const isMeant = ({ fraction }: TypedNumber): boolean => !isWorkedOut(model, field) || (scale > 0 && fraction !== "");
  return numbers.filter(isMeant).flatMap(({ whole, fraction }): Range[] => {
    if (/[1-9]/.test(fraction.slice(scale))) return [];
    const places = fraction.slice(0, scale);
    const step = powerOfTen(scale - places.length);
    const from = BigInt(whole + places) * step;
    return [[from, from + step]];
  });
}

export function hasNumber(scope: Scope, row: Row, field: Field, term: SearchTerm): Sql {
  const { statement } = scope;
  const { dialect, model } = statement;
  const read = readOwnField(scope, row, field);
  const value = read.orEmpty ?? read;
  const within = (number: Term, least: bigint, most: bigint): Sql => {
    const limited = (operator: ">=" | "<=", units: bigint): Sql =>
      compared(statement, { ...number, when: undefined }, operator, literalTerm(dialect, field.type, units));
    return and(dialect.passedBy("few", limited(">=", least)), dialect.passedBy("few", limited("<=", most)));
  };
  const tests = rangesFor(model, field, term).flatMap(([from, before]) => {
    if (from > value.bound) return [];
    const last = before > value.bound ? value.bound : before - 1n;
    // Each in the form that its index has.
    if (field.origin.kind !== "input") return [within(value, from, last), within(value, -last, -from)];
    return [within({ ...value, sql: sql`abs(${value.sql})` }, from, last)];
  });
  return and(value.when, or(...tests));
}

export function hasChoice(scope: Scope, row: Row, field: Field, term: SearchTerm): Sql {
  const value = fieldOf(thisRecord(row.entity.name), field);
  const tests = choicesWith(scope.statement.model, row.entity, field, term)
    .map((name) => literal(itemType(field.type), name))
    .map((choice) => (field.type.kind === "list" ? isIn(choice, value) : compare(value, "=", choice)));
  return scope.with(THIS, recordAt(row)).condition(anyOf(tests));
}

export function hasDate(scope: Scope, row: Row, field: Field, { dates }: SearchTerm): Sql {
  if (dates.length === 0) return FALSE;
  const value = fieldOf(thisRecord(row.entity.name), field);
  const { timeZone } = scope.statement.model.options;
  const startOf = (day: string): Expr =>
    literal(field.type, field.type.kind === "date" ? day : instantAt(day, 0, timeZone));
  const tests = dates.map(({ from, before }) =>
    allOf([compare(value, ">=", startOf(from)), compare(value, "<", startOf(before))]),
  );
  return scope.with(THIS, recordAt(row)).condition(anyOf(tests));
}

export const hasInText = ({ statement }: Scope, text: Term, sought: Sought): Sql =>
  and(text.when, statement.dialect.words.inText(text.sql, sought));

/** With no regard for grants. The fields are texts in the word index. */
export const hasInIndexed = ({ statement }: Scope, row: Row, fields: readonly Field[], sought: Sought): Sql =>
  statement.dialect.words.inRecord({
    table: identifier(searchTableName(row.entity)),
    id: row.id,
    sought,
    fields: fields.map((field) => ({ tag: tagOf(field), format: field.format, column: columnOf(row, field) })),
  });
