import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compile } from "../../src/compiler/compile.ts";

const DEPOT = readFileSync("test/lsp/depot.md", "utf8");
const WHEN = "total <= LIMIT";

test.each([
  [WHEN, "total <= MAX_TOTAL", "Declare it as a constant, in section 9."],
  [WHEN, "total <= TOTAL", "Declare it as a constant, in section 9."],
  [WHEN, "total <= LIMITS", "Did you mean `LIMIT`? A new constant goes in section 9."],
  [WHEN, "total <= limit", "Did you mean `LIMIT`?"],
  [WHEN, "exists(orders)", "Did you mean `Order`?"],
  [WHEN, "owner = me", "Its fields are"],
  [WHEN, "size = Small", "Did you mean `item.size`?"],
  [WHEN, "Done", "It is a value of `state`. Write `state = Done`."],
  [WHEN, "me is Auditor", "A new one goes in section 6."],
  ["else TOO_MUCH", "else too_dear", "An error's code is in capitals"],
  ["| Clerk | total", "| created_by | total", "with the condition `created_by = me`"],
  ["| Clerk | total", "| Everyone | total", "`Member` is everyone who is signed in"],
  ["call tell", "do tell", "`call tell`"],
  ["call tell", "call approve", "`do approve`"],
  ["| item | Item |", "| item | Clerk |", "is of the type `User`"],
  ["list of Order", "list of Invoice", "A new one goes in section 3."],
])("the hint for `%s` written as `%s` points the right way", (right, wrong, hint) => {
  const errors = compile(DEPOT.replace(right, wrong)).diagnostics.filter(({ severity }) => severity === "error");
  expect(errors.map((error) => error.hint)).toEqual([expect.stringContaining(hint)]);
});
