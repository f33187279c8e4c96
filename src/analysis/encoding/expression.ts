import { matchesPattern } from "../../expr/pattern.ts";
import { type Expr, THIS } from "../../expr/tree.ts";
import { booleanType, entityOf, itemType, scaleOf, type Type, textType } from "../../expr/type.ts";
import { itemsOf, type Value } from "../../expr/value.ts";
import { entityNamed } from "../../model/lookup.ts";
import { ANYONE } from "../../model/permissions.ts";
import { and, FALSE, not, or, type Term, TRUE } from "../logic/term.ts";
import { encodeChain } from "./chains.ts";
import { compared } from "./comparison.ts";
import type { Context } from "./context.ts";
import type { Environment, Variables } from "./environment.ts";
import { encodeInvocation, encodeMember } from "./own-functions.ts";
import { encodeCall } from "./primitives.ts";
import { encodeQuery } from "./queries.ts";
import {
  EMPTY,
  either,
  fromTruth,
  includes,
  isEmpty,
  isList,
  isTrue,
  listOf,
  present,
  type Scalar,
  type Symbolic,
  same,
  scalarOf,
} from "./symbolic.ts";

/** What `evaluate` would give, as a term. Each case mirrors the evaluator's. */
export function encode(expr: Expr, env: Environment, variables: Variables): Symbolic {
  const { context, model } = env;
  const { binders } = context;
  const any = (part: Expr): Symbolic => encode(part, env, variables);
  const one = (part: Expr): Scalar => scalarOf(any(part));
  const test = (part: Expr): Term => isTrue(any(part));
  const about = (part: Expr, holds: (value: Term) => Term): Scalar => {
    const { empty, value } = one(part);
    return fromTruth(empty === TRUE ? FALSE : and(not(empty), holds(value)));
  };

  switch (expr.kind) {
    case "literal":
      return constantOf(context, expr.type, expr.value);
    case "variable":
      return variableNamed(expr.name, variables);
    case "me":
      return env.me;
    case "now":
      return present(context.now);
    case "setting": {
      const [setting, fallback] = [context.setting(expr.name), model.constants.get(expr.name)?.fallback];
      return fallback ? either(setting.empty, present(context.codes.text(fallback)), setting) : setting;
    }
    case "records":
      return env.records(entityNamed(model, expr.entity));
    case "field": {
      const { empty, value } = one(expr.of);
      const read = env.field(entityNamed(model, entityOf(expr.of.type)), value, expr.name);
      return either(empty, constantOf(context, expr.type, null), read);
    }
    case "chain":
      return encodeChain(env, entityNamed(model, entityOf(expr.type)), expr.name, one(expr.of));
    case "random":
      return present(
        context.draw(
          model,
          expr.length,
          [...variables.values()].flatMap((value) => (isList(value) ? [] : [value.value])),
        ),
      );
    case "old":
    case "changed": {
      const [entity, { value: id }] = [entityNamed(model, expr.entity), scalarOf(variableNamed(THIS, variables))];
      const before = env.old(entity, id, expr.name);
      return expr.kind === "old" ? before : fromTruth(not(same(binders, before, env.field(entity, id, expr.name))));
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
      const holds = compared(context, expr.operator, [left.value, expr.left.type], [right.value, expr.right.type]);
      return fromTruth(and(not(left.empty), not(right.empty), holds));
    }
    case "in":
      return about(expr.item, (item) => includes(binders, listOf(any(expr.list)), item));
    case "hasRole":
      if (expr.role === ANYONE || expr.user.kind === "me") return fromTruth(env.rights.callerIs(expr.role));
      return about(expr.user, (user) => env.rights.userIs(user, expr.role));
    case "matches":
      return about(expr.text, (text) => isTrue(patternTest(context, expr.pattern, text)));
    case "can":
      return about(expr.record, (id) =>
        env.rights.can(expr.operation, entityNamed(model, entityOf(expr.record.type)), id, expr.field),
      );
    case "holds":
      return about(expr.of, (id) => env.rights.holdsLink(entityNamed(model, entityOf(expr.of.type)), id, expr.name));
    case "call":
      return encodeCall(inOneOrder(expr), any, env);
    case "invoke":
      return encodeInvocation(expr, any, env);
    case "member":
      return encodeMember(expr, one(expr.of), env);
    case "list":
      return expr.items.flatMap((item) => listOf(any(item)));
    case "query":
      return encodeQuery(expr, env, (part, item) =>
        encode(part, env, item ? new Map(variables).set(expr.variable, present(item)) : variables),
      );
  }
}

export function constantOf({ codes }: Context, type: Type, value: Value): Symbolic {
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

function patternTest(context: Context, pattern: string, text: Term): Scalar {
  const meaning = ([value]: readonly Value[]): Value => matchesPattern(String(value), pattern);
  const operation = { name: `matches ${pattern}`, guess: "`matches`", type: booleanType, neverEmpty: true, meaning };
  return context.samples.apply(operation, [[present(text), textType]]);
}
