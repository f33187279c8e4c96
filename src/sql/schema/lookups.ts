import { type Expr, type Query, THIS } from "../../expr/tree.ts";
import { hasTrait } from "../../expr/value-types.ts";
import { conjunctsOf, nodesOf } from "../../expr/walk.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { openStatesIn } from "../../model/open-states.ts";
import { fieldRead, storageOf } from "../../model/storage.ts";
import { expressionsFor, type Use } from "../../model/walk.ts";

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

export const isOfFlag = ({ wants }: ColumnTest): boolean => wants === "set" || wants === "unset";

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

export const sidesOfBounds = (condition: Expr | undefined): Expr[] =>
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

export const present = <Item>(items: readonly (Item | undefined)[]): Item[] =>
  items.filter((item) => item !== undefined);
