import { run, type Verdict, within } from "./satisfy.ts";
import { assertionNaming, valuesIn } from "./smt-lib.ts";
import { apply, atMost, declare, FALSE, integer, ite, not, substituted, type Term, visitTerms } from "./term.ts";
import { loadZ3, type Z3 } from "./z3.ts";

/** Reading this many characters takes Z3 about as long as one of its steps. */
const CHARACTERS_PER_STEP = 4;

/** How much more a series of questions may cost, in Z3's own steps, so that it ends alike on every machine. */
export class Budget {
  left: number;

  constructor(steps: number) {
    this.left = steps;
  }

  get isSpent(): boolean {
    return this.left <= 0;
  }

  read(text: string): void {
    this.left -= Math.ceil(text.length / CHARACTERS_PER_STEP);
  }

  check(z3: Z3, command: string, most: number): Verdict {
    if (this.isSpent) return "unknown";
    const before = stepsTaken(z3);
    const verdict = run(z3, command, Math.min(most, this.left));
    this.left -= stepsTaken(z3) - before;
    return verdict;
  }
}

const stepsTaken = (z3: Z3): number => Number(/\d+/.exec(z3("(get-info :rlimit)"))?.[0]);

const MOST_STEPS = 1_000_000;

/** Those of the `cases` that may hold together with the formulas. One search finds several at a time. */
export async function possibleAmong(
  formulas: readonly Term[],
  cases: readonly Term[],
  budget: Budget,
): Promise<Set<Term>> {
  if (formulas.includes(FALSE)) return new Set();
  // Many cases are made of few parts.
  const partsOf = (one: Term): readonly Term[] => (one.operator === "and" ? one.args : [one]);
  const flags = new Map([...new Set(cases.flatMap(partsOf))].map((part) => [part, apply(declare({ sort: "Bool" }))]));
  const meanings = [...flags].map(([part, flag]) => ite(flag, part, not(part)));
  const { text, nameOf } = assertionNaming(withoutLargeDivisions([...formulas, ...meanings]));
  const names = new Map([...flags].map(([part, flag]) => [part, nameOf(flag)]));
  const nameFor = (part: Term): string | undefined => names.get(part);
  budget.read(text);
  return within(await loadZ3("older"), text, (z3) => {
    let open = cases;
    while (open.length > 0) {
      const any = open.map((one) => `(and true ${partsOf(one).map(nameFor).join(" ")})`);
      // Each narrows the one before, so what Z3 has learnt stays true.
      z3(`(assert (or false ${any.join(" ")}))`);
      const verdict = budget.check(z3, "(check-sat)", MOST_STEPS);
      if (verdict === "unsat") break;
      if (verdict === "unknown") return new Set(cases);
      const values = valuesIn(z3(`(get-value (${[...names.values()].join(" ")}))`));
      const holding = new Set([...names.keys()].filter((_, at) => values[at] !== 0n));
      open = open.filter((one) => !partsOf(one).every((part) => holding.has(part)));
    }
    const ruledOut = new Set(open);
    return new Set(cases.filter((one) => !ruledOut.has(one)));
  });
}

/** Past this, as in the milliseconds of a day, a search for whole numbers can take very long. */
const LARGEST_DIVISOR = 1000n;
const QUOTIENT = declare({ sort: "Int" });

/** Of such a quotient, only the sign is known. That allows more than can happen. */
function withoutLargeDivisions(formulas: readonly Term[]): Term[] {
  const replacements = new Map<Term, Term>();
  const signs: Term[] = [];
  visitTerms(formulas, new Set(), (term) => {
    const [dividend, divisor] = term.operator === "div" ? term.args : [];
    if (dividend === undefined || divisor?.value === undefined || divisor.value <= LARGEST_DIVISOR) return;
    const plain = substituted(dividend, replacements);
    const quotient = apply(QUOTIENT, plain, divisor);
    replacements.set(term, quotient);
    for (const [least, whole] of [
      [integer(0), 0],
      [divisor, 1],
    ] as const) {
      const isReached = atMost(integer(whole), quotient);
      signs.push(ite(atMost(least, plain), isReached, not(isReached)));
    }
  });
  return signs.length === 0 ? [...formulas] : [...formulas.map((one) => substituted(one, replacements)), ...signs];
}
