import { ExampleRunner, examplesBegin } from "../features/examples/example-runner.ts";
import { type Exploration, type ExploreOptions, explore } from "../features/exploring/explore.ts";
import { counterexampleIn } from "../features/scenarios/counterexample.ts";
import type { ScenarioParts } from "../features/scenarios/player.ts";
import { type Replay, replay } from "../features/scenarios/replay.ts";
import { memoize } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import type { Counterexample, Scenario } from "../model/scenario.ts";
import { runnerParts } from "./examples.ts";
import { openThrowawayStorage, throwawayFileAfter } from "./storage.ts";

/** No scenario opens a screen, and the indexes and totals that are kept for screens would slow down each step. */
const withoutScreens = memoize((model: Model): Model => ({ ...model, panels: [] }));

/** A search takes hundreds of databases, and copying one is far quicker than setting it up. */
const emptyFileFor = memoize((model: Model): Promise<Uint8Array> => {
  const parts = runnerParts(model);
  return throwawayFileAfter((database) => ExampleRunner.open({ ...parts, database }, examplesBegin(model)));
});

/** Scenarios run on SQLite, where a refused write uses up no id. With a `line`, only that promise is checked. */
export function scenarioParts(whole: Model, line?: number): ScenarioParts {
  const model = withoutScreens(whole);
  // Those run as a database is set up, and each scenario must hear of it.
  const hasOnceRows = model.application.transitions.some(({ who }) => who.kind === "once");
  return {
    ...runnerParts(model),
    openDatabase: async () => openThrowawayStorage({ copyOf: hasOnceRows ? undefined : await emptyFileFor(model) }),
    watches: (other) => line === undefined || other === line,
  };
}

/** Says which steps went through, and why the others did not. */
export const replayScenario = (model: Model, scenario: Scenario, line?: number): Promise<Replay> =>
  replay(scenarioParts(model, line), scenario);

/** The scenario, shrunk and put into words, if it does break the promise on that line. */
export const confirmScenario = (
  model: Model,
  scenario: Scenario,
  line: number,
  options?: { readonly shrinks: boolean },
): Promise<Counterexample | undefined> => counterexampleIn(scenarioParts(model, line), scenario, options);

export const exploreModel = (model: Model, options?: ExploreOptions): Promise<Exploration> =>
  explore(scenarioParts(model), options);
