import { expect, test } from "vitest";
import { claimsPromising, failuresWhenPasted } from "../scenarios/support.ts";
import { Child, specificationFile } from "../support/command-line.ts";
import { visit } from "./support/browser.ts";
import { expectGoodLooks } from "./support/looks.ts";

const PROMISES = [
  "| read | User | iban | this != me |",
  "| approve | Claim | | owner = me |",
  "| be | Claim | | state = Submitted and total > 100 |",
  "| be | Line | | amount > 500 |",
];

test("an Admin sees each promise with its result, and a scenario that pastes as an example", async () => {
  const source = claimsPromising(PROMISES.join("\n"));
  const path = await specificationFile(source);
  const url = await new Child(["run", path, "--demo", "--port", "0"]).url();
  const page = await visit(`${url}/_/specification?part=promises`, { as: "admin" });
  const item = (title: string) => page.getByRole("listitem").filter({ hasText: title });
  const resultOf = (title: string) => item(title).getByRole("status").textContent();

  await expect.poll(() => resultOf("User: never read"), { timeout: 150_000 }).toBe("Proven");
  expect(await resultOf("Claim: never approve")).toBe("Broken");
  expect(await item("Claim: never approve").textContent()).toContain("can approve their own Claim");
  expect(await item("Claim: never be").textContent()).toContain("state = Submitted and total > 100");
  expect([await resultOf("Claim: never be"), await resultOf("Line: never be")]).toEqual(["Broken", "Proven"]);
  expect(await page.getByLabel("How it breaks").count()).toBe(1);
  const scenario = await item("Claim: never be").getByLabel("How it breaks").inputValue();
  expect(scenario).toMatch(/^## Examples\n[\s\S]*submit claim_1/);
  expect(await failuresWhenPasted(source, scenario)).toEqual([]);
  await expectGoodLooks(page, "promises");
}, 180_000);
