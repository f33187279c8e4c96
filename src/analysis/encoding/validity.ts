import { type Expr, USER } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import { someNode } from "../../expr/walk.ts";
import type { Entity, Rule } from "../../model/entity.ts";
import { forgettableFields } from "../../model/forgetting.ts";
import { entityNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { ADMIN } from "../../model/permissions.ts";
import { ownInputs } from "../../model/reach.ts";
import { ruleCondition, ruleInputs } from "../../model/rule-condition.ts";
import { and, equal, implies, not, or, type Term, TRUE } from "../logic/term.ts";
import { fieldsRead } from "../usage/dependencies.ts";
import { withinLimits } from "./steps.ts";
import { every, isEmpty, isTrue, listOf, same, some } from "./symbolic.ts";
import type { World } from "./world.ts";

/** Whether the record meets the rule, with `When` taken into account. */
export const meetsRule = (world: World, entity: Entity, record: Term, rule: Rule): Term =>
  implies(world.holds(rule.when, record), world.holds(ruleCondition(entity, rule), record));

/** Whether no `required` field of the record is empty, but for those that may have been forgotten. */
export function isComplete(world: World, entity: Entity, record: Term): Term {
  const needed = [...entity.fields.values()].filter(
    (field) => field.required && field.origin.kind === "input" && !forgettableFields(world.model).has(field),
  );
  return and(...needed.map(({ name }) => not(isEmpty(world.context.binders, world.field(entity, record, name)))));
}

/**
 * In a bounded context: the data is such as the application leaves behind, both before a request and after it. It takes
 * in each entity that the question has touched, and those that their fields and rules lead to.
 */
export function isValid(before: World, after: World): Term {
  const { context, model, layout } = before;
  const entities = new Map([...model.entities.values()].map((entity) => [layout.table(entity.name), entity]));
  for (const { entity } of after.drafts) context.store.entities.add(layout.table(entity.name));
  const parts = [keepsAnAdmin(before, after)];
  for (const table of context.store.entities) {
    const entity = entities.get(table);
    if (entity === undefined) continue;
    const each = (world: World, test: (id: Term) => Term): Term => every(context.binders, world.records(entity), test);
    parts.push(each(before, (id) => isAtRest(before, entity, id)));
    if (after !== before) parts.push(each(after, (id) => passesChecks(before, after, entity, id)));
  }
  return and(...parts);
}

/** What is true of each record that the application has stored, once its transaction has ended. */
export function isAtRest(world: World, entity: Entity, id: Term): Term {
  // Only a bounded context can hold a record against all the others at little cost.
  const rules = rulesOf(entity).filter(({ check }) => world.context.size !== undefined || check.kind === "condition");
  const lasting = rules.filter((rule) => !isMomentary(world.model, rule));
  return and(isComplete(world, entity, id), ...lasting.map((rule) => meetsRule(world, entity, id, rule)));
}

const MOMENTARY: ReadonlySet<Expr["kind"]> = new Set(["me", "now", "can", "hasRole", "old", "changed"]);

/** A rule about the caller, the clock or a change holds when it is checked, and need not afterwards. */
export function isMomentary(model: Model, rule: Rule): boolean {
  const inputs = ruleInputs(rule);
  const formulas = [...fieldsRead(model, inputs).keys()].flatMap(({ origin }) =>
    origin.kind === "computed" ? [origin.expr] : [],
  );
  return [...inputs, ...formulas].some((expr) => someNode(expr, ({ kind }) => MOMENTARY.has(kind)));
}

/** A rule is checked only where something that it reads was written, and only then does its term differ. */
function passesChecks(before: World, after: World, entity: Entity, id: Term): Term {
  const { binders } = after.context;
  const rules = rulesOf(entity).map((rule) => {
    const met = meetsRule(after, entity, id, rule);
    const isNew = after.drafts.some((draft) => draft.id === id);
    if (isNew) return met;
    if (met === meetsRule(before, entity, id, rule)) return TRUE;
    return implies(wasWritten(after, entity, id, rule), met);
  });
  const removed = new Set(
    after.writes.filter((write) => write.field === undefined && !write.exists).map((write) => write.entity.name),
  );
  const targetsRemain = [...entity.fields.values()].map(({ name, type, origin }) => {
    const target = entityOf(type);
    if (target === undefined || !removed.has(target) || origin.kind === "computed" || origin.kind === "via")
      return TRUE;
    return every(binders, listOf(after.field(entity, id, name)), (other) =>
      after.exists(entityNamed(after.model, target), other),
    );
  });
  return and(isComplete(after, entity, id), ...rules, ...targetsRemain, referencesStillFit(before, after, entity, id));
}

/** A reference's condition is checked again when a field of its own record that it reads has changed. */
function referencesStillFit(before: World, after: World, entity: Entity, id: Term): Term {
  const { context, model } = after;
  const changed = (name: string): Term =>
    not(same(context.binders, before.field(entity, id, name), after.field(entity, id, name)));
  const inputs = [...entity.fields.values()].flatMap((field) => {
    if (field.limit === undefined) return [];
    const given = or(...[...ownInputs(model, field.limit)].map(changed));
    return { field, given, value: after.field(entity, id, field.name) };
  });
  return implies(before.exists(entity, id), withinLimits(after, after, entity, id, inputs, false));
}

/** A rule that reads only its own record spares the records that the request leaves alone. */
function wasWritten(after: World, entity: Entity, id: Term, rule: Rule): Term {
  const isOwn = (node: Expr): boolean =>
    node.kind === "field"
      ? node.of.kind === "variable" && entity.fields.get(node.name)?.origin.kind === "input"
      : node.kind !== "can" && node.kind !== "query" && node.kind !== "chain";
  if (ruleInputs(rule).some((input) => someNode(input, (node) => !isOwn(node)))) return TRUE;
  return or(
    ...after.writes.filter((write) => write.entity === entity).map((write) => and(write.when, equal(write.id, id))),
  );
}

/** The texts in a counterexample never differ by letter case alone, so `unique` need not fold them. */
const rulesOf = memoize((entity: Entity): Rule[] =>
  entity.rules.map((rule) => {
    if (rule.check.kind !== "unique") return rule;
    const keys = rule.check.keys.map((key) => (key.kind === "call" && key.primitive === "fold" && key.args[0]) || key);
    return { ...rule, check: { kind: "unique", keys } };
  }),
);

function keepsAnAdmin(before: World, after: World): Term {
  const users = entityNamed(before.model, USER);
  if (!after.writes.some((write) => write.entity === users && !before.writes.includes(write))) return TRUE;
  const hasAdmin = (world: World): Term =>
    some(world.context.binders, world.records(users), (id) =>
      and(isTrue(world.field(users, id, "active")), world.rights.holdsRole(id, ADMIN)),
    );
  return implies(hasAdmin(before), hasAdmin(after));
}
