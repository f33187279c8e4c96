import { expect, test } from "vitest";
import { example } from "../support/examples.ts";
import { visit } from "./support/browser.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { serveWith } from "./support/sites.ts";
import { button, currentState, field, link, pick } from "./support/steps.ts";

test("time is recorded, handed in, approved and billed", async () => {
  const cast = { wes: ["Consultant"], lea: ["Lead"], oli: ["Office"] };
  const { url, people, clock, create, update } = await serveWith(example("timesheets"), cast);
  await update(people.oli, "User", people.wes.user, { hourly_rate: 80 });
  const team = await create(people.oli, "Team", { name: "Core", lead: people.lea.user, members: [people.wes.user] });
  const acme = await create(people.oli, "Customer", { name: "Acme", email: "pat@acme.example" });
  await create(people.oli, "Project", { name: "Website", customer: acme.id, teams: [team.id], time_budget: "PT10H" });
  await create(people.oli, "Activity", { name: "Design" });

  const wes = await visit(`${url}/records/entry/new`, { as: "wes" });
  await pick(wes, "Project", "Website");
  await pick(wes, "Activity", "Design");
  await field(wes, "Begins").fill("2027-01-04T06:00");
  await field(wes, "Length").fill("1:50");
  await expect.poll(() => field(wes, "Billable").isChecked()).toBe(true);
  await button(wes, "Create").click();
  await wes.waitForURL(/\/entry\/\d+$/);
  await expectText(wes.getByRole("main"), "07:50", "2:00");

  await button(wes, "Restart").click();
  await link(wes, "Today").click();
  await button(wes.getByRole("table"), "Stop").waitFor();
  clock.time = clock.now() + 20 * 60_000;
  await button(wes.getByRole("table"), "Stop").click();
  await link(wes, "My times").click();
  await expectText(wes.locator(".group-row"), "Week of", "2:10");
  await wes.locator(".row-link").first().click();
  await expectText(wes.getByRole("main"), "0:20", "0:30");
  await link(wes, "wes, week of 2027-01-04").first().click();
  await button(wes, "Submit").click();
  await expectText(currentState(wes), "Submitted");

  const lea = await visit(wes.url(), { as: "lea" });
  await expectText(lea.getByRole("main"), "2:10", "Website Design");
  await expectGoodLooks(lea, "week-to-approve");
  await button(lea, "Approve").click();
  await expectText(currentState(wes), "Approved");
  await link(lea, "Projects").click();
  await expectText(lea.getByRole("table"), "25%");

  const oli = await visit(`${url}/records/invoice/new`, { as: "oli" });
  await field(oli, "To").fill("2027-01-04");
  await pick(oli, "Customer", "Acme");
  await button(oli, "Create").click();
  await expectText(oli.getByRole("main"), "2027-001", "2:30", "€238.00");
}, 120_000);
