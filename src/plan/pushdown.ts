import { andThen, inTurn } from "../expr/answer.ts";
import { fieldOf, thisRecord, variable } from "../expr/build.ts";
import { answerOf } from "../expr/evaluate.ts";
import type { Expr } from "../expr/tree.ts";
import type { Value } from "../expr/value.ts";
import {
  conjunctsOf,
  freeVariables,
  isRandom,
  isVariable,
  mapChildren,
  needsEvaluator,
  someNode,
} from "../expr/walk.ts";
import type { Answer, Variables, World } from "../expr/world.ts";
import type { KeptField } from "../model/kept.ts";
import { memoize } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import { type Reach, reachOf } from "../model/reach.ts";
import { fieldRead } from "../model/storage.ts";

/**
 * A query made ready for the database. All that does not depend on its own variables has become an input, which
 * the evaluator works out first. So SQL never needs to know of drafts, asked values or `old`.
 */
export interface Pushdown {
  readonly expr: Expr;
  readonly inputs: ReadonlyMap<string, Expr>;
  readonly reaches: readonly Reach[];
}

/** Absent where the evaluator should walk the list itself: it needs no other record, or SQL cannot say it. */
export const pushdownOf = (model: Model, expr: Expr): Pushdown | undefined => pushdowns(model)(expr);

const pushdowns = memoize((model: Model) =>
  memoize((original: Expr): Pushdown | undefined => {
    const inputs = new Map<string, Expr>();

    const hoist = (expr: Expr, bound: ReadonlySet<string>): Expr => {
      const dependent = [...freeVariables(expr)].some((name) => bound.has(name));
      if (expr.kind === "literal" || dependent || isRandom(expr) || listsStoredRecords(model, expr))
        return hoistBelow(expr, bound);
      const name = `$${inputs.size}`;
      inputs.set(name, expr);
      return variable(expr.type, name);
    };

    const hoistBelow = (expr: Expr, bound: ReadonlySet<string>): Expr => {
      if (expr.kind !== "query") return mapChildren(expr, (child) => hoist(child, bound));
      const inside = new Set(bound).add(expr.variable);
      return mapChildren(expr, (child) => hoist(child, child === expr.source ? bound : inside));
    };

    const expr = hoistBelow(original, new Set());
    if (needsEvaluator(expr)) return undefined;
    const reaches = reachOf(model, [expr]);
    return reaches.length === 0 ? undefined : { expr, inputs, reaches };
  }),
);

/** Reads a kept field of `this` from its column. It reaches, and so locks, all that the formula does. */
export const keptRead = memoize((model: Model) =>
  memoize(({ entity, field }: KeptField): Pushdown => {
    const expr = fieldOf(thisRecord(entity.name), field);
    return { expr, inputs: new Map(), reaches: reachOf(model, [expr]) };
  }),
);

/** Whether it asks for a right or a link, either of which can change without any record's doing so. */
export const dependsOnCaller = (expr: Expr): boolean =>
  someNode(expr, ({ kind }) => kind === "can" || kind === "holds");

/** A list may be long. A query that leaves out one record, as `unique` does, is asked once for that record. */
export const isWorthRemembering = memoize(({ expr }: Pushdown): boolean => {
  const leavesOneOut =
    expr.kind === "query" &&
    conjunctsOf(expr.where).some(
      (part) => part.kind === "not" && part.operand.kind === "compare" && isVariable(part.operand.left, expr.variable),
    );
  return expr.type.kind !== "list" && !leavesOneOut && !dependsOnCaller(expr);
});

export const listsEntity = (expr: Expr): boolean => someNode(expr, ({ kind }) => kind === "records");

export function inputsFor(pushdown: Pushdown, world: World, variables: Variables): Answer<Variables> {
  const inputs = new Map<string, Value>();
  const working = inTurn(inputListOf(pushdown), ([name, input]) =>
    andThen(answerOf(input, world, variables), (value) => inputs.set(name, value)),
  );
  return andThen(working, () => inputs);
}

const inputListOf = memoize(({ inputs }: Pushdown) => [...inputs]);

/** Such a list may be long, so it stays in the database. */
function listsStoredRecords(model: Model, expr: Expr): boolean {
  if (expr.kind === "query") {
    return expr.aggregate === "collect" && !needsEvaluator(expr) && listsStoredRecords(model, expr.source);
  }
  return expr.kind === "records" || (expr.kind === "field" && fieldRead(model, expr).origin.kind === "via");
}
