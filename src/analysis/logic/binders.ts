import { apply, type Binder, declare, placeholder, substituted, type Term, type Unknown, visitTerms } from "./term.ts";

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
    const { form, parameters, instance } = this.#bound(body, variable);
    const unknown = this.#unknown(`exists ${kind} ${form}`, () => {
      const chosen = declare({ sort: "Int", yields: kind });
      const example = (claim: Term): Term => apply(chosen, ...claim.args);
      return { sort: "Bool", guess: "a search through other records", search: { kind, body: instance, example } };
    });
    return apply(unknown, ...parameters);
  }

  /** The sum of the shares of all things of that kind. Only finitely many have one, and in a count none is negative. */
  total(kind: string, isCount: boolean, shareOf: (thing: Term) => Term): Term {
    const variable = placeholder();
    const share = shareOf(variable);
    if (share.value === 0n) return share;
    const { form, parameters, instance } = this.#bound(share, variable);
    const unknown = this.#unknown(`total ${kind} ${isCount} ${form}`, () => {
      const singled = new Set<Term>();
      visitTerms([share], new Set(), ({ operator, args }) => {
        if (operator === "=" && args.includes(variable)) for (const argument of args) singled.add(argument);
      });
      const points = ({ args }: Term): Term[] => args.filter((_, at) => singled.has(parameters[at] ?? share));
      return { sort: "Int", guess: "a total over other records", total: { kind, body: instance, isCount, points } };
    });
    return apply(unknown, ...parameters);
  }

  /** A value for which the body holds. The caller answers for there being one. */
  the(yields: string | undefined, bodyFor: (value: Term) => Term): Term {
    const variable = placeholder();
    const { form, parameters, instance } = this.#bound(bodyFor(variable), variable);
    const facts = (value: Term): Term => instance(value, value);
    return apply(
      this.#unknown(`the ${yields} ${form}`, () => ({ sort: "Int", yields, facts })),
      ...parameters,
    );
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

  /** `instance` gives the body for an application's arguments, and for one thing. */
  #bound(body: Term, variable: Term): Template & { instance: Binder["body"] } {
    const { form, parameters } = this.#templateOf([body], variable);
    const instance = ({ args }: Term, thing: Term): Term =>
      substituted(
        body,
        new Map([[variable, thing], ...parameters.map((from, at) => [from, args[at] ?? from] as const)]),
      );
    return { form, parameters, instance };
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
