import type { Command } from "commander";
import { type Analysis, analyse } from "../../analysis/analyse.ts";
import { ALL_SECTIONS } from "../../compiler/markdown/layouts.ts";
import { allDiagnostics } from "../../compiler/markdown/suppressions.ts";
import { compileFile } from "../../host/specification.ts";
import { countOf, printDiagnostics, readSpecification } from "../../host/specification-file.ts";
import type { StorageOptions } from "../../host/storage.ts";
import { specCommand } from "../shared/arguments.ts";
import { type OutputOptions, print } from "../shared/output.ts";
import { REPLAYER } from "../shared/replayer.ts";

interface CheckOptions extends StorageOptions, OutputOptions {
  readonly explain?: string | true;
  readonly strict?: boolean;
}

export function registerCheck(program: Command): void {
  specCommand(program, "check", "report the mistakes and open sections of a specification, and prove its promises")
    .option("--strict", "fail on warnings too")
    .option("--explain [route]", "instead, show the SQL and plan behind every screen, or behind one")
    .option("--json", "print the result as JSON")
    .option("--data <directory>", "for --explain: plan on this stored data, not on an empty SQLite database")
    .option("--database <url>", "for --explain: plan on this PostgreSQL database")
    .action(async (path: string, options: CheckOptions) => {
      if (options.explain === undefined) return check(path, options);
      const { explainScreens } = await import("./check-explain.ts");
      return explainScreens(path, options.explain === true ? undefined : options.explain, options);
    });
}

interface Report extends Analysis {
  readonly open: readonly number[];
}

async function check(path: string, options: CheckOptions): Promise<void> {
  const source = await readSpecification(path);
  const report = await reportOn(source, path);
  if (options.json) print(JSON.stringify(jsonOf(report), null, 2));
  else {
    printDiagnostics(process.stdout, report.diagnostics, source, path);
    print(summaryOf(report, path).join("\n"));
  }
  if (report.diagnostics.some(({ severity }) => severity === "error" || options.strict)) process.exitCode = 1;
}

async function reportOn(source: string, path: string): Promise<Report> {
  const compilation = compileFile(source, path);
  const { diagnostics, promises } = compilation.ok
    ? await analyse(compilation.model, compilation.suppressions, REPLAYER)
    : { diagnostics: [], promises: [] };
  return { open: compilation.open, diagnostics: allDiagnostics(compilation, diagnostics), promises };
}

function jsonOf({ open, diagnostics, promises }: Report): object {
  const shown = diagnostics.map(({ severity, code, message, line, column, hint, place }) => {
    const inModule = place && { file: place.file, line: place.line, column: place.column };
    return { severity, code, message, line, column, hint: hint ?? null, ...inModule };
  });
  const results = promises.map(({ line, result, counterexample }) => ({
    line,
    result,
    scenario: counterexample?.markdown,
  }));
  return { open, diagnostics: shown, promises: results };
}

/** For the Admin's page. */
export const checkAsJson = async (source: string, path: string): Promise<object> =>
  jsonOf(await reportOn(source, path));

function summaryOf({ open, diagnostics, promises }: Report, path: string): string[] {
  const sections = ALL_SECTIONS.filter((section) => open.includes(section.number));
  return [
    ...(open.length === 0 ? [] : ["Open sections:", ...sections.map(({ number, title }) => `  ${number}. ${title}`)]),
    ...promises.flatMap(({ line, result, counterexample }) => [
      `The promise on line ${line} is ${result === "unknown" ? "not proven" : result}.`,
      ...(counterexample?.story ?? []).map((sentence) => `  ${sentence}`),
    ]),
    `${path}: ${countOf(diagnostics, "error")}, ${countOf(diagnostics, "warning")}.`,
  ];
}
