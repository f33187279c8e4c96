import { literal } from "../../expr/build.ts";
import { checkExpression, checkSelection, describeType, withVariable } from "../../expr/check/index.ts";
import type { Scope } from "../../expr/scope.ts";
import type { Name, Syntax } from "../../expr/syntax/syntax.ts";
import { type Expr, type Span, THIS, USER } from "../../expr/tree.ts";
import { invalidType, itemType, recordType, type Type } from "../../expr/type.ts";
import type { Field } from "../../model/entity.ts";
import { type Assignment, type Effect, WRITE_ACTIONS } from "../../model/workflow.ts";
import { type Context, type EntityOutline, findEntity } from "../context.ts";
import { findSettable } from "../entities/writability.ts";
import { movedTo, valueFor } from "../scopes.ts";
import { alternatives, quoted } from "../wording.ts";
import { type EffectSyntax, type NamedValue, parseEffect } from "./syntax.ts";

/** What effects and examples must know of a call before it is compiled. */
export interface CallSignature {
  readonly inbound: boolean;
  /** Invalid after a mistake under `For`. */
  readonly record?: Type;
}

/** By action, everything that any of its rows asks for. */
export type Actions = ReadonlyMap<string, ReadonlyMap<string, Field>>;

export interface EffectContext extends Context {
  /** By entity. */
  readonly actions: ReadonlyMap<string, Actions>;
  readonly calls: ReadonlyMap<string, CallSignature>;
}

type Of<Kind extends EffectSyntax["kind"]> = EffectSyntax & { readonly kind: Kind };

/** A `Then` cell. `scope` holds the names that it starts with. */
export function compileEffects(context: EffectContext, cell: Span | undefined, scope: Scope): Effect[] {
  const block = new Block(context, movedTo(scope, "an effect"));
  return context.statements(cell, (stream) => {
    const start = [stream.peek(), stream.peek(1)];
    const syntax = parseEffect(stream);
    if (!stream.at(";")) stream.expectEnd();
    if (syntax !== undefined && !stream.failed) return block.check(syntax);
    if (start[0]?.text === "let") block.assumeDeclared(start[1]?.text ?? "");
    return undefined;
  });
}

/** Checks effects in order. Each `let` and `as` adds a name for those that follow. */
class Block {
  readonly #context: EffectContext;
  #scope: Scope;

  constructor(context: EffectContext, scope: Scope) {
    this.#context = context;
    this.#scope = scope;
  }

  assumeDeclared(name: string): void {
    this.#scope = withVariable(this.#scope, name, invalidType);
  }

  /** Undefined after a mistake. */
  check(syntax: EffectSyntax): Effect | undefined {
    const place = { span: syntax.span, line: this.#context.lineOf(syntax.span) };
    this.#context.diagnostics.spend(this.#scope.variables.size, syntax.span);
    switch (syntax.kind) {
      case "set": {
        const { record, entity } = this.#record(syntax.record, syntax.name.span);
        const [assignment] = this.#assignments([syntax], (name) => entity && findSettable(this.#context, entity, name));
        return assignment && { ...place, kind: "set", record, ...assignment };
      }
      case "let": {
        const value = checkExpression(syntax.value, this.#scope, this.#context.report);
        this.#declare(syntax.name, value.type);
        return { ...place, kind: "let", name: syntax.name.text, value };
      }
      case "create": {
        const created = this.#create(syntax);
        return created && { ...place, kind: "create", ...created };
      }
      case "delete": {
        const { record, entity } = this.#record(syntax.record, syntax.span);
        if (entity?.name === USER) this.#refuseAccount("deletes", syntax.span);
        return { ...place, kind: "delete", record };
      }
      case "do":
        return { ...place, kind: "do", action: syntax.action.text, ...this.#act(syntax) };
      case "for": {
        const items = checkSelection(syntax.selection, this.#scope, this.#context.report);
        const inner = new Block(this.#context, this.#scope);
        inner.#declare(syntax.selection.variable, itemType(items.type));
        const body = syntax.body.flatMap((effect) => inner.check(effect) ?? []);
        return { ...place, kind: "for", variable: syntax.selection.variable.text, items, body };
      }
      case "call":
        return { ...place, kind: "call", call: syntax.call.text, record: this.#called(syntax) };
    }
  }

  #declare({ text, span }: Name, type: Type): void {
    if (this.#scope.variables.has(text)) {
      const message = `The name ${quoted(text)} is already in use here`;
      this.#context.report({ code: "duplicate-name", message, hint: "Choose another.", span });
    }
    this.#scope = withVariable(this.#scope, text, type);
  }

  /** The record that an effect is about: the one named, or else `this`. No entity after a mistake. */
  #record(syntax: Syntax | undefined, span: Span): { record: Expr; entity?: EntityOutline } {
    const { report, entities } = this.#context;
    if (syntax === undefined && !this.#scope.variables.has(THIS)) {
      const hint = "Name one, or give the call a `For` (and, if it is inbound, `Finds`).";
      report({ code: "call-needs-record", message: "There is no record here for this effect", hint, span });
      return { record: literal(invalidType, null) };
    }
    const record = checkExpression(syntax ?? { kind: "word", word: "this", span }, this.#scope, report);
    const { type } = record;
    if (type.kind === "record") return { record, entity: entities.get(type.entity) };
    if (type.kind !== "invalid") {
      const hint = type.kind === "list" ? "Repeat the effect for each: `for x in …: …`." : undefined;
      const message = `Expected one record, but this is ${describeType(type)}`;
      report({ code: "not-a-record", message, hint, span: syntax?.span ?? span });
    }
    return { record };
  }

  #assignments(values: readonly NamedValue[], find: (name: Name) => Field | undefined): Assignment[] {
    const seen = new Set<string>();
    return values.flatMap(({ name, value }) => {
      if (seen.has(name.text)) {
        this.#context.report({
          code: "duplicate-name",
          message: `${quoted(name.text)} is given twice`,
          span: name.span,
        });
      }
      seen.add(name.text);
      const field = find(name);
      if (field === undefined || field.type.kind === "invalid") return [];
      return [{ field: field.name, value: valueFor(this.#context, value, field.type, this.#scope) }];
    });
  }

  #create(syntax: Of<"create">): { entity: string; values: Assignment[]; as?: string } | undefined {
    const named = findEntity(this.#context, syntax.entity);
    if (named?.name === USER) this.#refuseAccount("creates", syntax.entity.span);
    const entity = named?.name === USER ? undefined : named;
    const values = this.#assignments(syntax.values, (name) => entity && findSettable(this.#context, entity, name));
    if (syntax.as !== undefined) this.#declare(syntax.as, named === undefined ? invalidType : recordType(named.name));
    return entity && { entity: entity.name, values, as: syntax.as?.text };
  }

  #refuseAccount(verb: string, span: Span): void {
    this.#context.report({ code: "not-settable", message: `Only an Admin ${verb} accounts, and no effect can`, span });
  }

  #act({ action, values, record: on }: Of<"do">): { record: Expr; values: Assignment[] } {
    const { record, entity } = this.#record(on, action.span);
    const asks = entity && findAction(this.#context, entity.name, action);
    return {
      record,
      values: this.#assignments(values, (name) => asks && findAsked(this.#context, action, asks, name)),
    };
  }

  #called({ call, record: on }: Of<"call">): Expr | undefined {
    const signature = findCall(this.#context, call, "outgoing");
    const refuse = (message: string, hint: string): undefined =>
      void this.#context.report({ code: "wrong-record", message, hint, span: on?.span ?? call.span });
    if (signature?.record === undefined) {
      const misplaced = signature !== undefined && on !== undefined;
      return misplaced
        ? refuse(`${quoted(call.text)} is for no record`, "Give it a `For`, or remove `on`.")
        : undefined;
    }
    const { record, entity } = this.#record(on, call.span);
    const wanted = signature.record;
    if (entity === undefined || wanted.kind !== "record" || wanted.entity === entity.name) return record;
    const hint = `Name the ${wanted.entity} after \`on\`.`;
    return refuse(`${quoted(call.text)} is for ${wanted.entity}, not for ${entity.name}`, hint);
  }
}

/** What the action asks for. */
export function findAction(context: EffectContext, entity: string, name: Name): ReadonlyMap<string, Field> | undefined {
  const actions = context.actions.get(entity);
  const asks = actions?.get(name.text);
  if (asks !== undefined) return asks;
  const hint = WRITE_ACTIONS.includes(name.text)
    ? `${quoted(name.text)} rows react to writes, and cannot be taken as actions.`
    : (alternatives(name.text, actions?.keys() ?? [], "Its actions are") ?? "Declare it in section 4.");
  const message = `${entity} has no action called ${quoted(name.text)}`;
  context.report({ code: "unknown-action", message, hint, span: name.span });
  return undefined;
}

export function findAsked(
  context: Context,
  action: Name,
  asks: ReadonlyMap<string, Field>,
  name: Name,
): Field | undefined {
  const field = asks.get(name.text);
  if (field !== undefined) return field;
  const message = `${quoted(action.text)} does not ask for ${quoted(name.text)}`;
  const hint = alternatives(name.text, asks.keys(), "It asks for") ?? "It asks for nothing.";
  context.report({ code: "unknown-field", message, hint, span: name.span });
  return undefined;
}

export function findCall(
  context: EffectContext,
  name: Name,
  wanted: "inbound" | "outgoing",
): CallSignature | undefined {
  const signature = context.calls.get(name.text);
  if (signature === undefined) {
    const hint = alternatives(name.text, context.calls.keys(), "The calls are") ?? "Declare it in section 7.";
    context.report({ code: "unknown-call", message: `There is no call ${quoted(name.text)}`, hint, span: name.span });
  } else if (signature.inbound !== (wanted === "inbound")) {
    const message = `${quoted(name.text)} is ${signature.inbound ? "received, not made" : "made, not received"}`;
    context.report({ code: "wrong-direction", message, span: name.span });
  } else return signature;
  return undefined;
}
