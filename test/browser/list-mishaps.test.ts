import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { example } from "../support/examples.ts";
import { OFFLINE, visit } from "./support/browser.ts";
import { serveLab } from "./support/lab.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { failRequests, holdRequests } from "./support/network.ts";
import { serveWith } from "./support/sites.ts";
import { button, expectRows, field, heading, link, menuItem } from "./support/steps.ts";

async function serveSamples(names: readonly string[]): ReturnType<typeof serveLab> {
  const lab = await serveLab();
  for (const name of names) await lab.create(lab.people.tia, "Sample", { name, mass: name === "Attic" ? null : "1" });
  return lab;
}

async function releaseAll(page: Page): Promise<void> {
  await field(page, "Select all loaded rows").check();
  await button(page, "Release").click();
}

test("the progress and the report of a bulk action outlive the list", async () => {
  const { url } = await serveSamples(["Attic", "Brook"]);
  const page = await visit(`${url}/samples`, { as: "cem", refusals: [422] });
  const release = await holdRequests(page, "**/actions/release*");
  await releaseAll(page);
  await link(page, "Home").click();
  await heading(page, "Browse").or(heading(page, "Waiting for you")).waitFor();
  await page.getByText("Release: 0 of 2 done").waitFor();
  release();
  await expectText(page.getByRole("dialog"), "Release: 1 of 2 done", "Attic Weigh the sample first.");
});

test("a bulk action can be stopped and taken up, and a lost answer is neither called a refusal nor repeated", async () => {
  const { url, people, list } = await serveSamples(["Brook", "Clay", "Dam"]);
  const page = await visit(`${url}/samples`, { as: "cem", refusals: [OFFLINE] });
  const states = async () => (await list(people.cem, "Sample")).map(({ state }) => state);
  const release = await holdRequests(page, "**/actions/release*", (route) => route.fetch().then(() => route.abort()));
  await releaseAll(page);
  await button(page, "Stop").click();
  release();
  await expectText(page.getByRole("dialog"), "0 of 3 done", "before the last 2", "may or may not be done: Brook");
  expect(await states()).toEqual(["Released", "Logged", "Logged"]);
  await page.unrouteAll();
  await button(page, "Try again").click();
  await page.getByText("Release: 3 of 3 done").waitFor();
  expect(await states()).toEqual(["Released", "Released", "Released"]);
});

test("an answer that no record took stays in its dialog", async () => {
  const { url, people, list } = await serveSamples(["Brook", "Clay"]);
  const page = await visit(`${url}/samples`, { as: "cem", refusals: [OFFLINE] });
  await field(page, "Select all loaded rows").check();
  await button(page, "Reject").click();
  await field(page, "Reason").fill("Left in the sun");
  await page.route("**/actions/reject*", (route) => route.abort());
  await page.keyboard.press("Enter");
  await button(page.getByRole("dialog", { name: "Reject: 0 of 2 done" }), "OK").click();
  await page.unrouteAll();
  await field(page, "Reason").press("Enter");
  await page.getByText("Reject: 2 of 2 done").waitFor();
  expect((await list(people.cem, "Sample")).map(({ reason }) => reason)).toEqual(Array(2).fill("Left in the sun"));
});

test("a list says so when a filter of its view has to be left out", async () => {
  const { url } = await serveSamples(["Brook"]);
  const page = await visit(`${url}/samples?kind.is=Renamed`, { as: "tia" });
  await expectText(page.getByRole("main"), "A filter of this view cannot be applied", "Brook");
});

test("a record that has left the list has left the selection", async () => {
  const { url, people, act } = await serveSamples(["Brook", "Clay"]);
  const page = await visit(`${url}/samples?state.is=Logged`, { as: "cem" });
  await field(page, "Select all loaded rows").check();
  await page.getByText("2 of 2 selected").waitFor();
  await act(people.cem, "Sample", 1, "release");
  await page.getByText("1 of 1 selected").waitFor();
});

test("a second filter adds to the first, and a view is replaced or deleted only after a question", async () => {
  const { url } = await serveSamples(["Red clay", "Red sand", "Wet clay"]);
  const page = await visit(`${url}/samples`, { as: "tia" });
  async function contains(text: string): Promise<void> {
    await button(page, "Filter").click();
    await menuItem(page, "Name").click();
    await field(page, "Value").fill(text);
    await button(page, "Apply").click();
  }
  async function saveView(): Promise<void> {
    await button(page, "Views").click();
    await field(page, "Name of this view").fill("Mine");
    await button(page, "Save view").click();
  }
  const stored = async () =>
    (await (await page.request.get("/api/views")).json()).items.map(({ query }: { query: string }) => query);
  await contains("red");
  await saveView();
  await button(page, "Mine").first().waitFor();
  await contains("clay");
  await expectRows(page, "Red clay");

  await saveView();
  await button(page.getByRole("dialog", { name: "Replace the view “Mine”?" }), "Cancel").click();
  expect(await stored()).toEqual(["name.contains=red"]);
  await button(page, "Views").click();
  expect(await field(page, "Name of this view").inputValue()).toBe("Mine");
  await button(page, "Save view").click();
  await button(page, "Replace").click();
  await expect.poll(stored).toEqual(["name.contains=red&name.contains=clay"]);

  await button(page, "Mine").click();
  await button(page, "Delete view: Mine").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect.poll(stored).toEqual([]);
  await button(page, "Remove filter: Name").first().click();
  await expectRows(page, "Red clay", "Wet clay");
});

test("the palette leads to the matches that it has no room for, and says when its search fails", async () => {
  const names = Array.from({ length: 8 }, (_, index) => `Sand ${index}`);
  const { url } = await serveSamples([...names, "Clay"]);
  const page = await visit(url, { as: "tia", refusals: [OFFLINE] });
  await button(page, /^Search/).click();
  await page.route("**/api/records/**", (route) => route.abort());
  await page.getByRole("combobox").fill("sand");
  await expectText(page.getByRole("dialog").getByRole("alert"), "The search failed", "cannot be reached");
  expect(await page.getByText("Nothing matches").count()).toBe(0);
  await expectGoodLooks(page, "palette-failure");

  await page.unrouteAll();
  await button(page.getByRole("dialog"), "Try again").click();
  await page.getByRole("option", { name: "Show all 8 matches" }).click();
  await expectRows(page, ...names.toReversed());
});

test("what could not be fetched is never shown as nothing, as 0 or as current", async () => {
  const { url, people, create } = await serveSamples(["Brook"]);
  const page = await visit(`${url}/samples?totals=price:sum`, { as: "tia", refusals: [500] });
  await expectRows(page, "Brook");
  await failRequests(page, "**/api/records/**");
  await create(people.tia, "Sample", { name: "Clay" });
  await expectText(page.getByRole("main"), "could not be brought up to date");
  await expectGoodLooks(page, "outdated");
  await page.unrouteAll();
  await button(page, "Try again").click();
  await expectRows(page, "Brook", "Clay");

  await failRequests(page, "**/api/totals/**");
  await page.reload();
  await expectText(page.locator("tfoot"), "Not loaded");
  await failRequests(page, "**/api/records/**");
  await link(page, "Home").click();
  await expectText(page.getByRole("main"), "Samples Not loaded");
});

test("a board, a calendar, a figure, the home page and the bell each say that their request failed", async () => {
  const { url } = await serveWith(example("rooms"), { fin: ["Facilities"] });
  const page = await visit(url, { as: "fin", refusals: [500] });
  for (const route of ["records/**", "totals/**", "notifications"]) await failRequests(page, `**/api/${route}`);
  for (const path of ["/requests", "/calendar", "/usage", "/"]) {
    await page.goto(path);
    await expectText(page.getByRole("main"), "This could not be loaded It broke.");
    expect(await page.getByRole("main").innerText()).not.toMatch(/Nothing|caught up|^0$/m);
  }
  await button(page, "Notifications").click();
  await expect.poll(() => page.getByRole("region", { name: "Notifications" }).innerText()).toMatch(/It broke\.$/);
});
