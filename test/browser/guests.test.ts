import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { APPLICATION, SIGNED_OUT } from "../../src/engine/context/caller.ts";
import { example } from "../support/examples.ts";
import { PHONE, visit } from "./support/browser.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { serveDemo, serveWith, withoutDemo } from "./support/sites.ts";
import { button, field, heading, link, PICTURE } from "./support/steps.ts";

const BOX_OFFICE = readFileSync(new URL("../write/specs/guests.md", import.meta.url), "utf8");

test("a visitor follows and answers their ticket by the link in their mail", async () => {
  const url = await serveDemo(withoutDemo(example("helpdesk")));
  const page = await visit(`${url}/contact`, { viewport: PHONE });
  await field(page, "Contact email").fill("zed@example.org");
  await field(page, "Subject").fill("No toner");
  await field(page, "Description").fill("The cartridge that came today is empty.");
  await button(page, "Submit").click();
  await page.getByText("Thank you").waitFor();

  const desk = await visit(`${url}/_/calls`, { as: "abe" });
  const post = (data: object) => desk.request.post("/api/records/message", { data: { ticket: 2, ...data } });
  await desk.locator("summary", { hasText: "T-00002" }).click();
  const address = (await desk.locator("a[href*='/_/link#']").first().getAttribute("href")) ?? "";
  await desk.goto("/tickets/2");
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.url(), request.headers().referer ?? ""));
  await page.goto(address);
  await heading(page, "No toner").waitFor();

  await post({ body: "Probably not a customer.", internal: true });
  await post({ body: "Sorry about that. Which colour is it?" });
  const main = page.getByRole("main");
  await expectText(main, "Which colour is it?", "Open");
  expect(await main.innerText()).not.toMatch(/not a customer|Support|Abe/);
  expect(await page.getByRole("navigation").count()).toBe(0);

  await button(page, "Add message").click();
  await field(page, "Body").fill("Black. The label is attached.");
  await field(page, "Attachment").setInputFiles({
    name: "Étiquette.txt",
    mimeType: "text/plain",
    buffer: Buffer.from("K-17"),
  });
  await button(page, "Create").click();
  const [download] = await Promise.all([page.waitForEvent("download"), link(page, /Étiquette/).click()]);
  expect([download.suggestedFilename(), await text(await download.createReadStream())]).toEqual([
    "Étiquette.txt",
    "K-17",
  ]);
  await expectText(desk.getByRole("main"), "Black. The label is attached.", "By link");
  await expectGoodLooks(page, "guest-ticket");
  expect(asked.filter((one) => one.includes(new URL(address).hash.slice(1)))).toEqual([]);
});

test("links work side by side, through reloads and Back, until they are replaced", async () => {
  const { url, create, act } = await serveWith(BOX_OFFICE, { cleo: ["Clerk"] });
  const [ada, bo] = [
    await create(SIGNED_OUT, "Order", { name: "Ada" }),
    await create(SIGNED_OUT, "Order", { name: "Bo" }),
  ];
  await create(APPLICATION, "Ticket", { order: ada.id, seat: 17 });
  // Someone who is signed in gets the same page. A payment provider may add to the address that it leads back to.
  const page = await visit(`${url}${ada.access}?paid=1`, { as: "cleo" });
  await heading(page, "Ada").waitFor();
  expect(await page.getByRole("navigation").count()).toBe(0);
  await expectText(page.getByRole("main"), "You are signed in as cleo");
  await page.context().clearCookies();
  await page.reload();

  await link(page, "Edit").click();
  await page.reload();
  await field(page, "Photo").setInputFiles(PICTURE);
  await button(page, "Save").click();
  await expect
    .poll(() => page.evaluate("document.querySelector('main img')?.naturalWidth > 0"), { timeout: 8_000 })
    .toBe(true);
  await expectGoodLooks(page, "guest-order");
  const saved: string[] = [];
  page.on("download", (file) => saved.push(file.suggestedFilename()));
  await Promise.all([page.waitForEvent("download"), link(page, /Receipt/).click()]);

  await page.getByRole("table").getByRole("link").first().click();
  await link(page, "Edit").click();
  await field(page, "Attendee").fill("Grace");
  await button(page, "Save").click();
  await heading(page, "Grace").waitFor();
  await page.goBack();
  await expectText(page.getByRole("table"), "Grace");

  await page.goto(url + bo.access);
  await heading(page, "Bo").waitFor();
  await page.goBack();
  await heading(page, "Ada").waitFor();

  const other = await page.context().newPage();
  await other.goto(url + bo.access);
  await heading(other, "Bo").waitFor();
  await page.reload();
  await heading(page, "Ada").waitFor();
  await other.goto(`${url}/_/link#mangled`);
  await heading(other, "This link does not work").waitFor();
  await expectGoodLooks(other, "guest-dead");

  await act(APPLICATION, "Order", ada.id, "resend");
  await heading(page, "This link does not work").waitFor();
  expect(saved).toEqual(["Receipt for Ada.pdf"]);
});

test("a form sends parts under the new link, and a step that ends the link is thanked for", async () => {
  const { url } = await serveWith(
    BOX_OFFICE.replace("| name, email | Anyone", "| name, tickets | Anyone").replace(
      "name, email, photo, tickets",
      "$&, access",
    ),
    {
      mia: ["Manager"],
    },
  );
  const page = await visit(`${url}/buy`, { refusals: [404] });
  await field(page, "Name").fill("Ada");
  await button(page, "Add ticket").click();
  await field(page, /Attendee/).fill("Grace");
  await button(page, "Submit").click();
  await page.waitForURL(/link#/);
  await expectText(page.getByRole("main"), "Keep the address of this page", "Grace");

  const desk = await visit(`${url}/records/order/1`, { as: "mia", permissions: ["clipboard-read", "clipboard-write"] });
  await button(desk, "Copy").click();
  const address = page.url().replace(/#\/([\w-]+).*/, "#$1");
  await expect.poll(() => desk.evaluate("navigator.clipboard.readText()")).toBe(address);
  expect(await desk.getByRole("main").innerText()).not.toContain("link#");

  await button(page, "Resend").click();
  await heading(page, "Thank you").waitFor();
});

test("a link that is only for members asks a visitor to sign in, and its grant can close it", async () => {
  const source = BOX_OFFICE.replaceAll("| Anyone | read |", "| Member | read |");
  const closing = source.replace("remark | holds(access)", "$& and state != Cancelled");
  const { url, create, act } = await serveWith(closing, { max: [] });
  const { id, access } = await create(SIGNED_OUT, "Order", { name: "Ada" });
  const page = await visit(url + access);
  await link(page, "Sign in").waitFor();
  const member = await visit(url + access, { as: "max", refusals: [404] });
  await heading(member, "Ada").waitFor();
  await act(APPLICATION, "Order", id, "cancel");
  await expectText(member.getByRole("main"), "This link does not work");
});
