import { bounded, quotient } from "./decimal.ts";
import { compareValues, extreme } from "./order.ts";
import { matchesPattern } from "./pattern.ts";
import { applyPrimitive } from "./primitives.ts";
import { randomText } from "./random.ts";
import { requireListFits } from "./sequences.ts";
import { codePointLength } from "./text.ts";
import { type Comparison, type Expr, type Query, THIS } from "./tree.ts";
import { entityOf, isOrderedList, itemType, scaleOf, type Type } from "./type.ts";
import { emptyValue, isEmpty, isRow, itemsOf, sameValue, type Value } from "./value.ts";
import type { Answer, Variables, World } from "./world.ts";

/** Stands for an answer where a long loop could let others in. */
const PAUSE = Symbol("pause");

/** An evaluation, which stops at each of the world's answers and is resumed with its value. */
type Steps<Result = Value> = Generator<Answer<Value> | typeof PAUSE, Result, Value>;

type Of<Kind extends Expr["kind"]> = Expr & { readonly kind: Kind };
type QueryExpr = Query & { readonly type: Type };

/** Rejects with `InvalidValue` where a result is out of range. */
export const evaluate = async (expr: Expr, world: World, variables: Variables): Promise<Value> =>
  answerOf(expr, world, variables);

/** No condition holds always. */
export const holds = async (condition: Expr | undefined, world: World, variables: Variables): Promise<boolean> =>
  condition === undefined || (await answerOf(condition, world, variables)) === true;

/** Like `evaluate`, but it gives a promise only if the world does. */
export function answerOf(expr: Expr, world: World, variables: Variables): Answer<Value> {
  const steps = valueOfNode(expr, world, variables);
  const answer = advance(steps, world, null);
  return answer instanceof Waiting ? finish(steps, world, answer) : answer;
}

class Waiting {
  readonly answer: Promise<Value>;

  constructor(answer: Promise<Value>) {
    this.answer = answer;
  }
}

/** Goes on to the result, or as far as the world answers at once. */
function advance(steps: Steps, world: World, given: Value): Value | Waiting {
  let step = steps.next(given);
  while (!step.done) {
    const answer = step.value === PAUSE ? (world.pause?.()?.then(() => null) ?? null) : step.value;
    if (answer instanceof Promise) return new Waiting(answer);
    step = steps.next(answer);
  }
  return step.value;
}

async function finish(steps: Steps, world: World, first: Waiting): Promise<Value> {
  let state: Value | Waiting = first;
  while (state instanceof Waiting) state = advance(steps, world, await state.answer);
  return state;
}

/** For a world that answers at once. */
export function evaluateNow(expr: Expr, world: World, variables: Variables): Value {
  const steps = valueOfNode(expr, world, variables);
  let step = steps.next();
  while (!step.done) {
    if (step.value instanceof Promise) throw new Error("evaluateNow was given a world that answers later");
    step = steps.next(step.value === PAUSE ? null : step.value);
  }
  return step.value;
}

function* valueOfNode(expr: Expr, world: World, variables: Variables): Steps {
  switch (expr.kind) {
    case "literal":
      return expr.value;
    case "variable":
      return variableNamed(expr.name, variables) ?? emptyValue(expr.type);
    case "me":
      return world.me;
    case "now":
      return world.now;
    case "setting":
      return world.setting(expr.name) || null;
    case "records":
      return yield world.records(expr.entity);
    case "field": {
      // The commonest node, so it neither descends nor pauses where it need not.
      const { of } = expr;
      const id = of.kind === "variable" ? variableNamed(of.name, variables) : yield* valueOfNode(of, world, variables);
      const answer = typeof id === "number" ? world.field(entityRead(of), id, expr.name) : null;
      return (answer instanceof Promise ? yield answer : answer) ?? emptyValue(expr.type);
    }
    case "chain":
      return yield* chain(expr, world, variables);
    case "random":
      world.noteRandom?.();
      return randomText(expr.length);
    case "old":
    case "changed":
      return yield* history(expr, world, variables);
    case "not":
      return !(yield* isTrue(expr.operand, world, variables));
    case "isEmpty":
      return isEmpty(yield* valueOfNode(expr.operand, world, variables));
    case "and":
      for (const operand of expr.operands) if (!(yield* isTrue(operand, world, variables))) return false;
      return true;
    case "or":
      for (const operand of expr.operands) if (yield* isTrue(operand, world, variables)) return true;
      return false;
    case "if": {
      const branch = (yield* isTrue(expr.condition, world, variables)) ? expr.whenTrue : expr.whenFalse;
      return yield* valueOfNode(branch, world, variables);
    }
    case "compare":
      return yield* comparison(expr, world, variables);
    case "hasRole":
      return yield* roleTest(expr, world, variables);
    case "matches": {
      const text = yield* valueOfNode(expr.text, world, variables);
      return typeof text === "string" && matchesPattern(text, expr.pattern);
    }
    case "can": {
      const id = yield* valueOfNode(expr.record, world, variables);
      return typeof id === "number" && (yield world.can(expr.operation, entityRead(expr.record), id, expr.field));
    }
    case "holds": {
      const id = yield* valueOfNode(expr.of, world, variables);
      return typeof id === "number" && (yield world.holds(entityRead(expr.of), id, expr.name));
    }
    case "call":
      return yield* application(expr, world, variables);
    case "invoke":
      return yield world.invoke(expr.function, yield* valuesOf(expr.args, world, variables));
    case "member": {
      const row = yield* valueOfNode(expr.of, world, variables);
      return isRow(row) ? (row.members[expr.position] ?? null) : null;
    }
    case "list":
      return (yield* valuesOf(expr.items, world, variables)).filter((item) => item !== null);
    case "in":
    case "query": {
      const answer = world.shortcut?.(expr, variables);
      if (answer !== undefined) return yield answer;
      return yield* expr.kind === "in" ? membership(expr, world, variables) : aggregate(expr, world, variables);
    }
  }
}

function variableNamed(name: string, variables: Variables): Value {
  const value = variables.get(name);
  if (value === undefined) throw new Error(`The variable ${name} has no value`);
  return value;
}

function entityRead(record: Expr): string {
  const entity = entityOf(record.type);
  if (entity === undefined) throw new Error(`An ill-typed expression takes a ${record.type.kind} for a record`);
  return entity;
}

function* isTrue(condition: Expr | undefined, world: World, variables: Variables): Steps<boolean> {
  return condition === undefined || (yield* valueOfNode(condition, world, variables)) === true;
}

function* valuesOf(exprs: readonly Expr[], world: World, variables: Variables): Steps<Value[]> {
  const values: Value[] = [];
  for (const expr of exprs) values.push(yield* valueOfNode(expr, world, variables));
  return values;
}

function* chain({ of, name }: Of<"chain">, world: World, variables: Variables): Steps {
  const ids = new Set<number>();
  let id = yield* valueOfNode(of, world, variables);
  while (typeof id === "number" && !ids.has(id)) {
    ids.add(id);
    id = yield world.field(entityRead(of), id, name);
  }
  return [...ids];
}

function* history(expr: Of<"old" | "changed">, world: World, variables: Variables): Steps {
  const id = variableNamed(THIS, variables);
  const before = typeof id === "number" ? yield world.oldField(expr.entity, id, expr.name) : null;
  if (expr.kind === "old") return before ?? emptyValue(expr.type);
  const now = typeof id === "number" ? yield world.field(expr.entity, id, expr.name) : null;
  return !(sameValue(before, now) || (isEmpty(before) && isEmpty(now)));
}

const HOLDS_FOR: Record<Comparison, readonly number[]> = { "=": [0], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1] };

function* comparison({ operator, left, right }: Of<"compare">, world: World, variables: Variables): Steps {
  const ours = yield* valueOfNode(left, world, variables);
  const theirs = yield* valueOfNode(right, world, variables);
  if (ours === null || theirs === null) return false;
  return HOLDS_FOR[operator].includes(compareValues(ours, left.type, theirs, right.type));
}

function* membership({ item, list }: Of<"in">, world: World, variables: Variables): Steps {
  const wanted = yield* valueOfNode(item, world, variables);
  return wanted !== null && itemsOf(yield* valueOfNode(list, world, variables)).includes(wanted);
}

function* roleTest({ user, role }: Of<"hasRole">, world: World, variables: Variables): Steps {
  if (role === "Anyone") return true;
  const id = yield* valueOfNode(user, world, variables);
  return typeof id === "number" && (role === "Member" || (yield world.hasRole(id, role)));
}

function* application({ primitive, args, type }: Of<"call">, world: World, variables: Variables): Steps {
  if (primitive === "coalesce") {
    for (const argument of args) {
      const value = yield* valueOfNode(argument, world, variables);
      if (!isEmpty(value)) return value;
    }
    return emptyValue(type);
  }
  const argTypes = args.map((argument) => argument.type);
  const values = yield* valuesOf(args, world, variables);
  const [[record], [id]] = [args, values];
  if (primitive === "idOf" && record && typeof id === "number" && world.tellsId) {
    if (!(yield world.tellsId(entityRead(record), id))) return null;
  }
  return applyPrimitive(primitive, values, argTypes, type, world.timeZone);
}

/** The variables for one item. They hold until the next is bound, so that a long loop makes no map for each round. */
type Binder = (item: Value) => Variables;

const ROUNDS_PER_PAUSE = 256;

/** Of all loops together, so that short ones inside each other pause too. */
let rounds = 0;

const isPauseDue = (): boolean => ++rounds % ROUNDS_PER_PAUSE === 0;

function* aggregate(query: QueryExpr, world: World, outer: Variables): Steps {
  const inner = new Map(outer);
  const bind: Binder = (item) => inner.set(query.variable, item);
  const matches: Value[] = [];
  for (const item of itemsOf(yield* valueOfNode(query.source, world, outer))) {
    if (isPauseDue()) yield PAUSE;
    const variables = bind(item);
    if (!(yield* isTrue(query.where, world, variables))) continue;
    if (query.aggregate === "exists") return true;
    if (query.aggregate === "all" && !(yield* isTrue(query.value, world, variables))) return false;
    matches.push(item);
  }

  switch (query.aggregate) {
    case "exists":
      return false;
    case "all":
      return true;
    case "count":
      return BigInt(matches.length);
    case "sum":
    case "avg":
      return total(query, yield* valuesFor(query, matches, bind, world));
    case "min":
    case "max":
      return extreme(yield* valuesFor(query, matches, bind, world), query.type, query.aggregate === "min" ? -1 : 1);
    case "first": {
      const first = (yield* inOrder(query, matches, bind, world)).slice(0, 1);
      return (yield* valuesFor(query, first, bind, world))[0] ?? null;
    }
    case "collect":
      return yield* collection(query, yield* inOrder(query, matches, bind, world), bind, world);
  }
}

/** An ordered list is measured as it grows, since it may be made of ranges and built texts instead of stored data. */
function* collection(query: QueryExpr, matches: readonly Value[], bind: Binder, world: World): Steps {
  const items: Value[] = [];
  let characters = 0;
  for (const item of matches) {
    if (isPauseDue()) yield PAUSE;
    for (const each of itemsOf(query.value ? yield* valueOfNode(query.value, world, bind(item)) : item)) {
      items.push(each);
      if (!isOrderedList(query.type)) continue;
      if (itemType(query.type).kind === "text") characters += codePointLength(String(each));
      requireListFits(items.length, characters);
    }
  }
  return items;
}

function* valuesFor({ value }: Query, matches: readonly Value[], bind: Binder, world: World): Steps<Value[]> {
  const values: Value[] = [];
  for (const item of matches) {
    if (isPauseDue()) yield PAUSE;
    values.push(value ? yield* valueOfNode(value, world, bind(item)) : item);
  }
  return values;
}

function total(query: QueryExpr, values: readonly Value[]): Value {
  const numbers = values.filter((value) => typeof value === "bigint");
  const units = numbers.reduce((sum, number) => sum + number, 0n);
  if (query.aggregate === "sum") return bounded(units);
  if (numbers.length === 0) return null;
  const sum = { units, scale: scaleOf(query.value?.type ?? itemType(query.source.type)) };
  return bounded(quotient(sum, { units: BigInt(numbers.length), scale: 0 }, scaleOf(query.type)));
}

function* inOrder({ order, source }: Query, matches: readonly Value[], bind: Binder, world: World): Steps<Value[]> {
  const keyExprs = order.map(({ key }) => key);
  const keyed: { readonly item: Value; readonly keys: readonly Value[] }[] = [];
  for (const item of matches) {
    if (isPauseDue()) yield PAUSE;
    keyed.push({ item, keys: yield* valuesOf(keyExprs, world, bind(item)) });
  }

  const type = itemType(source.type);
  keyed.sort((left, right) => {
    for (const [index, { key, descending }] of order.entries()) {
      const sign = compareKeys(left.keys[index] ?? null, right.keys[index] ?? null, key.type, descending);
      if (sign !== 0) return sign;
    }
    return isOrderedList(source.type) ? 0 : compareValues(left.item, type, right.item, type);
  });
  return keyed.map(({ item }) => item);
}

/** Empties come last in both directions. */
function compareKeys(left: Value, right: Value, type: Type, descending: boolean): number {
  if (left === null || right === null) return Number(left === null) - Number(right === null);
  return compareValues(left, type, right, type) * (descending ? -1 : 1);
}
