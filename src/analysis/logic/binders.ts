import { apply, declare, implies, placeholder, type Term, type Unknown, withArguments } from "./term.ts";

const UNORDERED: ReadonlySet<string> = new Set(["and", "or", "=", "+"]);

/** A term that has placeholders, split into its form and the parts that do not depend on them. */
interface Template {
  readonly form: string;
  readonly parameters: readonly Term[];
}

/**
 * Stands an unknown function in for whatever ranges over unboundedly many things. The function is named by the form
 * of its body and takes the rest of the body as arguments. So two bodies that say the same of the same data have
 * one value, wherever they were written, and a change to data that they read sets them free of each other.
 */
export class Binders {
  readonly #unknowns = new Map<string, Unknown>();
  readonly #outlines = new Map<string, number>();

  /** Whether the body holds for some thing of that kind. */
  exists(kind: string, bodyFor: (thing: Term) => Term): Term {
    const variable = placeholder();
    const body = bodyFor(variable);
    if (body.value === 0n) return body;
    const { form, parameters } = this.#templateOf([body], variable);
    const instance = ({ args }: Term, thing: Term): Term =>
      substituted(
        body,
        new Map([[variable, thing], ...parameters.map((from, at) => [from, args[at] ?? from] as const)]),
      );
    const unknown = this.#unknown(`exists ${kind} ${form}`, () => {
      const example = declare({ sort: "Int", yields: kind });
      return {
        sort: "Bool",
        guess: "a search through other records",
        facts: (claim) => implies(claim, instance(claim, apply(example, ...claim.args))),
        forAll: { kind, instance: (claim, thing) => implies(instance(claim, thing), claim) },
      };
    });
    return apply(unknown, ...parameters);
  }

  /** A number of which nothing is known but that these terms decide it. `describe` makes its own placeholders. */
  opaque(name: string, guess: string, describe: () => readonly Term[]): Term {
    const outermost = placeholder();
    const { form, parameters } = this.#templateOf(describe(), outermost);
    return apply(
      this.#unknown(`${name} ${form}`, () => ({ sort: "Int", guess })),
      ...parameters,
    );
  }

  #unknown(key: string, parts: () => Omit<Unknown, "id">): Unknown {
    const unknown = this.#unknowns.get(key) ?? declare(parts());
    this.#unknowns.set(key, unknown);
    return unknown;
  }

  #templateOf(bodies: readonly Term[], outermost: Term): Template {
    const isParameter = (term: Term): boolean => term.level < outermost.level;
    const outlineOf = this.#outliner(isParameter);
    const parameters: Term[] = [];
    const steps: string[] = [];
    const positions = new Map<Term, number>();
    const positionOf = (term: Term): number => {
      const position = positions.get(term) ?? steps.push(stepFor(term));
      positions.set(term, position);
      return position;
    };
    const stepFor = (term: Term): string => {
      if (!isParameter(term)) {
        const args = UNORDERED.has(term.operator)
          ? term.args.toSorted((one, other) => outlineOf(one) - outlineOf(other))
          : term.args;
        return `${term.unknown?.id ?? term.operator}(${args.map(positionOf)})`;
      }
      // Constants stay in the form, since a factor or a divisor must remain one.
      if (term.value !== undefined) return `${term.sort}${term.value}`;
      parameters.push(term);
      return term.sort;
    };
    return { form: `${bodies.map(positionOf)} ${steps.join(" ")}`, parameters };
  }

  /** Numbers terms by their rough form, to put `a and b` and `b and a` in one order. */
  #outliner(isParameter: (term: Term) => boolean): (term: Term) => number {
    const known = new Map<Term, number>();
    const outlineOf = (term: Term): number => {
      if (isParameter(term)) return 0;
      let outline = known.get(term);
      if (outline === undefined) {
        const key = `${term.unknown?.id ?? term.operator} ${term.args.map(outlineOf).sort()}`;
        outline = this.#outlines.get(key) ?? this.#outlines.size + 1;
        this.#outlines.set(key, outline);
        known.set(term, outline);
      }
      return outline;
    };
    return outlineOf;
  }
}

function substituted(term: Term, replacements: Map<Term, Term>): Term {
  let result = replacements.get(term);
  if (result === undefined) {
    result = withArguments(
      term,
      term.args.map((argument) => substituted(argument, replacements)),
    );
    replacements.set(term, result);
  }
  return result;
}
