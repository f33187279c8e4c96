import type { Command } from "commander";
import type { ExampleResult } from "../runtime/examples/run.ts";
import type { Log } from "../runtime/ports.ts";
import { readSettings } from "./environment.ts";
import { openThrowawayStorage } from "./storage.ts";

interface TestOptions {
  readonly database?: string;
  readonly json?: boolean;
}

export function registerTest(program: Command): void {
  program
    .command("test")
    .description("run the specification's Examples, each on a fresh database")
    .argument("<spec>", "the specification")
    .option("--database <url>", "run them on this PostgreSQL server, in schemas that are dropped afterwards")
    .option("--json", "print the results as JSON")
    .action(test);
}

/** Whatever goes wrong in an example is part of its result. */
const SILENT: Log = { info: () => undefined, warn: () => undefined, error: () => undefined };

async function test(path: string, options: TestOptions): Promise<void> {
  const { loadModel } = await import("./specification-file.ts");
  const { examplesOf, runExample } = await import("../runtime/examples/run.ts");
  const model = await loadModel(path);
  const { settings } = readSettings(model);

  const results: ExampleResult[] = [];
  for (const example of examplesOf(model)) {
    const database = await openThrowawayStorage(options);
    const result = await runExample({ model, database, settings, log: SILENT }, example).finally(() =>
      database.close(),
    );
    results.push(result);
    if (!options.json) process.stdout.write(describe(path, result));
  }

  const failed = results.filter(({ failure }) => failure).length;
  const passed = results.length - failed;
  if (results.length === 0) process.stderr.write(`${path} has no examples. They go under a heading “## Examples”.\n`);
  process.stdout.write(
    options.json
      ? `${JSON.stringify({ passed, failed, examples: results })}\n`
      : `\n${passed} passed, ${failed} failed\n`,
  );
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
