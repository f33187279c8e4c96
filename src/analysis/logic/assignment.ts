import { divideDown } from "../../expr/decimal.ts";
import type { Operator, Term } from "./term.ts";

const bit = (value: boolean): bigint => (value ? 1n : 0n);

/** A choice for every unknown, and so a value for every term. */
export class Assignment {
  readonly #chosen = new Map<string, bigint>();
  readonly #values = new Map<Term, bigint>();

  /** An application comes after those in its arguments. */
  constructor(applications: Iterable<readonly [Term, bigint]>) {
    for (const [application, value] of applications)
      this.#chosen.set(keyOf(application, this.#argumentsOf(application)), value);
  }

  holds(term: Term): boolean {
    return this.numberOf(term) !== 0n;
  }

  numberOf(term: Term): bigint {
    let value = term.value ?? this.#values.get(term);
    if (value === undefined) {
      value = this.#workOut(term);
      this.#values.set(term, value);
    }
    return value;
  }

  /** Applications, or larger `whole` terms, that are enough to give the term its value, whatever the others are. */
  reasonsFor(root: Term, isWhole: (term: Term) => boolean = () => false): Term[] {
    const seen = new Set<Term>();
    const visit = (term: Term): void => {
      if (seen.has(term)) return;
      for (const argument of isWhole(term) ? [] : this.#deciding(term)) visit(argument);
      seen.add(term);
    };
    visit(root);
    return [...seen].filter((term) => term.unknown !== undefined || isWhole(term));
  }

  #deciding(term: Term): readonly Term[] {
    const { operator, args } = term;
    const [first = term, second = term, third = term] = args;
    if (operator === "ite") return [first, this.holds(first) ? second : third];
    if (operator !== "and" && operator !== "or") return args;
    const decisive = args.find((argument) => this.holds(argument) === (operator === "or"));
    return decisive ? [decisive] : args;
  }

  #argumentsOf({ args }: Term): bigint[] {
    return args.map((argument) => this.numberOf(argument));
  }

  #workOut(term: Term): bigint {
    const values = this.#argumentsOf(term);
    if (term.unknown === undefined) return combined(term.operator, values);
    return this.#chosen.get(keyOf(term, values)) ?? term.unknown.fallback ?? 0n;
  }
}

/** Applications of one unknown to equal values are one choice. */
export const keyOf = ({ unknown }: Term, values: readonly bigint[]): string => `${unknown?.id} ${values}`;

export function combined(operator: Operator, values: readonly bigint[]): bigint {
  const [first = 0n, second = 0n, third = 0n] = values;
  switch (operator) {
    case "constant":
    case "placeholder":
    case "apply":
      throw new Error(`The value of a term of the kind ${operator} does not follow from its arguments`);
    case "not":
      return 1n - first;
    case "and":
      return bit(!values.includes(0n));
    case "or":
      return bit(values.includes(1n));
    case "ite":
      return first === 0n ? third : second;
    case "=":
      return bit(first === second);
    case "<=":
      return bit(first <= second);
    case "+":
      return values.reduce((sum, value) => sum + value);
    case "*":
      return first * second;
    case "div":
      return divideDown(first, second);
  }
}
