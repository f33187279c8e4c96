import { literal, variable } from "../build.ts";
import type { EntityShape, Feature, Report, Scope } from "../scope.ts";
import type { Syntax } from "../syntax/syntax.ts";
import { type Expr, type Node, type Primitive, type Span, THIS } from "../tree.ts";
import { booleanType, entityOf, invalidType, type Type } from "../type.ts";
import { InvalidValue } from "../value.ts";
import { childrenOf } from "../walk.ts";
import { constantValue } from "./constants.ts";
import { describeType } from "./wording.ts";

export type Dispatch = (syntax: Syntax, context: Context, expected: Type | undefined) => Expr;

/** The variable of the queries that the checker writes itself. No author can write this name. */
export const ITEM = "$item";

export const invalid = (span: Span): Expr => ({ ...literal(invalidType, null), span });

export const isInvalid = (expr: Expr): boolean => expr.type.kind === "invalid";

/** Where the checker stands: the place's scope, and the variables of the queries around it. */
export class Context {
  readonly scope: Scope;
  /** By the name that the author gave them. */
  readonly locals: ReadonlyMap<string, Expr>;
  readonly #report: Report;
  readonly #dispatch: Dispatch;

  constructor(scope: Scope, report: Report, dispatch: Dispatch, locals: ReadonlyMap<string, Expr> = new Map()) {
    this.scope = scope;
    this.locals = locals;
    this.#report = report;
    this.#dispatch = dispatch;
  }

  /** `expected` gives bare choices their meaning. Where it is `invalid`, an unknown name is not a second mistake. */
  check(syntax: Syntax, expected?: Type): Expr {
    return this.#dispatch(syntax, this, expected);
  }

  condition(syntax: Syntax): Expr {
    const expr = this.check(syntax);
    if (expr.type.kind === "boolean" || isInvalid(expr)) return expr;
    const message = `Expected a condition, but this is ${describeType(expr.type)}`;
    return this.fail(syntax.span, "not-a-condition", message, "Compare it with something, or add `is not empty`.");
  }

  fail(span: Span, code: string, message: string, hint?: string): Expr {
    this.#report({ code, message, hint, span });
    return invalid(span);
  }

  /** The mistake, if this place does not allow the feature. */
  refusal(feature: Feature, written: string, span: Span): Expr | undefined {
    if (this.scope.allows.has(feature)) return undefined;
    return this.fail(span, "not-allowed-here", `\`${written}\` cannot be used in ${this.scope.place}`);
  }

  /** A node: `invalid` if one of its children is, and a literal if all of them are. */
  make(span: Span, type: Type, parts: Node): Expr {
    const expr = { ...parts, type, span };
    if (type.kind === "invalid" || childrenOf(expr).some(isInvalid)) return invalid(span);
    try {
      const value = constantValue(expr, this.scope.schema);
      return value === undefined ? expr : { kind: "literal", value, type, span };
    } catch (error) {
      if (!(error instanceof InvalidValue)) throw error;
      return this.fail(span, "out-of-range", error.message.replace(/\.$/, ""));
    }
  }

  test(span: Span, parts: Node): Expr {
    return this.make(span, booleanType, parts);
  }

  call(span: Span, type: Type, primitive: Primitive, ...args: Expr[]): Expr {
    return this.make(span, type, { kind: "call", primitive, args });
  }

  variable(name: string, span: Span): Expr | undefined {
    const local = this.locals.get(name);
    const type = local?.type ?? this.scope.variables.get(name);
    return type && { ...(local ?? variable(type, name)), span };
  }

  /** The record whose fields bare names are. */
  subject(span: Span): Expr | undefined {
    const name = this.scope.subject ?? THIS;
    const type = this.scope.variables.get(name);
    return type && { ...variable(type, name), span };
  }

  shapeOf(type: Type | undefined): EntityShape | undefined {
    const entity = type && entityOf(type);
    return entity === undefined ? undefined : this.scope.schema.entity(entity);
  }

  /** The inside of a query, and its variable's name in the tree, which hides none that is already in use. */
  enter(written: string, type: Type): { readonly inner: Context; readonly name: string } {
    const hidden = this.variable(written, { start: 0, end: 0 });
    const name = hidden?.kind === "variable" ? `${hidden.name}$` : written;
    const locals = new Map(this.locals).set(written, variable(type, name));
    return { inner: new Context(this.scope, this.#report, this.#dispatch, locals), name };
  }
}
