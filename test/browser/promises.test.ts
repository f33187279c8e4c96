import { expect, test } from "vitest";
import { claimsPromising } from "../scenarios/support.ts";
import { Child, specificationFile } from "../support/command-line.ts";
import { visit } from "./support/browser.ts";
import { expectGoodLooks } from "./support/looks.ts";

const PROMISES = [
  "| read | User | iban | this != me |",
  "| approve | Claim | | owner = me |",
  "| be | Claim | | state = Submitted and total > 100 |",
];

test("an Admin sees each promise with its result", async () => {
  const path = await specificationFile(claimsPromising(PROMISES.join("\n")));
  const url = await new Child(["run", path, "--demo", "--port", "0"]).url();
  const page = await visit(`${url}/_/specification?part=promises`, { as: "admin" });
  const item = (title: string) => page.getByRole("listitem").filter({ hasText: title });
  const resultOf = (title: string) => item(title).getByRole("status").textContent();

  await expect.poll(() => resultOf("User: never read"), { timeout: 150_000 }).toBe("Proven");
  expect(await resultOf("Claim: never approve")).toBe("Broken");
  expect(await item("Claim: never approve").textContent()).toContain("can approve their own Claim");
  expect(await item("Claim: never be").textContent()).toContain("state = Submitted and total > 100");
  await expectGoodLooks(page, "promises");
}, 180_000);
