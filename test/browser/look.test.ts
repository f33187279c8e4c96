import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Locator, Page, Route } from "playwright-core";
import { expect, test } from "vitest";
import { projectWith } from "../functions/support.ts";
import { Child } from "../support/command-line.ts";
import { example } from "../support/examples.ts";
import { PHONE, visit } from "./support/browser.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { serveDemo, withoutDemo } from "./support/sites.ts";
import { button, heading, link, menuItem } from "./support/steps.ts";

const SOURCE = readFileSync(new URL("specs/playgroup.md", import.meta.url), "utf8");
const FONT = "node_modules/@fontsource-variable/inter/files/inter-latin-wght-italic.woff2";

const logo = (width: number): string =>
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} 20"><rect x="2" y="2" width="${width - 4}" height="16" rx="8"/>` +
  `<script>document.documentElement.id = "ran"</script></svg>`;

/** `run --demo --watch` on a folder of its own. */
async function servePlaygroup(): Promise<{ url: string; beside: (name: string) => string }> {
  const path = projectWith({
    "app.md": SOURCE,
    "logo.svg": logo(20),
    "styles.css":
      "@font-face { font-family: Brand; src: url(brand.woff2) } :root { --font: Brand; --radius-small: 2px }",
  });
  const beside = (name: string): string => join(dirname(path), name);
  copyFileSync(FONT, beside("brand.woff2"));
  return { url: await new Child(["run", path, "--port", "0", "--demo", "--watch"]).url(), beside };
}

const toneOf = (within: Page | Locator, text: string): Promise<string | null> =>
  within.locator("[data-tone]").filter({ hasText: text }).first().getAttribute("data-tone");

const styleOf = (page: Page, selector: string, property: string): Promise<string> =>
  page.evaluate(`getComputedStyle(document.querySelector("${selector}")).${property}`);

test("pages have their names, menus, icons and declared colours, under a yellow accent", async () => {
  const { url } = await servePlaygroup();
  const page = await visit(`${url}/children`, { as: "kim" });
  await heading(page, "Children").waitFor();
  await expectText(page.getByRole("row", { name: "Ada" }), "2,020", "2026");
  const tones = await Promise.all(["High", "Waiting", "Admitted", "Rejected"].map((text) => toneOf(page, text)));
  expect(tones).toEqual(["red", "purple", "green", "grey"]);
  expect(await styleOf(page, "[data-variant=primary]", "backgroundColor")).toBe("rgb(255, 255, 0)");
  await page.getByRole("row", { name: "Ada" }).getByRole("checkbox").check();
  await expectGoodLooks(page, "look-list");

  const office = page.getByRole("group", { name: "Office" });
  expect(await office.getByRole("link").allInnerTexts()).toEqual(["Children", "At a glance"]);
  expect(await link(office, "At a glance").locator("path").first().getAttribute("d")).toMatch(/^M21 12c/);
  await link(office, "At a glance").click();
  await heading(page, "At a glance").waitFor();
  const byRisk = page.getByRole("region", { name: "By risk" });
  expect(await byRisk.getByRole("link", { name: "High" }).locator(".bar").getAttribute("data-tone")).toBe("red");
  await expectGoodLooks(page, "look-figures");
  await office.locator("summary").press("Enter");
  await link(office, "Children").waitFor({ state: "hidden" });

  await page.keyboard.press("Control+k");
  await page.keyboard.type("care");
  await expect.poll(() => page.getByRole("option").allInnerTexts()).toEqual(["Risks\nCare", "Days\nCare"]);
  await page.keyboard.press("Enter");
  await heading(page, "Risks").waitFor();
  const dots = page.locator(".board-lane-header .dot");
  await expect
    .poll(async () => Promise.all((await dots.all()).map((dot) => dot.getAttribute("data-tone"))))
    .toEqual(["grey", "yellow", "orange", "red", "grey"]);

  await page.setViewportSize(PHONE);
  await button(page, "Menu").click();
  await page.getByRole("group", { name: "Care" }).waitFor();
  await link(page.getByRole("dialog"), "Days").click();
  await heading(page, "Days").waitFor();
  expect(await toneOf(page.getByRole("main"), "Ben")).toBe("yellow");
});

test("the public see the logo and the styles, which follow their files", async () => {
  const { url, beside } = await servePlaygroup();
  const page = await visit(`${url}/enquire`);
  const shown = page.getByRole("banner").locator("img");
  const address = await shown.getAttribute("src");
  expect(await page.locator("link[rel=icon]").getAttribute("href")).toBe(address);
  await heading(page, "Enquire").waitFor();
  await expectGoodLooks(page, "look-public");
  expect(await page.evaluate(`document.fonts.load("1em Brand").then(([font]) => font.status)`)).toBe("loaded");

  // The browser reports the script that it refuses, so this tab is not one whose console must be clean.
  const alone = await page.context().newPage();
  await alone.goto(url + address);
  expect(await alone.evaluate("[document.documentElement.tagName, document.documentElement.id]")).toEqual(["svg", ""]);
  await alone.close();

  await link(page, "Sign in").click();
  expect(await styleOf(page, ".brand-logo", "borderRadius")).toBe("2px");
  writeFileSync(beside("styles.css"), ":root { --radius-small: 5px }");
  await expect.poll(() => styleOf(page, ".brand-logo", "borderRadius"), { timeout: 20_000 }).toBe("5px");
  writeFileSync(beside("logo.svg"), logo(200));
  await expect.poll(() => shown.getAttribute("src"), { timeout: 20_000 }).not.toBe(address);
  await page.getByRole("banner").locator(".visually-hidden", { hasText: "Playgroup" }).waitFor({ state: "attached" });
  await expectGoodLooks(page, "look-sign-in");
});

test.each(["click", "Enter"])("a menu opens by %s although its code is still on the way", async (gesture) => {
  const page = await visit(`${await serveDemo(withoutDemo(example("orders")))}/customers`, { as: "sal" });
  const account = button(page, /^Account: /);
  await account.waitFor();
  const requested = new Promise<Route>((resolve) => page.route("**/popup-parts-*.js", resolve));
  await (gesture === "click" ? account.click() : account.press(gesture));
  await (await requested).continue();
  await menuItem(page, "Sign out").waitFor();
  await page.getByRole("menu").press("Escape");
  await account.and(page.locator(":focus")).waitFor();
});
