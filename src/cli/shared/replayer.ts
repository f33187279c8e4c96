import type { Replayer } from "../../analysis/scenarios/search.ts";

/** A third of what `test --explore` takes. */
const STEPS_EXPLORED = 4000;

/** The engine is loaded only once a promise is in doubt. */
export const REPLAYER: Replayer = {
  begins: async (model) => (await import("../../features/examples/example-runner.ts")).examplesBegin(model),
  confirm: async (...args) => (await import("../../host/scenarios.ts")).confirmScenario(...args),
  async explore(model, lines) {
    const { exploreModel } = await import("../../host/scenarios.ts");
    return (await exploreModel(model, { lines, steps: STEPS_EXPLORED })).counterexamples;
  },
};
