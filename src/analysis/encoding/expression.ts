import { powerOfTen } from "../../expr/decimal.ts";
import { compareValues } from "../../expr/order.ts";
import { matchesPattern } from "../../expr/pattern.ts";
import { type Comparison, type Expr, THIS } from "../../expr/tree.ts";
import { booleanType, entityOf, itemType, scaleOf, type Type, textType } from "../../expr/type.ts";
import { itemsOf, type Value } from "../../expr/value.ts";
import { entityNamed } from "../../model/lookup.ts";
import { ANYONE } from "../../model/permissions.ts";
import { and, atMost, below, equal, FALSE, not, or, type Term, TRUE, times } from "../logic/term.ts";
import { encodeCall } from "./primitives.ts";
import { encodeQuery } from "./queries.ts";
import type { Scene } from "./scene.ts";
import {
  EMPTY,
  either,
  fromTruth,
  includes,
  isEmpty,
  isTrue,
  listOf,
  present,
  type Scalar,
  type Symbolic,
  same,
  scalarOf,
} from "./symbolic.ts";
import type { Variables, World } from "./world.ts";

/** What `evaluate` would give, as a term. Each case mirrors the evaluator's. */
export function encode(expr: Expr, world: World, variables: Variables): Symbolic {
  const { scene, model } = world;
  const { binders } = scene;
  const any = (part: Expr): Symbolic => encode(part, world, variables);
  const one = (part: Expr): Scalar => scalarOf(any(part));
  const test = (part: Expr): Term => isTrue(any(part));
  const about = (part: Expr, holds: (value: Term) => Term): Scalar => {
    const { empty, value } = one(part);
    return fromTruth(empty === TRUE ? FALSE : and(not(empty), holds(value)));
  };

  switch (expr.kind) {
    case "literal":
      return constantOf(scene, expr.type, expr.value);
    case "variable":
      return variableNamed(expr.name, variables);
    case "me":
      return world.me;
    case "now":
      return present(scene.now);
    case "setting":
      return scene.setting(expr.name);
    case "records":
      return world.records(entityNamed(model, expr.entity));
    case "field": {
      const { empty, value } = one(expr.of);
      const read = world.field(entityNamed(model, entityOf(expr.of.type)), value, expr.name);
      return either(empty, constantOf(scene, expr.type, null), read);
    }
    case "old":
    case "changed": {
      const [entity, { value: id }] = [entityNamed(model, expr.entity), scalarOf(variableNamed(THIS, variables))];
      const before = world.old(entity, id, expr.name);
      return expr.kind === "old" ? before : fromTruth(not(same(binders, before, world.field(entity, id, expr.name))));
    }
    case "not":
      return fromTruth(not(test(expr.operand)));
    case "isEmpty":
      return fromTruth(isEmpty(binders, any(expr.operand)));
    case "and":
      return fromTruth(and(...expr.operands.map(test)));
    case "or":
      return fromTruth(or(...expr.operands.map(test)));
    case "if":
      return either(test(expr.condition), any(expr.whenTrue), any(expr.whenFalse));
    case "compare": {
      const [left, right] = [one(expr.left), one(expr.right)];
      const holds = compared(scene, expr.operator, [left.value, expr.left.type], [right.value, expr.right.type]);
      return fromTruth(and(not(left.empty), not(right.empty), holds));
    }
    case "in":
      return about(expr.item, (item) => includes(binders, listOf(any(expr.list)), item));
    case "hasRole":
      if (expr.role === ANYONE || expr.user.kind === "me") return fromTruth(world.callerIs(expr.role));
      return about(expr.user, (user) => world.userIs(user, expr.role));
    case "matches":
      return about(expr.text, (text) => isTrue(patternTest(scene, expr.pattern, text)));
    case "can":
      return about(expr.record, (id) =>
        world.can(expr.operation, entityNamed(model, entityOf(expr.record.type)), id, expr.field),
      );
    case "call":
      return encodeCall(inOneOrder(expr), any, world);
    case "list":
      return expr.items.flatMap((item) => listOf(any(item)));
    case "query":
      return encodeQuery(expr, world, (part, item) =>
        encode(part, world, item ? new Map(variables).set(expr.variable, present(item)) : variables),
      );
  }
}

export function constantOf({ codes }: Scene, type: Type, value: Value): Symbolic {
  if (type.kind !== "list") return value === null ? EMPTY : present(codes.termOf(type, value));
  return itemsOf(value).map((item) => ({ when: TRUE, value: codes.termOf(itemType(type), item) }));
}

/** A product that is left free must still be the same one when its factors change places. */
function inOneOrder(call: Expr & { readonly kind: "call" }): Expr & { readonly kind: "call" } {
  if (call.primitive !== "multiply") return call;
  const rank = (factor: Expr): string =>
    `${scaleOf(factor.type)} ${factor.kind === "field" ? factor.name : factor.kind}`;
  return { ...call, args: call.args.toSorted((one, other) => rank(one).localeCompare(rank(other), "en")) };
}

function variableNamed(name: string, variables: Variables): Symbolic {
  const value = variables.get(name);
  if (value === undefined) throw new Error(`The variable ${name} has no value`);
  return value;
}

function patternTest(scene: Scene, pattern: string, text: Term): Scalar {
  const meaning = ([value]: readonly Value[]): Value => matchesPattern(String(value), pattern);
  const operation = { name: `matches ${pattern}`, guess: "`matches`", type: booleanType, neverEmpty: true, meaning };
  return scene.samples.apply(operation, [[present(text), textType]]);
}

type Typed = readonly [Term, Type];

/** Of two values that are not empty. */
export function compared(scene: Scene, operator: Comparison, left: Typed, right: Typed): Term {
  if (operator === ">" || operator === ">=") return compared(scene, operator === ">" ? "<" : "<=", right, left);
  const scale = Math.max(scaleOf(left[1]), scaleOf(right[1]));
  const aligned = ([term, type]: Typed): Term => times(powerOfTen(scale - scaleOf(type)), term);
  const [ours, theirs] = [aligned(left), aligned(right)];
  if (operator === "=") return equal(ours, theirs);
  if (left[1].kind !== "text" && left[1].kind !== "choice") return (operator === "<" ? below : atMost)(ours, theirs);
  if (operator === "<=") return not(compared(scene, "<", right, left));

  const meaning = ([one = null, other = null]: readonly Value[]): Value =>
    compareValues(one, textType, other, textType) < 0;
  const operation = { name: "before", guess: "the order of text", type: booleanType, neverEmpty: true, meaning };
  const precedes = scene.samples.apply(
    operation,
    [ours, theirs].map((term) => [present(term), textType]),
  );
  return and(not(equal(ours, theirs)), isTrue(precedes));
}
