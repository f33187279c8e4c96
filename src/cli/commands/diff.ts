import { type Command, Option } from "commander";
import { diff } from "../../analysis/diff/diff.ts";
import { asMarkdown, asText } from "../../analysis/diff/render.ts";
import { withConstantsOf } from "../../authoring/constant-values.ts";
import { loadModel, variantOf } from "../../host/specification-file.ts";
import type { Model } from "../../model/model.ts";
import { type OutputOptions, print } from "../shared/output.ts";
import { REPLAYER } from "../shared/replayer.ts";

interface DiffOptions extends OutputOptions {
  readonly format: "text" | "markdown";
  readonly failOnGain?: boolean;
}

const FOLDER = { lookIsOptional: true };

export function registerDiff(program: Command): void {
  program
    .command("diff")
    .description("say what changes for data, for workflow and for who may do what")
    .argument("<old>", "the specification as it was")
    .argument("<new>", "the specification as it is to be")
    .addOption(
      new Option("--format <format>", "markdown suits a pull request").choices(["text", "markdown"]).default("text"),
    )
    .addOption(new Option("--json", "print the result as JSON").conflicts("format"))
    .option(
      "--fail-on-gain",
      "fail if anyone gains, or may gain, a right or a new route to a state, an effect or a value",
    )
    .action(compare);
}

async function compare(oldPath: string, newPath: string, options: DiffOptions): Promise<void> {
  const load = (path: string): Promise<Model> => loadModel(path, FOLDER);
  const [before, after] = [await load(oldPath), await load(newPath)];
  // An old value may not fit the new uses. Then each use is compared as it is.
  const text = withConstantsOf(before, after);
  const unmoved = text === after.source ? after : variantOf(text, newPath, FOLDER);
  const difference = await diff(before, after, unmoved, REPLAYER);
  const render = options.format === "markdown" ? asMarkdown : asText;
  print(options.json ? JSON.stringify(difference, null, 2) : render(difference));
  if (options.failOnGain && difference.access.some(({ change }) => change === "gains")) process.exitCode = 1;
}
