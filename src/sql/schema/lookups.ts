import { type Expr, type Query, THIS } from "../../expr/tree.ts";
import { childrenOf, conjunctsOf } from "../../expr/walk.ts";
import type { Entity, Field, Rule } from "../../model/entity.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { fieldRead } from "../../model/storage.ts";
import type { Effect, Transition } from "../../model/workflow.ts";

/**
 * The fields by whose value the specification picks records out of a whole entity: those that a grant, a screen,
 * an inbound call or a query over an entity compares for equality.
 */
export function lookedUpFields(model: Model): Set<Field> {
  return new Set([
    ...filtersOf(model).flatMap((filter) => comparedFields(model, filter, THIS)),
    ...queriesOf(model).flatMap(({ source, where, variable }) =>
      source.kind === "records" && where !== undefined ? comparedFields(model, where, variable) : [],
    ),
  ]);
}

/** A reference, with a second one or a choice, by which one query picks its records: a customer's open orders. */
export function lookedUpPairs(model: Model): [Field, Field][] {
  return queriesOf(model).flatMap(({ source, where, variable }) => {
    const origin = source.kind === "field" ? fieldRead(model, source).origin : undefined;
    const tested = requiredFields(model, where, variable);
    const reference =
      origin?.kind === "via"
        ? fieldNamed(entityNamed(model, origin.entity), origin.field)
        : tested.find(({ type }) => source.kind === "records" && type.kind === "record");
    const other = tested.find((field) => field !== reference && ["record", "choice"].includes(field.type.kind));
    return reference && other ? [[reference, other]] : [];
  });
}

/** The references through which people come to read an entity's records, such as a ticket's team. */
export const grantedReferences = (model: Model, { grants }: Entity): Field[] =>
  present(
    grants
      .flatMap(({ operation, where }) => (operation === "read" && where ? nodesOf(where) : []))
      .map((node) => (node.type.kind === "record" ? fieldOf(model, node, THIS) : undefined)),
  );

/** The fields that must each have one of a few values for the condition to hold. */
export const requiredFields = (model: Model, condition: Expr | undefined, variable: string): Field[] =>
  conjunctsOf(condition).flatMap((part) => (part.kind === "or" ? [] : comparedFields(model, part, variable)));

const filtersOf = (model: Model): Expr[] =>
  present([
    ...[...model.entities.values()].flatMap((entity) => entity.grants.map((grant) => grant.where)),
    ...model.panels.map((panel) => panel.where),
    ...[...model.calls.values()].map((call) => (call.kind === "inbound" ? call.finds : undefined)),
  ]);

function queriesOf(model: Model): Query[] {
  const callEffects = [...model.calls.values()].flatMap((call) =>
    call.kind === "inbound" ? call.effects : [...call.onSuccess, ...call.onFailure],
  );
  const inEntities = [...model.entities.values()].flatMap(entityExpressions);
  const nodes = [...filtersOf(model), ...inEntities, ...callEffects.flatMap(effectExpressions)].flatMap(nodesOf);
  return nodes.filter((node) => node.kind === "query");
}

/** The field of this variable that the expression is, even if its case is folded. */
export function fieldOf(model: Model, expr: Expr, variable: string): Field | undefined {
  if (expr.kind === "call" && (expr.primitive === "fold" || expr.primitive === "idOf")) {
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

const nodesOf = (expr: Expr): Expr[] => [expr, ...childrenOf(expr).flatMap(nodesOf)];

const entityExpressions = ({ fields, rules, transitions }: Entity): Expr[] =>
  present([
    ...[...fields.values()].flatMap((field) => [
      field.default,
      field.limit,
      field.origin.kind === "computed" ? field.origin.expr : undefined,
    ]),
    ...rules.flatMap(ruleExpressions),
    ...transitions.flatMap(transitionExpressions),
  ]);

const ruleExpressions = ({ check, when }: Rule): (Expr | undefined)[] => [
  when,
  check.kind === "condition" ? check.condition : undefined,
];

const transitionExpressions = ({ who, when, effects }: Transition): (Expr | undefined)[] => [
  ...(who.kind === "roles" ? who.takers.map((taker) => taker.where) : []),
  ...when.map((condition) => condition.expr),
  ...effects.flatMap(effectExpressions),
];

function effectExpressions(effect: Effect): Expr[] {
  switch (effect.kind) {
    case "set":
      return [effect.record, effect.value];
    case "let":
      return [effect.value];
    case "create":
      return effect.values.map(({ value }) => value);
    case "do":
      return [effect.record, ...effect.values.map(({ value }) => value)];
    case "delete":
    case "call":
      return present([effect.record]);
    case "for":
      return [effect.items, ...effect.body.flatMap(effectExpressions)];
  }
}
