import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { entityNamed } from "../../src/model/lookup.ts";
import { quote, tableName } from "../../src/sql/names.ts";
import { OFFLINE, visit } from "./support/browser.ts";
import { serveLab } from "./support/lab.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { button, currentState, expectRows, field, heading, link, menuItem } from "./support/steps.ts";

async function serveSamples(): ReturnType<typeof serveLab> {
  const lab = await serveLab();
  const { tia, cem } = lab.people;
  const site = (await lab.create(tia, "Site", { name: "Quarry", city: "Jena" })).id;
  await lab.create(tia, "Sample", {
    name: "Brook",
    price: "12.50",
    mass: "1",
    site,
    helpers: [cem.user],
    hazards: ["Toxic"],
  });
  await lab.create(tia, "Sample", {
    name: "Attic",
    price: "80",
    kind: "Air filter",
    sealed_at: "2027-01-02T23:30:00Z",
  });
  await lab.create(tia, "Sample", {
    name: 'Clay "pit" {3}',
    price: "7.25",
    kind: "Soil",
    mass: "2",
    constructor: true,
  });
  return lab;
}

const CLAY = 'Clay "pit" {3}';

test("a list is searched, filtered and sorted, and the view is kept in the URL and under a name", async () => {
  const { url } = await serveSamples();
  const page = await visit(`${url}/samples?totals=price:sum`, { as: "tia" });
  await expectRows(page, "Attic", "Brook", CLAY);
  await expectText(page.locator("tfoot"), "€99.75");

  await page.getByRole("searchbox").fill("bro");
  await expectRows(page, "Brook");
  await page.getByRole("searchbox").fill("zebra");
  await button(page, "Clear filters").click();
  await expectRows(page, "Attic", "Brook", CLAY);
  expect(await page.getByRole("searchbox").inputValue()).toBe("");

  await button(page, "Filter").click();
  await menuItem(page, "Kind").click();
  await field(page, "Soil").check();
  await field(page, "Air filter").check();
  await button(page, "Apply").click();
  await button(page, "Price").click();
  await expectRows(page, CLAY, "Attic");
  await expectText(page.locator("tfoot"), "€87.25");
  await button(page, "Display").click();
  await field(page, "Mass").check();
  await page.keyboard.press("Escape");
  await expectGoodLooks(page, "list");

  await page.reload();
  await expectRows(page, CLAY, "Attic");
  await button(page, "Views").click();
  await field(page, "Name of this view").fill("Dry ones");
  await button(page, "Save view").click();
  await button(page, "Dry ones").first().waitFor();
  await page.goto("/samples");
  await button(page, "Views").click();
  await button(page, "Dry ones").click();
  await expectRows(page, CLAY, "Attic");
  await expectText(page.getByRole("table"), "2.0000");
});

test("each kind of filter in a URL finds its records, and one that makes no sense is dropped", async () => {
  const { url, people } = await serveSamples();
  const page = await visit(`${url}/samples`, { as: "tia" });
  await expectRows(page, "Attic", "Brook", CLAY);
  const cases: [string, string[]][] = [
    [`name.contains=${encodeURIComponent('"pit" {')}`, [CLAY]],
    ["price.from=7.26&price.until=80", ["Attic", "Brook"]],
    ["site.is=1&site.city.is=Jena&hazards.is=Toxic", ["Brook"]],
    [`helpers.not=${people.cem.user}&state.is=Logged`, ["Attic", CLAY]],
    ["sealed_at.is=2027-01-03&mass.empty=", ["Attic"]],
    ["constructor.is=true&taken_on.until=2027-01-04", [CLAY]],
    ["price.is=1+or+true&nothing.is=1&sort=-nothing&columns=nothing", ["Attic", "Brook", CLAY]],
  ];
  for (const [query, names] of cases) {
    await page.goto(`/samples?${query}`);
    await expectRows(page, ...names);
  }
});

test("lists that share a page each have their heading and their own view", async () => {
  const { url } = await serveSamples();
  const page = await visit(`${url}/bench`, { as: "tia" });
  await expectText(page.getByRole("region", { name: "Logged" }), "Site › City", "Jena");
  await page.getByRole("region", { name: "Logged" }).getByRole("searchbox").fill("attic");
  await expectRows(page, "Attic", "Quarry");
  await heading(page, "Sites").waitFor();
});

test("a bulk action reports the record that it failed on, which keeps its state", async () => {
  const { url, people, list } = await serveSamples();
  const page = await visit(`${url}/samples`, { as: "cem", refusals: [422] });
  const states = async (): Promise<unknown[]> =>
    (await list(people.cem, "Sample")).map(({ state, reason }) => [state, reason]);
  await field(page, "Select all loaded rows").check();
  await button(page, "Release").click();
  await expectText(page.getByRole("dialog"), "Release: 2 of 3 done", "Attic Weigh the sample first.");
  await expectGoodLooks(page, "bulk-failures");
  expect(await states()).toEqual([
    ["Released", null],
    ["Logged", null],
    ["Released", null],
  ]);

  await button(page, "OK").click();
  await button(page, "Reject").click();
  await expectText(page.getByRole("dialog"), "1 selected", "The sample will be thrown away.");
  await field(page, "Reason").fill("Torn");
  await page.keyboard.press("Enter");
  await expectText(page.getByRole("table"), "Rejected");
  expect((await states())[1]).toEqual(["Rejected", "Torn"]);
});

test("a change in one browser shows in another, also after a time offline", async () => {
  const { url, people, create } = await serveSamples();
  const watcher = await visit(`${url}/samples`, { as: "tia", refusals: [OFFLINE] });
  await expectRows(watcher, "Attic", "Brook", CLAY);
  const actor = await visit(`${url}/records/sample/1`, { as: "cem" });
  await button(actor, "Release").click();
  await expectText(currentState(actor), "Released");
  await expectText(watcher.getByRole("row", { name: "Brook" }), "Released");

  await watcher.context().setOffline(true);
  await expectText(watcher.getByRole("main"), "You are offline.");
  await create(people.cem, "Sample", { name: "Dam" });
  await watcher.context().setOffline(false);
  await expectRows(watcher, "Attic", "Brook", CLAY, "Dam");
});

async function serveSites() {
  const lab = await serveLab();
  const table = quote(tableName(entityNamed(lab.model, "Site")));
  const execute = (text: string) => lab.app.database.transaction((transaction) => transaction.query(text));
  return {
    ...lab,
    addSites: (count: number) =>
      execute(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})
        INSERT INTO ${table} (id, version, name) SELECT i, 1, 'Site ' || i FROM n`),
    removeSites: () => execute(`DELETE FROM ${table}`),
  };
}

const scrollToRow = (page: Page, row: number): Promise<void> =>
  page.locator(".table-scroller").evaluate((scroller, top) => scroller.scrollTo({ top }), row * 40);

test("100,000 rows scroll to their end with few of them in the page", async () => {
  const { url, addSites } = await serveSites();
  await addSites(100_000);

  const page = await visit(`${url}/records/site`, { as: "tia" });
  await link(page, "Site 100000").waitFor();
  await expectText(page.getByRole("main"), "100,000 results");
  await scrollToRow(page, 1000);
  await link(page, "Site 99000").click();
  await heading(page, "Site 99000").waitFor();
  await page.goBack();
  await link(page, "Site 99000").waitFor();
  await scrollToRow(page, 100_000);
  await link(page, "Site 1").waitFor({ timeout: 60_000 });
  expect(await page.getByRole("row").count()).toBeLessThan(100);
}, 120_000);

test("rows come before a long count, going back waits for it, and an earlier one hides no rows", async () => {
  const { url, people, create, addSites, removeSites } = await serveSites();
  await addSites(1500);
  const page = await visit(`${url}/records/sample`, { as: "tia", refusals: [500] });
  await page.clock.install();
  let sendCount = (): void => undefined;
  const mayCount = new Promise<void>((resolve) => {
    sendCount = resolve;
  });
  await page.route(/api\/totals\/site/, (route) => mayCount.then(() => route.continue()));
  const expectCount = (text: string): Promise<void> => expectText(page.locator(".list-count"), text);
  const announce = (): Promise<unknown> => create(people.tia, "Sample", { name: "News" });

  // No summary has the count under this filter.
  await page.goto(`${url}/records/site?city.empty=`);
  await link(page, "Site 1500").waitFor();
  await expectCount("More than 1,000 results");
  sendCount();
  await expectCount("1,500 results");

  await scrollToRow(page, 1400);
  await link(page, "Site 100").click();
  await heading(page, "Site 100").waitFor();
  // By then the browser has dropped the list and its count.
  await page.clock.fastForward("06:00");
  await page.goBack();
  await link(page, "Site 100").waitFor();

  await scrollToRow(page, 0);
  await link(page, "Site 1500").waitFor();
  await removeSites();
  await announce();
  await expectText(page.getByRole("main"), "Nothing matches");
  await page.route(/api\/totals\/site/, (route) => route.fulfill({ status: 500, json: {} }));
  await addSites(1200);
  await announce();
  await link(page, "Site 1200").waitFor();
}, 60_000);

test("the keyboard alone finds a record, answers an action's question and moves through a list", async () => {
  const { url } = await serveSamples();
  const page = await visit(`${url}/samples`, { as: "cem", refusals: [422] });
  await link(page, "Attic").focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("x");
  expect(await field(page, "Select Brook").isChecked()).toBe(true);

  await page.keyboard.press("Control+k");
  await page.keyboard.type("att");
  await page.getByRole("option", { name: "Attic" }).waitFor();
  await expectGoodLooks(page, "palette");
  await page.keyboard.press("Enter");
  await heading(page, "Attic").waitFor();
  await button(page, "Reject").press("Enter");
  await field(page, "Reason").press("Enter");
  await page.locator("[aria-invalid=true]:focus").waitFor();
  await expectGoodLooks(page, "action-dialog");
  await page.keyboard.type("Torn");
  await page.keyboard.press("Enter");
  await expectText(currentState(page), "Rejected");
});

test("a record is deleted, unless another points to it", async () => {
  const { url } = await serveSamples();
  const page = await visit(`${url}/records/site/1`, { as: "tia", refusals: [404, 409] });
  async function deleteIt(): Promise<void> {
    await button(page, "More").click();
    await menuItem(page, "Delete").click();
    await button(page.getByRole("dialog"), "Delete").click();
  }
  await deleteIt();
  await page.getByRole("dialog").getByRole("alert").waitFor();
  await button(page, "Cancel").click();

  await link(page, "Brook").click();
  await heading(page, "Brook").waitFor();
  await deleteIt();
  await expectRows(page, "Attic", CLAY);
  await page.goto("/records/sample/1");
  await expectText(page.getByRole("main"), "Not found");
});
