import { anyOf, isEmpty, isIn, literal } from "../expr/build.ts";
import type { Expr } from "../expr/tree.ts";
import { entityOf, listType } from "../expr/type.ts";
import { itemsOf, type Value } from "../expr/value.ts";
import type { Entity } from "./entity.ts";
import { append, entityNamed } from "./lookup.ts";
import type { Model } from "./model.ts";
import { fieldRead } from "./storage.ts";

/** A read of the state of the record in a variable. */
export type StateRead = Expr & { kind: "field"; of: { kind: "variable" } };

export const isStateRead = (model: Model, expr: Expr): expr is StateRead =>
  expr.kind === "field" &&
  expr.of.kind === "variable" &&
  expr.name === "state" &&
  fieldRead(model, expr).origin.kind === "builtIn";

/** Conditions such as `state != Done`, which rule out every state that a record can end in. */
export interface OpenStates {
  readonly state: StateRead;
  readonly conditions: readonly Expr[];
  readonly left: readonly string[];
}

interface Exclusion {
  readonly condition: Expr;
  readonly state: StateRead;
  readonly excluded: readonly Value[];
}

/** Among conditions that must all hold. Records pile up where they end, so these leave few. */
export function openStatesIn(model: Model, conjuncts: readonly Expr[]): OpenStates[] {
  const byVariable = new Map<string, Exclusion[]>();
  for (const condition of conjuncts) {
    const exclusion = exclusionIn(model, condition);
    if (exclusion) append(byVariable, exclusion.state.of.name, exclusion);
  }
  return [...byVariable.values()].flatMap((exclusions) => {
    const [{ state }, excluded] = [exclusions[0] as Exclusion, exclusions.flatMap((one) => one.excluded)];
    const entity = entityNamed(model, entityOf(state.of.type));
    const ends = endStatesOf(entity);
    if (ends.length === 0 || !ends.every((name) => excluded.includes(name))) return [];
    const left = entity.states.flatMap(({ name }) => (excluded.includes(name) ? [] : name));
    return { state, conditions: exclusions.map(({ condition }) => condition), left };
  });
}

/** The same conditions, but naming the open states that are left, which an index can look up. */
export const namingOpenStates = (model: Model, conjuncts: readonly Expr[]): readonly Expr[] =>
  openStatesIn(model, conjuncts).reduce(
    (all, { state, conditions, left }) => [
      ...all.filter((condition) => !conditions.includes(condition)),
      anyOf([isIn(state, literal(listType(state.type), left)), isEmpty(state)]),
    ],
    conjuncts,
  );

function exclusionIn(model: Model, condition: Expr): Exclusion | undefined {
  const test = condition.kind === "not" ? condition.operand : undefined;
  const isEquality = test?.kind === "compare" && test.operator === "=";
  const [state, given] = isEquality ? [test.left, test.right] : test?.kind === "in" ? [test.item, test.list] : [];
  if (state === undefined || given === undefined || !isStateRead(model, state)) return undefined;
  const parts = given.kind === "list" ? given.items : [given];
  if (!parts.every((part) => part.kind === "literal")) return undefined;
  const excluded = parts.flatMap(({ type, value }) => (type.kind === "list" ? itemsOf(value) : [value]));
  return { condition, state, excluded };
}

/** Those marked final, and those that no row leads out of. */
const endStatesOf = ({ states, transitions }: Entity): string[] =>
  states.flatMap(({ name, final }) => {
    const isLeft = transitions.some(
      ({ action, from, to }) => action !== "create" && to !== undefined && to !== name && (from?.has(name) ?? true),
    );
    return final || !isLeft ? name : [];
  });
