import type { Command } from "commander";
import { type Compilation, compile } from "../compiler/compile.ts";
import { ALL_SECTIONS } from "../compiler/markdown/layouts.ts";
import { countOf, printDiagnostics, readSpecification } from "./specification-file.ts";

interface CheckOptions {
  readonly strict?: boolean;
  readonly json?: boolean;
}

export function registerCheck(program: Command): void {
  program
    .command("check")
    .description("report the mistakes in a specification, and its open sections")
    .argument("<spec>", "the specification, a Markdown file")
    .option("--strict", "fail on warnings too")
    .option("--json", "print the result as JSON")
    .action(check);
}

async function check(path: string, options: CheckOptions): Promise<void> {
  const source = await readSpecification(path);
  const compilation = compile(source);
  if (options.json) process.stdout.write(`${JSON.stringify(resultOf(compilation), null, 2)}\n`);
  else {
    printDiagnostics(process.stdout, compilation.diagnostics, source, path);
    process.stdout.write(`${summaryOf(compilation, path).join("\n")}\n`);
  }
  if (!compilation.ok || (options.strict && compilation.diagnostics.length > 0)) process.exitCode = 1;
}

const promisesOf = (compilation: Compilation): { line: number; result: "unknown" }[] =>
  compilation.ok ? compilation.model.promises.map(({ line }) => ({ line, result: "unknown" })) : [];

function resultOf(compilation: Compilation): object {
  const diagnostics = compilation.diagnostics.map(({ severity, code, message, line, column, hint }) => {
    return { severity, code, message, line, column, hint: hint ?? null };
  });
  return { open: compilation.open, diagnostics, promises: promisesOf(compilation) };
}

function summaryOf(compilation: Compilation, path: string): string[] {
  const { diagnostics } = compilation;
  const open = ALL_SECTIONS.filter((section) => compilation.open.includes(section.number));
  return [
    ...(open.length === 0 ? [] : ["Open sections:", ...open.map(({ number, title }) => `  ${number}. ${title}`)]),
    ...promisesOf(compilation).map(({ line }) => `The promise on line ${line} is not proven.`),
    `${path}: ${countOf(diagnostics, "error")}, ${countOf(diagnostics, "warning")}.`,
  ];
}
