import type { Expr } from "../expr/tree.ts";
import type { Call, ClientCredentials, OutgoingCall, Sent } from "./call.ts";
import { templatesOf } from "./document.ts";
import type { Entity, Rule } from "./entity.ts";
import type { Refusal } from "./errors.ts";
import { type Field, serialOf } from "./field.ts";
import { memoize, workflowOwners } from "./lookup.ts";
import type { Model } from "./model.ts";
import { hasEntity } from "./screen.ts";
import type { Template } from "./template.ts";
import type { Effect, Transition } from "./workflow.ts";

/** What an expression is for. */
export type Use =
  | ("default" | "limit" | "formula" | "serial" | "shownWhen")
  | ("who" | "timer" | "when" | "effect" | "opens")
  | ("rule" | "ruleKey" | "errorMessage")
  | ("grant" | "promise" | "panel" | "finds" | "call");

/** An expression that the specification holds, with its place. */
export interface Site {
  readonly expr: Expr;
  readonly use: Use;
  /** The field that it belongs to, if any does. */
  readonly field?: Field;
}

const sites = (use: Use, exprs: readonly (Expr | undefined)[], field?: Field): Site[] =>
  exprs.flatMap((expr) => (expr ? [{ expr, use, field }] : []));

/** Every expression of the program, which is all but those of examples and constants. */
export const sitesOf = memoize((model: Model): readonly Site[] => [
  ...workflowOwners(model).flatMap(entitySites),
  ...[...model.calls.values()].flatMap(callSites),
  ...model.panels.flatMap((panel) =>
    sites("panel", hasEntity(panel) ? [panel.where] : templateExpressions(panel.template ?? [])),
  ),
  ...model.promises.flatMap(({ where }) => sites("promise", [...where.values()])),
  ...model.invariants.flatMap(({ where }) => sites("promise", [where])),
]);

export const expressionsFor = (model: Model, uses: readonly Use[]): Expr[] =>
  sitesOf(model).flatMap(({ expr, use }) => (uses.includes(use) ? [expr] : []));

const entitySites = ({ fields, transitions, rules, grants }: Entity): Site[] => [
  ...transitions.flatMap(transitionSites),
  ...grants.flatMap(({ where }) => sites("grant", [where])),
  ...rules.flatMap(ruleSites),
  ...[...fields.values()].flatMap(fieldSites),
];

const fieldSites = (field: Field): Site[] => [
  ...sites("default", [field.default], field),
  ...sites("limit", [field.limit], field),
  ...sites("formula", field.origin.kind === "computed" ? [field.origin.expr] : [], field),
  ...sites("serial", serialExpressions(field), field),
  ...sites("shownWhen", [field.shownWhen], field),
];

export function serialExpressions(field: Field): Expr[] {
  const serial = serialOf(field);
  return serial ? templateExpressions([...serial.prefix, ...serial.suffix]) : [];
}

const ruleSites = ({ when, check, refusal }: Rule): Site[] => [
  ...sites("rule", [when, check.kind === "condition" ? check.condition : undefined]),
  ...sites("ruleKey", check.kind === "noOverlap" ? [check.starts, check.ends] : []),
  ...sites("ruleKey", check.kind === "condition" ? [] : check.keys),
  ...sites("errorMessage", templateExpressions(refusal?.message)),
];

const transitionSites = ({ who, when, asks, effects, opens }: Transition): Site[] => [
  ...(who.kind === "roles" ? who.takers : []).flatMap(({ where }) => sites("who", [where])),
  ...sites("timer", who.kind === "timer" && "expr" in who.timer ? [who.timer.expr] : []),
  ...when.flatMap(({ expr }) => sites("when", [expr])),
  ...when.flatMap(({ refusal }) => sites("errorMessage", templateExpressions(refusal?.message))),
  ...asks.flatMap(({ field, stored }) => (stored ? [] : fieldSites(field))),
  ...effectSites(effects),
  ...sites("opens", [opens?.record]),
];

const effectSites = (effects: readonly Effect[]): Site[] => [
  ...sites("effect", effectExpressions(effects)),
  ...refusalsIn(effects).flatMap(({ message }) => sites("errorMessage", templateExpressions(message))),
];

const callSites = (call: Call): Site[] => [
  ...(call.kind === "inbound"
    ? [...sites("finds", [call.finds]), ...sites("call", sent(call.answers))]
    : sites("call", Object.values(callExpressions(call)).flat())),
  ...sites("call", call.kind === "http" && call.signIn ? signInExpressions(call.signIn) : []),
  ...effectSites(effectsOfCall(call)),
];

const signInExpressions = ({ tokenUrl, clientId, scope }: ClientCredentials): Expr[] =>
  templateExpressions([...tokenUrl, ...clientId, ...scope]);

/** What decides where a call goes, what it says, and the headers or files that go with it. */
export function callExpressions(call: OutgoingCall): Record<"destination" | "content" | "extras", readonly Expr[]> {
  const destination = "to" in call ? call.to.flatMap((one) => (one.kind === "value" ? one.expr : [])) : [];
  switch (call.kind) {
    case "http": {
      const extras = call.headers.flatMap(({ value }) => templateExpressions(value));
      return { destination: templateExpressions(call.url), content: sent(call.sends), extras };
    }
    case "email": {
      const extras = [...call.attach, ...templateExpressions(call.documents.flatMap(templatesOf))];
      return { destination, content: templateExpressions([...call.subject, ...call.body]), extras };
    }
    case "document":
      return { destination, content: templateExpressions(templatesOf(call)), extras: [] };
    case "notify":
      return { destination, content: templateExpressions(call.subject), extras: [] };
    case "code":
      return { destination, content: sent(call.sends), extras: [] };
  }
}

const sent = (entries: readonly Sent[]): Expr[] =>
  entries.flatMap((entry) => {
    if (entry.kind === "list") return [entry.items, ...sent(entry.entries)];
    return entry.kind === "text" ? templateExpressions(entry.text) : entry.expr;
  });

export const templateExpressions = (template: Template = []): Expr[] =>
  template.flatMap((part) => {
    if (part.kind === "repeat") return [part.items, ...templateExpressions(part.body)];
    if (part.kind === "if") return [part.condition, ...templateExpressions([...part.body, ...part.otherwise])];
    if (part.kind === "code") return templateExpressions([part.content]);
    return part.kind === "hole" ? part.expr : [];
  });

/** An effect's own expressions, and the effects inside it. */
function partsOf(effect: Effect): { exprs: readonly Expr[]; body?: readonly Effect[] } {
  switch (effect.kind) {
    case "set":
      return { exprs: [effect.record, effect.value] };
    case "forget":
      return { exprs: effect.targets.map(({ record }) => record) };
    case "let":
      return { exprs: [effect.value] };
    case "create":
      return { exprs: effect.values.map(({ value }) => value) };
    case "do":
      return { exprs: [effect.record, ...effect.values.map(({ value }) => value)] };
    case "delete":
    case "renew":
    case "call":
      return { exprs: effect.record ? [effect.record] : [] };
    case "if":
      return { exprs: [effect.condition], body: [...effect.body, ...effect.otherwise] };
    case "find":
      return { exprs: [...effect.values.map(({ value }) => value), effect.match] };
    case "refuse":
      return { exprs: [] };
    case "for":
      return { exprs: [effect.items], body: effect.body };
  }
}

/** With those inside each. */
export const flattened = (effects: readonly Effect[]): Effect[] =>
  effects.flatMap((effect) => [effect, ...flattened(partsOf(effect).body ?? [])]);

export const ownExpressions = (effect: Effect): readonly Expr[] => partsOf(effect).exprs;

/** To the effects after it, or in a loop to its body. */
export function nameGivenBy(effect: Effect): string | undefined {
  if (effect.kind === "let") return effect.name;
  if (effect.kind === "for") return effect.variable;
  return effect.kind === "create" || effect.kind === "find" ? effect.as : undefined;
}

export const effectExpressions = (effects: readonly Effect[]): Expr[] => flattened(effects).flatMap(ownExpressions);

/** What their `refuse` effects raise. */
export const refusalsIn = (effects: readonly Effect[]): Refusal[] =>
  flattened(effects).flatMap((effect) => (effect.kind === "refuse" ? effect.refusal : []));

export const effectsOfCall = (call: Call): readonly Effect[] =>
  call.kind === "inbound" ? call.effects : [...call.onSuccess, ...call.onFailure];

/** Those of every transition and every call, flattened. */
export const allEffects = memoize((model: Model): Effect[] =>
  flattened([
    ...workflowOwners(model).flatMap(({ transitions }) => transitions.flatMap(({ effects }) => effects)),
    ...[...model.calls.values()].flatMap(effectsOfCall),
  ]),
);
