import { allOf, anyOf, call, compare, fieldOf, literal, node, query, thisRecord, variable } from "../../expr/build.ts";
import { printExpr } from "../../expr/print.ts";
import type { Expr } from "../../expr/tree.ts";
import { entityOf, integerType, listType, recordType, scaleOf } from "../../expr/type.ts";
import { mapChildren } from "../../expr/walk.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { append, entityNamed, fieldNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Effect, Transition } from "../../model/workflow.ts";
import { isThis } from "../usage/dependencies.ts";
import { leaves } from "../usage/transitions.ts";
import { type Fact, inputsOf, isLasting } from "./facts.ts";

// A balance, a stock or a count of seats is kept by effects such as `set wallet.balance = wallet.balance - amount`. What
// is promised of it nearly always rests on its being the sum of what the records have posted so far.

/** A row of `source` adds an amount of its record to a field of another, or takes it away. */
interface Posting {
  readonly source: Entity;
  readonly row: Transition;
  readonly target: Expr;
  readonly field: Field;
  readonly amount: Expr;
  readonly sign: number;
}

/** For each field that rows post to, the guess that it is its first value and the postings of the records that there are. */
export const runningTotalsOf = memoize((model: Model): ReadonlyMap<Field, Fact> => {
  const byField = new Map<Field, Posting[]>();
  for (const source of model.entities.values()) {
    for (const row of source.transitions) {
      for (const posting of row.effects.flatMap((effect) => postingBy(model, source, row, effect) ?? []))
        append(byField, posting.field, posting);
    }
  }
  return new Map([...byField].map(([field, postings]) => [field, totalOf(model, field, postings)]));
});

const WRAPPERS = ["fit", "rescale", "coalesce"];

const bare = (expr: Expr): Expr =>
  expr.kind === "call" && WRAPPERS.includes(expr.primitive) && expr.args[0] ? bare(expr.args[0]) : expr;

function postingBy(model: Model, source: Entity, row: Transition, effect: Effect): Posting | undefined {
  if (effect.kind !== "set" || isThis(effect.record) || !isLasting(effect.record)) return undefined;
  const [target, value] = [effect.record, bare(effect.value)];
  if (value.kind !== "call" || (value.primitive !== "add" && value.primitive !== "subtract")) return undefined;
  const field = fieldNamed(entityNamed(model, entityOf(target.type)), effect.field);
  const own = printExpr(fieldOf(target, field));
  const [amount, other] = value.args.filter((argument) => printExpr(bare(argument)) !== own);
  if (amount === undefined || other !== undefined || !isLasting(amount)) return undefined;
  return { source, row, target, field, amount, sign: value.primitive === "add" ? 1 : -1 };
}

function totalOf(model: Model, field: Field, postings: readonly Posting[]): Fact {
  const entity = entityNamed(model, entityOf(postings[0]?.target.type ?? field.type));
  const alike = new Map<string, Posting[]>();
  for (const one of postings)
    append(alike, `${one.source.name} ${printExpr(one.target)} ${printExpr(one.amount)}`, one);

  const [own, zero] = [fieldOf(thisRecord(entity.name), field), literal(field.type, 0n)];
  let total = field.default && isLasting(field.default) ? field.default : zero;
  for (const [first, ...others] of alike.values()) {
    const times = first ? timesPosted(first.source, [first, ...others]) : [];
    for (const sign of [1, -1]) {
      const states = times.filter(([, count]) => count === sign).map(([state]) => state);
      if (first === undefined || states.length === 0) continue;
      const posted = postedIn(entity, first, states.length < times.length ? states : undefined);
      total = call(field.type, sign > 0 ? "add" : "subtract", total, posted);
    }
  }
  const condition = compare(field.default ? own : call(field.type, "coalesce", own, zero), "=", total);
  return { entity, ...inputsOf(model, [condition]), holds: (moment, record) => moment.test(condition, record) };
}

/** For each state, how often a record has added its amount on the shortest way there, less how often it has taken it away. */
function timesPosted({ transitions }: Entity, postings: readonly Posting[]): [string, number][] {
  const by = (row: Transition): number => postings.reduce((sum, one) => sum + (one.row === row ? one.sign : 0), 0);
  const times = new Map(transitions.filter(({ action }) => action === "create").map((row) => [row.to ?? "", by(row)]));
  for (const [state, count] of times) {
    for (const row of transitions) {
      if (row.to !== undefined && leaves(row, state) && !times.has(row.to)) times.set(row.to, count + by(row));
    }
  }
  return [...times];
}

const ITEM = "$posted";

/** The amounts of the records that post to `this` and are in one of the states. A count has stronger facts than a sum. */
function postedIn(entity: Entity, { source, target, amount }: Posting, states: readonly string[] | undefined): Expr {
  const item = variable(recordType(source.name), ITEM);
  const ofItem = (expr: Expr): Expr => (isThis(expr) ? item : mapChildren(expr, ofItem));
  const isIn = (name: string): Expr => {
    const state = fieldNamed(source, "state");
    return compare(fieldOf(item, state), "=", literal(state.type, name));
  };
  const parts = {
    variable: ITEM,
    source: node(listType(item.type), { kind: "records", entity: source.name }),
    where: allOf([compare(ofItem(target), "=", thisRecord(entity.name)), ...(states ? [anyOf(states.map(isIn))] : [])]),
  };
  const isOne = amount.kind === "literal" && amount.value === 1n && scaleOf(amount.type) === 0;
  return isOne
    ? query(integerType, { ...parts, aggregate: "count" })
    : query(amount.type, { ...parts, aggregate: "sum", value: ofItem(amount) });
}
