import type { Entity } from "../../model/entity.ts";
import { entityNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { NeverPromise } from "../../model/permissions.ts";
import { type Finding, finding, rowSpan } from "../finding.ts";
import { sentenceFor } from "../sentence.ts";
import { decide, type Solution, solve } from "../solve.ts";
import type { Witness } from "../witness.ts";
import { type Breach, breachesOf } from "./breaches.ts";
import { bypassesOf } from "./bypasses.ts";

export interface PromiseResult {
  readonly line: number;
  readonly result: "proven" | "broken" | "unknown";
}

export async function checkPromises(model: Model): Promise<{ diagnostics: Finding[]; promises: PromiseResult[] }> {
  const diagnostics: Finding[] = [];
  const promises: PromiseResult[] = [];
  for (const promise of model.promises) {
    const solution = await findBreach(model, promise);
    promises.push({ line: promise.line, result: resultOf(solution) });
    if (solution.result !== "unsat") diagnostics.push(failure(model, promise, solution));
    else
      for (const name of promise.entities)
        diagnostics.push(...(await caveats(model, promise, entityNamed(model, name))));
  }
  return { diagnostics, promises };
}

export function resultOf(solution: Solution): PromiseResult["result"] {
  if (solution.result === "unsat") return "proven";
  return solution.result === "sat" && solution.exact ? "broken" : "unknown";
}

/** The first exact counterexample, or else the first doubt. */
export async function findBreach(model: Model, promise: NeverPromise): Promise<Solution<Breach>> {
  let doubt: Solution<Breach> | undefined;
  for (const question of promise.entities.flatMap((name) => breachesOf(promise, entityNamed(model, name)))) {
    const solution = await solve(model, question);
    if (resultOf(solution) === "broken") return solution;
    if (solution.result !== "unsat") doubt ??= solution;
  }
  return doubt ?? { result: "unsat" };
}

function failure(
  model: Model,
  { line }: NeverPromise,
  solution: Exclude<Solution<Breach>, { result: "unsat" }>,
): Finding {
  const span = rowSpan(model, line);
  if (solution.result === "unknown") {
    const message = `This promise is not proven, because ${solution.reason}`;
    const hint = "Write the promise's condition as the grant or `Who` has it, or add it to them.";
    return finding(model, "warning", { code: "unproven-promise", message, hint, span });
  }
  const story = storyOfBreach(solution.witness, solution.situation);
  if (solution.exact) {
    const hint = "This promise says that it never happens. Narrow what allows it, or the promise.";
    return finding(model, "error", { code: "broken-promise", message: story, hint, span });
  }
  const message = `This promise is not proven. Unless a rule, a required field or an effect prevents it: ${story}`;
  const hint =
    "Older records may break those, and a batch may mend them before it ends. Put the condition in the grant or `Who`.";
  return finding(model, "warning", { code: "unproven-promise", message, hint, span });
}

function storyOfBreach(witness: Witness, { about, where, fields }: Breach): string {
  const field = fields.find((name) => witness.holds(about.touches(name)));
  return sentenceFor(witness, about, field, where);
}

/** What a proof does not say. */
async function caveats(model: Model, promise: NeverPromise, entity: Entity): Promise<Finding[]> {
  const where = promise.where.get(entity.name);
  const verdict = await decide(model, (world) => world.holds(where, world.scene.record(entity)));
  if (verdict !== "unsat" || where === undefined) return bypassesOf(model, promise, entity);
  const message = `This promise says nothing, because its \`Where\` holds for no ${entity.name}`;
  return [
    finding(model, "warning", {
      code: "empty-promise",
      message,
      hint: "Mend the condition, or remove the row.",
      span: where.span,
    }),
  ];
}
