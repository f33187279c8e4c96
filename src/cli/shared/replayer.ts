import type { Replayer } from "../../analysis/scenarios/search.ts";

/** The engine is loaded only once a promise is in doubt. */
export const REPLAYER: Replayer = {
  begins: async (model) => (await import("../../features/examples/example-runner.ts")).examplesBegin(model),
  confirm: async (...args) => (await import("../../host/scenarios.ts")).confirmScenario(...args),
};
