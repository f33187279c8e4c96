import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Command } from "commander";
import { blocksOf } from "../../compiler/markdown/blocks.ts";
import { CommandFailure } from "../../host/failure.ts";
import { Source } from "../../model/source.ts";
import { print } from "../shared/output.ts";
import { packageRoot } from "../shared/package-root.ts";

const WHOLE_PAGES: readonly string[] = ["language", "expressions"];

/** Each adds some forms to the language, and opens with an example of them. */
const OPENINGS: readonly string[] = ["functions", "guests", "documents", "reports", "look"];

export function registerGuide(program: Command): void {
  program
    .command("guide")
    .description("print the whole language with examples, for a person or a coding assistant to read at once")
    .argument("[page]", "instead, print this page of the manual")
    .action(async (page: string | undefined) => print(await guide(page?.replace(/\.md(?:#.*)?$/, ""))));
}

async function guide(page: string | undefined): Promise<string> {
  const folder = join(packageRoot(), "docs");
  const pages = (await readdir(folder)).filter((file) => file.endsWith(".md")).map((file) => file.slice(0, -3));
  const read = async (name: string): Promise<string> => (await readFile(join(folder, `${name}.md`), "utf8")).trimEnd();
  const names = `The pages are ${pages.sort().join(", ")}.`;
  if (page !== undefined) {
    if (!pages.includes(page)) throw new CommandFailure(`The manual has no page called ${page}. ${names}`);
    return read(page);
  }
  const opening = async (name: string): Promise<string> =>
    `${openingOf(await read(name))}\n\nFor the rest, run \`ninefold guide ${name}\`.`;
  return [
    "This is the language of Ninefold's specifications. After each change, run `ninefold check`, `ninefold test` and `ninefold fmt` on the file.",
    `To follow a link to \`PAGE.md\`, run \`ninefold guide PAGE\`. ${names}`,
    ...(await Promise.all([...WHOLE_PAGES.map(read), ...OPENINGS.map(opening)])),
  ].join("\n\n");
}

/** Up to the first heading after the first example. */
function openingOf(page: string): string {
  const blocks = blocksOf(new Source(page));
  const example = blocks.findIndex(({ kind }) => kind === "fence");
  const next = blocks.find(({ kind }, index) => kind === "heading" && index > example);
  return page.slice(0, next?.span.start).trimEnd();
}
