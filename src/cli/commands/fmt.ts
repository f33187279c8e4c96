import type { Command } from "commander";
import { formatted } from "../../authoring/format.ts";
import { CommandFailure } from "../../host/failure.ts";
import { SpecificationFile } from "../../host/saved-file.ts";
import { isTooLarge, LIMITS } from "../../model/limits.ts";
import { type OutputOptions, print } from "../shared/output.ts";

interface FmtOptions extends OutputOptions {
  readonly check?: boolean;
}

export function registerFmt(program: Command): void {
  program
    .command("fmt")
    .description("align the tables of specifications")
    .argument("<spec...>", "the specifications' Markdown files")
    .option("--check", "write nothing, and fail if a file would change")
    .option("--json", "print the result as JSON")
    .action(async (paths: string[], { check = false, json }: FmtOptions) => {
      const [changed, failures]: [string[], string[]] = [[], []];
      for (const path of paths) {
        try {
          if (await format(path, check)) changed.push(path);
        } catch (error) {
          if (!(error instanceof CommandFailure)) throw error;
          failures.push(error.message);
        }
      }
      if (json) print(JSON.stringify({ changed }));
      else for (const path of changed) print(check ? `${path} is not formatted.` : `Formatted ${path}.`);
      if (failures.length > 0) throw new CommandFailure(failures.join("\n"));
      if (check && changed.length > 0) process.exitCode = 1;
    });
}

/** Says whether the file needed it. */
async function format(path: string, onlyCheck: boolean): Promise<boolean> {
  const file = await SpecificationFile.read(path);
  const { text } = file.saved;
  if (isTooLarge(text)) throw new CommandFailure(`${path} is larger than ${LIMITS.specificationBytes / 2 ** 20} MB.`);
  const aligned = formatted(text);
  if (aligned === text) return false;
  if (!onlyCheck && !(await file.replaceWith(aligned)))
    throw new CommandFailure(`${path} changed while it was being formatted, so it is left as it is.`);
  return true;
}
