import { call, fieldOf, literal, variable } from "../expr/build.ts";
import { type Expr, type Query, THIS } from "../expr/tree.ts";
import { entityOf, type Type } from "../expr/type.ts";
import { hasTrait } from "../expr/value-types.ts";
import { childrenOf, mapChildren, nodesOf, someNode } from "../expr/walk.ts";
import { canonicalPrint } from "./canonical.ts";
import type { Entity } from "./entity.ts";
import type { Field } from "./field.ts";
import { entityNamed, fieldNamed, memoize } from "./lookup.ts";
import type { Model } from "./model.ts";
import { withoutZeroTerms } from "./rate-sums.ts";
import { type Reach, reachesOf, reachOf } from "./reach.ts";
import { runningTotal } from "./running-total.ts";
import { averageInParts, type Shares, sharesOf } from "./shares.ts";
import { fieldRead, storageOf, storedFields } from "./storage.ts";
import { type Breakdown, breakdownOf } from "./subtotals.ts";
import { sitesOf, type Use } from "./walk.ts";

/*
 * A derived field that adds up other records is kept: a column holds its value, and SQL reads that in place of the
 * formula. Like an index, the column is no part of the record. Rules, versions, history, events and backups know only
 * the formula.
 */

export type Kept = KeptField | KeptAggregate;

interface KeptColumn {
  readonly entity: Entity;
  readonly field: Field;
  readonly type: Type;
  /** A field's has a variable for each of its aggregates. */
  readonly formula: Expr;
  readonly reaches: readonly Reach[];
}

export interface KeptField extends KeptColumn {
  readonly kind: "field";
  readonly aggregates: readonly KeptAggregate[];
}

/** Within a kept field. It has a column of its own, which moves by differences. Its reaches start at an item. */
export interface KeptAggregate extends KeptColumn, Shares {
  readonly kind: "aggregate";
  readonly name: string;
}

/** A PostgreSQL table has at most 1,600 columns, and its rows have room for about half as many numbers. */
const [MOST_COLUMNS, MOST_KEPT_COLUMNS] = [1_500, 600];

/** Whether its table has room for it beside the others. A stored field may take two columns, and a kept value does. */
function fitsBeside(model: Model, kept: KeptField, others: Iterable<KeptField>): boolean {
  let columns = 0;
  for (const { entity, aggregates } of [kept, ...others])
    if (entity === kept.entity) columns += 2 + 2 * aggregates.length;
  return columns <= Math.min(MOST_KEPT_COLUMNS, MOST_COLUMNS - 2 * storedFields(model, kept.entity).length);
}

const declaredKept = memoize((model: Model): ReadonlyMap<Field, KeptField> => {
  const kept = new Map<Field, KeptField>();
  const seen = new Set<Field>();
  const visit = (entity: Entity, field: Field): void => {
    const formula = derivedFormula(model, field);
    if (formula === undefined || seen.has(field)) return;
    seen.add(field);
    for (const part of nodesOf(formula)) {
      if (part.kind === "field") visit(entityNamed(model, entityOf(part.of.type)), fieldRead(model, part));
    }
    if (!isWorthKeeping(model, entity, field, formula)) return;
    const one = keptField(model, entity, field, formula);
    if (fitsBeside(model, one, kept.values())) kept.set(field, one);
  };
  for (const entity of model.entities.values()) for (const field of entity.fields.values()) visit(entity, field);
  return kept;
});

/** The query itself, or the sum and the count that an average follows from. */
function sumsBehind(query: Expr & Query): (Expr & Query)[] {
  const average = averageInParts(query);
  return average ? childrenOf(average).filter((part) => part.kind === "query") : [query];
}

const identityOf = ({ owner, subtotal }: Breakdown): string => `${owner.name} ${canonicalPrint(subtotal)}`;

const AT_EACH_WRITE: readonly Use[] = ["rule", "when", "default"];

/** For the sums in rules and defaults, and in formulas that nothing else moves by differences. Each is a field that no entity lists. */
const keptSubtotals = memoize((model: Model): ReadonlyMap<string, KeptField> => {
  const isWorkedOut = (field: Field, formula: Expr): boolean =>
    storageOf(model, field) === "derived" ? !declaredKept(model).has(field) : !runningTotal(model, formula);
  const queries = sitesOf(model)
    .filter(
      ({ use, field, expr }) => AT_EACH_WRITE.includes(use) || (use === "formula" && field && isWorkedOut(field, expr)),
    )
    .flatMap(({ expr }) => nodesOf(expr))
    .flatMap((part) => (part.kind === "query" ? sumsBehind(part) : []));
  const kept = new Map<string, KeptField>();
  for (const breakdown of queries.flatMap((query) => breakdownOf(model, query) ?? [])) {
    const { owner, subtotal: expr } = breakdown;
    const origin = { kind: "computed", expr } as const;
    const field = { ...fieldNamed(owner, "id"), name: `#${kept.size + 1}`, type: expr.type, origin };
    if (kept.has(identityOf(breakdown)) || !isWorthKeeping(model, owner, field, expr)) continue;
    const one = keptField(model, owner, field, expr);
    if (fitsBeside(model, one, [...declaredKept(model).values(), ...kept.values()]))
      kept.set(identityOf(breakdown), one);
  }
  return kept;
});

/** Each comes after those that it reads. None reads a subtotal. */
export const keptFields = memoize(
  (model: Model): ReadonlyMap<Field, KeptField> =>
    new Map([...declaredKept(model), ...[...keptSubtotals(model).values()].map((kept) => [kept.field, kept] as const)]),
);

/** How to work the query out from kept subtotals, if it has any. */
export function keptSubtotalOf(model: Model, query: Expr & Query): (Breakdown & { kept: KeptField }) | undefined {
  const breakdown = keptSubtotals(model).size > 0 ? breakdownOf(model, query) : undefined;
  const kept = breakdown && keptSubtotals(model).get(identityOf(breakdown));
  return kept && { ...breakdown, kept };
}

export const readsSubtotals = (model: Model, query: Expr & Query): boolean =>
  sumsBehind(query).some((sum) => keptSubtotalOf(model, sum) !== undefined);

/** The fields and their aggregates, each after those that it reads. */
export const keptColumns = memoize((model: Model): readonly Kept[] =>
  [...keptFields(model).values()].flatMap((kept) => [...kept.aggregates, kept]),
);

/** Whether the SQL for the expression may read a kept column. */
export const readsKept: (model: Model) => (expr: Expr) => boolean = memoize((model: Model) =>
  memoize((expr: Expr) =>
    someNode(expr, (part) => {
      if (part.kind === "query") return readsSubtotals(model, part);
      if (part.kind !== "field" && part.kind !== "chain") return part.kind === "can";
      const field = fieldRead(model, part);
      const formula = derivedFormula(model, field);
      return keptFields(model).has(field) || (formula !== undefined && readsKept(model)(formula));
    }),
  ),
);

const derivedFormula = (model: Model, field: Field): Expr | undefined =>
  field.origin.kind === "computed" && storageOf(model, field) === "derived" ? field.origin.expr : undefined;

function keptField(model: Model, entity: Entity, field: Field, whole: Expr): KeptField {
  const aggregates: KeptAggregate[] = [];
  const withoutAggregates = (expr: Expr): Expr => {
    if (expr.kind !== "query") return mapChildren(expr, withoutAggregates);
    const average = sharesOf(model, { ...expr, aggregate: "sum" }) && averageInParts(expr);
    if (average) return withoutAggregates(average);
    const shares = sharesOf(model, expr);
    if (shares === undefined) return withoutZeroTerms(expr);
    const [{ type, aggregate }, name] = [expr, `${expr.aggregate}${aggregates.length + 1}`];
    // An import may store an item before its owner, whose arrival then changes the share.
    const reaches = reachOf(
      model,
      [fieldOf(shares.owner, fieldNamed(entity, "id")), shares.where, shares.share],
      "decisive",
    );
    aggregates.push({ kind: "aggregate", entity, field, type, formula: expr, reaches, name, ...shares });
    const column = variable(type, `$${name}`);
    return aggregate === "min" || aggregate === "max" ? column : call(type, "coalesce", column, literal(type, 0n));
  };
  const formula = withoutAggregates(whole);
  return {
    kind: "field",
    entity,
    field,
    type: field.type,
    reaches: reachOf(model, [formula], "decisive"),
    formula,
    aggregates,
  };
}

/** Reading it must cost more as the record gains children, and an everyday write must reach few of its values. */
function isWorthKeeping(model: Model, entity: Entity, { type }: Field, formula: Expr): boolean {
  if (!hasTrait(type, "key") || type.kind === "file" || !followsFromData(model)(formula)) return false;
  const reaches = reachesOf(model, formula);
  return (
    reaches.some(({ steps }) => steps[0]?.kind === "backward") &&
    reaches.every((reach) =>
      reach.anchor === THIS ? isNarrow(model, reach) : reach.entity !== entity.name && isOfRates(model, reach, reaches),
    )
  );
}

const followsFromData: (model: Model) => (expr: Expr) => boolean = memoize((model: Model) =>
  memoize((expr: Expr) =>
    nodesOf(expr).every((part) => {
      if (part.kind === "now" || part.kind === "setting" || part.kind === "chain") return false;
      const formula = part.kind === "field" ? derivedFormula(model, fieldRead(model, part)) : undefined;
      return formula === undefined || followsFromData(model)(formula);
    }),
  ),
);

/** Not so a share of the customer's turnover: each new order would change it on all the others. */
function isNarrow(model: Model, reach: Reach): boolean {
  const turn = reach.steps.findIndex(({ kind }) => kind !== "backward");
  return turn < 0 || (reach.steps.slice(turn).every(({ kind }) => kind === "forward") && !readsTotal(model, reach));
}

/**
 * A whole entity may be read if it is a list to choose from, and so seldom changes: the formula reads a reference to
 * it, and it has no references or states of its own.
 */
function isOfRates(model: Model, reach: Reach, all: readonly Reach[]): boolean {
  const { fields, states } = entityNamed(model, reach.entity);
  const pointsToIt = (other: Reach): boolean =>
    fieldsOf(model, other).some(({ type }) => entityOf(type) === reach.entity);
  return (
    reach.steps.length === 1 &&
    states.length === 0 &&
    ![...fields.values()].some(({ origin, type }) => origin.kind === "input" && entityOf(type)) &&
    all.some(pointsToIt) &&
    !readsTotal(model, reach)
  );
}

const fieldsOf = (model: Model, { entity, fields }: Reach): Field[] =>
  [...fields].map((name) => fieldNamed(entityNamed(model, entity), name));

/** Whether one of the stored fields changes with other records. */
const readsTotal = (model: Model, reach: Reach): boolean => fieldsOf(model, reach).some(isTotal(model));

const isTotal: (model: Model) => (field: Field) => boolean = memoize((model: Model) =>
  memoize(
    ({ origin }: Field) =>
      origin.kind === "computed" &&
      reachesOf(model, origin.expr).some((reach) => reach.steps.length > 0 || readsTotal(model, reach)),
  ),
);
