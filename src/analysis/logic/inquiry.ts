import { Assignment } from "./assignment.ts";
import { grounded } from "./grounding.ts";
import type { Verdict } from "./satisfy.ts";
import type { Budget } from "./session.ts";
import { assertionNaming, valuesIn } from "./smt-lib.ts";
import { and, apply, declare, equal, implies, ite, not, type Term, type Unknown, visitTerms } from "./term.ts";
import { withOwnZ3, type Z3 } from "./z3.ts";

const MOST_SEARCH_STEPS = 2_000_000;
const MOST_PREFERENCE_STEPS = 300_000;

/** A series of questions about formulas that only grow. What Z3 learns from one makes the next quicker. */
export class Inquiry {
  readonly #z3: Z3;
  readonly #budget: Budget;
  readonly #declared = new Map<Unknown, string>();
  readonly #asserted = new Set<Term>();
  readonly #seen = new Set<Term>();
  /** By application. Only an unknown without arguments can be asked for by name. */
  readonly #standIns = new Map<Term, Term>();

  private constructor(z3: Z3, budget: Budget) {
    this.#z3 = z3;
    this.#budget = budget;
  }

  static hold<Result>(budget: Budget, work: (inquiry: Inquiry) => Promise<Result>): Promise<Result> {
    return withOwnZ3((z3) => work(new Inquiry(z3, budget)));
  }

  /**
   * An assignment under which `wanted` holds, with these formulas and all earlier ones. The preference holds too, if that
   * is quickly found.
   */
  assignmentFor(formulas: readonly Term[], wanted: Term, preference: () => Term): Assignment | Exclude<Verdict, "sat"> {
    const isWanted = apply(declare({ sort: "Bool" }));
    this.#assert(grounded([...formulas, implies(isWanted, wanted)]));
    const any = this.#search(isWanted, MOST_SEARCH_STEPS);
    if (any === "unsat") {
      this.#assert([not(wanted)]);
      return any;
    }
    if (any !== "unknown" && any.holds(preference())) return any;
    // Narrower values also make a search quicker that has run out of time.
    const isPreferred = apply(declare({ sort: "Bool" }));
    this.#assert([implies(isPreferred, and(isWanted, preference()))]);
    const preferred = this.#search(isPreferred, MOST_PREFERENCE_STEPS);
    return preferred instanceof Assignment ? preferred : any;
  }

  #assert(formulas: readonly Term[]): void {
    if (this.#budget.isSpent) return;
    const added = formulas.filter((formula) => !this.#asserted.has(formula));
    for (const formula of added) this.#asserted.add(formula);
    const meanings: Term[] = [];
    visitTerms(added, this.#seen, (term) => {
      if (term.unknown === undefined) return;
      const standIn = term.args.length === 0 ? term : apply(declare({ sort: term.sort }));
      this.#standIns.set(term, standIn);
      meanings.push(term.sort === "Int" ? equal(term, standIn) : ite(standIn, term, not(term)));
    });
    const { text } = assertionNaming([...added, ...meanings], this.#declared);
    this.#budget.read(text);
    this.#z3(text);
  }

  #search(assumption: Term, steps: number): Assignment | Exclude<Verdict, "sat"> {
    const nameOf = ({ unknown }: Term): string | undefined => unknown && this.#declared.get(unknown);
    // It has no name where the formulas have folded it away.
    const verdict = this.#budget.check(this.#z3, `(check-sat-assuming (${nameOf(assumption) ?? ""}))`, steps);
    if (verdict !== "sat") return verdict;
    const names = [...this.#standIns.values()].map(nameOf);
    const values = names.length === 0 ? [] : valuesIn(this.#z3(`(get-value (${names.join(" ")}))`));
    return new Assignment([...this.#standIns.keys()].map((application, at) => [application, values[at] ?? 0n]));
  }
}
