import type { Tally } from "../../features/examples/coverage.ts";
import type { Exploration, ExploreOptions } from "../../features/exploring/explore.ts";
import { exploreModel } from "../../host/scenarios.ts";
import type { Model } from "../../model/model.ts";
import { counted } from "../../schema/migration/plan.ts";
import { type OutputOptions, printResult } from "../shared/output.ts";

/** `ninefold test --explore` */
export async function exploreSpecification(
  model: Model,
  path: string,
  { seed, steps, json }: ExploreOptions & OutputOptions,
): Promise<void> {
  const exploration = await exploreModel(model, { seed, steps });
  const lines = [...new Set([...model.promises, ...model.invariants].map(({ line }) => line))].sort((a, b) => a - b);
  const { counterexamples, ...rest } = exploration;
  const promises = lines.map((line) => {
    const found = counterexamples.find(({ breach }) => breach.line === line);
    return found ? { line, result: "broken", story: found.story, scenario: found.markdown } : { line, result: "held" };
  });
  printResult({ json }, { ...rest, promises }, describe(path, exploration, lines.length));
  // Without a database nothing was tested, which must not pass for a success.
  process.exitCode = counterexamples.length > 0 || exploration.databases === 0 ? 1 : 0;
}

function describe(path: string, exploration: Exploration, promises: number): string {
  const { seed, tried, taken, databases, counterexamples, states, transitions, notes } = exploration;
  const missed = ({ total, covered, missed }: Tally, what: string, lead: string): string =>
    [
      `${covered} of ${total} ${what}.${missed.length > 0 ? ` ${lead}:` : ""}`,
      ...missed.map(({ line, entity, text }) => `      ${path}:${line}  ${entity}: ${text}`),
    ].join("\n");
  const broken = counterexamples.length;
  return [
    ...counterexamples.flatMap(({ breach, story, markdown }) => [
      [`FAIL  ${path}:${breach.line}  This promise can be broken.`, ...story.map((line) => `      ${line}`)].join("\n"),
      markdown.trimEnd(),
    ]),
    ...(states.total > 0 ? [missed(states, "states reached", "Never reached")] : []),
    ...(transitions.total > 0 ? [missed(transitions, "transitions taken", "Never taken")] : []),
    ...notes,
    `With seed ${seed}, ${counted(tried, "step")} were tried on ${counted(databases, "database")}, and ${taken.toLocaleString("en")} went through.\n` +
      (promises === 0
        ? "There is no promise to check."
        : `${counted(promises - broken, "promise")} held, ${broken} broken`),
  ].join("\n\n");
}
