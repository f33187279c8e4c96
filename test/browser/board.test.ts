import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { example } from "../support/examples.ts";
import { PHONE, visit } from "./support/browser.ts";
import { expectText } from "./support/looks.ts";
import { servePlanning } from "./support/planning.ts";
import { carry, drag, dragByTouch, pointIn } from "./support/pointer.ts";
import { serveWith } from "./support/sites.ts";

const lane = (page: Page, name: string): Locator => page.getByRole("region", { name, exact: true });
const card = (page: Page, title: string): Locator => page.locator(".board .board-card", { hasText: title });

async function dragCard(page: Page, title: string, to: string): Promise<void> {
  await page.locator(".board [aria-busy]").waitFor({ state: "detached" });
  await drag(page, await pointIn(card(page, title), 0.3), await pointIn(lane(page, to)));
}

test("dropping a card takes the action, with its questions, and impossible lanes are dimmed", async () => {
  const { url, people, create, read } = await servePlanning();
  const roof = await create(people.pia, "Task", { title: "Mend the roof", cost: "80.00" });
  await create(people.pia, "Task", { title: "Paint the door" });
  const page = await visit(`${url}/tasks`, { as: "pia" });
  const stored = () => read(people.pia, "Task", roof.id);

  await carry(page, await pointIn(card(page, "Mend the roof")), await pointIn(lane(page, "Doing")));
  await expect.poll(() => page.locator("[data-closed] h2").allInnerTexts()).toEqual(["Done", "Dropped"]);
  await page.mouse.up();
  await expect.poll(stored).toMatchObject({ state: "Doing" });
  await expectText(lane(page, "Doing"), "Doing 1", "Mend the roof", "€80.00");

  await dragCard(page, "Paint the door", "Doing");
  await expectText(page.getByRole("alert"), "Estimate the cost first.");
  await expectText(lane(page, "Open"), "Paint the door");

  await dragCard(page, "Mend the roof", "Dropped");
  await page.getByRole("dialog").getByRole("button", { name: "Drop", exact: true }).click();
  await page.getByText("Is it useless?").waitFor();
  await page.keyboard.press("Escape");
  await expectText(lane(page, "Doing"), "Mend the roof");
  expect(await stored()).toMatchObject({ state: "Doing" });

  await dragCard(page, "Mend the roof", "Done");
  await page.getByRole("dialog").getByLabel("Outcome").fill("Dry again");
  await page.keyboard.press("Enter");
  await expect.poll(stored).toMatchObject({ state: "Done", outcome: "Dry again" });
  expect(new URL(page.url()).pathname).toBe("/tasks");
});

test("the keyboard moves a card between choices and stays on it; long lanes page, and search narrows them", async () => {
  const { url, people, create, read } = await servePlanning();
  const attic = await create(people.pia, "Task", { title: "Attic" });
  for (let number = 10; number < 40; number++) {
    await create(people.pia, "Task", { title: `Window ${number}`, size: "Small" });
  }
  const page = await visit(`${url}/sizes`, { as: "pia" });

  await page.getByRole("button", { name: "Move Attic" }).press("Enter");
  await expectText(page.locator(".menu-item:focus"), "Small");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expectText(lane(page, "Very large").locator("a:focus"), "Attic");
  expect(await read(people.pia, "Task", attic.id)).toMatchObject({ size: "Very large" });

  const small = lane(page, "Small");
  await expectText(small, "Small 30");
  expect(await small.getByRole("listitem").count()).toBe(25);
  await small.getByRole("button", { name: "Show more" }).click();
  await expect.poll(() => small.getByRole("listitem").count()).toBe(30);

  await page.getByRole("searchbox", { name: "Search the board" }).fill("window 37");
  await expect.poll(() => page.locator(".board-card-title").allInnerTexts()).toEqual(["Window 37"]);
});

test("a finger lifts a card by resting on it", async () => {
  const { url, people, create, read } = await servePlanning();
  const { id } = await create(people.pia, "Task", { title: "Sweep", cost: 1 });
  const page = await visit(`${url}/tasks`, { as: "pia", viewport: PHONE, hasTouch: true });

  const from = await pointIn(card(page, "Sweep"));
  await dragByTouch(page, from, { x: (await pointIn(lane(page, "Doing"), 0.05)).x, y: from.y + 80 });
  await expect.poll(() => read(people.pia, "Task", id)).toMatchObject({ state: "Doing" });
});

test("a board by a hidden field shows nothing of it", async () => {
  const { url, people, create } = await servePlanning();
  await create(people.pia, "Task", { title: "Boiler", risk: "Explosive" });
  await create(people.pia, "Task", { title: "Carpet", risk: "Safe" });
  await create(people.hal, "Task", { title: "Shelf", risk: "Safe" });

  const helper = await visit(`${url}/risks`, { as: "hal" });
  await expectText(lane(helper, "Not set"), "Not set 2", "Boiler", "Carpet");
  await expectText(lane(helper, "Safe"), "Safe 1", "Shelf");
  await expectText(lane(helper, "Explosive"), "Explosive 0");

  const guest = await visit(`${url}/sizes`, { as: "gus" });
  await card(guest, "Boiler").waitFor();
  expect(await guest.locator("body").innerText()).not.toMatch(/Risk|Explosive|Safe/);
  expect(await (await guest.request.get("/api/app")).text()).not.toMatch(/risk|Explosive/i);
});

test("a board runs in the order of its workflow, without the columns that its Where rules out", async () => {
  const { url, people, create } = await serveWith(example("helpdesk"), { sue: ["Supervisor"] });
  await create(people.sue, "Ticket", { subject: "Printer", description: "Jammed" });
  const page = await visit(`${url}/queue`, { as: "sue" });
  await card(page, "Printer").waitFor();
  const columns = ["New", "Open", "Pending reminder", "Pending close", "Closed"];
  expect(await page.locator(".board-lane h2").allTextContents()).toEqual(columns);

  await card(page, "Printer").getByRole("button").click();
  await page.getByRole("menuitem", { name: /^Merged/ }).waitFor();
});
