import { readFileSync } from "node:fs";
import { join } from "node:path";
import { exampleResults } from "../../src/host/examples.ts";
import type { Model } from "../../src/model/model.ts";
import { compiled } from "../support/application.ts";

export const CLAIMS = readFileSync(join(import.meta.dirname, "claims.md"), "utf8");

const BE_ROW = "| be | Claim | | state = Paid; total != approved |";

export const claimsPromising = (row: string): string => CLAIMS.replace(BE_ROW, row);

export const onlyPromise = (model: Model): number => [...model.invariants, ...model.promises][0]?.line ?? 0;

/** What `ninefold test` makes of a scenario that is pasted in place of the specification's own examples. */
export async function failuresWhenPasted(source: string, markdown: string): Promise<unknown[]> {
  const model = compiled(`${source.replace(/^## Examples[\s\S]*/m, "")}\n${markdown}`);
  const results = [];
  for await (const result of exampleResults(model, {})) results.push(result);
  if (results.length !== 1) throw new Error(`${results.length} examples in\n${markdown}`);
  return results.flatMap(({ failure }) => failure ?? []);
}
