import { MINUTE_MS } from "../../expr/zone.ts";
import type { Model } from "../../model/model.ts";
import { apply, atMost, between, declare, type Term, times, type Unknown } from "../logic/term.ts";
import { Codes } from "./codes.ts";

/** About 1,900 years, which keeps a counterexample's times inside the calendar. */
const MOST_MINUTES = 1e9;

export interface Bounds {
  readonly size: number;
  readonly days: number;
}

/** The unknowns of one question, by name, and the bounds on them. */
export class Unknowns {
  readonly size: number | undefined;
  /** In a bounded context, the most dates that `dates()` gives. */
  readonly days: number | undefined;
  readonly codes: Codes;
  /** What keeps a bounded context small and exact. */
  readonly limits = new Set<Term>();
  /** The turns of the loops that are running, the outermost first, where what loops leave behind is followed. */
  turns: readonly Term[] = [];
  readonly #unknowns = new Map<string, Unknown>();

  readonly #draws = new Map<Model, number>();

  constructor(bounds?: Bounds, codes = new Codes()) {
    this.codes = codes;
    this.size = bounds?.size;
    this.days = bounds?.days;
  }

  /** One name is one unknown function, which `parts` describes when it is first met. */
  choose(name: string, parts: Omit<Unknown, "id">, ...args: Term[]): Term {
    const unknown = this.#unknowns.get(name) ?? declare(parts);
    this.#unknowns.set(name, unknown);
    return apply(unknown, ...args);
  }

  /** A value that is free of every other, and of its own in any other turn. */
  fresh(parts: Omit<Unknown, "id">, ...args: Term[]): Term {
    return apply(declare(parts), ...args, ...this.turns);
  }

  /** Any number that is at least `least`. */
  atLeast(least: Term, yields?: string): Term {
    return this.fresh({ sort: "Int", yields, facts: (value) => atMost(value.args[0] ?? value, value) }, least);
  }

  /**
   * A value of `random`, free of every other in its specification. Two versions share their nth draws, or they would
   * always differ. Inside a quantifier, one draw stands for many, which the `variables` tell apart.
   */
  draw(model: Model, length: number, variables: readonly Term[]): Term {
    const nth = (this.#draws.get(model) ?? 0) + 1;
    this.#draws.set(model, nth);
    const bound = [...variables.filter(({ level }) => level > 0), ...this.turns];
    return this.choose(`random ${length} ${nth} ${bound.length}`, { sort: "Int", guess: "`random`" }, ...bound);
  }

  /** A bounded context keeps to whole minutes, which read better. */
  instant(chosen: Term): Term {
    if (this.size === undefined) return chosen;
    this.limits.add(between(-MOST_MINUTES, chosen, MOST_MINUTES));
    return times(BigInt(MINUTE_MS), chosen);
  }
}
