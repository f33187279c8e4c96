import { allOf, fieldOf, isEmpty, isIn, not, thisRecord, variable } from "../expr/build.ts";
import { type Expr, THIS } from "../expr/tree.ts";
import { listType, recordType } from "../expr/type.ts";
import { conjunctsOf, isVariable, mapChildren, needsEvaluator, nodesOf } from "../expr/walk.ts";
import type { Entity, Rule } from "../model/entity.ts";
import type { Field } from "../model/field.ts";
import { fieldNamed, memoize } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import { type Reach, reachesOf, reachOf } from "../model/reach.ts";
import { neighbourCondition, ruleCondition, ruleInputs } from "../model/rule-condition.ts";
import { fieldRead, storageOf } from "../model/storage.ts";
import { recordsWhere, WANTED } from "./finders.ts";
import { looksBack } from "./item-dependents.ts";
import { groupsOf, type RuleGroups } from "./rule-groups.ts";
import { withFormulasWrittenOut, withSharedQueries } from "./shared-queries.ts";

export interface RulePlan {
  readonly entity: Entity;
  readonly rule: Rule;
  readonly reaches: readonly Reach[];
  /** Where the rule is the same for many records, which one change would otherwise lead to one by one. */
  readonly groups: RuleGroups | undefined;
  readonly full: RuleTest;
  /** The same test, for data in which no records overlap yet. */
  readonly quick: RuleTest;
}

export interface RuleTest {
  /** What must hold where `When` does. */
  readonly condition: Expr;
  /** Finds the breaking records among all, or among some. Absent where SQL cannot say the rule. */
  readonly sweep?: { readonly all: Expr; readonly some: Expr };
  /** For a rule over a group: records that agree in these columns keep or break it together. */
  readonly decidedBy?: readonly Field[];
  /** Narrows many records down to those that the evaluator should check. Absent where SQL cannot. */
  readonly suspects?: Expr;
  /** The same for records that were just created, which the rule may take for `changed`. */
  readonly newSuspects?: Expr;
}

/** In the document's order. */
export const rulePlans = memoize((model: Model): readonly RulePlan[] =>
  [...model.entities.values()]
    .flatMap((entity) => entity.rules.map((rule) => rulePlan(model, entity, rule)))
    .sort((one, other) => one.rule.line - other.rule.line),
);

function rulePlan(model: Model, entity: Entity, rule: Rule): RulePlan {
  // `When changed(f)` holds for no record but one whose own `f` changed, whatever else the rule reads.
  const isGate = (part: Expr): boolean =>
    part.kind === "or"
      ? part.operands.every(isGate)
      : part.kind === "changed" && storageOf(model, fieldNamed(entity, part.name)) !== "derived";
  const gate = conjunctsOf(rule.when).find(isGate);
  const { when, check } = rule;
  const condition = check.kind === "condition" ? withSharedQueries(model, entity, check.condition) : undefined;
  const full = testOf(model, entity, rule, condition ?? ruleCondition(entity, rule));
  const neighbour = neighbourCondition(model, entity, rule);
  const quick = neighbour ? testOf(model, entity, rule, neighbour) : full;
  const inFull = condition && withSharedQueries(model, entity, withFormulasWrittenOut(model, condition));
  const groups = !gate && inFull ? groupsOf(model, entity, when, inFull) : undefined;
  return { entity, rule, reaches: reachOf(model, gate ? [gate] : ruleInputs(rule)), groups, full, quick };
}

function testOf(model: Model, entity: Entity, rule: Rule, condition: Expr): RuleTest {
  const parts = [...conjunctsOf(rule.when), not(condition)];
  const wanted = isIn(thisRecord(entity.name), variable(listType(recordType(entity.name)), WANTED));
  const among = (conditions: readonly Expr[]): Expr | undefined =>
    conditions.length > 0 ? recordsWhere(entity.name, allOf([wanted, ...conditions])) : undefined;
  const suitsSql = (part: Expr): boolean =>
    !needsEvaluator(part) && !looksBack(part) && (rule.check.kind !== "condition" || !readsGroup(model, part));
  const some = parts.some(needsEvaluator) ? undefined : among(parts);
  return {
    condition,
    sweep: some && { all: recordsWhere(entity.name, allOf(parts)), some },
    decidedBy: readsGroup(model, allOf(parts)) ? columnsDeciding(model, allOf(parts)) : undefined,
    suspects: among(leading(parts, suitsSql)),
    newSuspects: among(
      leading(
        parts.map((part) => ofNewRecord(entity, part)),
        suitsSql,
      ),
    ),
  };
}

/** A later part may raise where an earlier one fails, so none is taken without those before it. */
function leading(parts: readonly Expr[], suits: (part: Expr) => boolean): readonly Expr[] {
  const end = parts.findIndex((part) => !suits(part));
  return end < 0 ? parts : parts.slice(0, end);
}

/** Whether it goes over records that it shares with others, as SQL would again for each of those. */
const readsGroup = (model: Model, expr: Expr): boolean =>
  reachesOf(model, expr).some(({ steps }) => {
    const turn = steps.findIndex(({ kind }) => kind !== "backward");
    return turn >= 0 && steps.slice(turn).some(({ kind }) => kind !== "forward");
  });

/** Nothing if it takes more of `this` than the values in its columns. */
function columnsDeciding(model: Model, expr: Expr): Field[] | undefined {
  const nodes = nodesOf(expr);
  const isThis = (part: Expr): boolean => isVariable(part, THIS);
  const fields = nodes.flatMap((part) => (part.kind === "field" && isThis(part.of) ? fieldRead(model, part) : []));
  const arePlain = fields.every((field) => field.name !== "id" && storageOf(model, field) === "column");
  return arePlain && fields.length === nodes.filter(isThis).length && !looksBack(expr)
    ? [...new Set(fields)]
    : undefined;
}

function ofNewRecord(entity: Entity, expr: Expr): Expr {
  if (expr.kind !== "changed") return mapChildren(expr, (child) => ofNewRecord(entity, child));
  return not(isEmpty(fieldOf(thisRecord(entity.name), fieldNamed(entity, expr.name))));
}
