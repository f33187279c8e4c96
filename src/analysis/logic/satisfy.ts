import { Assignment } from "./assignment.ts";
import { grounded } from "./grounding.ts";
import { isEasilySatisfied } from "./guesswork.ts";
import { type Script, scriptFor, valuesIn } from "./smt-lib.ts";
import { FALSE, type Term } from "./term.ts";
import { loadZ3, type Z3 } from "./z3.ts";

export type Verdict = "sat" | "unsat" | "unknown";

/**
 * The time-out of one check, in Z3's own steps: a few seconds. Unlike a clock, it gives the same answer on a busy
 * machine as on an idle one.
 */
const MOST_STEPS = 5_000_000;
const MOST_REMEMBERED = 5000;

const verdicts = new Map<string, Verdict>();

/** Whether the formulas can hold together. `expected` changes only how long the answer takes. */
export async function satisfiable(formulas: readonly Term[], expected: Verdict = "sat"): Promise<Verdict> {
  if (formulas.includes(FALSE)) return "unsat";
  const all = grounded(formulas);
  if (expected === "sat" && isEasilySatisfied(all)) return "sat";
  const script = scriptFor(all);
  const verdict = verdicts.get(script.text) ?? within(await loadZ3(), script, check);
  if (verdicts.size >= MOST_REMEMBERED) verdicts.clear();
  verdicts.set(script.text, verdict);
  return verdict;
}

/** An assignment under which the formulas hold, and each wish too unless an earlier one rules it out. */
export async function satisfy(formulas: readonly Term[], wishes: readonly Term[]): Promise<Assignment | undefined> {
  if (formulas.includes(FALSE)) return undefined;
  const optional = wishes.filter((wish) => wish.value === undefined);
  const script = scriptFor(grounded(formulas, optional), optional);
  return within(await loadZ3(), script, (z3) => {
    if (check(z3) !== "sat") return undefined;
    let best = assignmentIn(z3, script);
    for (const wish of optional) {
      if (!best.holds(wish) && check(z3, script.nameOf(wish)) === "sat") best = assignmentIn(z3, script);
      if (best.holds(wish)) z3(`(assert ${script.nameOf(wish)})`);
    }
    return best;
  });
}

function within<Result>(z3: Z3, script: Script, work: (z3: Z3) => Result): Result {
  try {
    z3(`(push)\n${script.text}`);
    return work(z3);
  } finally {
    z3("(pop)");
  }
}

/** The limit is lifted afterwards, since it would otherwise cut short the commands that follow. */
function check(z3: Z3, assumption = ""): Verdict {
  const answer = z3(
    `(set-option :rlimit ${MOST_STEPS})(check-sat-assuming (${assumption}))(set-option :rlimit 0)`,
  ).trim();
  return answer === "sat" || answer === "unsat" ? answer : "unknown";
}

function assignmentIn(z3: Z3, { applications, nameOf }: Script): Assignment {
  const values = applications.length === 0 ? [] : valuesIn(z3(`(get-value (${applications.map(nameOf).join(" ")}))`));
  if (values.length !== applications.length) throw new Error("Z3 gave values in a form that is not understood");
  return new Assignment(applications.map((application, index) => [application, values[index] ?? 0n]));
}
