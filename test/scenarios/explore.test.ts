import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { exploreModel } from "../../src/host/scenarios.ts";
import { compiled } from "../support/application.ts";
import { ninefold, specificationFile } from "../support/command-line.ts";
import { CLAIMS, claimsPromising, failuresWhenPasted, onlyPromise } from "./support.ts";

const PARKING = readFileSync(join(import.meta.dirname, "parking.md"), "utf8");

const MENDED = CLAIMS.replace("| after 3 days | | |", "| after 3 days | | set approved = total |");

async function brokenIn(source: string) {
  const model = compiled(source);
  const [found] = (await exploreModel(model, { lines: [onlyPromise(model)] })).counterexamples;
  if (found === undefined) throw new Error("Nothing was found");
  expect(await failuresWhenPasted(source, found.markdown)).toEqual([]);
  return found;
}

describe("exploring", { timeout: 180_000 }, () => {
  test("finds a fault that takes several people, a timer and an inbound call, without any example", async () => {
    const { scenario } = await brokenIn(CLAIMS);
    const deeds = scenario.steps.map((step) => (step.kind === "act" ? step.action : step.kind));
    expect(deeds.join(" ")).toMatch(/submit .*approve reopen \w+ wait pay receive$/);
    expect(deeds).toHaveLength(9);
  });

  test("gets past patterns, files, required references and links, to a value one step over a limit", async () => {
    const { markdown } = await brokenIn(PARKING);
    expect(markdown).toContain("hours = 49");
    expect(markdown).toMatch(/\| holder of permit_1.access \| extend permit_1 \|/);
    expect(markdown).toContain("| fail check_plate |");
  });

  test("finds a broken promise of another kind", async () => {
    const { story } = await brokenIn(claimsPromising("| approve | Claim | | owner = me |"));
    expect(story.at(-1)).toContain("That was `approve` on claim_1");
  });

  test("takes no step of an example that only the application could", async () => {
    const source = `${claimsPromising("| be | Claim | | approved = 7777 and state = Draft |")}
## Examples

### People

| Person | Roles |
|---|---|
| eve | Employee |

### Given

| As | Do | With |
|---|---|---|
| eve | create Claim as trip | title = "Berlin" |
| | update trip | approved = 7777 |
`;
    expect((await exploreModel(compiled(source), { steps: 800 })).counterexamples).toEqual([]);
  });

  test("is repeated by its seed", async () => {
    const run = (seed: number) => exploreModel(compiled(MENDED), { seed, steps: 300 });
    const [first, again, other] = [await run(5), await run(5), await run(6)];
    expect(again).toEqual(first);
    expect([other.tried, other.taken]).not.toEqual([first.tried, first.taken]);
  });

  test("reports what it never reached, and counts no row of a write that was refused", async () => {
    const source = MENDED.replace("| create Payment(claim = this) |", "| refuse CONDITION_NOT_MET |");
    const { counterexamples, states, transitions } = await exploreModel(compiled(source), { steps: 1500 });
    expect(counterexamples).toEqual([]);
    expect(states.missed.map(({ text }) => text)).toEqual(["Paying", "Paid"]);
    expect(transitions.missed.map(({ text }) => text)).toEqual([
      "pay from Approved to Paying",
      "settle from Paying to Paid",
    ]);
  });
});

describe("ninefold test --explore", { timeout: 180_000 }, () => {
  const broken = claimsPromising("| be | Claim | | total > 499.99 |\n| read | User | iban | this != me |");

  test("fails with a story and an example, also as JSON", async () => {
    const path = await specificationFile(broken);
    const text = await ninefold(["test", path, "--explore", "--seed", "3", "--steps", "300"]);
    expect(text.status).toBe(1);
    expect(text.stdout).toContain(`FAIL  ${path}:76  This promise can be broken.`);
    expect(text.stdout).toMatch(/With seed 3, .*\n1 promise held, 1 broken\n$/);

    const { promises } = JSON.parse(
      (await ninefold(["test", path, "--explore", "--seed", "3", "--steps", "300", "--json"])).stdout,
    );
    expect(promises).toMatchObject([
      { line: 76, result: "broken" },
      { line: 77, result: "held" },
    ]);
    expect(text.stdout).toContain(promises[0].scenario);
    expect(await failuresWhenPasted(broken, promises[0].scenario)).toEqual([]);
  });

  test("passes where nothing breaks, and refuses a seed that it cannot use", async () => {
    const path = await specificationFile(MENDED);
    const statusOf = async (...flags: string[]) => (await ninefold(["test", path, ...flags])).status;
    expect(await statusOf("--explore", "--steps", "100")).toBe(0);
    expect([await statusOf("--explore", "--seed", "1.5"), await statusOf("--seed", "1")]).toEqual([2, 2]);
  });
});
