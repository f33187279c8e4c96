import { expect, test } from "vitest";
import { example } from "../support/examples.ts";
import { visit } from "./support/browser.ts";
import { serveDepot } from "./support/depot.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { serveDemo } from "./support/sites.ts";
import { button, field, heading, link, pick } from "./support/steps.ts";

test("a reference that was typed and not picked is the one match, or else stops the save", async () => {
  const { url, people, create, read } = await serveDepot();
  const asset = async (name: string) => (await create(people.kim, "Asset", { name })).id;
  const [acme, brio, north] = [await asset("Acme"), await asset("Brio lift"), await asset("Pump north")];
  await asset("Pump south");
  const { id } = await create(people.cal, "Job", { title: "Oil", asset: acme });
  const page = await visit(`${url}/records/job/${id}/edit`, { as: "cal" });

  await field(page, "Spares").fill("Pump");
  await field(page, "Asset").fill("Crane");
  await button(page, "Save").click();
  await expectText(page.getByRole("main"), "Nothing matches “Crane”.", "Several records match “Pump”.");
  expect(await field(page, "Spares").inputValue()).toBe("Pump");
  await button(page, "Cancel").click();
  await button(page, "Keep editing").click();

  await field(page, "Spares").fill("north");
  await field(page, "Asset").fill("Brio");
  await page.keyboard.press("Control+Enter");
  await heading(page, "Oil").waitFor();
  expect(await read(people.cal, "Job", id)).toMatchObject({ asset: brio, spares: [north] });
});

test("a picker and the palette find what they show, however it is typed", async () => {
  const { url, people, create, read } = await serveDepot();
  const pump = (await create(people.kim, "Asset", { name: "Pümpe Łódź" })).id;
  await create(people.kim, "Asset", { name: "Crane" });
  await create(people.cal, "Job", { title: "Paint", cost: "99" });
  const { id } = await create(people.cal, "Job", { title: "Oil", cost: "1234.50" });
  const page = await visit(`${url}/records/job/${id}/edit`, { as: "cal" });
  const option = (name: string) => page.getByRole("option", { name });

  await field(page, "Asset").fill("LODZ pum");
  await option("Crane").waitFor({ state: "detached" });
  await option("Pümpe Łódź").click();
  await button(page, "Save").click();
  await heading(page, "Oil").waitFor();
  expect(await read(people.cal, "Job", id)).toMatchObject({ asset: pump });

  await page.keyboard.press("Control+k");
  await option("New job").waitFor();
  const typed = page.getByRole("dialog").getByRole("combobox");
  await typed.fill("ＪÖＢ new");
  await option("Assets").first().waitFor({ state: "detached" });
  await option("New job").waitFor();
  await typed.fill("lodz €1,234.50 draft");
  await option("Oil").waitFor();
  expect(await page.getByRole("option").count()).toBe(1);
});

test("a picker reaches every record, tells namesakes apart and takes a scanner's Enter", async () => {
  const { url, people, create, read } = await serveDepot();
  const asset = async (name: string, more = {}) => (await create(people.kim, "Asset", { name, ...more })).id;
  const bolts = [];
  for (let size = 1; size <= 35; size++) bolts.push(await asset(`Bolt ${100 + size}`, { tag: `B-${size}` }));
  await asset("Van", { city: "Jena" });
  await asset("Van", { city: "Kiel" });
  const twin = await asset("Van", { city: "Kiel" });
  const page = await visit(`${url}/records/job/new`, { as: "cal" });
  const options = page.getByRole("listbox").getByRole("option");

  await field(page, "Title").fill("Fix");
  await field(page, "Asset").click();
  await options.nth(29).scrollIntoViewIfNeeded();
  await expect.poll(() => options.count(), { timeout: 20_000 }).toBe(38);
  await field(page, "Asset").fill("van");
  await expectText(page.getByRole("listbox"), `Van Jena Van Kiel · #${twin - 1} Van Kiel · #${twin}`);
  await expect.poll(() => options.count()).toBe(3);
  await expectGoodLooks(page, "picker");
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);

  await field(page, "Spares").focus();
  await page.keyboard.type("B-1\nB-2\nB-35\n");
  await button(page, "Create").click();
  await heading(page, "Fix").waitFor();
  expect(await read(people.cal, "Job", 1)).toMatchObject({ asset: twin, spares: [bolts[0], bolts[1], bolts[34]] });

  await button(page, "Add note").click();
  const dialog = page.getByRole("dialog");
  await field(dialog, "Asset").focus();
  await page.keyboard.type("B-3\n");
  await expect.poll(() => field(dialog, "Asset").inputValue(), { timeout: 20_000 }).toBe("Bolt 103");
  await field(dialog, "Asset").fill("Bolt");
  await options.nth(29).waitFor();
  await expectGoodLooks(page, "picker-in-dialog");
  await options.nth(6).click();
  expect(await field(dialog, "Asset").inputValue()).toBe("Bolt 107");
});

test("a shipment offers the lines of its own order, which are found by their product", async () => {
  const page = await visit(`${await serveDemo(example("orders"))}/records/shipment/new`, { as: "wes" });
  await pick(page, "Order", "SO-0009");
  // A long form's later lines are painted on their own, which must not cut off a list that reaches out of one.
  for (let line = 1; line <= 8; line++) await button(page, "Add shipment line").click();
  await field(page, "Line").last().click();
  const options = page.getByRole("listbox").getByRole("option");
  await expect.poll(() => options.count(), { timeout: 20_000 }).toBe(2);
  const areOnTop = (all: Element[]): boolean[] =>
    all.map((option) => {
      const { x, y, width, height } = option.getBoundingClientRect();
      return option.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    });
  await expect.poll(() => options.evaluateAll(areOnTop), { timeout: 20_000 }).toEqual([true, true]);
  await page.keyboard.press("Escape");
  for (let line = 8; line > 1; line--) await button(page, `Remove Shipment line ${line}`).click();
  await field(page, "Line").fill("gadget");
  await field(page, "Quantity").fill("5");
  await button(page, "Create").click();
  await link(page.getByRole("table", { name: "Lines" }), /SO-0009 · Gadget/).waitFor();
});
