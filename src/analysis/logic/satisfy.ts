import { Assignment } from "./assignment.ts";
import { isEasilySatisfied } from "./greedy-search.ts";
import { grounded } from "./grounding.ts";
import { isEasilyRefuted } from "./propagation.ts";
import { assertionOf, type Script, scriptFor, valuesIn } from "./smt-lib.ts";
import { FALSE, type Term } from "./term.ts";
import { loadZ3, type Z3 } from "./z3.ts";

export type Verdict = "sat" | "unsat" | "unknown";

/**
 * The time-out of one check, in Z3's own steps: up to about ten seconds. Unlike a clock, it gives the same answer on a busy
 * machine as on an idle one.
 */
const MOST_STEPS = 1_000_000;
/** For what is not worth a long wait: a preference, which only makes an explanation plainer, and a short cut. */
const MOST_QUICK_STEPS = 100_000;
/** Substitutes all that is settled, and uses Z3's older arithmetic, which is ten times as quick on what is left. */
const CHECK_AFRESH =
  "(check-sat-using (then simplify propagate-values solve-eqs simplify (using-params smt :arith.solver 2)))";
const MOST_FRESH_STEPS = 500_000;
/** Such a check learns nothing from the one before, so only the most important preferences are worth one. */
const MOST_FRESH_PREFERENCES = 8;
const MOST_PREFERENCES_TIMED_OUT = 3;
const MOST_REMEMBERED = 5000;

const verdicts = new Map<string, Verdict>();

/** Whether the formulas can hold together. `expected` changes only how long the answer takes. */
export async function satisfiable(formulas: readonly Term[], expected: Verdict = "sat"): Promise<Verdict> {
  if (formulas.includes(FALSE) || (expected === "unsat" && isEasilyRefuted(formulas))) return "unsat";
  const all = grounded(formulas);
  if (expected === "sat" && isEasilySatisfied(all)) return "sat";
  if (expected === "sat" && isEasilyRefuted(formulas)) return "unsat";
  const text = assertionOf(all);
  const verdict = verdicts.get(text) ?? (await verdictOn(text));
  if (verdicts.size >= MOST_REMEMBERED) verdicts.clear();
  verdicts.set(text, verdict);
  return verdict;
}

async function verdictOn(text: string): Promise<Verdict> {
  const quick = within(await loadZ3("older"), text, (z3) => check(z3, "", MOST_FRESH_STEPS));
  return quick === "unknown" ? within(await loadZ3("newer"), text, check) : quick;
}

/**
 * An assignment under which the formulas hold, and each preference too unless an earlier one rules it out. Where none is
 * found quickly, each of the `narrowings` is tried: it leaves fewer cases to search.
 */
export async function satisfy(
  formulas: readonly Term[],
  preferences: readonly Term[],
  narrowings: readonly Term[],
): Promise<Assignment | undefined> {
  if (formulas.includes(FALSE)) return undefined;
  const isOpen = ({ value }: Term): boolean => value === undefined;
  const [optional, narrower] = [preferences.filter(isOpen), narrowings.filter(isOpen)];
  const mentioned = [...optional, ...narrower];
  const script = scriptFor(grounded(formulas, mentioned), mentioned);
  return within(await loadZ3("newer"), script.text, (z3) => {
    const usual = (assumption = "", steps = MOST_QUICK_STEPS): Outcome =>
      outcomeOf(z3, script, check(z3, assumption, steps));
    const first = usual("", narrower.length > 0 ? MOST_QUICK_STEPS : MOST_STEPS);
    if (first !== "unknown" || narrower.length === 0) return preferred(z3, script, optional, first, usual);

    const afresh = (assumption: string): Outcome =>
      within(z3, `(assert ${assumption})`, () => outcomeOf(z3, script, run(z3, CHECK_AFRESH, MOST_FRESH_STEPS)));
    for (const narrowing of narrower.map(script.nameOf)) {
      const found = afresh(narrowing);
      if (!(found instanceof Assignment)) continue;
      z3(`(assert ${narrowing})`);
      return preferred(z3, script, optional, found, afresh, MOST_FRESH_PREFERENCES);
    }
    return preferred(z3, script, optional, usual("", MOST_STEPS), usual);
  });
}

type Outcome = Assignment | Exclude<Verdict, "sat">;

const outcomeOf = (z3: Z3, script: Script, verdict: Verdict): Outcome =>
  verdict === "sat" ? assignmentIn(z3, script) : verdict;

/** Improves on what was found, one preference after another. */
function preferred(
  z3: Z3,
  script: Script,
  preferences: readonly Term[],
  found: Outcome,
  attempt: (assumption: string) => Outcome,
  mostAttempts = Number.POSITIVE_INFINITY,
): Assignment | undefined {
  if (!(found instanceof Assignment)) return undefined;
  let [best, timedOut, attempts] = [found, 0, 0];
  for (const preference of preferences) {
    if (!best.holds(preference) && timedOut < MOST_PREFERENCES_TIMED_OUT && attempts++ < mostAttempts) {
      const outcome = attempt(script.nameOf(preference));
      if (outcome instanceof Assignment) best = outcome;
      timedOut += Number(outcome === "unknown");
    }
    if (best.holds(preference)) z3(`(assert ${script.nameOf(preference)})`);
  }
  return best;
}

export function within<Result>(z3: Z3, commands: string, work: (z3: Z3) => Result): Result {
  try {
    z3(`(push)\n${commands}`);
    return work(z3);
  } finally {
    z3("(pop)");
  }
}

const check = (z3: Z3, assumption = "", steps = MOST_STEPS): Verdict =>
  run(z3, `(check-sat-assuming (${assumption}))`, steps);

/** The limit is lifted afterwards, since it would otherwise cut short the commands that follow. */
export function run(z3: Z3, command: string, steps: number): Verdict {
  const answer = z3(`(set-option :rlimit ${steps})${command}(set-option :rlimit 0)`).trim();
  return answer === "sat" || answer === "unsat" ? answer : "unknown";
}

function assignmentIn(z3: Z3, { applications, nameOf }: Script): Assignment {
  const values = applications.length === 0 ? [] : valuesIn(z3(`(get-value (${applications.map(nameOf).join(" ")}))`));
  if (values.length !== applications.length) throw new Error("Z3 gave values in a form that is not understood");
  return new Assignment(applications.map((application, index) => [application, values[index] ?? 0n]));
}
