import { allOf, anyOf, compare, fieldOf, isEmpty, literal, not, thisRecord } from "../../expr/build.ts";
import { printExpr } from "../../expr/print.ts";
import { type Expr, THIS } from "../../expr/tree.ts";
import { entityOf, itemType } from "../../expr/type.ts";
import { conjunctsOf, isVariable, mapChildren } from "../../expr/walk.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Invariant } from "../../model/permissions.ts";
import { allEffects, effectsOfCall, flattened } from "../../model/walk.ts";
import { type Transition, takersOf } from "../../model/workflow.ts";
import { isThis } from "../usage/dependencies.ts";
import { type Fact, inputsOf, isLasting, NOW, TODAY } from "./facts.ts";

// Guesses at what an author would not think to write, each of the form "where this holds, so does that". Most are false,
// and the induction drops those.

const MOST_PREMISES = 24;
const MOST_CONCLUSIONS = 60;

/** What is concluded: a promise without one of its conditions, each part of a promise, or whatever the rows suggest. */
export type Guesses = "weaker" | "parts" | "all";

/** About the entities of the fields that matter, and only as far as they read those. */
export function candidatesFor(
  model: Model,
  promises: readonly Invariant[],
  matter: ReadonlyMap<Field, Entity>,
  guesses: Guesses,
): Fact[] {
  return [...new Set(matter.values())].flatMap((entity) => {
    const matters = (expr: Expr): boolean =>
      isLasting(expr) && [...inputsOf(model, [expr]).reads.keys()].every(isAmong(matter));
    const pick = (exprs: readonly Expr[], most: number): Expr[] =>
      [...new Map(exprs.filter(matters).map((expr) => [printExpr(expr), expr])).values()].slice(0, most);
    const promised = promises.flatMap((invariant) => [
      ...(invariant.entity === entity.name ? weakerThan(invariant) : []),
      ...(guesses === "weaker" ? [] : partsOf(invariant, entity)),
    ]);
    const conclusions = pick(
      [...promised, ...(guesses === "all" ? conclusionsAbout(model, entity) : [])],
      MOST_CONCLUSIONS,
    );
    const where =
      (premise: Expr) =>
      (conclusion: Expr): Fact => ({
        entity,
        ...inputsOf(model, [premise, conclusion]),
        premise: (moment, record) => moment.test(premise, record),
        holds: (moment, record) => moment.test(conclusion, record),
      });
    const afterAsking =
      (call: string) =>
      (conclusion: Expr): Fact => ({
        entity,
        call,
        ...inputsOf(model, [conclusion]),
        premise: (moment, record) => moment.wasAsked(call, record),
        holds: (moment, record) => moment.test(conclusion, record),
      });
    const answered = [...model.calls.values()].filter(
      (call) => call.kind !== "inbound" && call.entity === entity.name && effectsOfCall(call).length > 0,
    );
    return [
      ...pick(premisesAbout(model, entity), MOST_PREMISES).flatMap((premise) => conclusions.map(where(premise))),
      ...answered.flatMap(({ name }) => conclusions.map(afterAsking(name))),
    ];
  });
}

const isAmong =
  (matter: ReadonlyMap<Field, Entity>) =>
  (field: Field): boolean =>
    field.name === "id" || matter.has(field);

const ownFields = (entity: Entity): Expr[] =>
  [...entity.fields.values()]
    .filter(({ name }) => !["id", "version", "updated_at"].includes(name))
    .map((field) => fieldOf(thisRecord(entity.name), field));

/** One condition for each value that it can have, where those are few. */
function casesOf(value: Expr): Expr[] {
  const { type } = value;
  if (type.kind === "boolean") return [value, not(value)];
  return type.kind === "choice" ? type.options.map((option) => compare(value, "=", literal(type, option))) : [];
}

/** The states of the records that it points to. */
function statesAround(model: Model, entity: Entity): Expr[] {
  return ownFields(entity).flatMap((reference) => {
    const target = reference.type.kind === "record" ? entityNamed(model, reference.type.entity) : undefined;
    return target?.states.length ? casesOf(fieldOf(reference, fieldNamed(target, "state"))) : [];
  });
}

const isOptional = (entity: Entity, value: Expr): boolean => {
  const { required, origin, type } = fieldNamed(entity, "name" in value ? value.name : "id");
  return !required && origin.kind !== "builtIn" && type.kind !== "boolean";
};

function premisesAbout(model: Model, entity: Entity): Expr[] {
  const fields = ownFields(entity);
  return [
    allOf([]),
    ...fields.flatMap(casesOf),
    ...fields.filter((value) => isOptional(entity, value)).map((value) => not(isEmpty(value))),
    ...statesAround(model, entity),
  ];
}

/** The likeliest to help come first. */
function conclusionsAbout(model: Model, entity: Entity): Expr[] {
  const fields = ownFields(entity);
  const conditions = entity.transitions.flatMap(conditionsOf).flatMap(atomsOf);
  return [
    ...[...fields.flatMap(casesOf), ...statesAround(model, entity)].map(not),
    ...fields
      .filter((value) => isOptional(entity, value))
      .map(isEmpty)
      .flatMap(bothWays),
    ...copiesIn(model, entity),
    ...conditions.flatMap(bothWays),
    ...fields.flatMap(boundsOf),
  ];
}

const bothWays = (condition: Expr): Expr[] => [condition, not(condition)];

const atomsOf = (condition: Expr): Expr[] => {
  if (condition.kind === "not") return atomsOf(condition.operand);
  if (condition.kind === "or") return [condition, ...condition.operands.flatMap(atomsOf)];
  return condition.kind === "and" ? condition.operands.flatMap(atomsOf) : [condition];
};

function weakerThan({ where }: Invariant): Expr[] {
  const conjuncts = conjunctsOf(where);
  const others = (left: Expr): Expr => allOf(conjuncts.filter((other) => other !== left));
  return conjuncts.length > 1 ? conjuncts.map((left) => not(others(left))) : [];
}

/** Of another entity, what the promise says of it through references. */
function partsOf({ entity: name, where }: Invariant, entity: Entity): Expr[] {
  return atomsOf(where)
    .flatMap((atom) => (name === entity.name ? atom : seenFrom(entity, atom)))
    .flatMap(bothWays);
}

/** `claim.total > 5` as `total > 5`, if it reads nothing but through that one reference. */
function seenFrom(entity: Entity, condition: Expr): Expr[] {
  let isOnlyThrough = true;
  const moved = (expr: Expr): Expr => {
    if (expr.kind === "field" && isThis(expr.of) && expr.type.kind === "record" && expr.type.entity === entity.name)
      return thisRecord(entity.name);
    if (isThis(expr)) isOnlyThrough = false;
    return mapChildren(expr, moved);
  };
  const result = moved(condition);
  return isOnlyThrough ? [result] : [];
}

/** What a row asks of its record, with the fields that it then sets standing in for the caller and the answers. */
function conditionsOf(row: Transition): Expr[] {
  const effects = flattened(row.effects);
  const conditions = [
    ...row.when.map(({ expr }) => expr),
    ...takersOf(row).flatMap(({ where }) => where ?? []),
    ...effects.flatMap((effect) => (effect.kind === "if" ? effect.condition : [])),
  ];
  const kept = effects.flatMap((effect) => {
    if (effect.kind !== "set" || !isThis(effect.record)) return [];
    const [field, text] = [
      fieldOf(effect.record, { name: effect.field, type: effect.value.type }),
      printExpr(effect.value),
    ];
    const replaced = (expr: Expr): Expr => (printExpr(expr) === text ? field : mapChildren(expr, replaced));
    return effect.value.kind === "literal" ? [] : conditions.map(replaced);
  });
  return [...kept, ...conditions];
}

/** A field still has the value that an effect or its default gave it. */
function copiesIn(model: Model, entity: Entity): Expr[] {
  const record = thisRecord(entity.name);
  const set = allEffects(model).flatMap((effect) =>
    effect.kind === "set" && isVariable(effect.record, THIS) && entityOf(effect.record.type) === entity.name
      ? { field: fieldNamed(entity, effect.field), value: effect.value }
      : [],
  );
  const defaults = [...entity.fields.values()].flatMap((field) =>
    field.default ? { field, value: field.default } : [],
  );
  return [...set, ...defaults].flatMap(({ field, value }) => {
    if (itemType(field.type) !== field.type || field.type.kind === "boolean" || value.type.kind !== field.type.kind)
      return [];
    const own = fieldOf(record, field);
    return value.kind === "now" ? [] : anyOf([compare(own, "=", value), allOf([isEmpty(own), isEmpty(value)])]);
  });
}

/** Each is true of an empty value too. */
function boundsOf(value: Expr): Expr[] {
  const { type } = value;
  if (type.kind === "datetime" || type.kind === "date")
    return [not(compare(value, ">", type.kind === "date" ? TODAY : NOW))];
  if (type.kind !== "number") return [];
  return (["<", "<="] as const).map((operator) => not(compare(value, operator, literal(type, 0n))));
}
