import { literal } from "../../expr/build.ts";
import type { Problem } from "../../expr/problem.ts";
import type { Expr } from "../../expr/tree.ts";
import { booleanType } from "../../expr/type.ts";
import { childrenOf, mapChildren, nodesOf, someNode } from "../../expr/walk.ts";
import type { Entity } from "../../model/entity.ts";
import { forgettableFields } from "../../model/forgetting.ts";
import { workflowOwners } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { ANYONE } from "../../model/permissions.ts";
import { flattened } from "../../model/walk.ts";
import { type Transition, takersOf } from "../../model/workflow.ts";
import { fits } from "../encoding/requests.ts";
import { isEmpty } from "../encoding/symbolic.ts";
import type { World } from "../encoding/world.ts";
import { and, not, type Term, TRUE } from "../logic/term.ts";
import { code, quotedFrom } from "../reporting/wording.ts";
import { fieldAt, isThis } from "../usage/dependencies.ts";
import { effectsOn } from "../usage/effects.ts";
import { statesReached } from "../usage/transitions.ts";
import { soleHolder } from "./holders.ts";
import { isShown } from "./questions.ts";

/** A condition that lets callers in: a grant's `Where`, or one under the `Who` of a row. */
interface AccessCondition {
  readonly entity: Entity;
  readonly role: string;
  readonly where: Expr;
  readonly row?: Transition;
}

/** A comparison with an empty value is false, so its negation is true. */
export async function* looseNegations(model: Model): AsyncGenerator<Problem> {
  for (const access of workflowOwners(model).flatMap(accessConditions)) {
    for (const negation of negationsIn(access.where)) {
      const problem = (await admitsSignedOut(model, access, negation)) ?? (await admitsEmpty(model, access, negation));
      if (problem) yield problem;
    }
  }
}

function accessConditions(entity: Entity): AccessCondition[] {
  const takers = entity.transitions.flatMap((row) => takersOf(row).map((taker) => ({ ...taker, row })));
  const all = [...entity.grants, ...takers].flatMap(({ where, ...rest }) =>
    where ? [{ ...rest, entity, where }] : [],
  );
  return [...new Map(all.map((access) => [`${access.where.span.start} ${access.role === ANYONE}`, access])).values()];
}

function negationsIn(condition: Expr): Expr[] {
  if (condition.kind === "and" || condition.kind === "or") return condition.operands.flatMap(negationsIn);
  return condition.kind === "not" && !["isEmpty", "query", "not"].includes(condition.operand.kind) ? [condition] : [];
}

/** The condition holds, and would not without the negation. */
function holdsBy(world: World, record: Term, { entity, where, row }: AccessCondition, negation: Expr): Term {
  const without = (expr: Expr): Expr => (expr === negation ? literal(booleanType, false) : mapChildren(expr, without));
  const fitting = row ? fits(world, entity, record, row) : TRUE;
  return and(fitting, world.holds(where, record), not(world.holds(without(where), record)));
}

/** Whoever tests a value for emptiness has thought of that case. */
const testedForEmpty = (model: Model, { where, row }: AccessCondition): string[] =>
  [where, ...(row?.when ?? []).map(({ expr }) => expr)]
    .flatMap(nodesOf)
    .flatMap((node) => (node.kind === "isEmpty" ? nodesOf(node.operand) : []))
    .map(({ span }) => quotedFrom(model, span));

async function admitsSignedOut(model: Model, access: AccessCondition, negation: Expr): Promise<Problem | undefined> {
  const { entity, role, row } = access;
  const isAboutCaller = someNode(negation, ({ kind }) => kind === "me");
  if (role !== ANYONE || !isAboutCaller || testedForEmpty(model, access).includes("`me`")) return undefined;
  const isSo = await isShown(model, (start) => {
    const [world, record] = [start.as(undefined), start.context.record(entity)];
    const reads = row ? world.rights.can("read", entity, record) : TRUE;
    return { about: { world, entity, record }, condition: and(reads, holdsBy(world, record, access, negation)) };
  });
  if (!isSo) return undefined;
  return {
    code: "admits-signed-out",
    message: `${quotedFrom(model, negation.span)} holds for every signed-out caller, since \`me\` is empty for them`,
    hint: "Write `Member` instead of `Anyone`. If they are meant too, say so with `me is empty or …`.",
    span: negation.span,
  };
}

async function admitsEmpty(model: Model, access: AccessCondition, negation: Expr): Promise<Problem | undefined> {
  const { entity, role, row } = access;
  const tested = testedForEmpty(model, access);
  for (const value of valuesIn(negation)) {
    const name = quotedFrom(model, value.span);
    if (tested.includes(name) || !mayBeEmpty(model, access, value)) continue;
    const states = statesLeftEmpty(model, entity, value);
    if (states && ![...states].some((state) => row?.from?.has(state) ?? true)) continue;
    const isSo = await isShown(model, (start) => {
      const world = role === ANYONE ? start : start.as(soleHolder(model, role).given);
      const record = start.context.record(entity);
      const blanks = [value, ...defaultOf(model, value)].map((one) =>
        isEmpty(world.context.binders, world.value(one, record)),
      );
      const holds = and(world.inState(entity, record, states), holdsBy(world, record, access, negation));
      const condition = and(start.context.signedIn, ...blanks, holds);
      return { about: { world, entity, record }, condition };
    });
    if (!isSo) continue;
    const path = name.slice(1, -1);
    return {
      code: "admits-empty",
      message: `${quotedFrom(model, negation.span)} also holds where ${name} is empty, which it may be`,
      hint: `Add ${code(`and ${path} is not empty`)}, or make the field \`required\`. If that case is meant, say so with ${code(`${path} is empty or …`)}.`,
      span: negation.span,
    };
  }
  return undefined;
}

/** The fields without which the negated test is false, each before those that are read through it. */
function valuesIn(expr: Expr): Expr[] {
  if (expr.kind === "field") return [...valuesIn(expr.of), expr];
  if (expr.kind === "in") return valuesIn(expr.item);
  return ["not", "compare", "hasRole"].includes(expr.kind) ? childrenOf(expr).flatMap(valuesIn) : [];
}

const isOwnField = (value: Expr): boolean => value.kind === "field" && isThis(value.of);

/** The default of a record's own field, where it is looked up and so may find nothing. */
function defaultOf(model: Model, value: Expr): Expr[] {
  const initial = isOwnField(value) ? fieldAt(model, value)?.field.default : undefined;
  return initial && someNode(initial, ({ kind }) => kind === "field" || kind === "query") ? [initial] : [];
}

function mayBeEmpty(model: Model, { entity, row }: AccessCondition, value: Expr): boolean {
  const field = fieldAt(model, value)?.field;
  if (field?.origin.kind !== "input" || field.type.kind === "boolean") return false;
  if (forgettableFields(model).has(field)) return true;
  if (field.required) return false;
  const isOwn = isOwnField(value);
  if (field.default) return defaultOf(model, value).length > 0;
  // An action that fills the field in, such as taking over a ticket, is meant for records that lack it.
  if (isOwn && row && fills(row, field.name)) return false;
  return (isOwn && entity.states.length > 0) || !(field.system || field.hidden);
}

/** The states in which a record's own field may still be empty. Undefined where states tell nothing. */
function statesLeftEmpty(model: Model, entity: Entity, value: Expr): Set<string> | undefined {
  const field = fieldAt(model, value)?.field;
  if (field === undefined || field.default || !isOwnField(value) || entity.states.length === 0) return undefined;
  const own = new Set(entity.transitions.flatMap(({ effects }) => flattened(effects)));
  const setters = effectsOn(model, "set", entity, field.name);
  const isTraceable = setters.length > 0 || entity.transitions.some((row) => fills(row, field.name));
  if (field.system && (!isTraceable || setters.some((setter) => !own.has(setter)))) return new Set();
  const mayFill = (row: Transition): boolean =>
    fills(row, field.name) || (setters.length > 0 && flattened(row.effects).some(({ kind }) => kind === "do"));
  return statesReached(entity.transitions.filter((row) => !mayFill(row)));
}

/** The row sets the field, asks for it, or tests it. */
function fills({ asks, effects, when }: Transition, name: string): boolean {
  const isRead = (node: Expr): boolean => node.kind === "field" && node.name === name && isOwnField(node);
  return (
    asks.some(({ field, stored }) => stored && field.name === name) ||
    when.some(({ expr }) => someNode(expr, isRead)) ||
    effects
      .flatMap((effect) => (effect.kind === "if" ? flattened([effect]) : effect))
      .some(
        (effect) =>
          effect.kind === "set" &&
          effect.field === name &&
          !(effect.value.kind === "literal" && effect.value.value === null),
      )
  );
}
