import { type Expr, THIS } from "../../expr/tree.ts";
import { childrenOf } from "../../expr/walk.ts";
import type { Entity, Field, Rule } from "../../model/entity.ts";
import type { Model } from "../../model/model.ts";
import { fieldRead } from "../../model/storage.ts";
import type { Effect, Transition } from "../../model/workflow.ts";

/**
 * The fields by whose value the specification picks records out of a whole entity: those that a grant, a screen,
 * an inbound call or a query over an entity compares for equality.
 */
export function lookedUpFields(model: Model): Set<Field> {
  const entities = [...model.entities.values()];
  const calls = [...model.calls.values()];
  const filters = present([
    ...entities.flatMap((entity) => entity.grants.map((grant) => grant.where)),
    ...model.panels.map((panel) => panel.where),
    ...calls.map((call) => (call.kind === "inbound" ? call.finds : undefined)),
  ]);
  const callEffects = calls.flatMap((call) =>
    call.kind === "inbound" ? call.effects : [...call.onSuccess, ...call.onFailure],
  );
  const nodes = [...filters, ...entities.flatMap(entityExpressions), ...callEffects.flatMap(effectExpressions)].flatMap(
    nodesOf,
  );
  return new Set([
    ...filters.flatMap((filter) => comparedFields(model, filter, THIS)),
    ...nodes.flatMap((node) =>
      node.kind === "query" && node.source.kind === "records" && node.where !== undefined
        ? comparedFields(model, node.where, node.variable)
        : [],
    ),
  ]);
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
