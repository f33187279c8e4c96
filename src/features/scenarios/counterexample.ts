import type { Counterexample, Scenario } from "../../model/scenario.ts";
import { markdownOf } from "./markdown.ts";
import type { ScenarioParts } from "./player.ts";
import { replay, scenarioOf } from "./replay.ts";
import { type Failure, shrink } from "./shrink.ts";
import { storyOf } from "./story.ts";

/** Replays a scenario, without any steps that are refused. Gives nothing unless it breaks a promise. */
export async function counterexampleIn(
  parts: ScenarioParts,
  scenario: Scenario,
  { shrinks = true }: { readonly shrinks?: boolean } = {},
): Promise<Counterexample | undefined> {
  const { people, played, breach } = await replay(parts, scenario);
  if (breach === undefined) return undefined;
  const failure: Failure = shrinks ? await shrink(parts, { people, played, breach }) : { people, played, breach };
  return {
    scenario: scenarioOf(failure),
    breach: failure.breach,
    story: storyOf(parts.model, failure),
    markdown: markdownOf(parts.model, failure),
  };
}
