import { expect, test } from "vitest";
import { example } from "../support/examples.ts";
import { OFFLINE, PHONE, visit } from "./support/browser.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { serveWith } from "./support/sites.ts";
import { button, field, pick } from "./support/steps.ts";

test("a week is typed into the grid, and a timer adds to it", async () => {
  const source = example("timesheets")
    .replace(/^\| ACCENT .*\n/m, "")
    .replace("| CURRENCY ", "| ACCENT | yellow | |\n$&");
  const { url, people, clock, create, act } = await serveWith(source, { wes: ["Consultant"], oli: ["Office"] });
  const acme = await create(people.oli, "Customer", { name: "Acme", email: "pat@acme.example" });
  const site = await create(people.oli, "Project", { name: "Website", customer: acme.id });
  await create(people.oli, "Project", { name: "Shop", customer: acme.id });
  const design = await create(people.oli, "Activity", { name: "Design" });
  const first = { project: site.id, activity: design.id, begins: "2026-12-28T08:00:00Z", length: "2:00" };
  const { week } = await create(people.wes, "Entry", first);

  const page = await visit(url, { as: "wes", refusals: [422, OFFLINE] });
  await page.clock.install({ time: clock.now() });
  await page.goto("/week");
  const cell = (project: string, day: string) => field(page, `${project}, Design, ${day}`);
  const totals = page.locator("tfoot");
  await button(page, "Previous week").click();
  await expect.poll(() => cell("Website", "Monday").inputValue()).toBe("2:00");
  const adding = page.getByRole("form", { name: "Add a row" });
  await pick(adding, "Project", "Shop");
  await pick(adding, "Activity", "Design");
  await button(adding, "Add row").click();
  await expect.poll(() => field(adding, "Project").inputValue()).toBe("");

  // Nothing here waits for an answer, and the first entry has no room to grow.
  await cell("Shop", "Monday").click();
  for (const [text, key] of [
    ["1:30", "ArrowUp"],
    ["3", "ArrowRight"],
    ["45m", "Enter"],
    ["11", "ArrowRight"],
  ] as const) {
    await page.keyboard.type(text);
    await page.keyboard.press(key);
  }
  await expectText(totals, "Total 4:30 0:45 0:00", "5:15");
  await expectText(page.getByRole("cell").filter({ has: cell("Shop", "Tuesday") }), "An entry ends after it begins");
  await expectGoodLooks(page, "week-grid");
  await button(page, "Next week").click();
  await page.keyboard.press("Escape");
  expect(await cell("Shop", "Tuesday").inputValue()).toBe("");

  // The entry is stored and its answer is lost.
  await page.setViewportSize(PHONE);
  const creating = (address: URL): boolean =>
    address.pathname === "/api/records/entry" && address.search === "?titles=true";
  await page.route(creating, (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await cell("Shop", "Friday").fill("1:00");
  await page.keyboard.press("Enter");
  await expectText(page.getByRole("table"), "cannot be reached");
  await page.keyboard.press("Enter");
  await cell("Website", "Monday").fill("0:30");
  await cell("Website", "Tuesday").fill("");
  await page.keyboard.press("Enter");
  await expectText(totals, "Total 2:00 0:00 0:00 0:00 1:00 0:00 0:00 3:00");

  await act(people.wes, "Week", Number(week), "submit");
  await expectText(page.getByRole("main"), "is submitted, so its time is locked");
  expect([await cell("Shop", "Monday").isEditable(), await adding.count()]).toEqual([false, 0]);

  await button(page, "This week").click();
  const timer = page.getByRole("region", { name: "Timer" });
  await pick(timer, "Project", "Shop");
  await pick(timer, "Activity", "Design");
  await button(timer, "Start").click();
  await page.getByRole("timer").waitFor();
  clock.time = clock.now() + 20 * 60_000;
  await page.clock.setSystemTime(clock.now());
  await expectText(page.getByRole("timer"), "0:20:0");
  await expectGoodLooks(page, "timer");
  await button(timer, "Stop").click();
  await expect.poll(() => cell("Shop", "Monday").inputValue()).toBe("0:20");
}, 120_000);
