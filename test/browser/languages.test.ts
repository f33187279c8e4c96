import { buffer } from "node:stream/consumers";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { textOf } from "../documents/pdf.ts";
import { openSchool, PASSWORD } from "../languages/school.ts";
import { engines } from "../support/databases.ts";
import { visit } from "./support/browser.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { button, field, heading, link } from "./support/steps.ts";

const languageOf = (page: Page): Promise<string | null> => page.locator("html").getAttribute("lang");

async function choose(page: Page, menu: string | RegExp, language: string): Promise<void> {
  await button(page, menu).click();
  await page.getByRole("menuitemradio", { name: language }).click();
}

async function signIn(page: Page, name: string, [email, password, submit]: readonly string[]): Promise<void> {
  await field(page, email).fill(`${name}@example.com`);
  await field(page, password).fill(PASSWORD);
  await button(page, submit).click();
}

async function downloaded(page: Page, label: string): Promise<[string, string]> {
  const [download] = await Promise.all([page.waitForEvent("download"), link(page, label).click()]);
  return [download.suggestedFilename(), textOf(await buffer(await download.createReadStream()))];
}

test.each(engines)("a German and an English user each work in their own language, on %s", async (engine) => {
  const { url, mails } = await openSchool(engine);
  const anna = await visit(`${url}/sign-in`, { locale: "de-DE", refusals: [422] });
  await signIn(anna, "anna", ["E-Mail", "Passwort", "Anmelden"]);
  // Ben's browser is German too, so it is his choice that counts.
  const ben = await visit(`${url}/sign-in`, { locale: "de-DE", refusals: [422] });
  await field(ben, "E-Mail").fill("ben@");
  await choose(ben, "Sprache", "English");
  await button(ben, "Sign in").waitFor();
  expect(await field(ben, "Email").inputValue()).toBe("ben@");
  await signIn(ben, "ben", ["Email", "Password", "Sign in"]);
  await link(ben, "Bookings").waitFor();

  await link(anna, "Buchungen").waitFor();
  await anna.goto("/records/booking/new");
  await anna.getByLabel("Titel").fill("Yoga");
  await anna.getByLabel("Gebühr").fill("2.500,00");
  await anna.getByLabel("Gebühr").press("Enter");
  await expectText(anna.getByRole("main"), "Wie im Programmheft.", "Höchstens 2000,00, nicht 2.500,00 €.");
  await anna.getByLabel("Gebühr").fill("1.200,50");
  await anna.getByLabel("Gebühr").press("Enter");
  await heading(anna, "Gut zu wissen").waitFor();

  await ben.goto("/records/booking/new");
  await ben.getByLabel("Title").fill("Chess");
  await ben.getByLabel("Fee").fill("2,500.00");
  await ben.getByLabel("Fee").press("Enter");
  await expectText(ben.getByRole("main"), "€2,500.00 is more than 2000.00.");
  await choose(ben, /^Account: /, "Deutsch");
  await expect.poll(() => ben.getByLabel("Gebühr").inputValue(), { timeout: 20_000 }).toBe("2500,00");
  expect(await languageOf(ben)).toBe("de");
  await choose(ben, /^Konto: /, "English");
  await ben.getByLabel("Fee").waitFor();
  ben.on("dialog", (dialog) => dialog.accept());
  await ben.goto("/bookings/1");
  await button(ben, "Confirm").click();
  await expectText(ben.getByRole("main"), "Confirmed", "Bring €1,200.50 to your Beginner class.");
  await expectText(anna.getByRole("main"), "Bestätigt", "Zum Kurs für Anfänger bringen Sie 1.200,50 € mit.");
  expect([await languageOf(anna), await languageOf(ben)]).toEqual(["de", "en"]);

  expect(await mails(2)).toMatchObject([
    { to: "anna@example.com", subject: "Bestätigt: Yoga", attachments: [{ filename: "Quittung 1.pdf" }] },
    { to: "ben@example.com", subject: "Yoga is Confirmed", attachments: [{ filename: "Receipt 1.pdf" }] },
  ]);
  expect([await downloaded(anna, "Quittung"), await downloaded(ben, "Receipt")]).toEqual([
    ["Quittung 1.pdf", "Quittung Für Yoga haben wir 1.200,50 € erhalten. Seite 1"],
    ["Receipt 1.pdf", "Receipt We have received €1,200.50 for Yoga. Page 1"],
  ]);

  await choose(ben, /^Account: /, "Deutsch");
  await expectText(ben.getByRole("main"), "Zum Kurs für Anfänger");
});

test("a visitor chooses a language, and is written to in it", async () => {
  const { url, mails } = await openSchool("sqlite");
  const page = await visit(`${url}/enquire`, { locale: "en-GB" });
  await choose(page, "Language", "Deutsch");
  await heading(page, "Fragen Sie uns").waitFor();
  expect(await (await page.reload())?.text()).toContain('<html lang="de">');
  await page.getByLabel("E-Mail").fill("jo@example.org");
  await expectGoodLooks(page, "languages-visitor");
  await page.getByLabel("E-Mail").press("Enter");
  expect(await mails(2)).toMatchObject([
    { to: "jo@example.org", subject: "Vielen Dank" },
    { to: "office@example.com", subject: "Thank you" },
  ]);
});
