import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { CommandFailure } from "./failure.ts";
import { reasonOf } from "./specification-file.ts";
import { STARTER } from "./starter.ts";

interface InitOptions {
  readonly from?: string;
  readonly json?: boolean;
}

export function registerInit(program: Command): void {
  program
    .command("init")
    .description("write a specification to start from")
    .argument("[file]", "the file to write (default: app.md, or the example's name)")
    .option("--from <example>", "copy one of the examples, such as expenses")
    .option("--json", "print the result as JSON")
    .action(init);
}

async function init(given: string | undefined, options: InitOptions): Promise<void> {
  const example = options.from?.replace(/\.md$/, "");
  const text = example === undefined ? STARTER : await readExample(example);
  const file = given ?? `${example ?? "app"}.md`;
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text, { flag: "wx" });
  } catch (error) {
    throw new CommandFailure(`Cannot write ${file}: ${reasonOf(error)}.`);
  }
  const advice = `Wrote ${file}. Try it with:\n  ninefold run ${/\s/.test(file) ? `"${file}"` : file} --demo`;
  process.stdout.write(`${options.json ? JSON.stringify({ file }) : advice}\n`);
}

async function readExample(name: string): Promise<string> {
  const folder = join(packageRoot(), "examples");
  const names = (await readdir(folder)).filter((file) => file.endsWith(".md")).map((file) => file.replace(/\.md$/, ""));
  if (names.includes(name)) return readFile(join(folder, `${name}.md`), "utf8");
  throw new CommandFailure(`There is no example called ${name}. The examples are ${names.sort().join(", ")}.`);
}

/** This module's depth in the package differs between the sources and the bundle. */
function packageRoot(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, "package.json")) && dirname(folder) !== folder) folder = dirname(folder);
  return folder;
}
