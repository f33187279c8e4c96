import { describe, expect, test } from "vitest";
import { conditionInPlainWords } from "../../src/runtime/write/plain-words.ts";
import { reword } from "../../src/runtime/write/wording.ts";
import { check } from "../expr/fixture.ts";
import { faultsOf, startApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";
import { startShop } from "./orders-fixture.ts";

describe.each(engines)("error messages on %s", (engine) => {
  test("show only what the caller may read", async () => {
    const { ann, boss, bread, create } = await startShop(engine);
    const order = { title: "Lunch", lines: [{ product: bread, quantity: 0 }] };
    expect(await faultsOf(create(boss, "Order", order))).toMatchObject([
      { message: "0 is too few of Bread at [1.11]." },
    ]);
    expect(await faultsOf(create(ann, "Order", order))).toMatchObject([{ message: "0 is too few of Bread at []." }]);
  });

  test("do not use a right that only the refused write would have given", async () => {
    const { ann, bob, boss, bread, create, act, update } = await startShop(engine);
    const { id } = await create(ann, "Order", { title: "Lunch", lines: [{ product: bread }] });
    await act(ann, "Order", id, "place");
    await act(boss, "Order", id, "check", { margin: "1.89" });
    expect(await faultsOf(update(bob, "Order", id, { owner: bob.user }))).toMatchObject([
      { code: "NO_TAKEOVER", message: "It stays where it is, margin [] and all." },
    ]);
  });

  test("a row of the catalogue rewords a built-in code", async () => {
    const { app, ann, remove } = await startShop(engine);
    expect(await reword(app, await faultsOf(remove(ann, "Order", 9)))).toMatchObject([
      { code: "NOT_FOUND", status: 404, message: "Nothing here." },
    ]);
  });

  test("without a code they quote the rule, but not the text in it", async () => {
    const { create, person } = await startApplication(
      `## Entities\n### Guest\n| Field | Type |\n|---|---|\n| door_code | text |\n
## Rules\n| Entity | Rule |\n|---|---|\n| Guest | door_code = "swordfish" |`,
      engine,
    );
    expect(await faultsOf(create(await person("ann", ["Admin"]), "Guest", { door_code: "x" }))).toMatchObject([
      { code: "RULE_BROKEN", status: 422, message: "The guest would break the rule that door code is “…”." },
    ]);
  });
});

test.each([
  ["now > starts", "now is after starts"],
  ["paid_on<=due", "paid on is no later than due"],
  ["count(lines) >= 2 and total < 99.50", "the number of lines is at least 2 and total is less than 99.50"],
  ["not exists(lines) or owner.manager != me", "there are no lines or owner’s manager is not me"],
  ["this.total >= old.total", "total is at least the former total"],
  ['title != "a > b.c"', "title is not “…”"],
  ["due > today and total > 0", "due > today and total > 0"],
])("%s is quoted as: %s", (source, words) => {
  const { expr, problems } = check(source);
  expect(problems).toEqual([]);
  expect(conditionInPlainWords(source, expr)).toBe(words);
});
