import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, parse, relative } from "node:path";
import type { Command } from "commander";
import type { FileOptions } from "../../features/import/input/options.ts";
import { CommandFailure } from "../../host/failure.ts";
import { compileFile } from "../../host/specification.ts";
import { reasonOf } from "../../host/specification-file.ts";
import { asArgument } from "../shared/data-file.ts";
import { addFileOptions } from "../shared/file-options.ts";
import { type OutputOptions, printResult } from "../shared/output.ts";
import { packageRoot } from "../shared/package-root.ts";
import { STARTER } from "./init-starter.ts";

interface InitOptions extends OutputOptions, FileOptions {
  readonly from?: readonly string[];
}

export function registerInit(program: Command): void {
  const command = program
    .command("init")
    .description("write a specification to start from")
    .argument("[file]", "the file to write (default: app.md, or the example's name)")
    .option(
      "--from <source...>",
      "an example to copy, such as expenses, or XLSX, CSV or JSON files to draft entities from",
    );
  addFileOptions(command).option("--json", "print the result as JSON").action(init);
}

/** An example's name has no ending but `.md`. */
const DATA_FILE = /\.(?!md$)\w+$/i;

async function init(given: string | undefined, { from = [], json, ...options }: InitOptions): Promise<void> {
  // `--from` takes every word after it, and so perhaps the file to write.
  const [first, ...others] = from;
  const named = given ?? (others.at(-1)?.endsWith(".md") ? others.pop() : undefined);
  const isData = first !== undefined && (DATA_FILE.test(first) || others.length > 0);
  const example = isData ? undefined : first?.replace(/\.md$/, "");
  const file = named ?? `${example ?? "app"}.md`;
  const draft = isData
    ? await (await import("./init-draft.ts")).draftFrom([first, ...others], file, options)
    : undefined;
  const files = example === undefined ? new Map([[file, draft?.text ?? STARTER]]) : await copyOf(example, file);
  await writeNew(files);
  const run = `ninefold run ${asArgument(file)}`;
  const advice = draft
    ? [`Wrote ${file}. Check it, then load the data and try it with:`, ...draft.commands, run]
    : [`Wrote ${new Intl.ListFormat("en-GB").format(files.keys())}. Try it with:`, `${run} --demo`];
  const words = [...(draft?.readings ?? []), advice.join("\n  ")].join("\n\n");
  printResult({ json }, { file, commands: draft?.commands, notes: draft?.notes }, words);
}

/** Writes every content to its path, or none if one of the files exists. */
async function writeNew(files: ReadonlyMap<string, string | Uint8Array>): Promise<void> {
  const taken = [...files.keys()].find((path) => existsSync(path));
  if (taken) throw new CommandFailure(`Cannot write ${taken}: it exists already.`);
  for (const [path, content] of files) {
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, content, { flag: "wx" });
    } catch (error) {
      throw new CommandFailure(`Cannot write ${path}: ${reasonOf(error)}.`);
    }
  }
}

/** The example's text as `file`, and the modules and files that it names beside it. */
async function copyOf(name: string, file: string): Promise<Map<string, string | Uint8Array>> {
  const folder = join(packageRoot(), "examples");
  const names = (await readdir(folder)).filter((one) => one.endsWith(".md")).map((one) => one.replace(/\.md$/, ""));
  if (!names.includes(name))
    throw new CommandFailure(`There is no example called ${name}. The examples are ${names.sort().join(", ")}.`);
  const path = join(folder, `${name}.md`);
  const text = await readFile(path, "utf8");
  const named = new Set<string>();
  compileFile(text, path, (one) => named.add(one));
  const files = new Map<string, string | Uint8Array>([[file, text]]);
  for (const one of [...named].filter((path) => existsSync(path))) {
    // Translations are found by the specification's name.
    const copy = relative(folder, one).replace(new RegExp(`^${name}(?=\\.[\\w-]+\\.po$)`), () => parse(file).name);
    files.set(join(dirname(file), copy), await readFile(one));
  }
  return files;
}
