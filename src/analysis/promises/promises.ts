import type { Span } from "../../expr/tree.ts";
import type { Entity } from "../../model/entity.ts";
import { entityNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { NeverPromise } from "../../model/permissions.ts";
import type { Counterexample } from "../../model/scenario.ts";
import { type Finding, finding, rowSpan } from "../reporting/finding.ts";
import type { Replayer } from "../scenarios/search.ts";
import { sentenceFor } from "../solving/sentence.ts";
import { mayHold, type Solution, solve } from "../solving/solve.ts";
import type { Witness } from "../solving/witness.ts";
import { findingFor, type Standing, standingsOf } from "./be-rows.ts";
import { indirectWrites } from "./indirect-writes.ts";
import { leaks } from "./leaks.ts";
import { type Route, Traces } from "./routes.ts";
import { temporaryEdits } from "./temporary-edits.ts";
import { type Violation, violationsOf } from "./violations.ts";

export interface PromiseResult {
  readonly line: number;
  readonly result: "proven" | "broken" | "unknown";
  /** Of a broken `be` row. */
  readonly counterexample?: Counterexample;
}

/** A comment that allows a warning on its line. */
export interface Allowance {
  readonly silences: string;
  readonly line: number;
}

const BYPASSED = "promise-bypassed";

export async function checkPromises(
  model: Model,
  allowances: readonly Allowance[] = [],
  replayer?: Replayer,
): Promise<{ diagnostics: Finding[]; promises: PromiseResult[] }> {
  const diagnostics: Finding[] = [];
  const promises: PromiseResult[] = [];
  const allowed = new Set(allowances.filter(({ silences }) => silences === BYPASSED).map(({ line }) => line));
  for (const promise of model.promises) {
    const solution = await findViolation(model, promise);
    const found =
      solution.result === "unsat" ? await caveats(model, promise, allowed) : [failure(model, promise, solution)];
    const isBypassed = found.some(({ code, line }) => code === BYPASSED && !allowed.has(line));
    promises.push({ line: promise.line, result: isBypassed ? "unknown" : resultOf(solution) });
    diagnostics.push(...found);
  }
  const standings = [...(await standingsOf(model, replayer))];
  for (const line of new Set(model.invariants.map((invariant) => invariant.line))) {
    const ofRow = standings.filter(([invariant]) => invariant.line === line);
    const worst = (result: Standing["result"]) => ofRow.find(([, standing]) => standing.result === result);
    const [invariant, standing] = worst("broken") ?? worst("unknown") ?? [];
    if (invariant && standing && standing.result !== "proven") diagnostics.push(findingFor(model, invariant, standing));
    if (standing?.result === "broken")
      promises.push({ line, result: "broken", counterexample: standing.counterexample });
    else promises.push({ line, result: standing?.result ?? "proven" });
  }
  return { diagnostics, promises: promises.toSorted((one, other) => one.line - other.line) };
}

export function resultOf(solution: Solution): PromiseResult["result"] {
  if (solution.result === "unsat") return "proven";
  return solution.result === "sat" && solution.exact ? "broken" : "unknown";
}

/** The first exact counterexample, or else the first doubt. */
export async function findViolation(model: Model, promise: NeverPromise): Promise<Solution<Violation>> {
  let doubt: Solution<Violation> | undefined;
  for (const question of promise.entities.flatMap((name) => violationsOf(promise, entityNamed(model, name)))) {
    const solution = await solve(model, question);
    if (resultOf(solution) === "broken") return solution;
    if (solution.result !== "unsat") doubt ??= solution;
  }
  return doubt ?? { result: "unsat" };
}

function failure(
  model: Model,
  { line }: NeverPromise,
  solution: Exclude<Solution<Violation>, { result: "unsat" }>,
): Finding {
  const span = rowSpan(model, line);
  if (solution.result === "unknown") {
    const message = `This promise is not proven, because ${solution.reason}`;
    const hint = "Write the promise's condition as the grant or `Who` has it, or add it to them.";
    return finding(model, "warning", { code: "unproven-promise", message, hint, span });
  }
  const explanation = violationText(solution.witness, solution.situation);
  if (solution.exact) {
    const hint = "This promise says that it never happens. Narrow what allows it, or the promise.";
    return finding(model, "error", { code: "broken-promise", message: explanation, hint, span });
  }
  const message = `This promise is not proven. Unless a rule, a required field or an effect prevents it: ${explanation}`;
  const hint = "Older records may break those, and effects may mend them. Put the condition in the grant or `Who`.";
  return finding(model, "warning", { code: "unproven-promise", message, hint, span });
}

function violationText(witness: Witness, { about, where, fields }: Violation): string {
  const field = fields.find((name) => witness.holds(about.touches(name)));
  return sentenceFor(witness, about, field, where);
}

const tracesOf = memoize((model: Model) => new Traces(model));

/** What is left to say once every direct request is known to be refused. A line is marked once. */
async function caveats(model: Model, promise: NeverPromise, allowed: ReadonlySet<number>): Promise<Finding[]> {
  const findings = new Map<string, Finding>();
  for (const entity of promise.entities.map((name) => entityNamed(model, name))) {
    const empty = await emptiness(model, promise, entity);
    if (empty) findings.set(entity.name, empty);
    const searches = [indirectWrites, ...(promise.never.includes("read") ? [leaks] : []), temporaryEdits];
    for (const search of empty ? [] : searches) {
      for await (const route of search(tracesOf(model), promise, entity)) {
        const found = bypass(model, promise, route, allowed);
        if (!findings.has(`${found.line}`)) findings.set(`${found.line}`, found);
      }
    }
  }
  return [...findings.values()];
}

/** An allowed route is marked where its comment is, which then silences it. */
function bypass(model: Model, promise: NeverPromise, route: Route, allowed: ReadonlySet<number>): Finding {
  const message = `The promise on line ${promise.line} is not proven. ${route.message}`;
  const hint = `${route.hint}. If it is meant, write \`<!-- allow ${BYPASSED}: the reason -->\` on this line.`;
  const at = (span: Span): Finding => finding(model, "warning", { code: "promise-bypassed", message, hint, span });
  return route.spans.map(at).find(({ line }) => allowed.has(line)) ?? at(route.spans[0]);
}

async function emptiness(model: Model, promise: NeverPromise, entity: Entity): Promise<Finding | undefined> {
  const where = promise.where.get(entity.name);
  if (!where || (await mayHold(model, (world) => world.holds(where, world.context.record(entity))))) return undefined;
  const message = `This promise says nothing, because its \`Where\` holds for no ${entity.name}`;
  const hint = "Mend the condition, or remove the row.";
  return finding(model, "warning", { code: "empty-promise", message, hint, span: where.span });
}
