import { expect, test } from "vitest";
import { run, within } from "../../src/analysis/logic/satisfy.ts";
import { loadZ3, withOwnZ3 } from "../../src/analysis/logic/z3.ts";

const NAMES = [..."abcdefg"];
/** Seven different numbers from 1 to 6. */
const CROWDED = [
  ...NAMES.map((name) => `(declare-const ${name} Int)(assert (<= 1 ${name} 6))`),
  `(assert (distinct ${NAMES.join(" ")}))`,
].join("");

test.each(["older", "newer"] as const)("the %s arithmetic goes on after a mistake and a time-out", async (kind) => {
  const z3 = await loadZ3(kind);
  expect(() => z3("(assert (< missing 1))")).toThrow("unknown constant missing");
  const verdicts = [200, 5_000_000].map((steps) => within(z3, CROWDED, () => run(z3, "(check-sat)", steps)));
  expect(verdicts).toEqual(["unknown", "unsat"]);
});

test("what a search has asserted stays its own while it waits", async () => {
  const verdicts = await withOwnZ3(async (own) => {
    own("(assert false)");
    return [run(await loadZ3("older"), "(check-sat)", 1000), run(own, "(check-sat)", 1000)];
  });
  expect(verdicts).toEqual(["sat", "unsat"]);
});
