import { literal, node } from "../../expr/build.ts";
import { type Expr, THIS, USER } from "../../expr/tree.ts";
import { booleanType, entityOf, itemType, listType } from "../../expr/type.ts";
import { freeVariables, nodesOf } from "../../expr/walk.ts";
import type { Call, OutgoingCall, Sent } from "../../model/call.ts";
import { templatesOf } from "../../model/document.ts";
import { ACCOUNT_FIELDS, type Entity } from "../../model/entity.ts";
import { type Field, isLink, serialOf } from "../../model/field.ts";
import { forgettableFields } from "../../model/forgetting.ts";
import { entityNamed, fieldNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Template } from "../../model/template.ts";
import { allEffects, expressionsFor, nameGivenBy, ownExpressions } from "../../model/walk.ts";

// What reads and writes what, as far as the text of a specification tells.

const holesIn = (template: Template): Expr[] =>
  template.flatMap((part) => {
    if (part.kind === "repeat") return holesIn(part.body).map((hole) => forEach(part.variable, part.items, hole));
    if (part.kind === "code") return holesIn([part.content]);
    if (part.kind !== "if") return part.kind === "hole" ? [part.expr] : [];
    const { condition, body, otherwise } = part;
    const unless = { ...node(booleanType, { kind: "not", operand: condition }), span: condition.span };
    return [
      condition,
      ...holesIn(body).map((hole) => onlyIf(condition, hole)),
      ...holesIn(otherwise).map((hole) => onlyIf(unless, hole)),
    ];
  });

/** A value that is left out unless the condition holds, as one expression. */
function onlyIf(condition: Expr, value: Expr): Expr {
  const { type, span } = value;
  const nothing =
    type.kind === "list"
      ? node(type, { kind: "list", items: [] })
      : literal(type, type.kind === "boolean" ? false : null);
  return { kind: "if", condition, whenTrue: value, whenFalse: nothing, type, span };
}

/** A value that is repeated, as one expression. */
function forEach(variable: string, source: Expr, value: Expr): Expr {
  const type = listType(itemType(value.type));
  return { kind: "query", aggregate: "collect", variable, source, value, order: [], type, span: value.span };
}

function valuesIn(sent: Sent): Expr[] {
  if (sent.kind === "list") return sent.entries.flatMap(valuesIn).map((one) => forEach(sent.variable, sent.items, one));
  return sent.kind === "text" ? holesIn(sent.text) : [sent.expr];
}

/** The values that a call passes on, or that an inbound one answers with. */
export function contentOf(call: Call): Expr[] {
  switch (call.kind) {
    case "inbound":
      return call.answers.flatMap(valuesIn);
    case "http":
      return [
        ...[call.url, ...call.headers.map(({ value }) => value)].flatMap(holesIn),
        ...call.sends.flatMap(valuesIn),
      ];
    case "email":
      return [
        ...holesIn(call.subject),
        ...holesIn(call.body),
        ...call.attach,
        ...holesIn(call.documents.flatMap(templatesOf)),
      ];
    case "document":
      return holesIn(templatesOf(call));
    case "notify":
      return holesIn(call.subject);
    case "code":
      return call.sends.flatMap(valuesIn);
  }
}

/** The link fields that a call shows. */
export const linksIn = (model: Model, call: OutgoingCall): Set<Field> =>
  new Set(
    contentOf(call)
      .flatMap(nodesOf)
      .flatMap((part) => fieldAt(model, part)?.field ?? [])
      .filter(isLink),
  );

/** The expressions from which a field gets its value, leaving effects aside. */
export function formulasOf(field: Field): Expr[] {
  const [{ origin, default: initial }, serial] = [field, serialOf(field)];
  if (serial) return holesIn([...serial.prefix, ...serial.suffix]);
  return origin.kind === "computed" ? [origin.expr] : initial ? [initial] : [];
}

/** The entities whose ids a reply or an inbound call brings. Nothing checks that there are such records. */
export const namedInPayloads = memoize((model: Model): ReadonlySet<string | undefined> => {
  const fields = [...model.calls.values()].flatMap((call) => (call.kind === "inbound" ? call.receives : call.reply));
  return new Set(fields.map(({ type }) => entityOf(type)));
});

export const isThis = (expr: Expr): boolean => expr.kind === "variable" && expr.name === THIS;

export interface EntityField {
  readonly entity: Entity;
  readonly field: Field;
}

/** The field that this one node reads. */
export function fieldAt(model: Model, node: Expr): EntityField | undefined {
  if (node.kind !== "field" && node.kind !== "old" && node.kind !== "changed") return undefined;
  const entity = entityNamed(model, node.kind === "field" ? entityOf(node.of.type) : node.entity);
  return { entity, field: fieldNamed(entity, node.name) };
}

/** Also by way of computed fields and `via`, each with its entity. An entity's `id` stands for which records it has. */
export function fieldsRead(model: Model, exprs: readonly (Expr | undefined)[], throughCan = false): Map<Field, Entity> {
  const read = new Map<Field, Entity>();
  const note = (entity: Entity, name: string) => read.set(fieldNamed(entity, name), entity);
  const pending = new Set(exprs);
  for (const expr of pending) {
    for (const node of nodesOf(expr)) {
      if (node.kind === "records") note(entityNamed(model, node.entity), "id");
      if (node.kind === "can" && throughCan) {
        for (const { operation, where } of entityNamed(model, entityOf(node.record.type)).grants)
          if (operation === node.operation) pending.add(where);
      }
      if (node.kind === "holds" || node.kind === "chain") note(entityNamed(model, entityOf(node.of.type)), node.name);
      const found = fieldAt(model, node);
      const origin = found?.field.origin;
      if (found) read.set(found.field, found.entity);
      if (origin?.kind === "computed") pending.add(origin.expr);
      if (origin?.kind === "via")
        for (const name of ["id", origin.field]) note(entityNamed(model, origin.entity), name);
    }
  }
  return read;
}

const dependencies = memoize((model: Model) =>
  memoize((expr: Expr) => new Set(fieldsRead(model, [expr], true).keys())),
);

/** Every field that can change the expression's value, also by changing what `can` says. */
export const dependenciesOf = (model: Model, expr: Expr | undefined): ReadonlySet<Field> =>
  expr ? dependencies(model)(expr) : new Set();

/** What a request or an effect can change in a record that exists. `Admin` is trusted with accounts. */
export const changeableFields = memoize((model: Model): ReadonlySet<Field> => {
  const changeable = new Set<Field>(forgettableFields(model));
  for (const effect of allEffects(model)) {
    if (effect.kind === "set" || effect.kind === "renew")
      changeable.add(fieldNamed(entityNamed(model, entityOf(effect.record.type)), effect.field));
  }
  for (const entity of model.entities.values()) {
    const names = new Set([
      ...entity.grants.flatMap(({ operation, fields }) => (operation === "update" ? [...fields] : [])),
      ...entity.transitions.flatMap(({ asks }) => asks.flatMap(({ stored, field }) => (stored ? [field.name] : []))),
    ]);
    for (const field of entity.fields.values()) {
      const { name, origin } = field;
      const isStamped = origin.kind === "builtIn" && !name.startsWith("created_");
      const isGivenLater = serialOf(field)?.on !== undefined;
      if (isAccountField(entity, field)) continue;
      if (names.has(name) || field.clearOnDelete || isStamped || isGivenLater) changeable.add(field);
    }
  }
  return changeable;
});

export const isAccountField = (entity: Entity, { name }: Field): boolean =>
  entity.name === USER && ACCOUNT_FIELDS.includes(name);

/** What the grants, `Who`, `When` and the rules read, and what decides an `if`. */
export const guardedFields = memoize((model: Model): ReadonlySet<Field> => {
  const conditions = expressionsFor(model, ["grant", "who", "when", "rule", "ruleKey"]);
  return new Set(fieldsRead(model, [...conditions, ...branchInputs(model)], true).keys());
});

/** The conditions of the `if` effects, and whatever gives a value to a name like one that they use. */
function branchInputs(model: Model): Expr[] {
  const inputs: Expr[] = [];
  const used = new Set<string>();
  // Backwards, since a name is given before it is used.
  for (const effect of allEffects(model).toReversed()) {
    const name = nameGivenBy(effect);
    const decides = effect.kind === "if" || (name !== undefined && used.has(name));
    for (const expr of decides ? ownExpressions(effect) : []) {
      inputs.push(expr);
      for (const other of freeVariables(expr)) used.add(other);
    }
  }
  return inputs;
}
