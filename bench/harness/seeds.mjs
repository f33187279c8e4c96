import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { settings } from "./settings.mjs";

/**
 * Gives a copy of a data directory, with its users' tokens. `fill` makes the original, the first time that it is
 * asked for, and returns the tokens.
 */
export async function copyOfSeed(name, fill) {
  const original = join(settings.seeds, name);
  const tokensFile = join(original, "tokens.json");
  if (!existsSync(tokensFile)) {
    console.error(`Filling ${name}…`);
    await rm(original, { recursive: true, force: true });
    await mkdir(original, { recursive: true });
    await writeFile(tokensFile, JSON.stringify(await fill(original)));
  }
  const target = await mkdtemp(join(settings.scratch, "data-"));
  await cp(original, target, { recursive: true });
  // Otherwise the first commits would wait for the copy to reach the disk.
  execFileSync("sync");
  return { target, tokens: JSON.parse(await readFile(tokensFile, "utf8")) };
}
