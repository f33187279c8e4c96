import { readFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import type { Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { httpTransport } from "../../src/adapters/transports/http.ts";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { Outbox } from "../../src/features/delivery/outbox.ts";
import { cleanUpLater } from "../support/databases.ts";
import { example } from "../support/examples.ts";
import { httpReceiver, json } from "../support/receivers.ts";
import { OFFLINE, PHONE, visit } from "./support/browser.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { failRequests, holdRequests } from "./support/network.ts";
import { type Stage, serveDemo, serveWith } from "./support/sites.ts";
import { button, field, heading, link, pick } from "./support/steps.ts";

const SOURCE = readFileSync(new URL("specs/box-office.md", import.meta.url), "utf8");

let office: Stage<"sam">;
let provider: string;
/** The provider's answers wait here until a test gives them. */
const payments: ServerResponse[] = [];

beforeAll(async () => {
  provider = (
    await httpReceiver((response, { method }) =>
      method === "POST" ? payments.push(response) : response.writeHead(200, { "content-type": "text/html" }).end("Pay"),
    )
  ).url;
  office = await serveWith(SOURCE.replace("| PROVIDER | env |", `| PROVIDER | "${provider}" |`), { sam: ["Staff"] });
  const outbox = new Outbox(office.app, { publicUrl: office.url, transports: { http: httpTransport } });
  cleanUpLater(() => outbox.stop());
  await office.create(APPLICATION, "Show", { name: "Hamlet", price: 20, venue: "Globe", cost: 7 });
});

async function nextPayment(): Promise<ServerResponse> {
  await expect.poll(() => payments.length, { timeout: 8_000 }).toBe(1);
  return payments.pop() as ServerResponse;
}

const atStep = (page: Page, name: string): Promise<void> => heading(page, new RegExp(`^Step .* ${name}$`)).waitFor();

test("a visitor gets a list and a record without the tools of staff, and the application's action", async () => {
  const page = await visit(`${office.url}/shows`);
  await link(page, "Hamlet").waitFor();
  const main = page.getByRole("main");
  expect(await main.getByRole("checkbox").count()).toBe(0);
  expect(await main.getByRole("button").allInnerTexts()).toEqual(["Name", "Price"]);

  await button(page, "Surprise me").click();
  await heading(page, "Hamlet").waitFor();
  expect((await main.innerText()).split(/\s+/)).toEqual(["Shows", "Hamlet", "Price", "$20.00", "Venue", "Globe"]);
  await expectGoodLooks(page, "public-record");
});

test("a form in steps keeps what was typed, skips what is not shown, and leads back to a refusal", async () => {
  const page = await visit(`${office.url}/buy`, { viewport: PHONE, refusals: [409, 422] });
  await button(page, "Next").click();
  await expectText(page.getByRole("alert"), "required");
  await field(page, "Email").fill("ann@example.com");
  await page.keyboard.press("Enter");
  await atStep(page, "Tickets");

  await page.goBack();
  await field(page, "By post").check();
  await field(page, "Email").press("Enter");
  await atStep(page, "Delivery");
  await field(page, "Address").fill("1 High Street");
  await page.keyboard.press("Enter");
  await button(page, "Add ticket").click();
  await pick(page, "Show", "Hamlet");
  // The price moves the button when it arrives.
  await expectText(page.locator(".form-results"), "Total $20.00");
  await button(page, "Add guest").click();
  await field(page, "Name").press("Enter");
  await expectText(page.getByRole("group", { name: "Guest 1" }), "required");
  await field(page, "Name").fill("Ben");
  await page.reload();
  expect(await field(page, "Name").inputValue()).toBe("Ben");
  await expectGoodLooks(page, "form-step");

  await button(page, "Next").click();
  await atStep(page, "Summary");
  await expectText(page.getByRole("main"), "ann@example.com", "1 High Street", "Hamlet", "Ben", "Total $20.00");
  await expectGoodLooks(page, "form-summary");
  await office.create(APPLICATION, "Order", { email: "ann@example.com" });
  await button(page, "Submit").press("Enter");
  await atStep(page, "Contact");
  await expectText(page.getByRole("alert"), "This address has ordered already.");

  await field(page, "Email").fill("ann.b@example.com");
  for (const step of ["Delivery", "Tickets", "Summary"]) {
    await button(page, "Next").press("Enter");
    await atStep(page, step);
  }
  await button(page, "Submit").press("Enter");
  await expectText(
    page.getByRole("main"),
    "We are sending an email to ann.b@example.com. Its status is “Reserved”.",
    "after 30 minutes, it becomes “Lapsed”.",
  );
  expect(await office.list(APPLICATION, "Guest")).toMatchObject([{ name: "Ben" }]);
  await button(page, "Send another").click();
  expect(await field(page, "Email").inputValue()).toBe("");
});

test("a form in steps keeps the step that it has just gained, for someone who types on without a pause", async () => {
  const page = await visit(`${office.url}/buy`);
  await field(page, "Email").waitFor();
  await page.evaluate(`{
    const start = setTimeout;
    window.setTimeout = (work, ms, ...more) => start(work, ms >= 100 ? 3_600_000 : ms, ...more);
  }`);
  const previewed: unknown[] = [];
  page.on("request", (request) => {
    if (request.url().includes("/api/forms/")) previewed.push(request.postDataJSON().values.by_post);
  });
  await field(page, "By post").check();
  await field(page, "Email").fill("al@example.com");
  await page.keyboard.press("Enter");
  await field(page, "Address").fill("2 High Street");
  await page.keyboard.press("Enter");
  await atStep(page, "Tickets");
  expect(new Set(previewed)).toEqual(new Set([true]));
});

test("a form in steps stays in place when its first preview has failed", async () => {
  const page = await visit(`${office.url}/buy`, { refusals: [500] });
  await field(page, "Email").waitFor();
  await failRequests(page, "**/api/forms/**");
  await page.reload();
  await field(page, "Email").waitFor();
  await holdRequests(page, "**/api/forms/**");
  const asked = page.waitForRequest("**/api/forms/**");
  await field(page, "Email").fill("bo@");
  await asked;
  await page.keyboard.type("example.com");
  expect(await field(page, "Email").inputValue()).toBe("bo@example.com");
});

test("an edit form changes, adds and removes parts of parts", async () => {
  const tickets = [{ show: 1, guests: [{ name: "Cy" }, { name: "Di" }] }];
  const { id } = await office.create(APPLICATION, "Order", { email: "cy@example.com", tickets });
  const page = await visit(`${office.url}/records/order/${id}/edit`, { as: "sam" });
  await field(page, "Name").first().fill("Cyril");
  await button(page, "Remove Guest 2").click();
  await button(page, "Add guest").press("Enter");
  await page.keyboard.type("Eve");
  await button(page, "Save").press("Enter");
  await page.getByText("Your changes have been saved.").waitFor();
  const guests = await office.list(APPLICATION, "Guest", { where: `ticket.order.id = ${id}` });
  expect(guests.map(({ name }) => name)).toEqual(["Cyril", "Eve"]);
});

test("an action opens the record it made, or waits for an address, and says when none will come", async () => {
  const { id } = await office.create(APPLICATION, "Order", { email: "flo@example.com" });
  const path = `${office.url}/records/order/${id}`;
  const page = await visit(path, { as: "sam", otherOrigins: [provider] });
  await button(page, "Bill").click();
  await heading(page, "R001").waitFor();

  await page.goto(path);
  const printed = page.waitForRequest("**/api/documents/invoice_pdf/2");
  await page.route("**/api/documents/**", (route) => route.fulfill({ status: 204 }));
  await button(page, "Print").click();
  await printed;

  // A provider may well give the same address again.
  for (const attempt of ["first", "second", "second"]) {
    await page.goto(path);
    await button(page, "Pay").press("Enter");
    await expectText(page.getByRole("dialog"), "is being prepared");
    json(await nextPayment(), { url: `${provider}/${attempt}` });
    await page.waitForURL(`${provider}/${attempt}`);
  }

  await page.clock.install();
  await page.goto(path);
  await button(page, "Pay").press("Enter");
  await expectText(page.getByRole("dialog"), "is being prepared");
  await page.clock.fastForward(10_000);
  await expectText(page.getByRole("dialog"), "longer than usual", "Open the earlier link", "Stop waiting");
  (await nextPayment()).writeHead(400).end();
  await expectText(page.getByRole("dialog"), "could not be opened");
  await expectGoodLooks(page, "opens-failed");
});

test("a visitor who is given a link waits with it for the address, and comes back to their record", async () => {
  const page = await visit(`${office.url}/gift`, { viewport: PHONE, otherOrigins: [provider] });
  await field(page, "Amount").fill("15");
  await page.keyboard.press("Enter");
  await button(page, "Submit").press("Enter");
  await expectText(page.getByRole("dialog"), "is being prepared");
  json(await nextPayment(), { url: `${provider}/gift` });
  await page.waitForURL(`${provider}/gift`);
  await page.goBack();
  await expectText(page.getByRole("main"), "We have received what you sent.", "$15.00");
});

test("a repeating form loses no scan while it saves, and says yes or no", async () => {
  const page = await visit(`${office.url}/door`, { as: "sam", refusals: [409, 422, OFFLINE] });
  const result = page.locator(".outcome-place[role=alert]");
  await field(page, "Gate").selectOption("South");
  await field(page, "Code").focus();
  const release = await holdRequests(page, "**/api/records/scan?*");
  await page.keyboard.type("A1\nB2\n\nA1\nC3\nD");
  release();
  await page.keyboard.type("4\nB2\n");
  await expectText(result, "No Already inside. B2");
  const scans = await office.list(APPLICATION, "Scan");
  expect(scans.map(({ gate, code }) => `${gate} ${code}`)).toEqual(["South A1", "South B2", "South C3", "South D4"]);
  await expectGoodLooks(page, "repeating-no");

  // It is stored, and its answer is lost.
  await page.route("**/api/records/scan?*", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.keyboard.type("E5\n");
  await expectText(result, "No answer");
  await page.keyboard.type("F6\nE5\n");
  await expectText(result, "Yes Code: E5");
  await page.reload();
  expect(await field(page, "Gate").inputValue()).toBe("South");
});

test("one with several fields keeps a refused entry, and takes a code from the camera", async () => {
  const script = `
    navigator.mediaDevices.getUserMedia = async () => {
      const canvas = document.createElement("canvas");
      setInterval(() => canvas.getContext("2d").fillRect(0, 0, 9, 9), 50);
      return canvas.captureStream();
    };
    window.BarcodeDetector = class { async detect() { return [{ rawValue: "4006381" }]; } };`;
  const page = await visit(`${office.url}/count`, { as: "sam", refusals: [422], script });
  await field(page, "Shelf").fill("B");
  await button(page, "Scan with the camera").click();
  await expect.poll(() => field(page, "Item").inputValue(), { timeout: 8_000 }).toBe("4006381");
  await field(page, "Item").press("Enter");
  await expectText(page.locator(".outcome"), "No", "required");
  await page.keyboard.type("12\n");
  await expectText(page.locator(".outcome"), "Yes Item: 4006381 Pieces: 12");
  await page.keyboard.type("Nails");
  expect([await field(page, "Shelf").inputValue(), await field(page, "Item").inputValue()]).toEqual(["B", "Nails"]);
});

test("in the rooms demo, Facilities has the requests waiting, the oldest first, and no confirmed booking", async () => {
  const page = await visit(await serveDemo(example("rooms")), { as: "fin" });
  const queue = page.locator(".waiting");
  await queue.waitFor();
  const { count } = await (await page.request.get("/api/records/booking?where=state=Requested&count=true")).json();
  await expectText(queue.locator("header"), `Bookings Requested ${count}`);
  const moments = await Promise.all((await queue.locator("time").all()).map((age) => age.getAttribute("datetime")));
  expect(moments.length).toBeGreaterThan(1);
  expect(moments).toEqual(moments.toSorted());
  await expectGoodLooks(page, "waiting");
});
