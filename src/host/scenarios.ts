import { type Exploration, type ExploreOptions, explore } from "../features/exploring/explore.ts";
import { counterexampleIn } from "../features/scenarios/counterexample.ts";
import type { ScenarioParts } from "../features/scenarios/player.ts";
import { type Replay, replay } from "../features/scenarios/replay.ts";
import type { Model } from "../model/model.ts";
import type { Counterexample, Scenario } from "../model/scenario.ts";
import { runnerParts } from "./examples.ts";
import { openThrowawayStorage } from "./storage.ts";

/** Scenarios run on SQLite, where a refused write uses up no id. With a `line`, only that promise is checked. */
export const scenarioParts = (model: Model, line?: number): ScenarioParts => ({
  ...runnerParts(model),
  openDatabase: () => openThrowawayStorage(),
  watches: (other) => line === undefined || other === line,
});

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

/** With a `line`, it looks only for a way to break that promise, and ends at the first. */
export const exploreModel = (
  model: Model,
  options: ExploreOptions & { readonly line?: number } = {},
): Promise<Exploration> =>
  explore(scenarioParts(model, options.line), { stopsEarly: options.line !== undefined, ...options });
