import type { Problem, Report } from "../../expr/problem.ts";
import type { Span } from "../../expr/tree.ts";
import type { Source } from "../../model/source.ts";

export interface Diagnostic extends Problem {
  readonly severity: "error" | "warning";
  readonly line: number;
  /** In code points, from 1. */
  readonly column: number;
}

/** Each unknown name costs a search for a suggestion, so a hopeless document must not be read to its end. */
const MAX_ERRORS = 200;
const MAX_WARNINGS = 200;

/** Lists multiply: roles by entities by fields. This bounds the product, far above any real specification's. */
const MAX_WORK = 5_000_000;

/** Unwinds the compiler once going on would be of no use. The reason has been reported. */
export class CompilationAborted extends Error {}

/** Collects what is wrong, and keeps one mistake from giving several messages. */
export class Diagnostics {
  readonly #source: Source;
  readonly #errors = new Map<string, Problem>();
  readonly #warnings = new Map<string, Problem>();
  readonly #garbledLines = new Map<number, Problem>();
  readonly #said = new Set<string>();
  readonly #repeats: (() => Problem)[] = [];
  readonly #hiding = new Set<string>();
  #latest = "";
  #work = 0;

  constructor(source: Source) {
    this.#source = source;
  }

  get errorCount(): number {
    return this.#errors.size;
  }

  /** A cell that is checked for several entities is reported for the first only. */
  readonly error: Report = (problem) => {
    this.#latest = keyOf(problem);
    if (!this.#errors.has(this.#latest)) this.#errors.set(this.#latest, problem);
    if (this.#errors.size < MAX_ERRORS) return;
    const message = `Checking stopped after ${MAX_ERRORS} errors`;
    this.#abort({ code: "too-many-errors", message, hint: "Mend these, then check again.", span: problem.span });
  };

  readonly warning: Report = (problem) => {
    if (this.#warnings.size < MAX_WARNINGS) this.#warnings.set(keyOf(problem), problem);
  };

  /** Reports only the first of the errors about one subject. */
  once(subject: string, problem: () => Problem): void {
    if (this.#said.has(subject)) this.#repeats.push(problem);
    else this.error(problem());
    this.#said.add(subject);
  }

  /** An error that hides declarations. Any unknown name might be one of them, so those go unreported. */
  unreadable(problem: Problem): void {
    this.error(problem);
    this.hidesDeclarations();
  }

  /** Says that the error just reported hides declarations. */
  hidesDeclarations(): void {
    this.#hiding.add(this.#latest);
  }

  /** An error after which the cells of its line are in the wrong columns, so nothing else is said of that line. */
  garbled(problem: Problem): void {
    this.#garbledLines.set(this.#source.lineAt(problem.span.start), problem);
    this.error(problem);
  }

  spend(work: number, span: Span): void {
    this.#work += work;
    if (this.#work <= MAX_WORK) return;
    const hint = "Shorten the lists of roles, entities, states or fields that multiply here.";
    this.#abort({ code: "too-complex", message: "This specification expands to more than can be run", hint, span });
  }

  outOfStack(): void {
    const problem = {
      code: "too-complex",
      message: "The formulas in this specification build on each other too deeply",
      hint: "Shorten the longest chain of computed fields or constants.",
      span: { start: 0, end: 0 },
    };
    this.#errors.set(keyOf(problem), problem);
  }

  /** With those that `list` leaves out as repeats or consequences. */
  everyError(): Problem[] {
    return [...this.#errors.values(), ...this.#repeats.slice(0, MAX_ERRORS).map((problem) => problem())];
  }

  /** In the document's order. */
  list(): Diagnostic[] {
    const errors = [...this.#errors.values()];
    const shown = errors.filter((problem) => !this.#followsFromAnother(problem));
    const warnings = [...this.#warnings.values()].filter((problem) => !this.#followsFromAnother(problem));
    return [
      ...shown.map((problem) => this.#placed(problem, "error")),
      ...(this.#hiding.size > 0 ? [] : warnings).map((problem) => this.#placed(problem, "warning")),
    ].sort((left, right) => left.span.start - right.span.start);
  }

  #followsFromAnother(problem: Problem): boolean {
    for (let inner = problem.cause; inner; inner = inner.cause) if (this.#errors.has(keyOf(inner))) return true;
    const cause = this.#garbledLines.get(this.#source.lineAt(problem.span.start));
    if (cause !== undefined) return keyOf(cause) !== keyOf(problem);
    const isUnknownName = problem.code.startsWith("unknown-") && problem.code !== "unknown-column";
    return isUnknownName && this.#hiding.size > 0 && !this.#hiding.has(keyOf(problem));
  }

  #placed({ cause: _, ...problem }: Problem, severity: Diagnostic["severity"]): Diagnostic {
    return { severity, ...problem, ...this.#source.positionAt(problem.span.start) };
  }

  #abort(problem: Problem): never {
    this.#errors.set(keyOf(problem), problem);
    throw new CompilationAborted();
  }
}

const keyOf = ({ code, span, place }: Problem): string =>
  `${code} ${span.start} ${span.end} ${place?.file} ${place?.line}`;
