import type { Command } from "commander";
import { loadModel } from "../../host/specification-file.ts";
import { type TranslationsReport, updateTranslations } from "../../host/translation-files.ts";
import { specCommand } from "../shared/arguments.ts";
import { type OutputOptions, printResult } from "../shared/output.ts";

export function registerTranslations(program: Command): void {
  specCommand(program, "translations", "write or update a PO file beside the specification for each of its LANGUAGES")
    .option("--json", "print the result as JSON")
    .action(async (path: string, options: OutputOptions) => {
      const files = await updateTranslations(path);
      printResult(options, { files }, files.map(summaryOf).join("\n"));
      // Only now are the lines of any mistakes in them known.
      await loadModel(path);
    });
}

const summaryOf = ({ file, translated, fuzzy, untranslated, obsolete }: TranslationsReport): string =>
  `${file}: ${translated} translated, ${fuzzy} fuzzy, ${untranslated} untranslated, ${obsolete} obsolete.`;
