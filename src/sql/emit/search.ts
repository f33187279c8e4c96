import type { Expr } from "../../expr/tree.ts";
import { hasTrait } from "../../expr/value-types.ts";
import { grantsDeciding } from "../../model/access.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { append } from "../../model/lookup.ts";
import { type Searched, searchedOf } from "../../model/searched.ts";
import { and, FALSE, guarded, opaque, or, type Sql, sql } from "../fragment.ts";
import type { SearchTerm } from "../search-terms.ts";
import { readOwnField } from "./fields.ts";
import { Frame, type Row } from "./frame.ts";
import { openRelation } from "./lists.ts";
import { addRecord } from "./records.ts";
import type { Scope } from "./scope.ts";
import { amongIds, idsAtSource, idsFromSource, idsLeadingTo, idsWithValue } from "./search-look-ups.ts";
import {
  choicesWith,
  hasChoice,
  hasDate,
  hasInIndexed,
  hasInText,
  hasNumber,
  isWorkedOut,
  rangesFor,
  soughtInDerived,
} from "./search-tests.ts";
import type { Statement } from "./statement.ts";
import { recordAt } from "./term.ts";
import { addVisibleRecords, isFieldVisible, visibilityKey } from "./visibility.ts";
import { allOrNone, routesAlong, sourcesOf, type WordSource } from "./word-sources.ts";

/** Whether the row has each term in something that the caller may read on it, or in `texts`. */
export function emitSearch(scope: Scope, row: Row, terms: readonly SearchTerm[], texts: readonly Expr[]): Sql {
  const { statement } = scope;
  const searched = searchedOf(statement.model, row.entity);
  const lead = texts.length > 0 ? undefined : leadingTerm(statement, row.entity, terms);
  // The other terms may be far more common than the one that is known to be the rarest.
  const isTested = statement.sifting !== undefined || (lead !== undefined && statement.termsByRarity !== undefined);
  const others = terms
    .filter((term) => term !== lead)
    .map((term) =>
      or(
        opaque(isTested ? tested(scope, row, searched, term) : lookedUp(scope, row, searched, term).found),
        ...texts.map((text) => hasInText(scope, scope.value(text), term.word)),
      ),
    );
  if (lead === undefined) return and(...others);
  const { found, start } = lookedUp(scope, row, searched, lead);
  const rest = and(...others);
  // A record may be a candidate by what is hidden on it, which an error would then give away.
  return rest.raises ? and(start, guarded(found, rest)) : and(start, found, rest);
}

/** Whether indexes list the records that a search has to look at. */
export const isIndexedSearch = (statement: Statement, entity: Entity, terms: readonly SearchTerm[]): boolean =>
  leadingTerm(statement, entity, terms) !== undefined;

/** Select what a look-up of the term would read in the word indexes of the records that these point to. */
export function entriesPointedTo(statement: Statement, searched: Searched, { word }: SearchTerm): Sql[] {
  const beyond = (from: Searched): WordSource[] =>
    fieldsOf(statement, from)
      .flatMap((reference) => from.references.get(reference) ?? [])
      .flatMap((target) => [
        ...fieldsOf(statement, target)
          .filter(({ type }) => type.kind === "text")
          .flatMap((field) => sourcesOf(statement.model, target.entity, field, word) ?? []),
        ...beyond(target),
      ]);
  const byField = new Map(beyond(searched).map((source) => [source.field, source]));
  return [...byField.values()].map((source) => idsAtSource(statement, source, word));
}

/** The one whose records the database is to start from. Where nothing is known, the longest is likely to be the rarest. */
function leadingTerm(statement: Statement, entity: Entity, terms: readonly SearchTerm[]): SearchTerm | undefined {
  if (statement.sifting) return undefined;
  const inOrder =
    statement.termsByRarity?.flatMap((index) => terms[index] ?? []) ??
    terms.toSorted((one, other) => other.word.text.length - one.word.text.length);
  return inOrder.find((term) => isIndexed(statement, searchedOf(statement.model, entity), term));
}

const isIndexed = (statement: Statement, searched: Searched, term: SearchTerm): boolean =>
  fieldsOf(statement, searched)
    .filter((field) => isWorkedOut(statement.model, field) && !searched.references.has(field))
    .every((field) => candidatesByFormula(statement, searched.entity, field, term) !== undefined);

/** Without those that the caller may read on no record, and the references that no index can follow back. */
function fieldsOf({ model, reader }: Statement, { entity, values, references }: Searched): Field[] {
  const followed = [...references.keys()].filter((field) => routesAlong(model, entity, field) !== undefined);
  return [...values, ...followed].filter(
    ({ name }) => reader.trusted || grantsDeciding(entity, reader.roles, "read", name).length > 0,
  );
}

interface Parts {
  /** Each is visible on the same records. */
  readonly groups: readonly { readonly visible: Sql; readonly fields: readonly Field[] }[];
  readonly workedOut: readonly Field[];
}

function partsOf(scope: Scope, row: Row, searched: Searched): Parts {
  const fields = fieldsOf(scope.statement, searched).filter((field) => isFieldVisible(scope, row, field) !== FALSE);
  const workedOut = fields.filter((field) => isWorkedOut(scope.statement.model, field));
  const byKey = new Map<string, Field[]>();
  for (const field of fields)
    if (!workedOut.includes(field)) append(byKey, visibilityKey(scope, row.entity, field), field);
  const groups = [...byKey.values()].map((group) => ({
    visible: and(group[0] && isFieldVisible(scope, row, group[0])),
    fields: group,
  }));
  return { groups, workedOut };
}

/** The answer from the record itself, and from those that it points to. */
function tested(scope: Scope, row: Row, searched: Searched, term: SearchTerm): Sql {
  const { groups, workedOut } = partsOf(scope, row, searched);
  const inGroups = groups.flatMap(({ visible, fields }) => {
    const texts = fields.filter(({ type }) => type.kind === "text");
    const inTexts = texts.length === 0 ? [] : [term.word, ...term.digits];
    return [
      and(visible, or(...inTexts.map((sought) => hasInIndexed(scope, row, texts, sought)))),
      ...fields
        .filter((field) => !texts.includes(field))
        .map((field) => testedField(scope, row, searched, field, term)),
    ];
  });
  return or(...inGroups, ...workedOut.map((field) => testedField(scope, row, searched, field, term)));
}

function testedField(scope: Scope, row: Row, searched: Searched, field: Field, term: SearchTerm): Sql {
  const { statement } = scope;
  const onward = searched.references.get(field);
  if (onward) return testedTarget(scope, row, field, onward, term);
  if (field.type.kind === "number") return hasNumber(scope, row, field, term);
  if (hasTrait(field.type, "moment")) return hasDate(scope, row, field, term);
  if (field.type.kind !== "text") return hasChoice(scope, row, field, term);
  const text = readOwnField(scope, row, field);
  return or(...soughtInDerived(statement.model, row.entity, field, term).map((one) => hasInText(scope, text, one)));
}

function testedTarget(scope: Scope, row: Row, reference: Field, onward: Searched, term: SearchTerm): Sql {
  const frame = new Frame(scope.statement);
  const record =
    reference.type.kind === "list"
      ? openRelation(scope, frame, recordAt(row), reference).item
      : readOwnField(scope, row, reference);
  const found = tested(scope, addRecord(scope, frame, record), onward, term);
  if (found === FALSE) return FALSE;
  frame.require(opaque(found));
  // The fence keeps this from becoming a pass over all the targets.
  return sql`EXISTS (${frame.select([sql`1`], scope.statement.dialect.fence)})`;
}

interface LookedUp {
  readonly found: Sql;
  /** Follows from `found`, and is what an index can answer. Absent if the word may be anywhere. */
  readonly start?: Sql;
}

/** The same answer as `tested` gives, from lists of all the records that have the word. */
function lookedUp(scope: Scope, row: Row, searched: Searched, term: SearchTerm): LookedUp {
  const { statement } = scope;
  const { entity, references } = searched;
  const pointing = (field: Field): Sql[] | undefined => {
    const onward = references.get(field);
    const routes = onward && routesAlong(statement.model, entity, field);
    const targets = onward && targetsWith(scope, onward, term);
    return routes?.flatMap((route) => (targets ? idsLeadingTo(statement, route, targets) : []));
  };
  const { groups, workedOut } = partsOf(scope, row, searched);
  const ways = [
    ...groups.map(({ visible, fields }) => {
      const values = fields.filter((field) => !references.has(field));
      const selects = [...idsWithValue(scope, entity, values, term), ...fields.flatMap((one) => pointing(one) ?? [])];
      const listed = amongIds(statement, row.id, selects);
      return { found: and(visible, listed), selects, listed };
    }),
    ...workedOut.map((field) => ({
      found: testedField(scope, row, searched, field, term),
      selects: pointing(field) ?? candidatesByFormula(statement, entity, field, term),
      listed: undefined,
    })),
  ].filter(({ found }) => found !== FALSE);
  const found = or(...ways.map((way) => way.found));
  const [only, ...more] = ways;
  if (only?.listed && more.length === 0) return { found, start: found };
  const selects = allOrNone(ways.map((way) => way.selects));
  return { found, start: selects && amongIds(statement, row.id, selects) };
}

/** Selects the ids of the readable records that have the word where the caller may read it. */
function targetsWith(scope: Scope, searched: Searched, term: SearchTerm): Sql | undefined {
  const frame = new Frame(scope.statement);
  frame.sifts = isIndexed(scope.statement, searched, term);
  const row = addVisibleRecords(scope, frame, searched.entity);
  const { found, start } = lookedUp(scope, row, searched, term);
  if (found === FALSE || frame.admission === FALSE) return undefined;
  frame.tick(row.id);
  frame.require(and(start, found));
  // Its own frame keeps what can raise from hidden records. A second guard would hide it from the planner.
  return { ...frame.select([row.id]), raises: false };
}

/** Selects all records on which the formula may give the word. Nothing if no index can tell. */
function candidatesByFormula(statement: Statement, entity: Entity, field: Field, term: SearchTerm): Sql[] | undefined {
  const { model } = statement;
  if (field.type.kind === "number") return rangesFor(model, field, term).length === 0 ? [] : undefined;
  if (hasTrait(field.type, "moment")) return term.dates.length === 0 ? [] : undefined;
  if (field.type.kind !== "text") return choicesWith(model, entity, field, term).length === 0 ? [] : undefined;
  return allOrNone(
    soughtInDerived(model, entity, field, term).map((sought) =>
      sourcesOf(model, entity, field, sought)?.map((source) => idsFromSource(statement, source, sought)),
    ),
  );
}
