import { expect, test } from "vitest";
import { writeAtOnce } from "../support/application.ts";
import { OFFLINE, PHONE, visit } from "./support/browser.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { cellOf, paste, rowOf, serveMarket } from "./support/market.ts";
import { button, field, link, PICTURE } from "./support/steps.ts";

const padded = (number: number): string => String(number).padStart(4, "0");

test("groups have the counts and subtotals of the whole list, wherever it is scrolled to", async () => {
  const { url, app, entity, people, list } = await serveMarket();
  // Two stalls share each name. The first stall has 500 sales, the last 100 have none, and the others two each.
  const stalls = Array.from({ length: 201 }, (_, at) => ({ name: `Stall ${padded(Math.floor(at / 2))}` }));
  const sales = Array.from({ length: 1000 }, (_, at) => ({
    note: `Sale ${padded(at)}`,
    stall: at < 500 ? 1 : at < 900 ? 2 + (at % 200) : null,
    day: at % 4 === 0 ? "2027-02-28" : "2027-01-31",
    amount: 2,
  }));
  await writeAtOnce(app, [
    ...stalls.map((values) => ({ kind: "create" as const, entity: entity("Stall"), values })),
    ...sales.map((values) => ({ kind: "create" as const, entity: entity("Sale"), values })),
  ]);
  const page = await visit(`${url}/sales`, { as: "cal", refusals: [422, OFFLINE] });
  const headings = async (): Promise<string[]> =>
    (await page.locator(".group-row").allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
  const scrollTo = (share: number): Promise<void> =>
    page.locator(".table-scroller").evaluate((box, part) => box.scrollTo(0, box.scrollHeight * part), share);
  await expect.poll(headings).toEqual(["Stall 0000 500 Sum €1,000.00"]);

  // The editor waits while its row is scrolled far away.
  await cellOf(page, "Sale 0001", "Amount").dblclick();
  await page.keyboard.type("1");
  await scrollTo(0.65);
  await expect.poll(async () => (await headings()).length, { timeout: 8000 }).toBeGreaterThan(10);
  for (const heading of await headings()) expect(heading).toMatch(/^Stall \d+ 2 Sum €4.00$/);
  await page.keyboard.type("2\n");
  await expectText(page.locator("tfoot"), "€2,010.00");
  await page.getByRole("searchbox").fill("Sale 050");
  // The stalls of sales 0500 to 0509 and of sale 0050, and the other "Stall 0050".
  await expect.poll(async () => (await headings()).length).toBe(12);
  await expectGoodLooks(page, "groups");

  await page.getByRole("searchbox").fill("Sale 0995");
  await expect.poll(headings).toEqual(["Stall: Not set 1 Sum €2.00"]);
  await page.getByRole("searchbox").fill("");
  await expect.poll(headings).toEqual(["Stall 0000 500 Sum €1,010.00"]);

  // The column is longer than the rows that are loaded. One batch loses its answer, and another is refused.
  await page.route("**/api/batch?*", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await cellOf(page, "Sale 0000", "Amount").click();
  await paste(page, `${"2\n".repeat(140)}${"3\n".repeat(55)}\n3\n3\n3\n7\n`);
  await expect.poll(headings, { timeout: 15_000 }).toEqual(["Stall 0000 500 Sum €1,063.00"]);
  await expectText(page.locator(".save-status"), "1 change is not saved");
  const unusual = await list(people.cal, "Sale", { where: "id > 140 and id <= 201 and amount != 3" });
  expect(unusual.map(({ note }) => note)).toEqual(["Sale 0195", "Sale 0199", "Sale 0200"]);
  await button(page, "Discard all").click();

  await link(page, "Months").click();
  await expect.poll(headings).toEqual(["February 2027 250"]);
  await page.goto(`${url}/months?sort=day`);
  await expect.poll(headings).toEqual(["January 2027 750"]);
}, 60_000);

test("rows and board cards offer the actions that each can take, without a request for each", async () => {
  const { url, people, read } = await serveMarket();
  const page = await visit(`${url}/board`, { as: "cal" });
  const asked: string[] = [];
  page.on("request", (request) => /\/product\/\d/.test(request.url()) && asked.push(request.url()));
  await button(page.locator(".board-card", { hasText: "Banana" }), "Publish").click();
  await expectText(page.getByRole("region", { name: "Listed" }), "Banana");
  expect(await button(page, "Publish").count()).toBe(1);

  await link(page, "Prices").click();
  await expect.poll(() => page.locator(".buttons-cell").allInnerTexts()).toEqual(["Publish", "Retire", "Retire", ""]);
  await button(rowOf(page, "Apple"), "Publish").dblclick();
  await button(rowOf(page, "Apple"), "Retire").waitFor();
  expect(asked).toHaveLength(2);

  await cellOf(page, "Cherry", "Stock").focus();
  for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await field(page, "Reason").fill("Out of season");
  await page.keyboard.press("Enter");
  await expectText(cellOf(page, "Cherry", "State"), "Retired");
  expect(await read(people.cal, "Product", 3)).toMatchObject({ reason: "Out of season" });
});

test("a visitor browses cards, with and without an image", async () => {
  const { url, people, create, act, read } = await serveMarket();
  for (let number = 1; number <= 30; number++) {
    const values = { name: `Plum ${padded(number)}`, price: number, kind: "Fruit", best_by: "2027-02-01" };
    const { id } = await create(people.cal, "Product", { ...values, notes: "Sweet and dark. ".repeat(number) });
    await act(people.cal, "Product", id, "publish");
  }
  const clerk = await visit(`${url}/records/product/3/edit`, { as: "cal" });
  await field(clerk, "Photo").setInputFiles(PICTURE);
  await button(clerk, "Save").click();
  await clerk.waitForURL(/product\/3$/);

  const page = await visit(`${url}/shop`);
  const cards = page.locator(".gallery-card");
  await expect.poll(() => cards.count()).toBe(24);
  await expect.poll(() => page.evaluate("[...document.images].map((image) => image.naturalWidth)")).toEqual([1]);
  await expectGoodLooks(page, "cards");
  await button(page, "Show more").click();
  await expect.poll(() => cards.count()).toBe(31);

  await page.setViewportSize(PHONE);
  await page.getByRole("searchbox").fill("cher");
  await expect.poll(() => cards.count()).toBe(1);
  await button(page, "Like").dblclick();
  await page.locator(".toast").waitFor();
  expect(await read(people.cal, "Product", 3)).toMatchObject({ likes: 1 });
  await link(page, "Cherry").press("Enter");
  await page.waitForURL(/product\/3$/);
});
