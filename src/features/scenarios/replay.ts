import type { Breach, Scenario, ScenarioPerson, ScenarioStep } from "../../model/scenario.ts";
import { EndlessTimers, type PlayedStep, type RefusedStep, type ScenarioParts, ScenarioPlayer } from "./player.ts";

/** The steps that went through. */
export interface Replay {
  readonly people: readonly ScenarioPerson[];
  readonly played: readonly PlayedStep[];
  /** The first. It ends the replay. */
  readonly breach?: Breach;
  /** The steps that were passed over, by their positions in the scenario. The accounts have position -1. */
  readonly refused: readonly (RefusedStep & { readonly position: number })[];
}

/** Lets shrinking follow records whose ids have changed. */
export interface Renumbering {
  /** The step as it is to be played, or nothing to leave it out. */
  before(step: ScenarioStep): ScenarioStep | undefined;
  after(position: number, played: PlayedStep): void;
}

/** Plays a scenario on an empty database, up to the first broken promise. */
export async function replay(parts: ScenarioParts, scenario: Scenario, renumbering?: Renumbering): Promise<Replay> {
  const { people, steps } = scenario;
  const player = await ScenarioPlayer.open(parts, people);
  if (player === undefined) return { people, played: [], refused: [{ position: -1, faults: [] }] };
  const played: PlayedStep[] = [];
  const refused: Replay["refused"][number][] = [];
  let [breach] = player.breachesAtStart;
  try {
    for (const [position, written] of steps.entries()) {
      if (breach) break;
      const step = renumbering ? renumbering.before(written) : written;
      const result = step ? await player.play(step) : { faults: [] };
      if ("faults" in result) refused.push({ ...result, position });
      else {
        played.push(result);
        renumbering?.after(position, result);
        [breach] = result.breaches;
      }
    }
  } catch (error) {
    if (!(error instanceof EndlessTimers)) throw error;
    refused.push({ position: played.length + refused.length, faults: [] });
  } finally {
    await player.close();
  }
  return { people, played, breach, refused };
}

export const scenarioOf = ({ people, played }: Pick<Replay, "people" | "played">): Scenario => ({
  people,
  steps: played.map(({ step }) => step),
});
