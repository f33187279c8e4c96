import { expect, test } from "vitest";
import { OFFLINE, visit } from "./support/browser.ts";
import { LAB, serveLab } from "./support/lab.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { button, field, heading, link, PICTURE, pick } from "./support/steps.ts";

test("every type of field is filled in, previewed and stored as it was typed", async () => {
  const { url, people, create, read } = await serveLab();
  const quarry = await create(people.tia, "Site", { name: "Quarry", city: "Jena" });
  await create(people.tia, "Site", { name: "Quay without a city" });
  const page = await visit(`${url}/records/sample/new`, { as: "tia" });

  await expect.poll(() => field(page, "Taken on").inputValue(), { timeout: 20_000 }).toBe("2027-01-04");
  expect(await field(page, "Depth").count()).toBe(0);
  await field(page, "Name").fill("North pit");
  await field(page, "Kind").selectOption("Soil");
  await field(page, "Depth").fill("1,200");
  await field(page, "Site").fill("Qua");
  await expectText(page.getByRole("listbox"), "Quarry");
  expect(await page.getByRole("listbox").getByRole("option").count()).toBe(1);
  await page.getByRole("option", { name: "Quarry" }).click();
  await pick(page, "Helpers", "cem");
  await field(page, "Toxic").check();
  await field(page, "Constructor").check();
  await field(page, "Mass").fill("98765432109876.5432");
  await field(page, "Price").fill("501");
  await expectText(page.getByRole("alert"), "No sample costs more than 500.");
  await field(page, "Price").fill("100");
  await expectText(field(page, "With tax"), "€119.00");
  await field(page, "Report").fill("**Clay**, mostly.");
  await field(page, "Photo").setInputFiles(PICTURE);
  await field(page, "Helpers").click();
  await page.getByRole("option", { name: "tia" }).waitFor();
  await expectGoodLooks(page, "form");
  await page.keyboard.press("Escape");
  await button(page, "Create").click();

  await heading(page, "North pit").waitFor();
  await expectText(page.getByRole("main"), "98,765,432,109,876.5432", "Quarry", "Clay, mostly.");
  await expectGoodLooks(page, "record-with-groups");
  expect(await read(people.tia, "Sample", 1)).toMatchObject({
    depth: 1200,
    site: quarry.id,
    helpers: [people.cem.user],
    hazards: ["Toxic"],
    constructor: true,
    mass: "98765432109876.5432",
    photo: { name: "receipt.png" },
  });
}, 120_000);

test.each(["America/Los_Angeles", "Pacific/Tongatapu"])(
  "a date keeps its day and a time its hour in %s",
  async (timezoneId) => {
    const { url, people, read } = await serveLab();
    const page = await visit(`${url}/records/sample/new`, { as: "tia", timezoneId });
    await field(page, "Name").fill("Well");
    await field(page, "Taken on").fill("2026-03-01");
    await field(page, "Sealed at").fill("2026-03-28T09:00");
    await button(page, "Create").click();
    await expectText(page.getByRole("main"), "Taken on 1 Mar 2026", "28 Mar 2026, 09:00");
    expect(await read(people.tia, "Sample", 1)).toMatchObject({
      taken_on: "2026-03-01",
      sealed_at: "2026-03-28T08:00:00.000Z",
    });

    await link(page, "Edit").click();
    expect(await field(page, "Taken on").inputValue()).toBe("2026-03-01");
    expect(await field(page, "Sealed at").inputValue()).toBe("2026-03-28T09:00");
    await field(page, "Sealed at").fill("2026-03-29T09:00");
    await button(page, "Save").click();
    await expectText(page.getByRole("main"), "Sealed at 29 Mar 2026, 09:00");
    expect(await read(people.tia, "Sample", 1)).toMatchObject({ sealed_at: "2026-03-29T07:00:00.000Z" });

    await link(page, "Bench").click();
    await expectText(page.getByRole("table", { name: "Logged" }), "1 Mar 2026");
  },
);

test("the second of two editors is shown what changed, and keeps what they typed", async () => {
  const { url, people, create, update, read } = await serveLab();
  const { id } = await create(people.tia, "Sample", { name: "Well" });
  const page = await visit(`${url}/records/sample/${id}/edit`, { as: "tia", refusals: [412] });
  await field(page, "Name").fill("Old well");
  await update(people.cem, "Sample", id, { name: "Deep well", price: "25" });
  await button(page, "Save").click();

  await expectText(
    page.getByRole("main"),
    "cem changed this while you were editing.",
    "Name is now “Deep well”.",
    "Price is now “€25.00”.",
  );
  expect(await field(page, "Name").inputValue()).toBe("Old well");
  expect(await field(page, "Price").inputValue()).toBe("25.00");
  expect(await read(people.tia, "Sample", id)).toMatchObject({ name: "Deep well" });
  await expectGoodLooks(page, "conflict");

  await button(page, "Save").click();
  await heading(page, "Old well").waitFor();
  expect(await read(people.tia, "Sample", id)).toMatchObject({ name: "Old well", price: "25.00" });
});

test("unsaved work is not left without a warning", async () => {
  const { url } = await serveLab();
  const page = await visit(`${url}/records/sample/new`, { as: "tia" });
  await field(page, "Name").fill("Half done");
  await link(page, "Samples").click();
  await button(page, "Keep editing").click();
  expect(await field(page, "Name").inputValue()).toBe("Half done");
  await link(page, "Samples").click();
  await button(page, "Discard").click();
  await expectText(page.getByRole("main"), "Nothing here yet");
});

test("saving again after the answer was lost makes one record", async () => {
  const { url, people, list } = await serveLab();
  const page = await visit(`${url}/records/site/new`, { as: "tia", refusals: [OFFLINE] });
  await page.route(
    "**/api/records/site?*",
    async (route) =>
      route.fetch({ headers: { ...(await route.request().allHeaders()), origin: url } }).then(() => route.abort()),
    { times: 1 },
  );
  await field(page, "Name").fill("Quarry");
  await button(page, "Create").click();
  await expectText(page.getByRole("alert"), "The server cannot be reached.");
  expect(await list(people.tia, "Site")).toHaveLength(1);
  await button(page, "Create").click();
  await heading(page, "Quarry").waitFor();
  expect(await list(people.tia, "Site")).toHaveLength(1);
});

test("a German application speaks German, and reads and writes numbers that way", async () => {
  const { url, people, read } = await serveLab(LAB.replace("en-GB", "de-DE"));
  const page = await visit(`${url}/records/sample/new`, { as: "tia", locale: "en-US", refusals: [422] });
  await button(page, "Anlegen").click();
  await expectText(page.getByRole("main"), "Name fehlt noch.", "4. Januar 2027");
  await field(page, "Name").fill("Brunnen");
  await field(page, "Mass").fill("1.234,5");
  await button(page, "Anlegen").click();
  await expectText(page.getByRole("main"), "1.234,5000", "10,00 €", "04.01.2027", "Verlauf");
  expect(await read(people.tia, "Sample", 1)).toMatchObject({ mass: "1234.5000" });
  expect(await page.locator("html").getAttribute("lang")).toBe("de-DE");
  await link(page, "Samples").click();
  await button(page, "Status").waitFor();
});

test("Markdown stays text: it runs no script and loads no image", async () => {
  const { url, people, create } = await serveLab();
  const report = `<img src=x onerror="document.title='ran'"> ![chart](${url}/healthz) [click](javascript:alert(1)) **bold**`;
  const { id } = await create(people.tia, "Sample", { name: "<b>Well</b>", report });
  const page = await visit(`${url}/records/sample/${id}`, { as: "tia" });
  await heading(page, "<b>Well</b>").waitFor();
  await page.locator(".prose strong").waitFor();
  expect(await page.locator("main img").count()).toBe(0);
  expect(await page.locator(".prose a").allInnerTexts()).toEqual(["chart"]);
});
