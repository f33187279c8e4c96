import type { Scope } from "../../expr/check/scope.ts";
import type { Name } from "../../expr/syntax/syntax.ts";
import type { Type } from "../../expr/type.ts";
import type { Call } from "../../model/call.ts";
import type { Field } from "../../model/field.ts";
import { type Effect, WRITE_ACTIONS } from "../../model/workflow.ts";
import { alternatives, quoted } from "../reading/wording.ts";
import type { Context } from "./context.ts";

/** What effects and examples must know of a call before it is compiled. */
export interface CallSignature {
  readonly inbound: boolean;
  /** Absent after a mistake. */
  readonly kind?: Call["kind"];
  /** Invalid after a mistake under `For`. */
  readonly record?: Type;
}

/** By action, everything that any of its rows asks for. */
export type Actions = ReadonlyMap<string, ReadonlyMap<string, Field>>;

/** Effects that are checked in order. Each `let` and `as` adds a name for those that follow. */
export interface Block {
  readonly context: EffectContext;
  scope: Scope;
  /** How many bodies and applied blocks it is inside. */
  readonly depth: number;
  /** The named blocks that are being applied, the outermost first. */
  readonly applying: readonly string[];
}

/** Effects that have been parsed. Their names are looked up in each block where they run. */
export type ParsedEffects = (block: Block) => Effect[];

/** A fenced block of effects. */
export interface NamedBlock {
  readonly name: Name;
  readonly line: number;
  /** In characters. */
  readonly size: number;
  readonly effects: ParsedEffects;
  applied: boolean;
}

export interface EffectContext extends Context {
  readonly blocks: ReadonlyMap<string, NamedBlock>;
  /** By entity. */
  readonly actions: ReadonlyMap<string, Actions>;
  readonly calls: ReadonlyMap<string, CallSignature>;
}

/** What the action asks for. */
export function findAction(context: EffectContext, entity: string, name: Name): ReadonlyMap<string, Field> | undefined {
  const actions = context.actions.get(entity);
  const asks = actions?.get(name.text);
  if (asks !== undefined) return asks;
  const hint = WRITE_ACTIONS.includes(name.text)
    ? `${quoted(name.text)} rows react to writes, and cannot be taken as actions.`
    : context.calls.has(name.text)
      ? `It is a call, which the effect ${quoted(`call ${name.text}`)} makes.`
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
    const hint = [...context.actions.values()].some((actions) => actions.has(name.text))
      ? `It is an action, which the effect ${quoted(`do ${name.text}`)} takes.`
      : (alternatives(name.text, context.calls.keys(), "The calls are") ?? "Declare it in section 7.");
    context.report({ code: "unknown-call", message: `There is no call ${quoted(name.text)}`, hint, span: name.span });
  } else if (signature.inbound !== (wanted === "inbound")) {
    const message = `${quoted(name.text)} is ${signature.inbound ? "received, not made" : "made, not received"}`;
    context.report({ code: "wrong-direction", message, span: name.span });
  } else return signature;
  return undefined;
}
