import { checkCondition, checkExpression, convertTo } from "../../expr/check/index.ts";
import type { Feature, Schema, Scope } from "../../expr/check/scope.ts";
import { evaluateNow } from "../../expr/evaluate.ts";
import { parseExpression } from "../../expr/syntax/parser.ts";
import { type Syntax, spanOver } from "../../expr/syntax/syntax.ts";
import { type Expr, type Span, THIS } from "../../expr/tree.ts";
import { booleanType, invalidType, recordType, type Type } from "../../expr/type.ts";
import { InvalidValue, type Value } from "../../expr/value.ts";
import { freeVariables, someNode } from "../../expr/walk.ts";
import { worldOf } from "../../expr/world.ts";
import { THE_APPLICATION } from "../../model/application.ts";
import type { Reader } from "../reading/reader.ts";

/** What each place in a specification may use, besides holes in text. The key finishes "… cannot be used in". */
const PLACES = {
  "a constant": ["env"],
  "a built-in constant": [],
  "a timer": ["env"],
  "a computed field": ["clock", "env", "functions"],
  "a default": ["me", "can", "holds", "random", "clock", "env", "functions"],
  "a serial": ["me", "clock", "env"],
  "`Shown when`": ["me", "clock"],
  "a reference's condition": ["me", "can", "holds", "clock", "env"],
  "a permission": ["me", "can", "holds", "clock", "env"],
  "a `be` row": ["clock", "env"],
  "`Who`": ["me", "can", "holds", "clock", "env"],
  "a screen": ["me", "can", "holds", "clock"],
  "a screen's text": ["me", "can", "holds", "clock"],
  "`When`": ["me", "old", "can", "holds", "matches", "clock", "env", "functions"],
  "a rule": ["me", "old", "can", "matches", "clock", "env", "functions"],
  "an effect": ["me", "old", "can", "holds", "random", "clock", "env", "functions"],
  "an error message": ["me", "old", "can", "clock", "env", "functions"],
  "a call's formulas and messages": ["me", "old", "clock", "env", "functions"],
  "`Signs in with`": ["env"],
  "`Finds`": ["clock", "env"],
  "`Answers`": ["clock", "env", "functions"],
  "the conditions of `list` or `find`": ["me", "can", "holds", "clock", "env"],
  "an example": ["me", "can", "holds", "clock", "env", "functions"],
} satisfies Record<string, readonly Feature[]>;

export type Place = keyof typeof PLACES;

/** With an `entity` other than the application, there is a `this`, and bare names are its fields. */
export function scopeFor(
  schema: Schema,
  place: Place,
  entity?: string,
  others: Iterable<readonly [string, Type]> = [],
): Scope {
  const variables = new Map(others);
  const hasRecord = entity !== undefined && entity !== THE_APPLICATION;
  if (hasRecord) variables.set(THIS, recordType(entity));
  const allows = new Set<Feature>(["holes", ...PLACES[place]]);
  return { schema, place, allows, variables, subject: hasRecord ? THIS : undefined };
}

/** For a named expression by itself, which may come to stand anywhere. An invalid `this` raises no mistake. */
export const scopeOfAnyPlace = (schema: Schema): Scope => ({
  schema,
  place: "a named expression",
  allows: new Set<Feature>(["holes", ...Object.values(PLACES).flat()]),
  variables: new Map([[THIS, invalidType]]),
});

/** The same names, in another place. */
export const movedTo = (scope: Scope, place: Place): Scope => ({
  ...scopeFor(scope.schema, place),
  variables: scope.variables,
  subject: scope.subject,
});

/** A cell of conditions, all of which must hold. */
export function conditionIn(reader: Reader, cell: Span | undefined, scope: Scope): Expr | undefined {
  const parts = reader.statements(cell, parseExpression);
  return conjunction(parts.map((syntax) => checkCondition(syntax, scope, reader.report)));
}

export function conjunction(operands: readonly Expr[]): Expr | undefined {
  const [first, last] = [operands[0], operands.at(-1)];
  if (first === undefined || last === undefined || first === last) return first;
  return { kind: "and", operands, type: booleanType, span: spanOver(first.span, last.span) };
}

/** A value that is ready to be stored as that type. */
export const valueFor = (reader: Reader, syntax: Syntax, type: Type, scope: Scope): Expr =>
  convertTo(checkExpression(syntax, scope, reader.report, type), type, scope, reader.report);

/** Whether a mistake has been reported somewhere in it. */
export const isBroken = (expr: Expr): boolean => someNode(expr, (part) => part.type.kind === "invalid");

/** The value of an expression over literals and constants. Undefined after a mistake. */
export function fixedValue(reader: Reader, expr: Expr, timeZone: string): Value | undefined {
  if (isBroken(expr)) return undefined;
  const refuse = (message: string): undefined => void reader.report({ code: "bad-constant", message, span: expr.span });
  const isFixed = freeVariables(expr).size === 0 && !someNode(expr, (part) => VARYING.has(part.kind));
  if (!isFixed) return refuse("This value must be made of literals and constants only");
  try {
    return evaluateNow(expr, worldOf({ timeZone }), new Map());
  } catch (error) {
    if (error instanceof InvalidValue) return refuse(`This value cannot be worked out: ${error.message}`);
    throw error;
  }
}

/** Whether it is made of `env` constants, with at most literals besides. */
export const followsEnvironment = (expr: Expr): boolean =>
  someNode(expr, ({ kind }) => kind === "setting") &&
  freeVariables(expr).size === 0 &&
  !someNode(expr, ({ kind }) => kind !== "setting" && VARYING.has(kind));

const VARYING: ReadonlySet<Expr["kind"]> = new Set([
  "me",
  "now",
  "setting",
  "records",
  "field",
  "can",
  "hasRole",
  "invoke",
]);
