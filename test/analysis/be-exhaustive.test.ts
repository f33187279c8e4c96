import fc from "fast-check";
import { expect, test } from "vitest";
import { unprovenInvariants } from "../../src/analysis/invariants/proofs.ts";
import { type Replayer, ScenarioSearch } from "../../src/analysis/scenarios/search.ts";
import { REPLAYER } from "../../src/cli/shared/replayer.ts";
import { replayScenario, scenarioParts } from "../../src/host/scenarios.ts";
import { compiled } from "../support/application.ts";
import { brokenWithin, workflows } from "./support/random-workflows.ts";

const RUNS = Number(process.env.NINEFOLD_CHECKER_RUNS ?? 1);
const SEED = Number(process.env.NINEFOLD_CHECKER_SEED ?? 7);
const MOST_STEPS = 5;

test("exhaustive search on the real engine never reaches what is proven, and every scenario replays", {
  timeout: RUNS * 600_000,
}, async () => {
  const tally = { proven: 0, reached: 0, replayed: 0 };
  for (const source of fc.sample(workflows, { seed: SEED, numRuns: 2 * RUNS })) {
    const model = compiled(source);
    const doubts = await unprovenInvariants(model);
    const reached = await brokenWithin(scenarioParts(model), MOST_STEPS);
    const proven = model.invariants.filter((invariant) => !doubts.has(invariant)).map(({ line }) => line);
    expect(
      proven.filter((line) => reached.has(line)),
      source,
    ).toEqual([]);
    tally.proven += proven.length;
    tally.reached += reached.size;

    // The solver's own scenario, before any step is passed over or shrunk away.
    const strict: Replayer = {
      ...REPLAYER,
      async confirm(_, scenario, line) {
        const { refused, breach, played } = await replayScenario(model, scenario, line);
        expect({ refused, line: breach?.line }, source).toEqual({ refused: [], line });
        tally.replayed += 1;
        return (
          breach && {
            scenario: { ...scenario, steps: played.map(({ step }) => step) },
            breach,
            story: [],
            markdown: "",
          }
        );
      },
    };
    for (const invariant of model.invariants.filter(({ line }) => reached.has(line)).slice(0, 2)) {
      const found = await new ScenarioSearch(model, invariant, strict).shortest();
      expect(found?.scenario.steps.length, `Line ${invariant.line} of\n${source}`).toBeLessThanOrEqual(MOST_STEPS + 1);
    }
  }
  if (RUNS > 1) console.info(tally);
  expect(Math.min(...Object.values(tally))).toBeGreaterThan(2);
});
