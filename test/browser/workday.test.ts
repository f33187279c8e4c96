import { expect, test } from "vitest";
import { example } from "../support/examples.ts";
import { visit } from "./support/browser.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { serveDemo, withoutDemo } from "./support/sites.ts";
import { button, currentState, field, heading, link, pick, switchTo } from "./support/steps.ts";

test("an order is taken, packed, dispatched and invoiced", async () => {
  const page = await visit(await serveDemo(withoutDemo(example("orders"))), { as: "sal" });
  await link(page, "New order").click();
  await pick(page, "Customer", "Acme");
  await button(page, "Add order line").click();
  const line = page.getByRole("group", { name: "Order line 1" });
  await pick(line, "Product", "Widget");
  await field(line, "Quantity").fill("1");
  await expectText(field(page, "Total"), "12.50");
  await button(page, "Create").click();
  await heading(page, "SO-0002").waitFor();
  await button(page, "Confirm").click();
  await expectText(currentState(page), "Confirmed");

  await switchTo(page, "wes");
  await link(page, "Packing").click();
  await page.getByRole("region", { name: "To ship" }).getByRole("link", { name: "SO-0002" }).click();
  await button(page, "Add shipment").click();
  await button(page, "Create").click();
  await link(page, "SH-0002").click();
  await button(page, "Add shipment line").click();
  await field(page.getByRole("dialog"), "Line").click();
  await page.getByRole("option", { name: "SO-0002 · Widget · Quantity 1" }).click();
  await field(page, "Quantity").fill("1");
  await button(page, "Create").click();
  await page.getByRole("table", { name: "Lines" }).waitFor();
  await button(page, "Dispatch").click();
  await field(page.getByRole("dialog"), "Tracking").fill("DHL 4711");
  await button(page.getByRole("dialog"), "Dispatch").click();
  await expectText(currentState(page), "Sent");
  await link(page.locator(".details"), "SO-0002").click();
  await expectText(currentState(page), "Shipped");

  await switchTo(page, "amy");
  await link(page, "New invoice").click();
  await pick(page, "Shipment", "SH-0002");
  await button(page, "Create").click();
  await expectText(currentState(page), "Issued");
  await expectText(page.locator(".details"), "Acme", "12.50");

  await page.emulateMedia({ media: "print" });
  expect(await page.getByRole("button").count()).toBe(0);
  expect(await page.getByRole("navigation").count()).toBe(0);
  expect(await page.getByRole("heading", { level: 1 }).innerText()).toMatch(/^INV-/);
});

test("a visitor writes in, and an agent answers, snoozes and hands over tickets", async () => {
  const url = await serveDemo(withoutDemo(example("helpdesk")));
  const visitor = await visit(`${url}/contact`);
  await field(visitor, "Contact email").fill("ada@example.com");
  await field(visitor, "Subject").fill("Scanner");
  await field(visitor, "Description").fill("It scans\nonly the left half.");
  await expectGoodLooks(visitor, "public-form");
  await button(visitor, "Submit").click();
  await expectText(visitor.getByRole("main"), "Thank you");

  const agent = await visit(url, { as: "abe" });
  await link(agent, "Scanner").click();
  for (const [body, internal] of [
    ["Probably the lamp.", true],
    ["Please try another cable.", false],
  ] as const) {
    await button(agent, "Add message").click();
    await field(agent, "Body").fill(body);
    await field(agent, "Internal").setChecked(internal);
    await button(agent, "Create").click();
    await expectText(agent.locator(".conversation"), body);
  }
  await expectText(currentState(agent), "Open");
  await button(agent, "Snooze").click();
  await field(agent, "Remind at").fill("2020-01-01T09:00");
  await agent.getByRole("dialog").getByRole("alert").waitFor();
  await field(agent, "Remind at").fill("2999-01-01T09:00");
  await button(agent.getByRole("dialog"), "Snooze").click();
  await expectText(currentState(agent), "Pending reminder");
  await expectGoodLooks(agent, "record-with-messages");

  const customer = await visit(`${url}/tickets`, { as: "ada" });
  await link(customer, "Scanner").click();
  await expectText(customer.locator(".conversation"), "Please try another cable.");
  expect(await customer.getByRole("main").innerText()).not.toMatch(/Probably the lamp|Remind at/);
  await button(customer, "Close").click();
  await expectText(currentState(agent), "Closed");

  await link(agent, "Home").click();
  await link(agent, "Printer").click();
  await button(agent, "Hand over").click();
  await pick(agent, "Team", "Billing");
  await button(agent.getByRole("dialog"), "Hand over").click();
  await heading(agent, "Queue").waitFor();
}, 120_000);
