import { readFileSync } from "node:fs";
import type { Locator, Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { startApplication } from "../support/application.ts";
import { serveSite } from "../support/server.ts";
import { OFFLINE, visit } from "./support/browser.ts";
import { pseudo, untranslatedOn, withPseudoLanguage } from "./support/pseudo-language.ts";

const SOURCE = readFileSync(new URL("specs/every-screen.md", import.meta.url), "utf8");

const [ADA, JOB] = ["Ада", "Крыша"];

let url: string;

beforeAll(async () => {
  const { app, person, create } = await startApplication(await withPseudoLanguage(SOURCE), "sqlite");
  const ada = await person(ADA, ["Admin"]);
  const values = { size: "Small", cost: 5, due: "2027-01-04", starts: "2027-01-04T09:00:00Z", takes: "1:30" };
  const notes = "Я[^1]\n\n[^1]: Мы";
  await create(ada, "Job", { ...values, title: JOB, owner: ada.user, notes, parts: [{ what: "Гвоздь" }] });
  ({ url } = await serveSite({ app, people: [{ name: ADA, roles: ["Admin"], user: ada.user }] }));
});

const button = (page: Page, english: string): Locator =>
  page
    .getByRole("button", { name: pseudo(english) })
    .filter({ visible: true })
    .first();

/** Once it shows this text, and has nothing more to load. */
async function expectTranslated(page: Page, text: string): Promise<void> {
  await page.getByText(text).filter({ visible: true }).first().waitFor();
  await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
  // The title is set a moment after the page is drawn.
  await expect.poll(() => untranslatedOn(page), { message: `${page.url()} with “${text}”` }).toEqual([]);
}

/** A path, a text that shows it to have loaded, and the buttons to press there with the English that each brings up. */
type Stop = readonly [path: string, text: string, popups?: Readonly<Record<string, string>>];

async function walk(page: Page, stops: readonly Stop[]): Promise<void> {
  for (const [path, text, popups = {}] of stops) {
    // Within the page, which is much quicker than loading it.
    await page.evaluate(`history.pushState(null, "", "${path}"); dispatchEvent(new PopStateEvent("popstate"))`);
    await expectTranslated(page, pseudo(text));
    for (const [name, shown] of Object.entries(popups)) {
      await button(page, name).click();
      const popup = page
        .locator("dialog[open], [role=dialog], [role=menu]")
        .filter({ hasText: pseudo(shown) })
        .first();
      await popup.waitFor();
      await expectTranslated(page, pseudo(shown));
      await page.keyboard.press("Escape");
      await popup.waitFor({ state: "hidden" });
    }
  }
}

test("every kind of screen takes all its words from the catalogues", async () => {
  const page = await visit(url, { as: ADA, locale: "ru" });
  await expectTranslated(page, pseudo("Waiting for you"));
  await walk(page, [
    [
      "/jobs",
      "result",
      { Filter: "Title", Display: "Columns", Import: "Choose a file", Export: "Include every field" },
    ],
    ["/board", "Running", { Notifications: "Notifications", "Account:": "Appearance" }],
    ["/groups", "result"],
    ["/days", "Month"],
    ["/cards", JOB],
    ["/figures", "Total"],
    ["/records/job/1", "Footnotes"],
    ["/scan", "What"],
    ["/_/accounts", "You", { "New account": "Password" }],
    ["/_/calls", "Unfinished calls"],
    ["/_/security", "This device", { "New token": "Expires" }],
    ["/nowhere", "Not found"],
  ]);
});

test("so do forms, and what the server says of them", async () => {
  const page = await visit(`${url}/records/job/new`, { as: ADA, locale: "ru", refusals: [409, 422] });
  await page.getByLabel(pseudo("Contact")).fill("нет");
  await button(page, "Create").click();
  await expectTranslated(page, pseudo("must be an email address"));
  await page.getByLabel(pseudo("Contact")).fill("");
  await page.getByLabel(pseudo("Title")).fill(JOB);
  await button(page, "Create").click();
  await expectTranslated(page, pseudo("already has the same"));
});

test("so do public pages and the page that cannot load, and a text from elsewhere is found", async () => {
  const page = await visit(`${url}/ask`, { locale: "ru", refusals: [OFFLINE] });
  await expectTranslated(page, pseudo("Next"));
  await walk(page, [["/sign-in", "Sign in as"]]);

  await page.evaluate(`document.body.insertAdjacentHTML("beforeend", '<p>Saved</p><img alt="A roof">')`);
  expect(await untranslatedOn(page)).toEqual(["Saved", "A roof"]);

  await page.route("**/api/app", (route) => route.abort());
  await page.reload();
  await page.getByText(pseudo("The server cannot be reached")).waitFor({ timeout: 30_000 });
  expect(await untranslatedOn(page)).toEqual(["Ninefold"]);
});
