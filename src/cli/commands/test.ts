import { type Command, Option } from "commander";
import { Coverage, type CoverageReport } from "../../features/examples/coverage.ts";
import type { ExampleResult } from "../../features/examples/run.ts";
import { CommandFailure } from "../../host/failure.ts";
import { specCommand, wholeNumber } from "../shared/arguments.ts";
import { type OutputOptions, printResult } from "../shared/output.ts";

interface TestOptions extends OutputOptions {
  readonly coverage?: boolean;
  readonly database?: string;
  readonly explore?: boolean;
  readonly seed?: number;
  readonly steps?: number;
}

export function registerTest(program: Command): void {
  specCommand(program, "test", "run the specification's Examples, each on a fresh database")
    .option("--database <url>", "run them on this PostgreSQL server, in schemas that are dropped afterwards")
    .option("--coverage", "list the transitions, branches, rules and grants that no example exercises")
    .addOption(
      new Option(
        "--explore",
        "instead, take random steps as random people, and check every promise after each",
      ).conflicts(["database", "coverage"]),
    )
    .option("--seed <number>", "for --explore: which random steps to take (default: 1)", wholeNumber(0, 2 ** 32 - 1))
    .option("--steps <number>", "for --explore: about how many to try (default: 12000)", wholeNumber(1, 100_000_000))
    .option("--json", "print the results as JSON")
    .action(test);
}

async function test(path: string, options: TestOptions): Promise<void> {
  if (!options.explore && (options.seed ?? options.steps) !== undefined)
    throw new CommandFailure("--seed and --steps are for --explore.", 2);
  const { loadModel } = await import("../../host/specification-file.ts");
  const { exampleResults } = await import("../../host/examples.ts");
  const model = await loadModel(path);
  if (options.explore) return (await import("./test-explore.ts")).exploreSpecification(model, path, options);

  const observer = options.coverage ? new Coverage() : undefined;
  const results: ExampleResult[] = [];
  for await (const result of exampleResults(model, options, observer)) {
    results.push(result);
    if (!options.json) process.stdout.write(describe(path, result));
  }

  const failed = results.filter(({ failure }) => failure).length;
  const passed = results.length - failed;
  if (results.length === 0) process.stderr.write(`${path} has no examples. They go under a heading “## Examples”.\n`);
  const coverage = observer?.report(model);
  if (coverage && !options.json) process.stdout.write(describeCoverage(path, coverage));
  printResult(options, { passed, failed, examples: results, coverage }, `\n${passed} passed, ${failed} failed`);
  process.exitCode = failed > 0 ? 1 : 0;
}

function describe(path: string, { name, failure, notes }: ExampleResult): string {
  const lines = [`${failure ? "FAIL" : "ok  "}  ${name}`];
  for (const { line, message } of notes) lines.push(`      ${path}:${line}  ${message}`);
  if (failure) {
    lines.push(`      ${path}:${failure.line}  ${failure.step}`);
    lines.push(`      expected  ${failure.expected}`, `      actual    ${failure.actual}`);
  }
  return `${lines.join("\n")}\n`;
}

function describeCoverage(path: string, { transitions, branches, rules, grants }: CoverageReport): string {
  const groups = [
    [transitions, "transitions", "No example takes"],
    ...(branches.total > 0 ? [[branches, "branches", "No example reaches"] as const] : []),
    [rules, "rules", "No example breaks"],
    [grants, "grants", "No example uses"],
  ] as const;
  const lines = groups.flatMap(([{ total, covered, missed }, noun, lead]) => [
    `\n${covered} of ${total} ${noun} exercised.${missed.length > 0 ? ` ${lead}:` : ""}`,
    ...missed.map(({ line, entity, text }) => `      ${path}:${line}  ${entity}: ${text}`),
  ]);
  return `${lines.join("\n")}\n`;
}
