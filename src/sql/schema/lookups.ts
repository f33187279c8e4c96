import { allOf, not } from "../../expr/build.ts";
import { dayInPeriod } from "../../expr/periods.ts";
import { type Expr, type Query, THIS } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import { hasTrait } from "../../expr/value-types.ts";
import { conjunctsOf, nodesOf } from "../../expr/walk.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, fieldNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { openStatesIn } from "../../model/open-states.ts";
import { fieldRead, storageOf } from "../../model/storage.ts";
import { expressionsFor, type Use } from "../../model/walk.ts";
import { hasFoldedColumn } from "../names.ts";

/**
 * The fields by whose value the specification picks records out of a whole entity: those that a grant, a screen,
 * an inbound call or a query over an entity compares for equality, and the dates that a screen bounds.
 */
export function lookedUpFields(model: Model): Set<Field> {
  return new Set([
    ...expressionsFor(model, FILTERS).flatMap((filter) => comparedFields(model, filter, THIS)),
    ...expressionsFor(model, ["panel"]).flatMap((filter) => boundedMoments(model, filter)),
    ...queriesOf(model).flatMap(({ source, where, variable }) =>
      source.kind === "records" && where !== undefined ? comparedFields(model, where, variable) : [],
    ),
  ]);
}

/** A reference, with each other field by which one query picks its records: a customer's open orders. */
export function lookedUpPairs(model: Model): [Field, Field][] {
  return queriesOf(model).flatMap((query) => {
    const reference = referenceBehind(model, query.source) ?? pickingReference(model, query);
    // Parts are few, and are seldom asked for by more than their state or what they point to.
    const isWorthIt = (field: Field): boolean =>
      ["record", "choice"].includes(field.type.kind) ||
      (!reference?.parent && field.name !== "id" && (field.type.kind !== "text" || hasFoldedColumn(field)));
    const [{ variable }, where] = [query, soughtBy(query)];
    const empties = conjunctsOf(where).map((part) =>
      part.kind === "isEmpty" ? fieldOf(model, part.operand, variable) : undefined,
    );
    const others = [...requiredFields(model, where, variable), ...present(empties)].filter(isWorthIt);
    return reference ? others.map((other): [Field, Field] => [reference, other]) : [];
  });
}

/** A condition on one column that needs no value, such as `not done`, so an index can hold just those that pass. */
export interface ColumnTest {
  readonly field: Field;
  readonly wants: "set" | "unset" | "empty" | "filled";
}

/** The first on a flag, or else the first of any. */
export function columnTestIn(model: Model, where: Expr | undefined, variable: string): ColumnTest | undefined {
  const tests = conjunctsOf(where).flatMap((part): ColumnTest | [] => {
    const [test, isWanted] = part.kind === "not" ? [part.operand, false] : [part, true];
    const field = fieldOf(model, test.kind === "isEmpty" ? test.operand : test, variable);
    if (field === undefined || storageOf(model, field) !== "column" || field.type.kind === "list") return [];
    if (test.kind !== "isEmpty") return { field, wants: isWanted ? "set" : "unset" };
    // The column is in the index too, and a text may be too long for that.
    return isWanted || field.type.kind !== "text" ? { field, wants: isWanted ? "empty" : "filled" } : [];
  });
  return tests.find(isOfFlag) ?? tests[0];
}

const isOfFlag = ({ wants }: ColumnTest): boolean => wants === "set" || wants === "unset";

/** A flag for which a query seeks a record, behind any reference that it picks by: a customer's main address. */
export function lookedUpFlags(model: Model, entity: Entity): { readonly fields: Field[]; readonly only: ColumnTest }[] {
  return queriesOver(model, entity).flatMap((query) => {
    const { aggregate, source, variable } = query;
    if (!["exists", "all", "first"].includes(aggregate)) return [];
    const [reference, only] = [pickingReference(model, query), columnTestIn(model, soughtBy(query), variable)];
    return only && isOfFlag(only) && (reference || source.kind === "records")
      ? [{ fields: present([reference]), only }]
      : [];
  });
}

/** A field that a query bounds, behind any that it sets equal: an address's tickets of the last hour. */
export function lookedUpRanges(model: Model): Field[][] {
  return queriesOf(model).flatMap(({ source, where, variable }) => {
    const equal =
      source.kind === "records"
        ? requiredFields(model, where, variable).find((field) =>
            field.type.kind === "text" ? hasFoldedColumn(field) : field.type.kind === "record",
          )
        : sharedReference(model, source);
    const bounded = sidesOfBounds(where)
      .concat(present(nodesOf(where).map(dayInPeriod)))
      .map((side) => fieldOf(model, side, variable))
      .find((field) => field !== undefined && field.type.kind !== "text");
    if (equal && bounded) return [[equal, bounded]];
    return bounded && source.kind === "records" && hasTrait(bounded.type, "moment") ? [[bounded]] : [];
  });
}

/** A field of which a query wants only one end, behind any reference that it picks by: a flat's latest reading. */
export function lookedUpEnds(
  model: Model,
  entity: Entity,
): { readonly fields: Field[]; readonly descending: boolean }[] {
  return queriesOver(model, entity).flatMap((query) => {
    const { aggregate, source, variable, value, order } = query;
    const [first] = order;
    const key = aggregate === "min" || aggregate === "max" ? value : aggregate === "first" ? first?.key : undefined;
    const field = key && fieldOf(model, key, variable);
    const reference = pickingReference(model, query);
    if (!field || field === reference || field.name === "id" || field.type.kind === "text") return [];
    if (!reference && source.kind !== "records") return [];
    return [{ fields: present([reference, field]), descending: first?.descending === true }];
  });
}

/** What the items pass that a query looks for. An `all` looks for one that speaks against it. */
function soughtBy({ aggregate, where, value }: Query): Expr | undefined {
  if (aggregate !== "all" || value === undefined) return where;
  return allOf([...conjunctsOf(where), value.kind === "not" ? value.operand : not(value)]);
}

export const pickingReference = (model: Model, { source, where, variable }: Query): Field | undefined =>
  source.kind === "records"
    ? requiredFields(model, where, variable).find(({ type }) => type.kind === "record")
    : sharedReference(model, source);

/** The reference behind a `via` field, unless it lists parts, which are few. */
function sharedReference(model: Model, list: Expr): Field | undefined {
  const reference = referenceBehind(model, list);
  return reference?.parent ? undefined : reference;
}

function referenceBehind(model: Model, list: Expr): Field | undefined {
  const origin = list.kind === "field" ? fieldRead(model, list).origin : undefined;
  return origin?.kind === "via" ? fieldNamed(entityNamed(model, origin.entity), origin.field) : undefined;
}

/** The references through which people come to read an entity's records, such as a ticket's team. */
export const grantedReferences = (model: Model, { grants }: Entity): Field[] =>
  present(
    grants
      .flatMap(({ operation, where }) => (operation === "read" ? nodesOf(where) : []))
      .map((node) => (node.type.kind === "record" ? fieldOf(model, node, THIS) : undefined)),
  );

/** The flags that let people read a record with no reference to lead to it, as in `owner = me or shared`. */
export const grantedFlags = (model: Model, { grants }: Entity): ColumnTest[] =>
  grants
    .flatMap(({ operation, where }) => (operation === "read" && where ? where : []))
    .flatMap((where) => (where.kind === "or" ? where.operands : where))
    .filter((way) => conjunctsOf(way).length === 1)
    .flatMap((way) => columnTestIn(model, way, THIS) ?? [])
    .filter(({ wants }) => wants === "set");

/** The fields that must each have one of a few values for the condition to hold. */
export const requiredFields = (model: Model, condition: Expr | undefined, variable: string): Field[] => [
  ...conjunctsOf(condition).flatMap((part) => {
    const flag = fieldOf(model, part, variable);
    if (flag?.origin.kind === "computed" && storageOf(model, flag) === "derived")
      return requiredFields(model, flag.origin.expr, THIS);
    return part.kind === "or" ? [] : comparedFields(model, part, variable);
  }),
  ...present(openStatesIn(model, conjunctsOf(condition)).map(({ state }) => fieldOf(model, state, variable))),
];

/** The dates and times that the condition holds above or below something. */
const boundedMoments = (model: Model, condition: Expr): Field[] =>
  present(sidesOfBounds(condition).map((side) => fieldOf(model, side, THIS))).filter(({ type }) =>
    hasTrait(type, "moment"),
  );

const sidesOfBounds = (condition: Expr | undefined): Expr[] =>
  conjunctsOf(condition).flatMap((part) =>
    part.kind === "compare" && part.operator !== "=" ? [part.left, part.right] : [],
  );

const FILTERS: readonly Use[] = ["grant", "panel", "finds"];
const QUERYING: readonly Use[] = [...FILTERS, "default", "limit", "formula", "rule", "who", "when", "effect"];

export const queriesOf = memoize((model: Model): readonly Query[] =>
  expressionsFor(model, QUERYING)
    .flatMap(nodesOf)
    .filter((node) => node.kind === "query"),
);

const queriesOver = (model: Model, { name }: Entity): Query[] =>
  queriesOf(model).filter(({ source }) => entityOf(source.type) === name);

/** The field of this variable that the expression is, even if its case is folded. */
export function fieldOf(model: Model, expr: Expr, variable: string): Field | undefined {
  if (expr.kind === "call" && ["fold", "lower", "idOf"].includes(expr.primitive)) {
    return expr.args[0] && fieldOf(model, expr.args[0], variable);
  }
  const isOwn = expr.kind === "field" && expr.of.kind === "variable" && expr.of.name === variable;
  return isOwn ? fieldRead(model, expr) : undefined;
}

function comparedFields(model: Model, condition: Expr, variable: string): Field[] {
  if (condition.kind === "and" || condition.kind === "or") {
    return condition.operands.flatMap((operand) => comparedFields(model, operand, variable));
  }
  if (condition.kind === "in") return present([fieldOf(model, condition.item, variable)]);
  if (condition.kind !== "compare" || condition.operator !== "=") return [];
  return present([condition.left, condition.right].map((side) => fieldOf(model, side, variable)));
}

const present = <Item>(items: readonly (Item | undefined)[]): Item[] => items.filter((item) => item !== undefined);
