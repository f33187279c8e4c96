import { andThen, inTurn, mapInTurn, someInTurn } from "./answer.ts";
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

/** What a node is worked out in. */
interface Scope {
  readonly world: World;
  readonly variables: Variables;
  /** Whether a long loop lets others in. */
  readonly pauses: boolean;
}

type Of<Kind extends Expr["kind"]> = Expr & { readonly kind: Kind };
type QueryExpr = Query & { readonly type: Type };

/** Rejects with `InvalidValue` where a result is out of range. */
export const evaluate = async (expr: Expr, world: World, variables: Variables): Promise<Value> =>
  answerOf(expr, world, variables);

/** No condition holds always. */
export const holds = async (condition: Expr | undefined, world: World, variables: Variables): Promise<boolean> =>
  condition === undefined || (await answerOf(condition, world, variables)) === true;

/** Like `evaluate`, but it gives a promise only if the world does. */
export const answerOf = (expr: Expr, world: World, variables: Variables): Answer<Value> =>
  valueOfNode(expr, { world, variables, pauses: true });

/** For a world that answers at once. */
export function evaluateNow(expr: Expr, world: World, variables: Variables): Value {
  const answer = valueOfNode(expr, { world, variables, pauses: false });
  if (answer instanceof Promise) throw new Error("evaluateNow was given a world that answers later");
  return answer;
}

function valueOfNode(expr: Expr, scope: Scope): Answer<Value> {
  const { world, variables } = scope;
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
      return world.records(expr.entity);
    case "field":
      return fieldValue(expr, scope);
    case "chain":
      return chain(expr, scope);
    case "random":
      world.noteRandom?.();
      return randomText(expr.length);
    case "old":
    case "changed":
      return history(expr, scope);
    case "not":
      return isUntrue(expr.operand, scope);
    case "isEmpty":
      return andThen(valueOfNode(expr.operand, scope), isEmpty);
    case "and":
      return andThen(someIs(isUntrue, expr.operands, scope), opposite);
    case "or":
      return someIs(isTrue, expr.operands, scope);
    case "if":
      return branch(expr, scope);
    case "compare":
      return comparison(expr, scope);
    case "hasRole":
      return roleTest(expr, scope);
    case "matches":
      return patternTest(expr, scope);
    case "can":
    case "holds":
      return rightTest(expr, scope);
    case "call":
      return expr.primitive === "coalesce" ? firstFilled(expr, scope) : application(expr, scope);
    case "invoke":
      return invocation(expr, scope);
    case "member":
      return member(expr, scope);
    case "list":
      return andThen(valuesOf(expr.items, scope), withoutEmpties);
    case "in":
    case "query": {
      const answer = world.shortcut?.(expr, variables);
      if (answer !== undefined) return answer;
      return expr.kind === "in" ? membership(expr, scope) : aggregate(expr, scope);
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

const meansTrue = (value: Value): boolean => value === true;

const opposite = (value: Value): boolean => value !== true;

const withoutEmpties = (values: readonly Value[]): Value[] => values.filter((value) => value !== null);

const isTrue = (condition: Expr | undefined, scope: Scope): Answer<boolean> =>
  condition === undefined || andThen(valueOfNode(condition, scope), meansTrue);

const isUntrue = (condition: Expr | undefined, scope: Scope): Answer<boolean> =>
  condition !== undefined && andThen(valueOfNode(condition, scope), opposite);

const someIs = (test: typeof isTrue, conditions: readonly Expr[], scope: Scope): Answer<boolean> =>
  someInTurn(conditions, (condition) => test(condition, scope));

const valuesOf = (exprs: readonly Expr[], scope: Scope): Answer<Value[]> =>
  mapInTurn(exprs, (expr) => valueOfNode(expr, scope));

/** The commonest node, so it makes no function where it need not wait. */
function fieldValue(expr: Of<"field">, scope: Scope): Answer<Value> {
  const id = valueOfNode(expr.of, scope);
  return id instanceof Promise ? id.then((known) => fieldOfRecord(expr, known, scope)) : fieldOfRecord(expr, id, scope);
}

function fieldOfRecord({ of, name, type }: Of<"field">, id: Value, { world }: Scope): Answer<Value> {
  const answer = typeof id === "number" ? world.field(entityRead(of), id, name) : null;
  return answer instanceof Promise ? answer.then((value) => value ?? emptyValue(type)) : (answer ?? emptyValue(type));
}

function chain({ of, name }: Of<"chain">, scope: Scope): Answer<Value> {
  const ids = new Set<number>();
  const follow = (start: Answer<Value>): Answer<Value> => {
    let id = start;
    while (typeof id === "number" && !ids.has(id)) {
      ids.add(id);
      id = scope.world.field(entityRead(of), id, name);
    }
    return id instanceof Promise ? id.then(follow) : [...ids];
  };
  return follow(valueOfNode(of, scope));
}

function history({ kind, entity, name, type }: Of<"old" | "changed">, { world, variables }: Scope): Answer<Value> {
  const id = variableNamed(THIS, variables);
  if (typeof id !== "number") return kind === "old" ? emptyValue(type) : false;
  return andThen(world.oldField(entity, id, name), (before): Answer<Value> => {
    if (kind === "old") return before ?? emptyValue(type);
    const differs = (now: Value): boolean => !(sameValue(before, now) || (isEmpty(before) && isEmpty(now)));
    return andThen(world.field(entity, id, name), differs);
  });
}

const branch = ({ condition, whenTrue, whenFalse }: Of<"if">, scope: Scope): Answer<Value> =>
  andThen(valueOfNode(condition, scope), (value) => valueOfNode(value === true ? whenTrue : whenFalse, scope));

const HOLDS_FOR: Record<Comparison, readonly number[]> = { "=": [0], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1] };

function comparison({ operator, left, right }: Of<"compare">, scope: Scope): Answer<boolean> {
  return andThen(valueOfNode(left, scope), (ours) =>
    andThen(valueOfNode(right, scope), (theirs) => {
      if (ours === null || theirs === null) return false;
      return HOLDS_FOR[operator].includes(compareValues(ours, left.type, theirs, right.type));
    }),
  );
}

const membership = ({ item, list }: Of<"in">, scope: Scope): Answer<boolean> =>
  andThen(
    valueOfNode(item, scope),
    (wanted) => wanted !== null && andThen(valueOfNode(list, scope), (items) => itemsOf(items).includes(wanted)),
  );

function roleTest({ user, role }: Of<"hasRole">, scope: Scope): Answer<boolean> {
  if (role === "Anyone") return true;
  return andThen(
    valueOfNode(user, scope),
    (id) => typeof id === "number" && (role === "Member" || scope.world.hasRole(id, role)),
  );
}

const patternTest = ({ text, pattern }: Of<"matches">, scope: Scope): Answer<boolean> =>
  andThen(valueOfNode(text, scope), (value) => typeof value === "string" && matchesPattern(value, pattern));

function rightTest(expr: Of<"can" | "holds">, scope: Scope): Answer<boolean> {
  const record = expr.kind === "can" ? expr.record : expr.of;
  return andThen(valueOfNode(record, scope), (id) => {
    if (typeof id !== "number") return false;
    return expr.kind === "can"
      ? scope.world.can(expr.operation, entityRead(record), id, expr.field)
      : scope.world.holds(entityRead(record), id, expr.name);
  });
}

const invocation = (expr: Of<"invoke">, scope: Scope): Answer<Value> =>
  andThen(valuesOf(expr.args, scope), (values) => scope.world.invoke(expr.function, values));

const member = ({ of, position }: Of<"member">, scope: Scope): Answer<Value> =>
  andThen(valueOfNode(of, scope), (row) => (isRow(row) ? (row.members[position] ?? null) : null));

function firstFilled({ args, type }: Of<"call">, scope: Scope): Answer<Value> {
  let last: Value = null;
  const isFilled = (value: Value): boolean => {
    last = value;
    return !isEmpty(value);
  };
  const searching = someInTurn(args, (argument) => andThen(valueOfNode(argument, scope), isFilled));
  return andThen(searching, (found) => (found ? last : emptyValue(type)));
}

function application({ primitive, args, type }: Of<"call">, scope: Scope): Answer<Value> {
  const { world } = scope;
  const argTypes = args.map((argument) => argument.type);
  const apply = (values: readonly Value[]): Value => applyPrimitive(primitive, values, argTypes, type, world.timeZone);
  if (primitive !== "idOf") return andThen(valuesOf(args, scope), apply);
  return andThen(valuesOf(args, scope), (values) => {
    const [[record], [id]] = [args, values];
    const isTold = record && typeof id === "number" && world.tellsId ? world.tellsId(entityRead(record), id) : true;
    return andThen(isTold, (told) => (told ? apply(values) : null));
  });
}

const ROUNDS_PER_PAUSE = 256;

/** Of all loops together, so that short ones inside each other pause too. */
let rounds = 0;

/** Does something with a query's variable bound to one item. The scope holds until the next item is bound. */
type Round = <Result>(item: Value, visit: (scope: Scope) => Answer<Result>) => Answer<Result>;

/** All share one map, so that a long loop makes none for each item. */
function roundsOf({ variable }: Query, { world, variables: outer, pauses }: Scope): Round {
  const variables = new Map(outer);
  const scope: Scope = { world, variables, pauses };
  return (item, visit) => {
    variables.set(variable, item);
    const pause = pauses && ++rounds % ROUNDS_PER_PAUSE === 0 ? world.pause?.() : undefined;
    return pause ? pause.then(() => visit(scope)) : visit(scope);
  };
}

function aggregate(query: QueryExpr, outer: Scope): Answer<Value> {
  const round = roundsOf(query, outer);
  const passes = (scope: Scope): Answer<boolean> => isTrue(query.where, scope);
  const fails = (scope: Scope): Answer<boolean> =>
    andThen(passes(scope), (counts) => counts && isUntrue(query.value, scope));

  return andThen(valueOfNode(query.source, outer), (source): Answer<Value> => {
    const items = itemsOf(source);
    const some = (test: typeof passes): Answer<boolean> => someInTurn(items, (item) => round(item, test));
    const ofMatches = (result: (matches: Value[]) => Answer<Value>): Answer<Value> => {
      const matches: Value[] = [];
      const sifting = inTurn(items, (item) => andThen(round(item, passes), (passed) => passed && matches.push(item)));
      return andThen(sifting, () => result(matches));
    };
    const ofValues = (result: (values: Value[]) => Value): Answer<Value> =>
      ofMatches((matches) => andThen(valuesFor(query, matches, round), result));
    const ofSorted = (result: (matches: Value[]) => Answer<Value>): Answer<Value> =>
      ofMatches((matches) => andThen(inOrder(query, matches, round), result));

    switch (query.aggregate) {
      case "exists":
        return some(passes);
      case "all":
        return andThen(some(fails), opposite);
      case "count":
        return ofMatches((matches) => BigInt(matches.length));
      case "sum":
      case "avg":
        return ofValues((values) => total(query, values));
      case "min":
      case "max":
        return ofValues((values) => extreme(values, query.type, query.aggregate === "min" ? -1 : 1));
      case "first":
        return ofSorted((sorted) => andThen(valuesFor(query, sorted.slice(0, 1), round), ([first = null]) => first));
      case "collect":
        return ofSorted((sorted) => collection(query, sorted, round));
    }
  });
}

const valueFor = ({ value }: Query, item: Value, round: Round): Answer<Value> =>
  value ? round(item, (scope) => valueOfNode(value, scope)) : item;

const valuesFor = (query: Query, matches: readonly Value[], round: Round): Answer<Value[]> =>
  mapInTurn(matches, (item) => valueFor(query, item, round));

/** An ordered list is measured as it grows, since it may be made of ranges and built texts instead of stored data. */
function collection(query: QueryExpr, matches: readonly Value[], round: Round): Answer<Value> {
  const items: Value[] = [];
  let characters = 0;
  const add = (value: Value): void => {
    for (const each of itemsOf(value)) {
      items.push(each);
      if (!isOrderedList(query.type)) continue;
      if (itemType(query.type).kind === "text") characters += codePointLength(String(each));
      requireListFits(items.length, characters);
    }
  };
  const adding = inTurn(matches, (item) => andThen(valueFor(query, item, round), add));
  return andThen(adding, () => items);
}

function total(query: QueryExpr, values: readonly Value[]): Value {
  let [units, count] = [0n, 0];
  for (const value of values) {
    if (typeof value !== "bigint") continue;
    units += value;
    count++;
  }
  if (query.aggregate === "sum") return bounded(units);
  if (count === 0) return null;
  const sum = { units, scale: scaleOf(query.value?.type ?? itemType(query.source.type)) };
  return bounded(quotient(sum, { units: BigInt(count), scale: 0 }, scaleOf(query.type)));
}

function inOrder({ order, source }: Query, matches: readonly Value[], round: Round): Answer<Value[]> {
  const keyExprs = order.map(({ key }) => key);
  const keying = mapInTurn(matches, (item) =>
    round(item, (scope) => andThen(valuesOf(keyExprs, scope), (keys) => ({ item, keys }))),
  );
  const type = itemType(source.type);
  return andThen(keying, (keyed) => {
    keyed.sort((left, right) => {
      for (const [index, { key, descending }] of order.entries()) {
        const sign = compareKeys(left.keys[index] ?? null, right.keys[index] ?? null, key.type, descending);
        if (sign !== 0) return sign;
      }
      return isOrderedList(source.type) ? 0 : compareValues(left.item, type, right.item, type);
    });
    return keyed.map(({ item }) => item);
  });
}

/** Empties come last in both directions. */
function compareKeys(left: Value, right: Value, type: Type, descending: boolean): number {
  if (left === null || right === null) return Number(left === null) - Number(right === null);
  return compareValues(left, type, right, type) * (descending ? -1 : 1);
}
