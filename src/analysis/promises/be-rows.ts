import { memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Invariant } from "../../model/permissions.ts";
import type { Counterexample } from "../../model/scenario.ts";
import { unprovenInvariants } from "../invariants/proofs.ts";
import { filterAsync } from "../logic/async-lists.ts";
import { type Finding, finding, rowSpan } from "../reporting/finding.ts";
import { withArticle } from "../reporting/wording.ts";
import { type Replayer, ScenarioSearch } from "../scenarios/search.ts";

/** What can be said of a `be` row, for one of its entities. */
export type Standing =
  | { readonly result: "proven" }
  | { readonly result: "broken"; readonly counterexample: Counterexample }
  /** `step` is one that could not be shown to keep it. There is none if the solver ran out of time. */
  | { readonly result: "unknown"; readonly step?: string; readonly wasSearched: boolean };

/** Without the real engine to confirm a scenario, none is looked for. */
export async function standingsOf(model: Model, replayer?: Replayer): Promise<Map<Invariant, Standing>> {
  const broken = new Map<Invariant, Counterexample>();
  const searchFor = memoize((invariant: Invariant) => replayer && new ScenarioSearch(model, invariant, replayer));
  async function isRefuted(invariant: Invariant, options?: { isEarly: boolean }): Promise<boolean> {
    const counterexample = broken.get(invariant) ?? (await searchFor(invariant)?.shortest(options));
    if (counterexample) broken.set(invariant, counterexample);
    return counterexample !== undefined;
  }
  const doubts = await unprovenInvariants(model, (invariant) => isRefuted(invariant, { isEarly: true }));
  const unsettled = await filterAsync(
    [...doubts.keys()],
    async (invariant) => !(await isRefuted(invariant)) && searchFor(invariant)?.wasCutShort === true,
  );
  const lines = unsettled.map(({ line }) => line);
  for (const found of replayer && lines.length > 0 ? await replayer.explore(model, lines) : []) {
    const { line, record } = found.breach;
    const invariant = unsettled.find((one) => one.line === line && one.entity === record.entity);
    if (invariant) broken.set(invariant, found);
  }
  const standingOf = (invariant: Invariant): Standing => {
    const counterexample = broken.get(invariant);
    if (counterexample) return { result: "broken", counterexample };
    if (!doubts.has(invariant)) return { result: "proven" };
    return { result: "unknown", step: doubts.get(invariant), wasSearched: replayer !== undefined };
  };
  return new Map(model.invariants.map((invariant) => [invariant, standingOf(invariant)]));
}

export function findingFor(
  model: Model,
  { entity, line }: Invariant,
  standing: Exclude<Standing, { result: "proven" }>,
): Finding {
  const span = rowSpan(model, line);
  const record = withArticle(entity);
  if (standing.result === "broken") {
    const { length } = standing.counterexample.scenario.steps;
    const steps = length === 0 ? "from the start" : length === 1 ? "after 1 step" : `after ${length} steps`;
    const message = `This promise is broken: there can be such ${record} ${steps}`;
    const hint =
      "`check` tells the steps below, and `check --json` has them as an example. Refuse one of them, or narrow the promise.";
    return finding(model, "error", { code: "broken-promise", message, hint, span });
  }
  const { step, wasSearched } = standing;
  const reason =
    step === undefined ? "the solver ran out of time" : `it cannot be ruled out that ${step} leaves such ${record}`;
  const search = wasSearched ? `. A search of short scenarios found none that breaks it` : "";
  const hint = wasSearched
    ? "`test --explore` tries longer ones. If it does hold, a rule or another `be` row that says why helps the proof."
    : "`check` looks for a scenario that breaks it.";
  return finding(model, "warning", {
    code: "unproven-promise",
    message: `This promise is not proven, because ${reason}${search}`,
    hint,
    span,
  });
}
