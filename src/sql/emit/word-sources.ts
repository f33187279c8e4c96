import { LETTERS, UNSPACED } from "../../expr/letters.ts";
import { simplified } from "../../expr/simplified.ts";
import type { Expr } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { fieldRead, storageOf } from "../../model/storage.ts";
import { isInWordIndex } from "../search.ts";
import { hasSought, indexedPart, type Sought } from "../words.ts";

// Derived text is in no word index, but its words mostly are: those of `"{product.name}, {name}"` are a product's or
// the record's own. So the records that may have a word can be found from the indexes, and only those worked out.

/** Stored references, each on the target of the one before. */
export type Route = readonly { readonly entity: Entity; readonly reference: Field }[];

/** A field in a word index, and the way to it. */
export interface WordSource {
  readonly route: Route;
  readonly entity: Entity;
  readonly field: Field;
}

/** Nothing if the word may also come from somewhere else. */
type Sources = WordSource[] | undefined;

/** One of these has what is sought wherever the field does. */
export function sourcesOf(model: Model, entity: Entity, field: Field, sought: Sought): Sources {
  if (storageOf(model, field) !== "derived") return isInWordIndex(field) ? [{ route: [], entity, field }] : undefined;
  return field.origin.kind === "computed" ? sourcesIn(model, field.origin.expr, indexedPart(sought)) : undefined;
}

export const allOrNone = <Item>(each: readonly (readonly Item[] | undefined)[]): Item[] | undefined =>
  each.includes(undefined) ? undefined : each.flatMap((items) => items ?? []);

function sourcesIn(model: Model, text: Expr, sought: Sought): Sources {
  const among = (texts: readonly Expr[]): Sources => allOrNone(texts.map((one) => sourcesIn(model, one, sought)));
  const unlessIn = (texts: readonly string[]): Sources =>
    texts.some((one) => hasSought(one, sought)) ? undefined : [];
  if (text.kind === "literal") return unlessIn([String(text.value ?? "")]);
  if (text.kind === "if") return among([text.whenTrue, text.whenFalse]);
  if (text.kind === "field") {
    const sources = sourcesOf(model, entityNamed(model, entityOf(text.of.type)), fieldRead(model, text), sought);
    const routes = routesTo(model, text.of);
    return sources && routes?.flatMap((route) => sources.map((one) => ({ ...one, route: [...route, ...one.route] })));
  }
  if (text.kind !== "call") return undefined;
  const [first, second] = text.args;
  if (text.primitive === "coalesce") return among(text.args);
  if (text.primitive === "toText") {
    if (first?.type.kind === "choice") return unlessIn(first.type.options);
    return ["date", "number"].includes(first?.type.kind ?? "") && !/^\d/.test(sought.text) ? [] : undefined;
  }
  if (text.primitive === "concat") return keepApart(text.args, sought) ? among(text.args) : undefined;
  if (text.primitive !== "join" || first?.kind !== "list" || second === undefined) return undefined;
  return isGap(second, 0, sought) && isGap(second, -1, sought) ? among([...first.items, second]) : undefined;
}

/** One of these leads to it from the record that a formula is about, which is the only variable outside a query. */
function routesTo(model: Model, record: Expr): Route[] | undefined {
  const among = (records: readonly Expr[]) => allOrNone(records.map((one) => routesTo(model, one)));
  if (record.kind === "variable") return [[]];
  if (record.kind === "literal" && record.value === null) return [];
  if (record.kind === "if") return among([record.whenTrue, record.whenFalse]);
  if (record.kind === "call" && record.primitive === "coalesce") return among(record.args);
  if (record.kind !== "field") return undefined;
  const onward = routesAlong(model, entityNamed(model, entityOf(record.of.type)), fieldRead(model, record));
  return onward && routesTo(model, record.of)?.flatMap((before) => onward.map((rest) => [...before, ...rest]));
}

/** The same for what a field points to. */
export function routesAlong(model: Model, entity: Entity, reference: Field): Route[] | undefined {
  if (storageOf(model, reference) !== "derived") return [[{ entity, reference }]];
  return reference.origin.kind === "computed" ? routesTo(model, reference.origin.expr) : undefined;
}

const IN_WORD = new RegExp(`(?![${UNSPACED}])['${LETTERS}]`, "u");

const PART_OF: Readonly<Record<Sought["kind"], RegExp>> = {
  word: IN_WORD,
  code: IN_WORD,
  run: new RegExp(`[${UNSPACED}]`, "u"),
  digits: /[\d ()./-]/,
};

/** Whether it is a literal whose character at this end can be no part of what is sought. */
function isGap(text: Expr, end: 0 | -1, { kind }: Sought): boolean {
  const literal = text.kind === "literal" && typeof text.value === "string" ? text.value : "";
  const character = [...simplified(literal)].at(end);
  return character !== undefined && !PART_OF[kind].test(character);
}

const keepApart = (pieces: readonly Expr[], sought: Sought): boolean =>
  pieces.every((piece, index) => {
    const next = pieces[index + 1];
    return next === undefined || isGap(piece, -1, sought) || isGap(next, 0, sought);
  });
