import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { Child } from "../support/command-line.ts";
import { example } from "../support/examples.ts";
import { PHONE, visit } from "./support/browser.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { holdRequests } from "./support/network.ts";
import { serveWith } from "./support/sites.ts";
import { button, currentState, field, heading, link, PICTURE, switchTo } from "./support/steps.ts";

test("eve files a claim with two lines and a receipt, submits it, and mia approves it", async () => {
  const page = await visit(await new Child(["run", "examples/expenses.md", "--demo", "--port", "0"]).url());
  await heading(page, "Sign in as").waitFor();
  await expectGoodLooks(page, "demo-sign-in");
  await button(page, /^eve /).click();
  await link(page, "My claims").click();
  await heading(page, "My claims").waitFor();
  await link(page, "New claim").click();

  await field(page, "Title").fill("Visit to the Leipzig works");
  await button(page, "Add line").click();
  const train = page.getByRole("group", { name: "Line 1" });
  await field(train, "Description").fill("Train");
  await field(train, "Category").selectOption("Travel");
  await field(train, "Amount").fill("89.90");
  await field(train, "Receipt").setInputFiles(PICTURE);
  await button(page, "Add line").click();
  const dinner = page.getByRole("group", { name: "Line 2" });
  await field(dinner, "Description").fill("Dinner");
  await field(dinner, "Category").selectOption("Meals");
  await field(dinner, "Amount").fill("75");
  await expectText(dinner.getByRole("alert"), "A meal may cost");
  await expectGoodLooks(page, "form-with-parts");
  await field(dinner, "Amount").fill("42.50");
  await expectText(field(page, "Total"), "€132.40");
  await button(page, "Create").click();

  await heading(page, "Visit to the Leipzig works").waitFor();
  await expectText(page.getByRole("table", { name: "Lines" }), "Train", "€89.90", "Dinner", "€42.50");
  const receipt = await page.request.get(String(await link(page, "receipt.png").getAttribute("href")));
  expect(await receipt.body()).toEqual(PICTURE.buffer);
  await button(page, "Submit").click();
  await expectText(currentState(page), "Submitted");
  await link(page, "Edit").waitFor({ state: "detached" });
  await button(page, "Add line").waitFor({ state: "detached" });

  await switchTo(page, "mia");
  await link(page, "Visit to the Leipzig works").waitFor();
  await expectGoodLooks(page, "home");
  await link(page, "Visit to the Leipzig works").click();
  await button(page, "Approve").waitFor();
  await expectGoodLooks(page, "record");
  await button(page, "Approve").click();
  await expectText(currentState(page), "Approved");
  await expectText(page.locator(".timeline"), "Approve Approved", "Submit Submitted", "Created");
}, 120_000);

test("lines are changed, added and removed in one save, and an action that is not possible yet says why", async () => {
  const { url, people, create, list } = await serveWith(example("expenses"), { eve: ["Employee"] });
  const line = (description: string) => ({ description, category: "Travel", amount: "10" });
  const empty = await create(people.eve, "Claim", { title: "Nothing yet" });
  const claim = await create(people.eve, "Claim", { title: "Fair", lines: [line("Bus"), line("Tram"), line("Taxi")] });

  const page = await visit(`${url}/claims/${empty.id}`, { as: "eve", refusals: [422] });
  await expectText(page.getByRole("main"), "Submit: Add at least one line before you submit.");
  expect(await button(page, "Submit").isDisabled()).toBe(true);

  await page.goto(`/claims/${claim.id}`);
  await link(page, "Edit").click();
  await button(page, "Remove Line 1").click();
  await field(page.getByRole("group", { name: "Line 2" }), "Amount").fill("25");
  await button(page, "Add line").click();
  const added = page.getByRole("group", { name: "Line 3" });
  await field(added, "Category").selectOption("Office supplies");
  await field(added, "Amount").fill("3");
  await button(page, "Save").click();
  await added.locator("[aria-invalid=true]:focus").waitFor();
  await page.keyboard.type("Pens");
  await button(page, "Save").click();

  await expectText(page.getByRole("main"), "Total €38.00");
  const lines = await list(people.eve, "Line");
  expect(lines.map(({ description, amount }) => `${description} ${amount}`)).toEqual([
    "Tram 10.00",
    "Taxi 25.00",
    "Pens 3.00",
  ]);
});

test("a key in a long form draws no other field again, and far lines are still found and pointed at", async () => {
  const { url, people, create } = await serveWith(example("expenses"), { eve: ["Employee"] });
  const lines = Array.from({ length: 30 }, () => ({ description: "Taxi", category: "Travel", amount: "10" }));
  const claim = await create(people.eve, "Claim", { title: "Fair", lines });
  const page = await visit(`${url}/records/claim/${claim.id}/edit`, { as: "eve", refusals: [422], viewport: PHONE });
  const line = (number: number) => page.getByRole("group", { name: `Line ${number}`, exact: true });
  await field(page, "Title").click();
  // A jump lands where it should, though the lines on the way are not painted.
  const height = `document.querySelector(".parts").offsetHeight / document.querySelector(".part").offsetHeight`;
  expect(await page.evaluate(height)).toBeGreaterThan(30);
  await field(line(30), "Amount").fill("11");
  await expectText(field(page, "Total"), "€301.00");
  await field(line(30), "Description").fill("");

  // React gives an element new props each time that it draws it, even if nothing changes.
  const propsOfInputs = `[...document.querySelectorAll("form :is(input, select)")]
    .map((input) => Object.entries(input).find(([name]) => name.startsWith("__reactProps"))[1])`;
  const redrawnBy = (key: string) => `(() => {
    const before = ${propsOfInputs};
    document.execCommand("insertText", false, "${key}");
    return ${propsOfInputs}.filter((props, at) => props !== before[at]).map(({ value }) => value);
  })()`;
  await field(line(2), "Description").press("End");
  expect(await page.evaluate(redrawnBy("s"))).toEqual(["Taxis"]);

  await button(page, "Save").click();
  await line(30).locator("[aria-invalid=true]:focus").waitFor();
  const refusal = await line(30).getByRole("alert").textContent();
  await field(page, "Title").focus();
  expect(await page.evaluate(`find(${JSON.stringify(refusal)})`)).toBe(true);
});

test("the first list needs at most 250 kB of gzipped JavaScript, and a record's requests all leave at once", async () => {
  const { url, people, create } = await serveWith(example("expenses"), { eve: ["Employee"] });
  const claim = await create(people.eve, "Claim", { title: "Fair" });
  const page = await visit(`${url}/claims`, { as: "eve" });
  await link(page, "Fair").waitFor();

  const loaded = await page.evaluate<string[]>(`performance.getEntriesByType("resource").map(({ name }) => name)`);
  const scripts = await Promise.all(
    loaded.filter((name) => name.endsWith(".js")).map(async (name) => (await page.request.get(name)).body()),
  );
  const size = scripts.reduce((sum, script) => sum + gzipSync(script).length, 0);
  expect(size).toBeGreaterThan(50_000);
  expect(size).toBeLessThanOrEqual(250_000);

  // No script may hold them up, nor the record's own answer.
  await holdRequests(page, "**/assets/*.js");
  const release = await holdRequests(page, `**/api/records/claim/${claim.id}?*`);
  const asked = ["/why", "/history", "/records/line?"].map((part) =>
    page.waitForResponse((one) => one.url().includes(part)),
  );
  await link(page, "Fair").click();
  await Promise.all(asked);
  expect(await heading(page, "Activity").isVisible()).toBe(false);
  release();
  await heading(page, "Activity").waitFor();
  await button(page, "Add line").waitFor();
});
