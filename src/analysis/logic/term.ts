import { divideDown } from "../../expr/decimal.ts";

/**
 * Formulas over truth values, whole numbers and unknown functions. Terms of equal form are one object, and the
 * constructors work out what they can, so many questions are settled before they reach the solver.
 */
export interface Term {
  readonly id: number;
  readonly sort: Sort;
  readonly operator: Operator;
  readonly args: readonly Term[];
  /** Of a constant. False is 0 and true is 1. */
  readonly value?: bigint;
  /** Of an application. */
  readonly unknown?: Unknown;
  /** The id of the innermost placeholder in the term, or 0. */
  readonly level: number;
}

export type Sort = "Bool" | "Int";
export type Operator =
  "constant" | "placeholder" | "apply" | "not" | "and" | "or" | "ite" | "=" | "<=" | "+" | "*" | "div";

/** A function that the solver is free to choose. Its arguments decide its value, and nothing else does. */
export interface Unknown {
  readonly id: number;
  readonly sort: Sort;
  /** What always holds of one application. It joins every formula in which that application occurs. */
  readonly facts?: (application: Term) => Term;
  /** The kind of thing that its values are, where a quantifier can range over them. */
  readonly yields?: string;
  /** Set where an application says whether the body holds for some thing. If it does, it holds for the `example`. */
  readonly search?: Binder & { readonly example: (application: Term) => Term };
  /** Set where an application adds up the body over all things. `points` are the things that the body singles out. */
  readonly total?: Binder & { readonly isCount: boolean; readonly points: (application: Term) => Term[] };
  /** Set where it stands for something that is not modelled, and names that thing. */
  readonly guess?: string;
  /** Its value where no formula cares. The default is 0. */
  readonly fallback?: bigint;
}

/** Ranges over all things of one kind. */
export interface Binder {
  readonly kind: string;
  readonly body: (application: Term, thing: Term) => Term;
}

const MOST_SHARED = 200_000;
const shared = new Map<string, Term>();
let lastId = 0;

/** Sharing only saves work, so a long-running process may drop it between questions. */
export function trimSharedTerms(): void {
  if (shared.size > MOST_SHARED) shared.clear();
}

function make(sort: Sort, operator: Operator, args: readonly Term[], unknown?: Unknown, value?: bigint): Term {
  let key = `${operator} ${unknown?.id ?? value}`;
  for (const { id } of args) key += ` ${id}`;
  let term = shared.get(key);
  if (term === undefined) {
    const level = args.reduce((deepest, argument) => Math.max(deepest, argument.level), 0);
    term = { id: ++lastId, sort, operator, args, unknown, value, level };
    shared.set(key, term);
  }
  return term;
}

export const TRUE: Term = { id: ++lastId, sort: "Bool", operator: "constant", args: [], value: 1n, level: 0 };
export const FALSE: Term = { id: ++lastId, sort: "Bool", operator: "constant", args: [], value: 0n, level: 0 };

export const truth = (value: boolean): Term => (value ? TRUE : FALSE);
export const integer = (value: bigint | number): Term => make("Int", "constant", [], undefined, BigInt(value));
export const declare = (parts: Omit<Unknown, "id">): Unknown => ({ ...parts, id: ++lastId });
export const apply = (unknown: Unknown, ...args: Term[]): Term => make(unknown.sort, "apply", args, unknown);

/** Stands for the variable of a quantifier while its body is built. */
export function placeholder(): Term {
  const id = ++lastId;
  return { id, sort: "Int", operator: "placeholder", args: [], level: id };
}

export function not(operand: Term): Term {
  if (operand.value !== undefined) return truth(operand === FALSE);
  return (operand.operator === "not" && operand.args[0]) || make("Bool", "not", [operand]);
}

export const and = (...operands: Term[]): Term => junction("and", operands, FALSE);
export const or = (...operands: Term[]): Term => junction("or", operands, TRUE);
export const implies = (premise: Term, conclusion: Term): Term => or(not(premise), conclusion);

function junction(operator: "and" | "or", operands: readonly Term[], decisive: Term): Term {
  if (operands.includes(decisive)) return decisive;
  const open = operands.filter(({ value }) => value === undefined);
  if (open.length < 2) return open[0] ?? not(decisive);

  const parts = new Set<Term>();
  for (const operand of open)
    for (const part of operand.operator === operator ? operand.args : [operand]) parts.add(part);
  const has = (term: Term): boolean =>
    parts.has(term) || (term.operator === operator && term.args.every((argument) => parts.has(argument)));
  for (const part of parts) if (part.operator === "not" && part.args.some(has)) return decisive;
  const args = [...parts];
  return (args.length === 1 && args[0]) || make("Bool", operator, args);
}

export function ite(condition: Term, whenTrue: Term, whenFalse: Term): Term {
  if (condition === TRUE || whenTrue === whenFalse) return whenTrue;
  if (condition === FALSE) return whenFalse;
  if (whenTrue.sort === "Bool") return or(and(condition, whenTrue), and(not(condition), whenFalse));
  return make("Int", "ite", [condition, whenTrue, whenFalse]);
}

/** Of two numbers. */
export function equal(left: Term, right: Term): Term {
  if (left === right) return TRUE;
  if (left.value !== undefined)
    return right.value === undefined ? equal(right, left) : truth(left.value === right.value);
  const [condition, whenTrue, whenFalse] = left.operator === "ite" ? left.args : [];
  if (right.value !== undefined && condition && whenTrue?.value !== undefined && whenFalse) {
    return ite(condition, equal(whenTrue, right), equal(whenFalse, right));
  }
  return make("Bool", "=", left.id < right.id ? [left, right] : [right, left]);
}

export function atMost(left: Term, right: Term): Term {
  if (left.value !== undefined && right.value !== undefined) return truth(left.value <= right.value);
  return left === right ? TRUE : make("Bool", "<=", [left, right]);
}

export const below = (left: Term, right: Term): Term => not(atMost(right, left));

export const between = (least: bigint | number, term: Term, most: bigint | number): Term =>
  and(atMost(integer(least), term), atMost(term, integer(most)));

export function plus(...operands: Term[]): Term {
  const constant = operands.reduce((sum, { value }) => sum + (value ?? 0n), 0n);
  const parts = operands.filter(({ value }) => value === undefined);
  if (constant !== 0n) parts.push(integer(constant));
  const [first = integer(0), second] = parts;
  return second === undefined ? first : make("Int", "+", parts);
}

export const minus = (left: Term, right: Term): Term => plus(left, times(-1n, right));

/** Only constant factors and divisors are offered, which keeps every question decidable. */
export function times(factor: bigint, operand: Term): Term {
  if (operand.value !== undefined || factor === 0n) return integer(factor * (operand.value ?? 0n));
  return factor === 1n ? operand : make("Int", "*", [integer(factor), operand]);
}

/** Rounds down. The divisor is positive. */
export function dividedBy(operand: Term, divisor: bigint): Term {
  if (operand.value !== undefined) return integer(divideDown(operand.value, divisor));
  return divisor === 1n ? operand : make("Int", "div", [operand, integer(divisor)]);
}

/** What `dividedBy` leaves over, which is never negative. */
export const remainder = (operand: Term, divisor: bigint): Term =>
  minus(operand, times(divisor, dividedBy(operand, divisor)));

/** Tells the solver of bounds that an unknown value is known to keep. */
export const clamped = (term: Term, least: Term, most: Term): Term =>
  ite(below(term, least), least, ite(below(most, term), most, term));

/** The same operator on other arguments. */
function withArguments(term: Term, args: readonly Term[]): Term {
  const [first = term, second = term, third = term] = args;
  switch (term.operator) {
    case "constant":
    case "placeholder":
      return term;
    case "not":
      return not(first);
    case "and":
      return and(...args);
    case "or":
      return or(...args);
    case "ite":
      return ite(first, second, third);
    case "=":
      return equal(first, second);
    case "<=":
      return atMost(first, second);
    case "+":
      return plus(...args);
    case "*":
    case "div":
    case "apply":
      return make(term.sort, term.operator, args, term.unknown);
  }
}

/** It adds what it works out to the `replacements`, so that one map can serve several terms. */
export function substituted(term: Term, replacements: Map<Term, Term>): Term {
  let result = replacements.get(term);
  if (result === undefined) {
    const args = term.args.map((argument) => substituted(argument, replacements));
    result = args.every((argument, at) => argument === term.args[at]) ? term : withArguments(term, args);
    replacements.set(term, result);
  }
  return result;
}

/** Visits each term below the roots that is not yet in `seen`, arguments first. */
export function visitTerms(roots: readonly Term[], seen: Set<Term>, visit: (term: Term) => void): void {
  for (const term of roots) {
    if (seen.has(term)) continue;
    seen.add(term);
    visitTerms(term.args, seen, visit);
    visit(term);
  }
}
